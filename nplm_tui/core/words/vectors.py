"""From rows of C to the vectors by which words are compared.

A row serves grammar as well as meaning. So a word's vector is its row, less the mean row,
stretched along the directions in which the company head draws like to like. `Tiger` is often
just `tiger`, though never the reverse, so a capitalised word first takes a share of its
lower-case row, by the square roots of their counts. `US` is not `us`, and takes none.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nplm_tui.core.arrays import Floats, Ints
from nplm_tui.core.network.model import Network
from nplm_tui.core.text.lexicon import Lexicon

OWN_CASE_WEIGHT = 1.5  # how much more a word's own row counts, if its two cases are equally common
SAMPLE_SIZE = 10_000  # the commonest words, whose mean and covariance are measured
EIGENVALUE_POWER = 0.25  # 0.5 would factor the company scores
NEGATIVE_SCALE = 0.5  # for a negative eigenvalue, where like repels like, as noun does noun
SLICE = 2048  # vectors worked out at once


def unit(vectors: Floats) -> Floats:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)


def cosine(one: Floats, other: Floats) -> float:
    """Worked out in double precision and then rounded, so that a word's with itself is 1."""
    return float(np.float32(unit(one.astype(float)) @ unit(other.astype(float))))


def in_slices(work: Callable[[slice], NDArray[Any]], count: int) -> NDArray[Any]:
    """Compute `work(slice(0, count))` a slice at a time, to keep its temporary arrays small."""
    empty = work(slice(0, 0))
    result = np.empty((count, *empty.shape[1:]), empty.dtype)
    for start in range(0, count, SLICE):
        part = slice(start, min(start + SLICE, count))
        result[part] = work(part)
    return result


class WordSpace:
    """The linear map from a model's rows of C to its word vectors."""

    def __init__(self, network: Network, lexicon: Lexicon) -> None:
        self.C, self._plain = network.C, lexicon.plain_case.copy()
        acronyms = lexicon.tokens[np.fromiter(map(str.isupper, lexicon.words), bool)]
        self._plain[acronyms] = acronyms
        weights = np.sqrt(lexicon.token_counts + 1, dtype=np.float32)
        self._share = weights[self._plain] / (weights[self._plain] + OWN_CASE_WEIGHT * weights)
        sample = self.C[lexicon.tokens[:SAMPLE_SIZE]] if len(lexicon.tokens) else self.C
        self._mean = sample.mean(axis=0)
        centred = sample - self._mean
        # Letters that are alike seldom stand together, so their company would part them.
        A = None if lexicon.is_letters else network.A
        self._projection = _projection(centred.T @ centred / len(sample), A)  # (m, m)

    def __getitem__(self, tokens: Ints | list[int]) -> Floats:
        own, plain = self.C[tokens], self.C[self._plain[tokens]]
        return self.of_rows(own + self._share[tokens, None] * (plain - own))

    def of_rows(self, rows: Floats) -> Floats:
        return (rows - self._mean) @ self._projection

    def in_rows(self, origin: Floats, basis: Floats) -> tuple[Floats, Floats]:
        """Invert the map: take a point and some directions from the vectors back to the rows."""
        inverse = np.linalg.pinv(self._projection)
        return self._mean + origin @ inverse, basis @ inverse

    def weighted_sum(self, weights: Floats) -> Floats:
        """Add up every token's vector, each times its weight: (V,) -> (m,)."""
        borrowed = weights * self._share
        to_plain = np.bincount(self._plain, borrowed, len(borrowed))
        by_row = (weights - borrowed + to_plain).astype(np.float32)
        return (by_row @ self.C - by_row.sum() * self._mean) @ self._projection


def _projection(covariance: Floats, A: Floats | None) -> Floats:
    """The map from centred rows to the eigenvectors of their company scores, `rows·A·rowsᵀ`.

    Each is scaled by a low power of its eigenvalue, so that a few broad topics do not drown
    the rest. That table of scores is V × V, but it has rank m, so m × m is enough.
    """
    if A is None:
        return np.eye(len(covariance), dtype=np.float32)
    variances, axes = np.linalg.eigh(covariance)
    spread = np.sqrt(np.abs(variances) + 1e-3 * variances.mean() + 1e-12)  # few words, flat axes
    eigenvalues, eigenvectors = np.linalg.eigh((axes * spread).T @ (A + A.T) / 2 @ (axes * spread))
    scale = np.abs(eigenvalues) ** EIGENVALUE_POWER * np.where(eigenvalues > 0, 1, NEGATIVE_SCALE)
    return ((axes / spread) @ (eigenvectors * scale))[:, ::-1].astype(np.float32, order="C")
