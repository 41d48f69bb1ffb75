"""Rows for words that have no token, from the contexts in which a text uses them.

After Khodak et al. (2018), "A La Carte Embedding": learn one linear map from the words around
a word to its vector, on the words that have a token, and apply it to the rest.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from nplm_tui.core.arrays import Floats, Ints, largest
from nplm_tui.core.text.lexicon import Lexicon
from nplm_tui.core.text.spellings import is_mark
from nplm_tui.core.text.tokenizer import PAD, PARAGRAPH, Tokenizer
from nplm_tui.core.words.fitted import FittedWords, fingerprint_of, pack
from nplm_tui.core.words.vectors import WordSpace, in_slices, unit
from nplm_tui.files.model_file import StoredModel
from nplm_tui.training.vocabulary import MAX_TERM_LENGTH
from nplm_tui.training.word_stream import BREAK, OTHER, Occurrences, WordStream

MAX_USES = 300  # of one word, that are read
MIN_EXAMPLE_USES = 15
EXAMPLES_PER_DIMENSION = 10  # with fewer words to learn from, the map is not to be trusted
COMMONEST = 0.07  # the share of the vocabulary that is too unlike a rare word to learn from
HALF_WEIGHT = 1e-4  # a word that is this share of the text counts half, as a context
RIDGE = 0.5

MAX_WORDS, MAX_PHRASES, MAX_FAMILIAR = 92_000, 14_000, 6_000
MIN_USES = 8
MIN_FAMILIAR_USES = 30
MIN_PHRASE_USES = 15
LOWER_CASE_SHARE = 0.05  # `raven` is a word beside `Raven`, but `paris` is a typo for `Paris`
NAME_WEIGHT = 1 / 3  # people look up ordinary words more than names, codes and compounds
FUNCTION_WORD_SHARE = 1 / 1500  # of the text; a commoner word is in no phrase
MIN_ASSOCIATION = 20  # a phrase is this many times commoner than chance would make it


def fit_words(blocks: Iterable[str], model: StoredModel, folder: Path | None) -> FittedWords | None:
    """None if the text is too small to learn from, or has no word or phrase that needs a row."""
    if model.kind.is_letters:
        return None
    lexicon, m = Lexicon(model.tokenizer, model.token_counts), model.network.shape.embedding
    stream = WordStream(blocks, folder)
    spellings, tally = stream.spellings, stream.tally()
    examples = _examples(spellings, tally, lexicon)
    if len(examples) < EXAMPLES_PER_DIMENSION * m:
        return None
    words = _choose_words(spellings, tally, lexicon)
    phrases, rough_counts = _choose_phrases(stream, tally)
    if not len(words) + len(phrases):
        return None

    space = WordSpace(model.network, lexicon)
    tokens = _tokens(spellings, lexicon, model.tokenizer)
    contexts = _Contexts(stream, tally, tokens, unit(space[np.arange(len(space.C))]))
    # The examples are read from as few uses as rare words have, to be as noisy as they are.
    wanted = np.geomspace(MIN_EXAMPLE_USES, MAX_USES, len(examples))
    wanted = np.random.default_rng(0).permutation(wanted)
    uses, _ = stream.uses_of_words(examples, wanted / tally.counts[examples])
    true = space[tokens[examples]]
    to_vector = _learn(contexts.features(uses, 1), unit(true))

    def codes(uses: list[Ints], length: int) -> Ints:
        def part(rows: slice) -> Ints:
            return pack(to_vector.standard(contexts.features(uses[rows], length)))

        return in_slices(part, len(uses))

    word_uses, word_counts = stream.uses_of_words(words, MAX_USES / tally.counts[words])
    phrase_uses, phrase_counts = stream.uses_of_pairs(phrases, MAX_USES / rough_counts)
    names = [spellings[word] for word in words.tolist()]
    names += [f"{spellings[first]} {spellings[second]}" for first, second in phrases.tolist()]
    order = np.array(sorted(range(len(names)), key=lambda place: names[place].casefold()))
    length = float(np.median(np.linalg.norm(true, axis=1)))
    origin, basis = space.in_rows(length * to_vector.mean, length * np.diag(to_vector.deviation))
    return FittedWords(
        [names[place] for place in order],
        np.append(word_counts, phrase_counts)[order],
        np.argsort(order)[_choose_familiar(spellings, tally, words)],
        np.vstack([codes(word_uses, 1), codes(phrase_uses, 2)])[order],
        origin,
        basis,
        fingerprint_of(space.C),
    )


def _choose_words(spellings: list[str], tally: Occurrences, lexicon: Lexicon) -> Ints:
    """The most widely used words that have no token, in one case each."""
    cases: dict[str, list[int]] = {}
    frequent = np.flatnonzero(tally.counts >= MIN_USES)
    for number in frequent[np.argsort(-tally.counts[frequent], kind="stable")].tolist():
        cases.setdefault(spellings[number].casefold(), []).append(number)

    def usual(numbers: list[int]) -> int:
        least = LOWER_CASE_SHARE * tally.counts[numbers[0]]
        lower = (n for n in numbers if spellings[n].islower() and tally.counts[n] >= least)
        return next(lower, numbers[0])

    def needs_row(word: str) -> bool:
        is_word = word[0].isalnum() and any(map(str.isalpha, word)) and len(word) <= MAX_TERM_LENGTH
        return is_word and not (lexicon.has_token(word) or lexicon.has_token(word.lower()))

    words = np.array([n for n in map(usual, cases.values()) if needs_row(spellings[n])], np.int64)
    return words[largest(tally.spread[words] * _weights(spellings, words), MAX_WORDS)]


def _choose_familiar(spellings: list[str], tally: Occurrences, words: Ints) -> Ints:
    """The places in `words` of the ordinary ones that are used all over the text."""
    is_familiar = (_weights(spellings, words) == 1) & (tally.counts[words] >= MIN_FAMILIAR_USES)
    places = np.flatnonzero(is_familiar)
    return places[largest(tally.spread[words[places]].astype(float), MAX_FAMILIAR)]


def _choose_phrases(stream: WordStream, tally: Occurrences) -> tuple[Ints, Ints]:
    """Frequent pairs of words that belong together, in one case each, and their rough counts."""
    spellings, total = stream.spellings, tally.counts.sum()
    eligible = np.array([word.isalpha() for word in spellings])
    eligible &= (tally.counts >= MIN_PHRASE_USES) & (tally.counts < FUNCTION_WORD_SHARE * total)
    pairs, counts = stream.count_pairs(eligible)
    by_chance = tally.counts[pairs].prod(axis=1) / total
    kept = (counts >= MIN_PHRASE_USES) & (counts > MIN_ASSOCIATION * by_chance)
    pairs, counts, by_chance = pairs[kept], counts[kept], by_chance[kept]

    merit = counts * np.log(counts / by_chance / MIN_ASSOCIATION)
    merit *= np.minimum(*(_weights(spellings, side) for side in pairs.T))
    best: dict[tuple[str, ...], int] = {}
    for place in largest(merit, MAX_PHRASES).tolist():
        best.setdefault(tuple(spellings[n].casefold() for n in pairs[place]), place)
    chosen = sorted(best.values())
    return pairs[chosen], counts[chosen]


def _weights(spellings: list[str], numbers: Ints) -> Floats:
    words = (spellings[number] for number in numbers.tolist())
    return np.where([word.isalpha() and word == word.lower() for word in words], 1, NAME_WEIGHT)


def _examples(spellings: list[str], tally: Occurrences, lexicon: Lexicon) -> Ints:
    """The words to learn from: those that have a token, but for the commonest."""
    rarer = set(lexicon.words[int(COMMONEST * len(lexicon.words)) :])
    frequent = np.flatnonzero(tally.counts >= MIN_USES).tolist()
    return np.array([number for number in frequent if spellings[number] in rarer], np.int64)


def _tokens(spellings: list[str], lexicon: Lexicon, tokenizer: Tokenizer) -> Ints:
    """The token that stands for each spelling as a context, or PAD if none does."""

    def token(spelling: str) -> int:
        if is_mark(spelling):
            return [PAD, *tokenizer.encode(spelling)][-1]
        return lexicon.find(spelling) or PAD

    tokens = np.array([token(spelling) for spelling in spellings])
    tokens[[BREAK, OTHER]] = PARAGRAPH, PAD
    return tokens


class _Contexts:
    def __init__(
        self, stream: WordStream, tally: Occurrences, tokens: Ints, vectors: Floats
    ) -> None:
        self._stream, self._tokens, self._vectors = stream, tokens, vectors
        self._vectors[PAD] = 0
        shares = np.bincount(tokens, tally.counts, len(vectors)) / tally.counts.sum()
        self._weights = (HALF_WEIGHT / (HALF_WEIGHT + shares)).astype(np.float32)
        self._weights[PARAGRAPH] = 0

    def features(self, uses: list[Ints], length: int) -> Floats:
        """For each word, the directions of three sums over its uses: (words, 3m).

        The words around it give its topic, and the one before and the one after its grammar.
        """
        m = self._vectors.shape[1]
        sums = np.zeros((len(uses), 3, m), np.float32)
        for word, places in enumerate(uses):
            tokens = self._tokens[self._stream.around(places, length)]  # (uses, 2, reach)
            vectors = self._vectors.take(tokens, axis=0)
            sums[word, 0] = self._weights[tokens].ravel() @ vectors.reshape(-1, m)
            sums[word, 1:] = vectors[:, :, 0].sum(axis=0)
        return unit(sums).reshape(len(uses), 3 * m)


@dataclass(frozen=True, eq=False)
class _LinearMap:
    """A vector is `mean + deviation * standard(features)`."""

    feature_mean: Floats  # (3m,)
    weights: Floats  # (3m, m)
    mean: Floats  # (m,)
    deviation: Floats  # (m,)

    def standard(self, features: Floats) -> Floats:
        return (features - self.feature_mean) @ self.weights


def _learn(features: Floats, vectors: Floats) -> _LinearMap:
    """Ridge regression, stretched until its answers have the covariance of the true vectors.

    A regression shrinks each direction by how hard it is to predict. Left so, its answers
    crowd into a few directions, and all look like each other's neighbours.
    """
    x, y = features - features.mean(axis=0), vectors - vectors.mean(axis=0)
    weights = np.linalg.solve(x.T @ x + RIDGE * np.eye(x.shape[1], dtype=x.dtype), x.T @ y)
    weights = weights @ _covariance_power(x @ weights, -0.5) @ _covariance_power(y, 0.5)
    deviation = y.std(axis=0) + 1e-12
    return _LinearMap(features.mean(axis=0), weights / deviation, vectors.mean(axis=0), deviation)


def _covariance_power(centred: Floats, power: float) -> Floats:
    variances, axes = np.linalg.eigh(centred.T @ centred / len(centred))
    return (axes * (np.abs(variances) + 1e-4 * variances.mean() + 1e-12) ** power) @ axes.T
