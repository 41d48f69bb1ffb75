"""What the network is shown at each step.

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
from nplm_tui.core.text.tokenizer import PAD, PARAGRAPH, windows
from nplm_tui.training.hardware import Hardware
from nplm_tui.training.recipe import Recipe

COMPANY_REACH = 8  # tokens to either side
FLATTENING = 0.75  # negatives are drawn by frequency to this power
GROUP = 32  # centre words whose pairs are scored in one small matrix product
THINNING = 1e-4  # tokens more frequent than this are skipped at times, as in word2vec


@dataclass(frozen=True, eq=False)
class Part:
    """Examples that share their negatives. A batch is one part or several."""

    window: Ints
    target: Ints
    company: tuple[Ints, Flags] | None
    rng: np.random.Generator  # for the negatives and the dropout


class Batches:
    """This process's share of each step's examples."""

    def __init__(
        self, stream: Ints, token_counts: Ints, recipe: Recipe, hardware: Hardware
    ) -> None:
        self._recipe, self._hardware = recipe, hardware
        self._next_words = NextWords(stream, recipe.context, recipe.fragments, recipe.seed)
        self.company = Company(stream, token_counts)

    def starting_at(self, step: int) -> Iterator[list[Part]]:
        steps, cores = itertools.count(step), self._hardware.spare_cores
        return self._drawn_ahead(steps, cores) if cores else map(self._draw, steps)

    def _drawn_ahead(self, steps: Iterator[int], cores: int) -> Iterator[list[Part]]:
        """A GPU takes a step sooner than one core can draw it."""
        with ThreadPoolExecutor(cores) as pool:
            coming = deque(pool.submit(self._draw, next(steps)) for _ in range(cores))
            for step in steps:
                coming.append(pool.submit(self._draw, step))
                yield coming.popleft().result()

    def _draw(self, step: int) -> list[Part]:
        batch, processes = self._recipe.batch, self._hardware.processes
        parts = processes * math.ceil(batch / self._hardware.part / processes)
        mine = []
        for part in range(self._hardware.rank, parts, processes):
            first, last = (batch * edge // parts for edge in (part, part + 1))
            rng = np.random.default_rng([self._recipe.seed, step, part])
            window, target = self._next_words.take(step * batch + first, last - first, rng)
            company = self.company.take(last - first, rng) if self._recipe.company else None
            mine.append(Part(window, target, company, rng))
        return mine


class NextWords:
    """Windows with the token that followed each: every position once per epoch."""

    def __init__(self, stream: Ints, context: int, fragments: float, seed: int) -> None:
        self._stream, self._context, self._fragments, self._seed = stream, context, fragments, seed

    def take(self, first: int, count: int, rng: np.random.Generator) -> tuple[Ints, Ints]:
        epochs, places = np.divmod(np.arange(first, first + count), len(self._stream))
        for epoch in range(epochs[0], epochs[-1] + 1):
            places[epochs == epoch] = self._shuffle(places[epochs == epoch], epoch)
        window = windows(self._stream, places, self._context)
        if self._fragments and self._context > 1:
            # People type fragments, so some examples lose the start of their window.
            lost = rng.integers(1, self._context, count) * (rng.random(count) < self._fragments)
            window[np.arange(self._context) < lost[:, None]] = PAD
        return window, self._stream[places].astype(np.int64)

    def _shuffle(self, places: Ints, epoch: int) -> Ints:
        """A permutation that takes no memory: long strides, coprime with the length."""
        size = len(self._stream)
        rng = np.random.default_rng([self._seed, epoch])
        # Strides near the golden ratio spread a batch most evenly over the text.
        stride = int(size * rng.uniform(0.617, 0.619))
        while math.gcd(stride, size) != 1:
            stride += 1
        return (places * stride + rng.integers(size)) % size


class Company:
    """Groups of centre words, and which pairs in a group stood near each other."""

    def __init__(self, stream: Ints, token_counts: Ints) -> None:
        self._stream = stream
        self.keep: Floats = np.minimum(np.sqrt(THINNING * len(stream) / (token_counts + 0.1)), 1)
        self._span = int(1.5 * GROUP / np.average(self.keep, weights=token_counts))

    def take(self, count: int, rng: np.random.Generator) -> tuple[Ints, Flags]:
        starts = rng.integers(len(self._stream), size=(max(count // GROUP, 1), 1))
        tokens = self._stream[(starts + np.arange(self._span)) % len(self._stream)].astype(np.int64)
        kept = (rng.random(tokens.shape) < self.keep[tokens]) & (tokens != PARAGRAPH)
        places = np.argsort(~kept, axis=1, kind="stable")[:, :GROUP]  # of the first tokens kept
        tokens, kept, paragraph = (
            np.take_along_axis(each, places, axis=1)
            for each in (tokens, kept, np.cumsum(tokens == PARAGRAPH, axis=1))
        )
        places, paragraph = places.astype(np.int16), paragraph.astype(np.int16)
        apart = np.abs(places[:, :, None] - places[:, None, :])
        near = (
            (apart > 0)
            & (apart <= COMPANY_REACH)
            & (paragraph[:, :, None] == paragraph[:, None, :])
        )
        return tokens, near & kept[:, :, None] & kept[:, None, :]


@dataclass(frozen=True, eq=False)
class Negatives:
    """The tokens that stand in for the whole vocabulary in a sampled softmax."""

    count: int
    chance: Floats  # (V,) of being among them; sums to count

    @classmethod
    def by_frequency(cls, frequencies: Floats | Ints, count: int) -> "Negatives":
        count = min(count, len(frequencies))
        weights = (frequencies + 0.1) ** FLATTENING
        chance = np.zeros(len(weights))
        # The commonest tokens are always drawn, and what they cannot use goes to the others.
        while count - chance.sum() > 1e-6:
            room = weights * (chance < 1)
            chance = np.minimum(chance + (count - chance.sum()) * room / room.sum(), 1)
        return cls(count, chance)

    def draw(self, rng: np.random.Generator) -> Ints:
        """Systematic sampling: a fixed number of tokens, each with its chance, none twice."""
        edges = np.cumsum(self.chance)
        return np.searchsorted(edges[:-1], np.arange(self.count) + rng.random(), side="right")
