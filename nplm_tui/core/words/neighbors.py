"""What a query means, and which words are near it, by the cosine of their vectors."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from nplm_tui.core.arrays import Floats, Ints, largest_finite
from nplm_tui.core.text.lexicon import Lexicon
from nplm_tui.core.text.tokenizer import Tokenizer, units
from nplm_tui.core.words.query import parse_query
from nplm_tui.core.words.vectors import WordSpace
from nplm_tui.errors import QueryError, UnknownWordError

SHORTEST_STEM, LONGEST_ENDING = 4, 3
CASE_LEAD = 0.1  # how much nearer than a word's plain case another must be, to be listed


@dataclass(frozen=True, eq=False)
class Meaning:
    """A query as a direction."""

    form: str  # as it was understood: `bank` for `BANK`
    vector: Floats  # of length 1
    tokens: tuple[int, ...] = ()  # that it was made from
    composed: bool = False  # is any word or phrase in it made of several parts?


@dataclass(frozen=True)
class Neighbor:
    word: str
    cosine: float
    count: int  # in the training text


@dataclass(frozen=True)
class Neighbors:
    query: str  # the form that was used
    composed_from: list[str]  # empty when every word had a vector of its own
    neighbors: list[Neighbor]
    meaning: Meaning = field(repr=False, compare=False)


def unit(vectors: Floats) -> Floats:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)


def cosine(one: Floats, other: Floats) -> float:
    return float(unit(one) @ unit(other))


class WordVectors:
    def __init__(
        self, space: WordSpace, tokenizer: Tokenizer, lexicon: Lexicon, token_counts: Ints
    ) -> None:
        self._space, self._tokenizer, self._lexicon = space, tokenizer, lexicon
        self._counts = token_counts
        self._is_cased = lexicon.plain_case != np.arange(len(tokenizer))

    def __getitem__(self, tokens: Ints | list[int]) -> Floats:
        return self._space[tokens]

    def meaning(self, query: str) -> Meaning:
        """Words are brought to length 1 and then added, as is usual for analogies."""
        terms = [(sign, self._phrase(phrase)) for sign, phrase in parse_query(query)]
        vector = np.sum([sign * term.vector for sign, term in terms], axis=0)
        if np.linalg.norm(vector) < 1e-6:
            raise QueryError("Those words cancel out, and leave no direction to look in.")
        form = " ".join(f"{'+' if sign > 0 else '-'} {term.form}" for sign, term in terms)
        tokens = tuple(token for _, term in terms for token in term.tokens)
        return Meaning(
            form.removeprefix("+ "), unit(vector), tokens, any(term.composed for _, term in terms)
        )

    def neighbors(self, meaning: Meaning, top: int) -> Neighbors:
        """The nearest whole words, each in one case, and none of the query's own."""
        cosines, plain = self._space.cosines(meaning.vector), self._lexicon.plain_case
        adds_nothing = self._is_cased & (cosines < cosines[plain] + CASE_LEAD)
        is_in_query = np.isin(plain, plain[list(meaning.tokens)])
        cosines[adds_nothing | is_in_query | ~self._tokenizer.word_mask] = -np.inf

        nearest = largest_finite(cosines, 3 * top)  # room for `rock`, `Rock` and `ROCK` of each
        _, first_of_each_word = np.unique(plain[nearest], return_index=True)
        nearest = nearest[np.sort(first_of_each_word)][:top]
        neighbors = [
            Neighbor(self._tokenizer.label(token), float(cosines[token]), int(self._counts[token]))
            for token in nearest.tolist()
        ]
        labels = [self._tokenizer.label(token) for token in meaning.tokens]
        return Neighbors(meaning.form, labels if meaning.composed else [], neighbors, meaning)

    def of_words(self, words: Iterable[str]) -> Floats:
        return unit(self[[self._tokenizer.term_ids[word] for word in words]])

    def expected(self, form: str, probabilities: Floats) -> Meaning:
        """The paper's vector for an unknown word: the words that could stand in its place,
        each weighted by its probability there."""
        weights = probabilities * self._tokenizer.word_mask
        return Meaning(form, unit(self._space.weighted_sum(weights)))

    def _phrase(self, phrase: str) -> Meaning:
        forms, parts = [], []
        for chunk in phrase.split():
            whole = self._lexicon.find(chunk)
            words = [chunk] if whole else [text[1:] for text, is_term in units(chunk) if is_term]
            parts += [self._parts(word) for word in words]
            forms.append(self._tokenizer.label(whole) if whole else chunk)
        if not parts:
            raise QueryError(f'There is no word in "{phrase}".')
        vector = unit(np.sum([self._blend(tokens) for tokens in parts], axis=0))
        tokens = tuple(token for each in parts for token in each)
        form = " ".join(forms)
        return Meaning(form, vector, tokens, composed=form != self._tokenizer.label(tokens[0]))

    def _blend(self, tokens: list[int]) -> Floats:
        """One word from its parts. A longer part says more about the meaning."""
        weights = np.array(
            [len(self._tokenizer.spelling(token)) ** 2 for token in tokens], np.float32
        )
        return unit(weights @ unit(self[tokens]))

    def _parts(self, word: str) -> list[int]:
        if whole := self._lexicon.find(word):
            return [whole]
        if not self._lexicon.was_seen(word):
            suggestions = self._lexicon.suggestions(word)
            if suggestions or not self._tokenizer.speller:
                raise UnknownWordError(word, suggestions)
        # A stem with a short ending, or two words run together, says more than letters do.
        ids = self._tokenizer.term_ids
        for cut in range(len(word) - 1, SHORTEST_STEM - 1, -1):
            if stem := ids.get(word[:cut]):
                if len(word) - cut <= LONGEST_ENDING:
                    return [stem, *self._tokenizer.spell(word[cut:])]
                if second := ids.get(word[cut:]):
                    return [stem, second]
        tokens = self._tokenizer.encode(word)
        if np.isin(tokens, self._tokenizer.unwritable).any():
            raise UnknownWordError(word)
        return tokens
