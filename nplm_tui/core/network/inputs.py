"""How tokens become x, for predicting, scoring and training alike.

The last k tokens, the window, have a slot each. A memory adds a few slots that hold sums of
the rows of C for the last 128 tokens, each weighted by λ^age (after Zhang and others, 2015).
A word counts once, at its latest place, so that repeating it cannot make it louder.

A network with memory sees back to the last PAD, which stands before a document. One without
sees back to the start of the paragraph.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from nplm_tui.core.arrays import Flags, Floats, Ints
from nplm_tui.core.network.shape import MEMORY, SPANS, Shape
from nplm_tui.core.text.tokenizer import PAD, PARAGRAPH


@dataclass(frozen=True, eq=False)
class Inputs:
    """What the network reads at each position of some runs of consecutive positions.

    A run's positions remember nearly the same tokens, so their rows are fetched once, and
    all the sums are one matrix product.
    """

    tokens: Ints  # (runs, reach + length - 1); position i reads tokens[i : i + reach]
    window: Ints  # (runs, length, k), the latest first, with PAD for what is out of sight
    remembered: Flags | None  # (runs, length, tokens)

    def x(self, C: Floats) -> Floats:
        """(runs, length, slots × m)"""
        slots = C[self.window]  # (runs, length, k, m)
        if self.remembered is not None:
            sums = self.memory_weights() @ C[self.tokens]  # (runs, length × spans, m)
            slots = np.concatenate([slots, sums.reshape(*slots.shape[:2], len(SPANS), -1)], axis=2)
        return slots.reshape(*slots.shape[:2], -1)

    def backward(self, d_x: Floats) -> tuple[Ints, Floats]:
        """`x` backwards: the different tokens that were read, and the gradient of each row."""
        runs, length, k = self.window.shape
        slots = k if self.remembered is None else k + len(SPANS)
        d_slots = d_x.reshape(runs, length, slots, -1)
        m = d_slots.shape[-1]
        tokens, d_rows = self.window.ravel(), d_slots[:, :, :k].reshape(-1, m)
        if self.remembered is not None:
            d_sums, used = d_slots[:, :, k:].reshape(runs, -1, m), self.remembered.any(axis=1)
            tokens = np.concatenate([tokens, self.tokens[used]])
            d_rows = np.concatenate([d_rows, (self.memory_weights().mT @ d_sums)[used]])
        different, which = np.unique(tokens, return_inverse=True)
        total = np.zeros((len(different), m), d_rows.dtype)
        np.add.at(total, which, d_rows)
        return different, total

    def memory_weights(self) -> Floats:
        """The weight of each token in each sum: (runs, length × spans, tokens)."""
        assert self.remembered is not None
        runs, length, tokens = self.remembered.shape
        return (fading(length) * self.remembered[:, :, None]).reshape(runs, -1, tokens)


def read(shape: Shape, tokens: Ints, at_most: Ints | None = None) -> Inputs:
    """Work out what is in sight at each position of some runs of tokens.

    `at_most`, (runs, length), cuts each position's text down to so many tokens.
    """
    places = np.arange(tokens.shape[1], dtype=np.int16)
    latest = places[shape.reach - 1 :, None]  # (length, 1)
    is_barrier = tokens <= (PAD if shape.memory else PARAGRAPH)
    after_barrier = np.where(is_barrier, places + 1, 0)
    first = np.maximum.accumulate(after_barrier, axis=1)[:, shape.reach - 1 :]
    if at_most is not None:
        first = np.maximum(first, latest.T + 1 - at_most, dtype=np.int16)
    first = first[:, :, None]  # (runs, length, 1) the earliest place in sight

    slots = latest - places[: shape.context]  # (length, k)
    window = np.where(slots >= first, tokens[:, slots], PAD)
    if not shape.memory:
        return Inputs(tokens, window, None)
    in_sight = (places >= np.maximum(first, latest + 1 - MEMORY)) & (places <= latest)
    return Inputs(tokens, window, in_sight & (_next_use(tokens)[:, None] > latest))


@cache
def fading(length: int) -> Floats:
    """λ^age along a run, scaled so that the sums are alike in size: (length, spans, tokens)."""
    ages = np.arange(length)[:, None, None] + MEMORY - 1 - np.arange(MEMORY + length - 1)
    spans = np.array(SPANS)[:, None]
    return (np.sqrt(2 / spans) * (1 - 1 / spans) ** np.abs(ages)).astype(np.float32)


def _next_use(tokens: Ints) -> Ints:
    """For each place, where in its row the same token comes next; past the end if it does not."""
    rows = np.arange(len(tokens))[:, None]
    order = np.argsort(tokens, axis=1, kind="stable")
    ranked = tokens[rows, order]
    following = np.full(tokens.shape, tokens.shape[1], np.int16)
    following[rows, order[:, :-1]] = np.where(
        ranked[:, 1:] == ranked[:, :-1], order[:, 1:], tokens.shape[1]
    )
    return following
