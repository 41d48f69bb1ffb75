"""What the network is shown at each step: next words, stutters to unlearn, and skip-gram pairs.

Every draw is a function of the seed and the step. So a resumed run, or one spread over
several processes, needs no stored position or random state to see the same examples.
"""

import itertools
import math
from collections import deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from nplm_tui.core.arrays import Flags, Floats, Ints
from nplm_tui.core.network.inputs import Inputs, read
from nplm_tui.core.text.stream import runs_in, without_document_ends
from nplm_tui.core.text.tokenizer import PARAGRAPH, SPECIAL_LABELS
from nplm_tui.training.hardware import Hardware
from nplm_tui.training.recipe import Recipe

STUTTER_LENGTH = 6  # tokens in a stutter, on average
FRESH_STARTS = 0.5  # of paragraphs, whose first token is predicted from an empty text
SKIP_GRAM_WINDOW = 8  # tokens to either side
GROUP = 32  # centre words whose pairs are scored in one small matrix product
SUBSAMPLING = 1e-4  # tokens more frequent than this are skipped at times, as in word2vec


@dataclass(frozen=True, eq=False)
class Examples:
    """Runs of real text, and then any runs that were made to stutter."""

    inputs: Inputs
    target: Ints  # for each real position, the token that came next
    stuttered: Ints  # for each of the others, the word that must not come again
    is_stutter: Flags  # and whether its window holds that word often enough to say so


class NextWords:
    """Every position once per epoch, in runs of `recipe.run_length` consecutive ones."""

    def __init__(self, stream: Ints, vocabulary: int, recipe: Recipe) -> None:
        self._stream, self._vocabulary, self._recipe = stream, vocabulary, recipe
        self._runs = math.ceil(len(stream) / recipe.run_length)

    def take(self, first: int, count: int, rng: np.random.Generator) -> Examples:
        """Return `count` runs, starting with run number `first` of the whole training."""
        recipe, shape, length = self._recipe, self._recipe.shape, self._recipe.run_length
        epochs, places = np.divmod(np.arange(first, first + count), self._runs)
        for epoch in range(epochs[0], epochs[-1] + 1):
            places[epochs == epoch] = self._shuffle(places[epochs == epoch], epoch)
        text = runs_in(self._stream, places * length, length + 1, shape.reach)
        tokens, target = text[:, :-1], without_document_ends(text[:, shape.reach :])
        at_most = self._fragments(count, recipe.fragments, shape.context, rng)
        if shape.memory:  # a long document starts only once, so paragraphs stand in for that
            starts = tokens[:, shape.reach - 1 :] == PARAGRAPH
            at_most[starts & (rng.random(starts.shape) < FRESH_STARTS)] = 0
        if not recipe.stutter:
            return Examples(read(shape, tokens, at_most), target.ravel(), *np.empty((2, 0), bool))

        stutters, words = self._stutters(tokens[: math.ceil(recipe.stutter * count)], rng)
        at_most = np.vstack([at_most, self._fragments(len(stutters), 0.5, 2 * STUTTER_LENGTH, rng)])
        inputs = read(shape, np.vstack([tokens, stutters]), at_most)
        repeats = (inputs.window[count:] == words[:, :, None]).sum(axis=2)
        is_stutter = (repeats >= min(3, shape.context)) & (words >= len(SPECIAL_LABELS))
        return Examples(inputs, target.ravel(), words.ravel(), is_stutter.ravel())

    def _shuffle(self, places: Ints, epoch: int) -> Ints:
        """A permutation that takes no memory: long strides, coprime with the length."""
        size = self._runs
        rng = np.random.default_rng([self._recipe.seed, epoch])
        # Strides near the golden ratio spread a batch most evenly over the text.
        stride = int(size * rng.uniform(0.617, 0.619))
        while math.gcd(stride, size) != 1:
            stride += 1
        return (places * stride + rng.integers(size)) % size

    def _fragments(self, runs: int, share: float, under: int, rng: np.random.Generator) -> Ints:
        """How far back each position may see. People type fragments, so some see little."""
        reach, size = self._recipe.shape.reach, (runs, self._recipe.run_length)
        if not share or under == 1:
            return np.full(size, reach)
        return np.where(rng.random(size) < share, rng.integers(1, under, size), reach)

    def _stutters(self, tokens: Ints, rng: np.random.Generator) -> tuple[Ints, Ints]:
        """Runs whose windows mostly repeat a word, and that word at each position.

        Real text has so few repeats that the network never learns what follows one, and a word
        that calls for its like would call louder each time. Half of the words are drawn evenly
        from the vocabulary, so that rare ones learn it too.
        """
        tokens = tokens.copy()
        end = tokens[
            :, 1 - self._recipe.context - self._recipe.run_length :
        ]  # all that windows hold
        at_random = rng.integers(self._vocabulary, size=end.shape)
        choices = np.where(rng.random(end.shape) < 0.5, end, at_random)
        begins = np.where(rng.random(end.shape) < 1 / STUTTER_LENGTH, np.arange(end.shape[1]), 0)
        words = np.take_along_axis(choices, np.maximum.accumulate(begins, axis=1), axis=1)
        np.copyto(end, words, where=rng.random(end.shape) < 0.8)
        return tokens, words[:, -self._recipe.run_length :]


