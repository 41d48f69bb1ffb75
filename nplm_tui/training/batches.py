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
from nplm_tui.training.examples import Companions, Examples, NextWords
from nplm_tui.training.hardware import Hardware
from nplm_tui.training.recipe import Recipe

FLATTENING = 0.75  # negatives are drawn by frequency to this power


@dataclass(frozen=True, eq=False)
class Microbatch:
    """Examples that share their negatives. A batch is one of these or several."""

    examples: Examples
    company: tuple[Ints, Flags] | None
    rng: np.random.Generator  # for the negatives and the dropout


class Batches:
    """This process's share of each step's examples."""

    def __init__(
        self, stream: Ints, token_counts: Ints, recipe: Recipe, hardware: Hardware
    ) -> None:
        self._recipe, self._hardware = recipe, hardware
        self._next_words = NextWords(stream, len(token_counts), recipe)
        self.company = Companions(stream, token_counts, thins=not recipe.letters)

    def starting_at(self, step: int) -> Iterator[list[Microbatch]]:
        steps, cores = itertools.count(step), self._hardware.spare_cores
        return self._drawn_ahead(steps, cores) if cores else map(self._draw, steps)

    def _drawn_ahead(self, steps: Iterator[int], cores: int) -> Iterator[list[Microbatch]]:
        """A GPU takes a step sooner than one core can draw it."""
        with ThreadPoolExecutor(cores) as pool:
            coming = deque(pool.submit(self._draw, next(steps)) for _ in range(cores))
            for step in steps:
                coming.append(pool.submit(self._draw, step))
                yield coming.popleft().result()

    def _draw(self, step: int) -> list[Microbatch]:
        recipe, processes = self._recipe, self._hardware.processes
        runs = recipe.batch // recipe.run
        parts = processes * math.ceil(recipe.batch / self._hardware.microbatch / processes)
        mine = []
        for part in range(self._hardware.rank, parts, processes):
            first, last = (runs * edge // parts for edge in (part, part + 1))
            rng = np.random.default_rng([recipe.seed, step, part])
            examples = self._next_words.take(step * runs + first, last - first, rng)
            company = self.company.take(len(examples.target), rng) if recipe.company else None
            mine.append(Microbatch(examples, company, rng))
        return mine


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
