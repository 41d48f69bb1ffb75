"""Where a piece of writing ends."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from numbers import Integral

import regex

from nplm_tui.errors import SettingError

# With nothing asked for, writing ends with the sentence that brings it to both of these...
SENTENCES, TOKENS = 2, 22
PARAGRAPH_TOKENS = 20  # ...or with a paragraph, once it has this many.
# A sentence of this many tokens stops waiting for its quote to close, for a full stop, for a space.
LONG, TOO_LONG, ENDLESS = 80, 140, 160

_FULL_STOP = regex.compile(r"""\p{Sentence_Terminal}[\p{Pe}\p{Pf}"']*$""", regex.REVERSE)
# An initial, or a title, which has no vowels: J., U.S., Mr., Dr., St.
_ABBREVIATION = regex.compile(r"\b(?:(?!I)\p{Lu}[b-df-hj-np-tv-xz]*|vs|\p{L}\.\p{L})\.$")


@dataclass(frozen=True)
class Ending:
    """Whichever comes first. With neither `tokens` nor `sentences`, a few sentences do."""

    tokens: int | None = None
    sentences: int | None = None  # a line with no full stop, such as a name, counts as one
    stop: tuple[str, ...] = ()  # it ends just before any of these
    by_line: bool = False  # for a list: each line is a sentence, and one is enough

    def __post_init__(self) -> None:
        for name, count in (("tokens", self.tokens), ("sentences", self.sentences)):
            if count is not None and not (isinstance(count, Integral) and count >= 0):
                raise SettingError(f"{name} must be a whole number of 0 or more, not {count}.")
        if not all(isinstance(stop, str) and stop for stop in self.stop):
            raise SettingError("stop must be some text, such as a word or a full stop.")


class Progress:
    """Follows one text as it is written, and says when it is complete.

    A full stop may be followed by a closing quote, or by `she said`. So a sentence is known to
    be over only when the next token has been drawn, and that token is then left out.
    """

    def __init__(self, ending: Ending, before: str) -> None:
        """`before` is the end of the text that is being continued."""
        self._ending, self._before = ending, before
        self._kept = 30 + max(map(len, ending.stop), default=0)
        self._tail = ""  # the last few characters written
        self._tokens = self._sentences = 0
        self._in_sentence = int(ending.by_line and before[-1:] not in "\n")  # tokens
        self._has_capitals = before != before.lower()

    @property
    def is_complete(self) -> bool:
        ending = self._ending
        has_stop = any(stop in self._tail for stop in ending.stop)
        return has_stop or self._tokens == ending.tokens or ending.sentences == 0

    def admits(self, addition: str, in_quotes: bool) -> bool:
        """Count in the next token's text, unless the writing is over without it."""
        if self._in_sentence and self._starts_sentence(addition, in_quotes):
            self._sentences += 1
            if self._is_enough(addition):
                return False
            self._in_sentence = 0
        self._tail = self._tail[-self._kept :] + addition
        self._tokens += 1
        self._in_sentence += addition != "\n"
        self._has_capitals |= addition != addition.lower()
        return True

    def _starts_sentence(self, addition: str, in_quotes: bool) -> bool:
        is_spaced = addition[:1].isspace()
        if addition == "\n" or self._in_sentence >= (TOO_LONG if is_spaced else ENDLESS):
            return True
        text = self._before + self._tail
        if self._ending.by_line:
            return False
        if not ends_in_full_stop(text) or (in_quotes and self._in_sentence < LONG):
            return False
        if not text[-1].isascii():  # Chinese and Japanese leave no space after theirs
            return is_spaced or addition[:1].isalnum()
        goes_on = self._has_capitals and addition.lstrip()[:1].islower()
        return is_spaced and not goes_on

    def _is_enough(self, addition: str) -> bool:
        if self._ending.sentences is not None:
            return self._sentences >= self._ending.sentences
        if self._ending.tokens is not None:
            return False
        if self._ending.by_line or self._tokens >= (PARAGRAPH_TOKENS if addition == "\n" else LONG):
            return True
        return self._sentences >= SENTENCES and self._tokens >= TOKENS


def ends_in_full_stop(text: str) -> bool:
    return _FULL_STOP.match(text) is not None and not _ABBREVIATION.search(text)


def up_to(stops: tuple[str, ...], pieces: Iterable[str]) -> Iterator[str]:
    """A text in pieces, until just before a stop. What may be the start of one is held back."""
    held = ""
    for piece in pieces:
        held += piece
        if found := [held.index(stop) for stop in stops if stop in held]:
            held = held[: min(found)]
            break
        starts = (i for i in range(len(held)) if any(s.startswith(held[i:]) for s in stops))
        if safe := next(starts, len(held)):
            yield held[:safe]
            held = held[safe:]
    if held:
        yield held