class SkipGrams:
    """Groups of centre words, and which pairs in a group stood near each other."""

    def __init__(self, stream: Ints, token_counts: Ints, subsample: bool = True) -> None:
        """Letters are not subsampled: each is so frequent that no pairs would be left."""
        self._stream = stream
        frequent = SUBSAMPLING * len(stream) if subsample else len(stream)
        self.keep: Floats = np.minimum(np.sqrt(frequent / (token_counts + 0.1)), 1)
        self._span = int(1.5 * GROUP / np.average(self.keep, weights=token_counts))

    def take(self, count: int, rng: np.random.Generator) -> tuple[Ints, Flags]:
        """Return tokens, (groups, GROUP), and which are pairs, (groups, GROUP, GROUP)."""
        starts = rng.integers(len(self._stream), size=(max(count // GROUP, 1), 1))
        tokens = self._stream[(starts + np.arange(self._span)) % len(self._stream)].astype(np.int64)
        kept = (rng.random(tokens.shape) < self.keep[tokens]) & (tokens > PARAGRAPH)
        places = np.argsort(~kept, axis=1, kind="stable")[:, :GROUP]  # of the first tokens kept
        chosen = np.arange(len(tokens))[:, None], places
        paragraph = np.cumsum(tokens <= PARAGRAPH, axis=1)[chosen]
        tokens, kept = tokens[chosen], kept[chosen]
        places, paragraph = places.astype(np.int16), paragraph.astype(np.int16)
        apart = np.abs(places[:, :, None] - places[:, None, :])
        near = (
            (apart > 0)
            & (apart <= SKIP_GRAM_WINDOW)
            & (paragraph[:, :, None] == paragraph[:, None, :])
        )
        return tokens, near & kept[:, :, None] & kept[:, None, :]


@dataclass(frozen=True, eq=False)
class Microbatch:
    """Examples that share their negatives. A batch is one of these or several."""

    examples: Examples
    pairs: tuple[Ints, Flags] | None
    rng: np.random.Generator  # for the negatives and the dropout


class Batches:
    """This process's share of each step's examples."""

    def __init__(
        self, stream: Ints, token_counts: Ints, recipe: Recipe, hardware: Hardware
    ) -> None:
        self._recipe, self._hardware = recipe, hardware
        self._next_words = NextWords(stream, len(token_counts), recipe)
        self.skip_grams = SkipGrams(stream, token_counts, subsample=not recipe.letters)

    def starting_at(self, step: int) -> Iterator[list[Microbatch]]:
        steps, cores = itertools.count(step), self._hardware.spare_cores
        return self._prefetch(steps, cores) if cores else map(self._draw, steps)

    def _prefetch(self, steps: Iterator[int], cores: int) -> Iterator[list[Microbatch]]:
        """Draw batches on several cores, as a GPU uses them faster than one core draws them."""
        with ThreadPoolExecutor(cores) as pool:
            coming = deque(pool.submit(self._draw, next(steps)) for _ in range(cores))
            for step in steps:
                coming.append(pool.submit(self._draw, step))
                yield coming.popleft().result()

    def _draw(self, step: int) -> list[Microbatch]:
        recipe, processes = self._recipe, self._hardware.processes
        runs = recipe.batch // recipe.run_length
        parts = processes * math.ceil(recipe.batch / self._hardware.microbatch / processes)
        mine = []
        for part in range(self._hardware.rank, parts, processes):
            first, last = (runs * edge // parts for edge in (part, part + 1))
            rng = np.random.default_rng([recipe.seed, step, part])
            examples = self._next_words.take(step * runs + first, last - first, rng)
            pairs = self.skip_grams.take(len(examples.target), rng) if recipe.company else None
            mine.append(Microbatch(examples, pairs, rng))
        return mine
