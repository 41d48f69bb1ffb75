"""A table of word vectors, and the questions that it answers by their cosines."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations
from numbers import Integral
from typing import Literal

import numpy as np
import regex

from nplm_tui.core.arrays import Floats, Ints, largest
from nplm_tui.core.text.spellings import close_spellings, is_mark, words_and_marks
from nplm_tui.core.text.tokenizer import normalize
from nplm_tui.core.words import geometry
from nplm_tui.core.words.query import ANALOGY, SUM, Term, format_sum, parse_list, parse_query, quote
from nplm_tui.core.words.vectors import cosine, unit
from nplm_tui.errors import QueryError, SettingError, UnknownWordError

MAX_LIST = 200  # items in a typed list
SENSE_NEIGHBORS = 300  # searched for senses
# Two senses are distinct if each has enough words, near enough to the query on average,
MIN_SENSE_SIZE, MIN_SENSE_COSINE = 5, 0.2
MAX_OVERLAP = 0.2  # and the mean cosine between them is at most this share of that within them

_OTHER_SIGN = regex.compile(r"(?!\+)\p{Sm}|[\^;\\]|^[%@]|(?<!\d):|:(?!\d)")  # but not C++ or 10:30

# Where a vector comes from: a token's row of C, a row fitted to a word's contexts, a row of
# somebody's file of vectors, or a sum.
Source = Literal["token", "contexts", "file", "composed"]


@dataclass(frozen=True, eq=False)
class Word:
    """A word or phrase with a vector of its own."""

    spelling: str
    source: Source
    count: int | None  # in the training text, if that is known
    vector: Floats  # of length 1


@dataclass(frozen=True, eq=False)
class QueryVector:
    """The vector of a word, a phrase or a sum."""

    form: str  # as it was understood: `bank` for `BANK`
    vector: Floats  # of length 1
    words: tuple[Word, ...] = ()  # that it was made from
    terms: tuple[tuple[float, "QueryVector"], ...] = ()  # of a sum, each with its weight

    @property
    def source(self) -> Source:
        return self.words[0].source if len(self.words) == 1 else "composed"

    @property
    def composed_from(self) -> list[str]:
        """The words, if a phrase had to be split into them."""
        was_split = len(self.words) > max(len(self.terms), 1)
        return [word.spelling for word in self.words] if was_split else []

    @property
    def heading(self) -> tuple[str, Source, list[str]]:
        """The fields with which an answer begins."""
        return self.form, self.source, self.composed_from

    def as_neighbor(self, cosine: float) -> "Neighbor":
        count = self.words[0].count if len(self.words) == 1 else None
        return Neighbor(self.form, cosine, count, self.source)


@dataclass(frozen=True)
class Neighbor:
    word: str
    cosine: float
    count: int | None
    source: Source


@dataclass(frozen=True)
class Neighbors:
    query: str  # as it was understood
    source: Source
    composed_from: list[str]
    neighbors: list[Neighbor]
    target: QueryVector = field(repr=False, compare=False)
    vectors: Floats = field(repr=False, compare=False)  # of the neighbours


@dataclass(frozen=True)
class Among(Neighbors):
    """Chosen words, ranked by their cosines with a query."""

    unknown: list[str]  # those that were left out


@dataclass(frozen=True)
class Pair:
    first: str
    second: str
    cosine: float


@dataclass(frozen=True)
class WordList(Among):
    """The words of a list, ranked by their mean cosines with the others."""

    pairs: list[Pair]  # the nearest first
    odd_one_out: str | None  # of three or more


@dataclass(frozen=True)
class Place:
    word: str
    x: float
    y: float
    cosine: float  # with the first word of the map
    source: Source


@dataclass(frozen=True)
class Map:
    places: list[Place]
    variance: float  # the share that two dimensions keep
    unknown: list[str]  # the items of a list that were left out


@dataclass(frozen=True)
class Senses:
    query: str
    source: Source
    groups: tuple[list[Neighbor], list[Neighbor]]  # the most typical of each first
    within: float  # the mean cosine between two words of one group
    between: float  # and between words of different groups

    @property
    def are_distinct(self) -> bool:
        """Every word gets two groups. Are these both near it, and yet all but unrelated?"""
        if min(map(len, self.groups)) < MIN_SENSE_SIZE:
            return False
        nearness = min(np.mean([each.cosine for each in group]) for group in self.groups)
        return bool(nearness >= MIN_SENSE_COSINE and self.between < MAX_OVERLAP * self.within)


class _NoVectorError(Exception):
    """A word, and the phrase that it is in. Close spellings are slow, and a list needs none."""


class WordVectors:
    """Labelled vectors, a model's or anyone's. They never change, so threads can share them."""

    def __init__(self, words: list[str], table: Floats, name: str = "") -> None:
        """`table` has a row of length 1 for each word, and the commonest words come first."""
        self.words, self.table, self.name = words, table, name

    # Questions

    def neighbors(
        self, query: str, top: int = 10, among: str | Iterable[str] | None = None
    ) -> Neighbors:
        """Find the words nearest to a word, a phrase, a sum or an analogy.

        With `among`, rank all of those words and no others. A query that is a list, such as
        `cat, dog, spoon`, is compared within itself.
        """
        if among is not None:
            return self._among(self.embed(query, is_axis=True), among)
        if len(items := self.items(query)) > 1:
            return self._compare(items)
        return self.nearest(self.embed(query), top)

    def similarity(self, first: str, second: str) -> float:
        """The cosine between two queries."""
        return cosine(self.embed(first).vector, self.embed(second).vector)

    def map(self, query: str, top: int = 20) -> Map:
        """Place a query among its neighbours, or the items of a list, on a plane."""
        if len(items := self.items(query)) > 1:
            targets, unknown = self._known(items, at_least=1)
            labels = [(each.form, each.source) for each in targets]
            table = np.array([each.vector for each in targets])
        else:
            found, unknown = self.nearest(self.embed(query), top), []
            labels = [(found.query, found.source), *((n.word, n.source) for n in found.neighbors)]
            table = np.vstack([found.target.vector, found.vectors])
        points, variance = geometry.flatten(table, geometry.principal_axes(table))
        places = [
            Place(word, x, y, cosine(vector, table[0]), source)
            for (word, source), (x, y), vector in zip(labels, points.tolist(), table, strict=True)
        ]
        return Map(places, variance, unknown)

    def senses(self, query: str) -> Senses:
        """Split a word's neighbours into the two groups that may be two of its meanings."""
        return senses_among(self.nearest(self.embed(query), SENSE_NEIGHBORS))

    def nearest(self, target: QueryVector, top: int) -> Neighbors:
        """Find the words nearest to a direction, other than those that it was made from."""
        if not isinstance(top, Integral) or top < 0:
            raise SettingError(f"top must be a whole number of 0 or more, not {top!r}.")
        cosines = self.table @ target.vector
        rows = self._rows_to_list(cosines, target, top)
        words = zip(map(self._word_at, rows), cosines[rows].clip(-1, 1).tolist(), strict=True)
        neighbors = [Neighbor(w.spelling, value, w.count, w.source) for w, value in words]
        return Neighbors(*target.heading, neighbors, target, self.table[rows])

    def _among(self, target: QueryVector, among: str | Iterable[str]) -> Among:
        is_listed = isinstance(among, Iterable) and not isinstance(among, str)
        items = list(among) if is_listed else self.items(str(among))
        if not items:
            raise QueryError("Give some words to rank, with commas between them: nurse, pilot.")
        chosen, unknown = self._known(items, at_least=0)
        chosen = list({each.form: each for each in chosen}.values())
        cosines = [cosine(each.vector, target.vector) for each in chosen]
        neighbors, vectors = self._ranked(chosen, cosines)
        return Among(*target.heading, neighbors, target, vectors, unknown)

    def _compare(self, items: list[str]) -> WordList:
        targets, unknown = self._known(items, at_least=2)
        pairs, totals = [], np.zeros(len(targets))
        for (i, one), (j, other) in combinations(enumerate(targets), 2):
            pairs.append(Pair(one.form, other.form, cosine(one.vector, other.vector)))
            totals[[i, j]] += pairs[-1].cosine
        pairs.sort(key=lambda pair: -pair.cosine)
        neighbors, vectors = self._ranked(targets, (totals / (len(targets) - 1)).tolist())
        odd_one_out = neighbors[-1].word if len(neighbors) > 2 else None
        form = ", ".join(each.form if each.terms else quote(each.form) for each in targets)
        middle = QueryVector(form, unit(vectors.sum(axis=0)))
        return WordList(*middle.heading, neighbors, middle, vectors, unknown, pairs, odd_one_out)

    def _ranked(
        self, targets: list[QueryVector], cosines: list[float]
    ) -> tuple[list[Neighbor], Floats]:
        order = largest(np.array(cosines), len(cosines))
        vectors = np.array([targets[i].vector for i in order]).reshape(-1, self.table.shape[1])
        return [targets[i].as_neighbor(cosines[i]) for i in order], vectors

    # From queries to vectors

    def items(self, query: str) -> list[str]:
        """Split a list at its commas. A label that has a comma in it is one item."""
        items = [query] if self._label(query) else parse_list(query)
        if len(items) > MAX_LIST:
            raise QueryError(f"A list can have at most {MAX_LIST} items.")
        return items

    def embed(self, query: str, is_axis: bool = False) -> QueryVector:
        """Work out a query's vector. Its words are given length 1, and then added.

        An axis is most likely a sum, so `he-she` is refused as it would be within one.
        """
        try:
            return self._embed(query, is_axis)
        except _NoVectorError as error:
            raise self._unknown(*error.args) from None

    def _embed(self, query: str, is_axis: bool = False) -> QueryVector:
        if word := self._label(query):  # a label such as `+1` is no sum
            return QueryVector(word.spelling, word.vector, (word,))
        parsed = parse_query(query)
        is_sum = len(parsed) > 1 or parsed[0].weight != 1
        terms = tuple((term.weight, self._phrase(term, is_sum or is_axis)) for term in parsed)
        if not is_sum:
            return terms[0][1]
        heaviest = max(abs(weight) for weight, _ in terms) or 1
        vector = np.sum([weight / heaviest * term.vector for weight, term in terms], axis=0)
        if np.linalg.norm(vector) < 1e-6:
            raise QueryError("Those words cancel out, and leave no direction to look in.")
        form = format_sum([(weight, term.form) for weight, term in terms])
        return QueryVector(form, unit(vector), tuple(w for _, t in terms for w in t.words), terms)

    def _label(self, query: str) -> Word | None:
        if not isinstance(query, str):
            raise SettingError(f"A query must be a string, not {query!r}.")
        return self.find(query) or self.find(query.strip())

    def _known(self, items: list[str], at_least: int) -> tuple[list[QueryVector], list[str]]:
        """Work out the items that have vectors, and list those that have none."""
        targets, unknown = [], {}
        for item in items:
            try:
                targets.append(self._embed(item))
            except _NoVectorError as error:
                unknown[item] = error
        if len(targets) < at_least:
            raise self._unknown(*next(iter(unknown.values())).args)
        return targets, list(unknown)

    def _phrase(self, term: Term, is_in_sum: bool) -> QueryVector:
        """A phrase's own vector or, if it has none, the sum of its words' vectors."""
        if word := self.find(term.phrase):
            return QueryVector(word.spelling, word.vector, (word,))
        if not term.is_quoted:
            self._refuse_hidden_arithmetic(term.phrase, is_in_sum)
        typed = [word for chunk in term.phrase.split() for word in self._split(chunk)]
        if not typed:
            raise QueryError(f'There is no word in "{term.phrase}". Try a word, or {SUM}.')
        words = tuple(self._longest_matches(typed, term.phrase))
        form = words[0].spelling if len(words) == 1 else term.phrase
        return QueryVector(form, unit(np.sum([word.vector for word in words], axis=0)), words)

    def _refuse_hidden_arithmetic(self, phrase: str, is_in_sum: bool) -> None:
        """Refuse a phrase that, as a plain sum of its words, would answer another question."""
        for chunk in phrase.split():
            if regex.search(r"\w", chunk) and self.find(chunk.replace("-", " ")):
                continue
            if sign := _OTHER_SIGN.search(chunk):
                raise QueryError(f'A query cannot use "{sign[0]}" there. Try {SUM}, or {ANALOGY}.')
            if is_in_sum and regex.search(r"\w[-–—]\w", chunk) and not self.find(chunk):
                raise QueryError(f"Is the hyphen in {chunk} a minus? Put spaces around it: {SUM}.")
        # Alone, `3 dogs` is a phrase. In a sum it may well mean 3*dogs.
        number = r"(?:\d|\d*[./]\d+|\d+%)x?" if is_in_sum else r"\d*\.\d+x?|\d ?x"
        if weight := regex.match(rf"({number})(?: \S|(?<!x)\p{{L}}{{3}})", phrase):
            raise QueryError(f"Is {weight[1]} a weight? Write it as 2*king, or quote the phrase.")

    def _split(self, chunk: str) -> list[str]:
        """Drop the punctuation, and split a compound that has no vector at its hyphens."""
        if self.find(chunk):
            return [chunk]
        if "." in chunk and self.find(chunk + "."):  # U.S is U.S.
            return [chunk + "."]
        words = [each for each in words_and_marks(chunk) if not is_mark(each)]
        return [part for word in words for part in ([word] if self.find(word) else word.split("-"))]

    def _longest_matches(self, typed: list[str], phrase: str) -> Iterator[Word]:
        """Read `chocolate ice cream` as `chocolate` and `ice cream`."""
        while typed:
            pair = self.find(" ".join(typed[:2])) if len(typed) > 1 else None
            word = pair or self.find(typed[0])
            if word is None:
                raise _NoVectorError(typed[0], phrase)
            yield word
            typed = typed[2 if pair else 1 :]

    # What ModelVectors overrides

    def find(self, spelling: str) -> Word | None:
        """Look up a label as typed or, failing that, in another case or with `_` for spaces."""
        row = self.rows.get(spelling)
        if row is None and (folded := _fold(spelling)):
            row = self.rows.get(folded, self._folded_rows.get(folded))
        return None if row is None else self._word_at(row)

    def commonest_rows(self, count: int) -> Ints:
        """The rows of the words for an atlas, the commonest first."""
        return np.arange(min(count, len(self.words)))

    def _word_at(self, row: int) -> Word:
        return Word(self.words[row], "file", None, self.table[row])

    def _rows_to_list(self, cosines: Floats, target: QueryVector, top: int) -> list[int]:
        own = {word.spelling for word in target.words}
        best = largest(cosines, top + len(own)).tolist()
        return [row for row in best if self.words[row] not in own][:top]

    def _unknown(self, word: str, phrase: str) -> QueryError:
        """A label may have spaces, so blame the whole phrase unless one word looks misspelt."""
        close = close_spellings(phrase, self.words)
        if not close and word != phrase and (close := close_spellings(word, self.words)):
            return UnknownWordError(word, close, file=self.name)
        return UnknownWordError(phrase, close, file=self.name)

    @cached_property
    def rows(self) -> dict[str, int]:
        """Each word's row in the table."""
        return {word: row for row, word in enumerate(self.words)}

    @cached_property
    def _folded_rows(self) -> dict[str, int]:
        rows: dict[str, int] = {}
        for word, row in self.rows.items():
            if (folded := _fold(word)) != word:
                rows.setdefault(folded, row)
        return rows


def senses_among(found: Neighbors) -> Senses:
    """Split some neighbours into two groups, and measure how well they part."""
    neighbors, near = found.neighbors, found.vectors
    if len(neighbors) < 4:
        return Senses(found.query, found.source, (neighbors, []), 0, 0)
    one, other = geometry.two_senses(found.target.vector, near)
    within = [(near[g] @ near[g].T)[np.triu_indices(len(g), 1)] for g in (one, other)]
    between = near[one] @ near[other].T
    return Senses(
        found.query,
        found.source,
        ([neighbors[row] for row in one], [neighbors[row] for row in other]),
        float(np.concatenate(within).mean()),
        float(between.sum() / max(between.size, 1)),
    )


def _fold(label: str) -> str:
    return normalize(label.replace("_", " ")).casefold()
