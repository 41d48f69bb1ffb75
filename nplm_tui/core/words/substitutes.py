"""How far teaching spreads: the taught context again, with one word swapped for others.

Teaching raises a word after almost any context, if only through its bias and through the
words that were not swapped. Only what a near substitute gains beyond a typical one is due to
its being alike.
"""

from dataclasses import dataclass

import numpy as np

from nplm_tui.core.arrays import Ints
from nplm_tui.core.network.inputs import read
from nplm_tui.core.network.model import Network
from nplm_tui.core.predict.prediction import Predictor
from nplm_tui.core.text.context import Context
from nplm_tui.core.words.vectors import unit

POOL_SIZE = 5000  # the commonest words, from which substitutes are drawn
BATCH = 20  # contexts at a time, since each has a score for every token
SAMPLE_SIZE = 41  # of those, evenly spaced from the nearest to the farthest, for the median


@dataclass(frozen=True)
class Change:
    """The taught token's probability after one context."""

    before: float
    after: float

    @property
    def gain(self) -> float:
        return self.after / self.before


@dataclass(frozen=True)
class Substitute:
    context: Context
    cosine: float  # of its row of C with the swapped word's, before any teaching
    change: Change


@dataclass(frozen=True)
class Substitutes:
    swapped: int  # the token
    listed: list[Substitute]  # the word itself, and then others from near to far
    median_gain: float  # over near and far words alike


def swappable(predictor: Predictor, context: Context) -> list[int]:
    """The different whole words in the window, the rarest first: it says the most."""
    window = read(predictor.network.shape, predictor.history(context)[None]).window[0, 0]
    words = [token for token in window.tolist() if predictor.tokenizer.word_mask[token]]
    return sorted(dict.fromkeys(words), key=predictor.lexicon.token_counts.item)


def changes(before: Network, after: Network, histories: Ints, target: int) -> list[Change]:
    """The probability of `target` after each history, in two networks."""

    def probabilities(network: Network) -> list[float]:
        batches = np.array_split(network.x(histories), -(-len(histories) // BATCH))
        logs = np.concatenate(
            [network.log_probabilities(x, np.full(len(x), target)) for x in batches]
        )
        return list(np.exp(np.maximum(logs, -700)).tolist())  # never 0, so there is a ratio

    olds = probabilities(before)
    return list(map(Change, olds, olds if after is before else probabilities(after)))


def substitutes(
    loaded: Predictor, taught: Network, context: Context, swapped: int, target: int, count: int
) -> Substitutes:
    """Measure what teaching did for `count` substitutes: the nearest, and ever farther ones."""
    C, common = loaded.network.C, loaded.lexicon.tokens[:POOL_SIZE]
    others = common[common != swapped]
    nearness = unit(C[others]) @ C[swapped]
    words = np.append(swapped, others[np.argsort(-nearness, kind="stable")])
    listed = words[[0, *_geometric_ranks(len(others), count)]]
    # A model that has learned nothing gains nothing, and needs no sample to say so.
    sample_size = 0 if taught is loaded.network else min(SAMPLE_SIZE, len(others))
    ranks = np.linspace(1, len(others), sample_size)
    contexts = [
        Context(tuple(word if token == swapped else token for token in context.tokens))
        for word in [*listed.tolist(), *words[ranks.astype(int)].tolist()]
    ]
    found = changes(loaded.network, taught, np.array([*map(loaded.history, contexts)]), target)
    cosines = (unit(C[listed]) @ unit(C[swapped])).tolist()
    gains = [change.gain for change in found[len(listed) :]]
    return Substitutes(
        swapped, list(map(Substitute, contexts, cosines, found)), float(np.median(gains or 1))
    )


def _geometric_ranks(last: int, count: int) -> list[int]:
    """Ranks from 1 to `last` whose gaps grow, such as 1, 2, 7, 50, 500, 5000."""
    ranks = last ** (np.linspace(0, 1, count) ** 1.5)
    spread = np.maximum(ranks.round().astype(int), np.arange(1, count + 1))
    return sorted({rank for rank in spread.tolist() if rank <= last})
