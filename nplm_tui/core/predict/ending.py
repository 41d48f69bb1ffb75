"""Where a piece of writing ends."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import regex

from nplm_tui.core.predict.prediction import Predictor
from nplm_tui.core.predict.sampling import RAW
from nplm_tui.core.predict.tidy import ends_in_full_stop
from nplm_tui.core.text.context import Context
from nplm_tui.core.text.tokenizer import PARAGRAPH
from nplm_tui.errors import NplmError, SettingError

# With nothing asked for, writing ends with the sentence that brings it to both of these...
SENTENCES, TOKENS = 2, 22
PARAGRAPH_TOKENS = 20  # ...or with a paragraph, once it has this many.
# A sentence of this many tokens stops waiting for its quote to close, for a full stop, for a space.
LONG, TOO_LONG, ENDLESS = 80, 140, 160
MIN_ABBREVIATION_USES = 5  # with fewer, the counts say nothing of a word

_SHORT_WORD = regex.compile(r"\b(\p{L}{1,5})\.$")


@dataclass(frozen=True)
class Ending:
    """Whichever comes first. With neither `tokens` nor `sentences`, a few sentences do."""

    tokens: int | None = None
    sentences: int | None = None  # a line with no full stop, such as a name, counts as one
    stop: tuple[str, ...] = ()  # it ends just before any of these

    def __post_init__(self) -> None:
        if not all(isinstance(stop, str) and stop for stop in self.stop):
            raise SettingError("stop must be some text, such as a word or a full stop.")

    @property
    def is_one_line(self) -> bool:
        """Does a model of a list stop at the end of its first line?"""
        return self.sentences == 1 or (self.sentences is None and self.tokens is None)


class StoppingRule:
    """Follows one text as it is written, and says when it is complete.

    A full stop may be followed by a closing quote, or by `she said`. So a sentence is known to
    be over only when the next token has been drawn, and that token is then left out.
    """

    def __init__(
        self,
        ending: Ending,
        before: str,
        by_line: bool,
        is_abbreviation: Callable[[str], bool],
    ) -> None:
        """`before` is the end of the text that is being continued.

        `by_line` is for a list: each line is a sentence, and one is enough.
        """
        self._ending, self._before, self._by_line = ending, before, by_line
        self._is_abbreviation = is_abbreviation
        self._tail_length = 30 + max(map(len, ending.stop), default=0)
        self._tail = ""  # the last few characters written
        self._tokens = self._sentences = 0
        self._in_sentence = 1 if by_line and before[-1:] not in "\n" else 0  # tokens
        self._has_capitals = before != before.lower()

    @property
    def is_complete(self) -> bool:
        ending = self._ending
        has_stop = any(stop in self._tail for stop in ending.stop)
        return has_stop or self._tokens == ending.tokens or ending.sentences == 0

    def accept(self, addition: str, in_quotes: bool) -> bool:
        """Record the next token's text. Return False if the writing should stop before it."""
        if self._in_sentence and self._starts_sentence(addition, in_quotes):
            self._sentences += 1
            if self._is_enough(addition):
                return False
            self._in_sentence = 0
        self._tail = self._tail[-self._tail_length :] + addition
        self._tokens += 1
        if addition != "\n":
            self._in_sentence += 1
        if addition != addition.lower():
            self._has_capitals = True
        return True

    def _starts_sentence(self, addition: str, in_quotes: bool) -> bool:
        is_spaced = addition[:1].isspace()
        if addition == "\n" or self._in_sentence >= (TOO_LONG if is_spaced else ENDLESS):
            return True
        text = self._before + self._tail
        if self._by_line or not ends_in_full_stop(text):
            return False
        if in_quotes and self._in_sentence < LONG:
            return False
        if not text[-1].isascii():  # Chinese and Japanese leave no space after theirs
            return is_spaced or addition[:1].isalnum()
        if not is_spaced or (self._has_capitals and addition.lstrip()[:1].islower()):
            return False
        word = _SHORT_WORD.search(text)
        if word and (word[1][0].isupper() or addition[1:2].isdigit()):
            return not self._is_abbreviation(word[1])
        return True

    def _is_enough(self, addition: str) -> bool:
        if self._ending.sentences is not None:
            return self._sentences >= self._ending.sentences
        if self._ending.tokens is not None:
            return False
        if self._by_line or self._tokens >= (PARAGRAPH_TOKENS if addition == "\n" else LONG):
            return True
        return self._sentences >= SENTENCES and self._tokens >= TOKENS


def is_abbreviation(predictor: Predictor, word: str) -> bool:
    """Does a sentence go on after this word and its full stop, as in `Rev. John` or `vol. 2`?

    It does if, in the training text, the word had a full stop more often than not (after Kiss
    and Strunk, 2006), and yet hardly ever ended a paragraph. With no counts, the network is asked.
    """
    *spelling, stop = predictor.tokenizer.encode(word + ".")[-3:]
    if not spelling:
        return False
    try:
        count = predictor.trigram().count
    except NplmError:
        return predictor.distribution(Context(tuple(spelling)), RAW).probabilities[stop] > 0.5
    with_stop, at_end = count((*spelling, stop)), count((spelling[-1], stop, PARAGRAPH))
    return with_stop > max(count(tuple(spelling)) / 2, 50 * at_end, MIN_ABBREVIATION_USES)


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
