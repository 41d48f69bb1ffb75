"""Which words are near a meaning, by the cosine of their vectors."""

from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np

from nplm_tui.core.arrays import Flags, Floats, largest_finite
from nplm_tui.core.text.lexicon import Lexicon
from nplm_tui.core.words.fitted import FittedWords
from nplm_tui.core.words.meaning import Meaning, Meanings, Source
from nplm_tui.core.words.vectors import WordSpace, in_slices, unit

CASE_LEAD = 0.1  # how much nearer than a word's plain case another must be, to be listed
CASES = 3  # `rock`, `Rock` and `ROCK`


@dataclass(frozen=True)
class Neighbor:
    word: str
    cosine: float
    count: int  # in the training text
    source: Source


@dataclass(frozen=True)
class Neighbors:
    query: str  # the form that was used
    source: Source
    composed_from: list[str]  # empty when every word and phrase had a vector of its own
    neighbors: list[Neighbor]
    meaning: Meaning = field(repr=False, compare=False)


class WordVectors:
    """Any word with a vector can be asked about, but only the familiar ones are listed."""

    def __init__(self, space: WordSpace, lexicon: Lexicon, fitted: FittedWords) -> None:
        self.space, self.meanings = space, Meanings(space, lexicon, fitted)
        self._lexicon, self._fitted = lexicon, fitted

    def prepare(self) -> None:
        """Ask for a neighbour and for a spelling, since the first of each builds its tables."""
        for word in self._lexicon.words[:1]:
            self.neighbors(self.meaning(word), 1)
            self.meanings.close_spellings(word)

    def meaning(self, query: str) -> Meaning:
        return self.meanings.of(query)

    def neighbors(self, meaning: Meaning, top: int) -> Neighbors:
        """The nearest whole words, each in one case, and none of the query's own."""
        neighbors = list(self._nearest(meaning, top).values())
        return Neighbors(meaning.form, meaning.source, meaning.composed_from, neighbors, meaning)

    def neighborhood(self, meaning: Meaning, top: int) -> tuple[list[Neighbor], Floats]:
        """The same words, and their vectors, of length 1: (words, m)."""
        nearest, tokens, fitted = self._nearest(meaning, top), self._lexicon.tokens, self._fitted
        places = np.fromiter(nearest, int)
        has_token = places < len(tokens)
        vectors = np.empty((len(places), len(meaning.vector)), np.float32)
        vectors[has_token] = self.space[tokens[places[has_token]]]
        familiar = fitted.familiar[places[~has_token] - len(tokens)]
        vectors[~has_token] = self.space.of_rows(fitted.rows(familiar))
        return list(nearest.values()), unit(vectors)

    def _nearest(self, meaning: Meaning, top: int) -> dict[int, Neighbor]:
        """By their places: the lexicon's words come first, and then the familiar fitted ones."""
        taken = {word.spelling.casefold() for word in meaning.words}
        taken |= {part for word in taken for part in word.replace(".", " ").split()}  # U of U.S.
        cosines = np.append(self._of_tokens(meaning), self._of_familiar(meaning))
        nearest = largest_finite(cosines, CASES * (top + len(taken)))
        listed: dict[int, Neighbor] = {}
        for place, cosine in zip(nearest.tolist(), cosines[nearest].tolist(), strict=True):
            if len(listed) == top:
                break
            neighbor = self._neighbor(place, cosine)
            if (folded := neighbor.word.casefold()) not in taken:
                taken.add(folded)
                listed[place] = neighbor
        return listed

    def _of_tokens(self, meaning: Meaning) -> Floats:
        """Each whole word's cosine, or -inf if it would add nothing to the list."""
        cosines = self.space.cosines(meaning.vector)
        tokens, plain = self._lexicon.tokens, self._lexicon.plain_case[self._lexicon.tokens]
        unlisted = (plain != tokens) & (cosines[tokens] < cosines[plain] + CASE_LEAD)
        if meaning.form.islower():
            unlisted |= self._is_rare_name
        return np.where(unlisted, -np.inf, cosines[tokens])

    @cached_property
    def _is_rare_name(self) -> Flags:
        """A name from one story lies near whatever that story is about, and explains nothing."""
        counts = self._lexicon.token_counts[self._lexicon.tokens]
        is_name = np.fromiter(map(str.istitle, self._lexicon.words), bool)
        median = counts[(len(counts) - 1) // 2] if len(counts) else 0  # as they are in order
        return is_name & (counts < median)

    def _of_familiar(self, meaning: Meaning) -> Floats:
        dots = self.space.dots(partial(self._fitted.dots, self._fitted.familiar), meaning.vector)
        return dots / np.maximum(self._familiar_lengths, 1e-12)

    @cached_property
    def _familiar_lengths(self) -> Floats:
        def lengths(part: slice) -> Floats:
            rows = self._fitted.rows(self._fitted.familiar[part])
            return np.linalg.norm(self.space.of_rows(rows), axis=1)

        return in_slices(lengths, len(self._fitted.familiar))

    def _neighbor(self, place: int, cosine: float) -> Neighbor:
        lexicon, fitted = self._lexicon, self._fitted
        if place < len(lexicon.words):
            count = lexicon.token_counts[lexicon.tokens[place]]
            return Neighbor(lexicon.words[place], cosine, int(count), "token")
        word = fitted.familiar[place - len(lexicon.words)]
        return Neighbor(fitted.spellings[word], cosine, int(fitted.counts[word]), "contexts")
