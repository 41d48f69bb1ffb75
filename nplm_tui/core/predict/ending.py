"""Where a piece of writing ends."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import regex

from nplm_tui.core.predict.prediction import Predictor
from nplm_tui.core.predict.sampling import RAW
from nplm_tui.core.predict.tidy import COMMON, ends_in_full_stop
from nplm_tui.core.text.context import Context
from nplm_tui.errors import NplmError, SettingError

# With nothing asked for, writing ends with the sentence that brings it to both of these...
SENTENCES, TOKENS = 2, 22
PARAGRAPH_TOKENS = 20  # ...or with a paragraph, once it has this many.
# A sentence of this many tokens stops waiting for its quote to close, for a full stop, for a space.
LONG, TOO_LONG, ENDLESS = 80, 140, 160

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
        is_abbreviation: Callable[[str, str], bool],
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
        short_word = _SHORT_WORD.search(text)
        return not (short_word and self._is_abbreviation(short_word[1], addition.strip()))

    def _is_enough(self, addition: str) -> bool:
        if self._ending.sentences is not None:
            return self._sentences >= self._ending.sentences
        if self._ending.tokens is not None:
            return False
        if self._by_line or self._tokens >= (PARAGRAPH_TOKENS if addition == "\n" else LONG):
            return True
        return self._sentences >= SENTENCES and self._tokens >= TOKENS


def is_abbreviation(predictor: Predictor, word: str, following: str) -> bool:
    """Does the sentence go on after this short word and its full stop, as in `Rev. John`?

    It does if a name or a number follows, and the word had a full stop more often than not in
    the training text (after Kiss and Strunk, 2006). Without counts, the network is asked.
    """
    tokenizer, counts = predictor.tokenizer, predictor.lexicon.token_counts
    lower_case = tokenizer.term_ids.get(following.lower())
    is_common = lower_case is not None and counts[lower_case] >= COMMON * counts.sum()
    is_name = following[:1].isupper() and not is_common  # and not a word such as `The`
    *spelling, full_stop = tokenizer.encode(word + ".")[-3:]
    if not spelling or not (following[:1].isdigit() or (is_name and word[0].isupper())):
        return False
    try:
        trigram = predictor.trigram()
    except NplmError:
        return predictor.distribution(Context(tuple(spelling)), RAW).probabilities[full_stop] > 0.5
    return trigram.count((*spelling, full_stop)) > trigram.count(tuple(spelling)) / 2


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
