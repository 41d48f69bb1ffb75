"""From rows of C to the vectors by which words are compared.

A row serves grammar as well as meaning. So a word's vector is its row, less the mean row,
stretched along the directions in which the company head draws like to like. `Tiger` is often
just `tiger`, though never the reverse, so a capitalised word first takes a share of its
lower-case row, by the square roots of their counts. `US` is not `us`, and takes none.
"""

import numpy as np

from nplm_tui.core.arrays import Floats, Ints
from nplm_tui.core.network.model import Network
from nplm_tui.core.text.lexicon import Lexicon

OWN_CASE = 1.5  # how much more a word's own row counts, if its two cases are equally common
SURVEYED = 10_000  # the commonest words, whose spread is measured
STRETCH = 0.25  # the power of a direction's strength; 0.5 would factor the company scores
GRAMMAR = 0.5  # what is kept of a direction in which like repels like, as noun does noun


class WordSpace:
    """The vectors are worked out as they are needed, so that no second table is held."""

    def __init__(self, network: Network, lexicon: Lexicon, token_counts: Ints) -> None:
        self._C, self._plain = network.C, lexicon.plain_case.copy()
        acronyms = lexicon.tokens[np.fromiter(map(str.isupper, lexicon.words), bool)]
        self._plain[acronyms] = acronyms
        weights = np.sqrt(token_counts + 1, dtype=np.float32)
        self._share = weights[self._plain] / (weights[self._plain] + OWN_CASE * weights)
        surveyed = self._C[lexicon.tokens[:SURVEYED]] if len(lexicon.tokens) else self._C
        self._mean = surveyed.mean(axis=0)
        self._lens = _lens(surveyed - self._mean, network.A)  # (m, m)
        slices = np.array_split(np.arange(len(self._C)), len(self._C) // 1024 + 1)
        self._lengths = np.concatenate([np.linalg.norm(self[each], axis=1) for each in slices])

    def __getitem__(self, tokens: Ints | list[int]) -> Floats:
        own, plain = self._C[tokens], self._C[self._plain[tokens]]
        return (own + self._share[tokens, None] * (plain - own) - self._mean) @ self._lens

    def cosines(self, direction: Floats) -> Floats:
        """Of every token's vector with a direction of length 1."""
        among_rows = self._lens @ direction
        dots = self._C @ among_rows - self._mean @ among_rows
        dots += self._share * (dots[self._plain] - dots)
        return dots / np.maximum(self._lengths, 1e-12)

    def weighted_sum(self, weights: Floats) -> Floats:
        """Of every token's vector: (V,) -> (m,)."""
        lent = weights * self._share
        by_row = (weights - lent + np.bincount(self._plain, lent, len(lent))).astype(np.float32)
        return (by_row @ self._C - by_row.sum() * self._mean) @ self._lens


def _lens(rows: Floats, A: Floats | None) -> Floats:
    """The map from centred rows to the eigenvectors of their company scores, `rows·A·rowsᵀ`.

    Each is scaled by a low power of its eigenvalue, so that a few broad topics do not drown
    the rest. That table of scores is V × V, but it has rank m, so m × m is enough.
    """
    if A is None:
        return np.eye(rows.shape[1], dtype=np.float32)
    variances, axes = np.linalg.eigh(rows.T @ rows / len(rows))
    spread = np.sqrt(np.abs(variances) + 1e-3 * variances.mean() + 1e-12)  # few words, flat axes
    strengths, directions = np.linalg.eigh((axes * spread).T @ (A + A.T) / 2 @ (axes * spread))
    scale = np.abs(strengths) ** STRETCH * np.where(strengths > 0, 1, GRAMMAR)
    return ((axes / spread) @ (directions * scale))[:, ::-1].astype(np.float32, order="C")
