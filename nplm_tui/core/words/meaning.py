"""From a typed word, phrase or sum to a direction among the word vectors."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from nplm_tui.core.arrays import Floats
from nplm_tui.core.text.lexicon import Lexicon
from nplm_tui.core.text.spellings import is_mark, words_and_marks
from nplm_tui.core.words.fitted import FittedWords
from nplm_tui.core.words.query import parse_query
from nplm_tui.core.words.vectors import WordSpace, unit
from nplm_tui.errors import QueryError, UnknownWordError

# Where a vector comes from: a token's row of C, a row fitted to a word's contexts, or a sum.
Source = Literal["token", "contexts", "composed"]


@dataclass(frozen=True, eq=False)
class Word:
    """A word or phrase with a vector of its own."""

    spelling: str
    source: Source
    count: int  # in the training text
    row: Floats  # of C, or fitted
    vector: Floats  # of length 1


@dataclass(frozen=True, eq=False)
class Meaning:
    """A query as a direction."""

    form: str  # as it was understood: `bank` for `BANK`
    vector: Floats  # of length 1
    words: tuple[Word, ...] = ()  # that it was made from
    terms: int = 1  # 3 for king - man + woman

    @property
    def source(self) -> Source:
        return self.words[0].source if len(self.words) == 1 else "composed"

    @property
    def composed_from(self) -> list[str]:
        """The words, if a phrase had to be split into them."""
        return [word.spelling for word in self.words] if len(self.words) > self.terms else []


class Meanings:
    def __init__(self, space: WordSpace, lexicon: Lexicon, fitted: FittedWords) -> None:
        self._space, self._lexicon, self._fitted = space, lexicon, fitted

    def of(self, query: str) -> Meaning:
        """Words are brought to length 1 and then added, as is usual for analogies."""
        if whole := self.word(query.strip()):  # a token such as `+1` is no sum
            return Meaning(whole.spelling, whole.vector, (whole,))
        terms = [(sign, self._phrase(phrase)) for sign, phrase in parse_query(query)]
        vector = np.sum([sign * term.vector for sign, term in terms], axis=0)
        if np.linalg.norm(vector) < 1e-6:
            raise QueryError("Those words cancel out, and leave no direction to look in.")
        form = " ".join(f"{'+' if sign > 0 else '-'} {term.form}" for sign, term in terms)
        words = tuple(word for _, term in terms for word in term.words)
        return Meaning(form.removeprefix("+ "), unit(vector), words, len(terms))

    def word(self, spelling: str) -> Word | None:
        """As typed or, failing that, in another case, and then a token comes first."""
        token = self._lexicon.find(spelling)
        fitted = None if self._lexicon.has_token(spelling) else self._fitted.find(spelling)
        if fitted is not None and (token is None or self._fitted.spellings[fitted] == spelling):
            row, count = self._fitted.rows(fitted), int(self._fitted.counts[fitted])
            vector = unit(self._space.of_rows(row))
            return Word(self._fitted.spellings[fitted], "contexts", count, row, vector)
        if token is None:
            return None
        spelling, count = self._lexicon.spelling(token), int(self._lexicon.token_counts[token])
        return Word(spelling, "token", count, self._space.C[token], unit(self._space[[token]][0]))

    def _phrase(self, phrase: str) -> Meaning:
        typed = [word for chunk in phrase.split() for word in self._words_in(chunk)]
        if not typed:
            raise QueryError(f'There is no word in "{phrase}".')
        words = tuple(self._longest_matches(typed))
        form = words[0].spelling if len(words) == 1 else phrase
        return Meaning(form, unit(np.sum([word.vector for word in words], axis=0)), words)

    def _words_in(self, chunk: str) -> Iterator[str]:
        """Without their punctuation. A compound with no vector is split at its hyphens."""
        for whole in (chunk, chunk + "." * ("." in chunk)):  # U.S is U.S.
            if self.word(whole):
                yield whole
                return
        for each in words_and_marks(chunk):
            if not is_mark(each):
                yield from [each] if self.word(each) else each.split("-")

    def _longest_matches(self, typed: list[str]) -> Iterator[Word]:
        """`chocolate ice cream` is `chocolate` and `ice cream`."""
        while typed:
            pair = self.word(" ".join(typed[:2])) if len(typed) > 1 else None
            word = pair or self.word(typed[0])
            if word is None and self._lexicon.is_of_letters and len(typed[0]) > 1:
                raise QueryError(
                    f'This model has a vector for each letter, and none for "{typed[0]}".'
                    f" Try one letter, such as {typed[0][0]}."
                )
            if word is None:
                seen = self._lexicon.was_seen(typed[0])
                raise UnknownWordError(typed[0], self.close_spellings(typed[0]), seen=seen)
            yield word
            typed = typed[2 if pair else 1 :]

    def close_spellings(self, word: str) -> list[str]:
        fitted = self._fitted
        close = sorted(fitted.index.close_to(word), key=lambda each: -fitted.counts[each[1]])
        rarer = [(slips, fitted.spellings[place]) for slips, place in close]
        return self._lexicon.suggestions(word, rarer)
