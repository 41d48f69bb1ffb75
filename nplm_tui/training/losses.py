"""The loss of each head, with a sampled softmax.

The right token competes with a thousand or so others that the whole batch shares. Each
score is lowered by the log of its token's chance of being drawn, which makes the best
weights the same as under the exact softmax.
"""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import softplus

from nplm_tui.core.arrays import Flags, Floats, Ints
from nplm_tui.training.batches import Examples
from nplm_tui.training.hardware import to_device
from nplm_tui.training.kernels import dropout, log_partition, rows
from nplm_tui.training.network import TorchNetwork

STUTTER_MARGIN = 3  # nats: the penalty only eases once a repeat's chance is under about 5%
FLATTENING = 0.75  # negatives are drawn by frequency to this power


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


class Losses:
    def __init__(
        self, network: TorchNetwork, dtype: torch.dtype, dropouts: tuple[float, float]
    ) -> None:
        self._network, self._dtype = network, dtype
        self._input_dropout, self._hidden_dropout = dropouts

    def next_word(
        self, examples: Examples, negatives: Negatives, rng: np.random.Generator
    ) -> tuple[Tensor, Tensor]:
        """Return the next word's cross-entropy, and the penalty for continuing a stutter."""
        network, target, real = self._network, examples.target, len(examples.target)
        x = network.x(examples.inputs, lambda ids: rows(network["C"], ids, self._dtype))
        x = dropout(x, self._input_dropout, rng)
        with torch.autocast(x.device.type, torch.bfloat16, enabled=self._dtype == torch.bfloat16):
            s = dropout(network.hidden(x), self._hidden_dropout, rng)
            v = network.v(s, x)

        drawn = negatives.draw(rng)
        log_Z = log_partition(
            v, self._rows(network.E, drawn), self._bias("b", drawn, negatives.chance)
        )
        words = np.concatenate([target, examples.stuttered])
        y = (v * self._rows(network.E, words)).sum(dim=1) + rows(network["b"], self._tensor(words))
        corrected = y - self._log(negatives.chance[words])
        was_drawn = np.isin(words, drawn, kind="table")
        cross_entropy = self._cross_entropy(corrected[:real], log_Z[:real], was_drawn[:real])

        # By the odds of the stuttered word against the rest, so it leaves Z if it was drawn.
        of_Z = (corrected[real:] - log_Z[real:]).clamp(max=-0.01).exp()
        log_rest = log_Z[real:] + (-of_Z * self._tensor(was_drawn[real:])).log1p()
        again = softplus(y[real:] - log_rest + STUTTER_MARGIN) * self._tensor(examples.is_stutter)
        return cross_entropy.mean(), again.sum() / real

    def skip_gram(
        self,
        tokens: Ints,
        near: Flags,
        keep: Floats,
        negatives: Negatives,
        rng: np.random.Generator,
    ) -> Tensor:
        """The company head's cross-entropy. `tokens` and `near` are from `SkipGrams.take`."""
        C = self._network["C"]
        vectors = self._rows(C, tokens)  # (groups, size, m)
        v = vectors @ self._network["A"].to(self._dtype)

        # Subsampling is undone in the bias, so the head learns the text's own frequencies.
        drawn, chance = negatives.draw(rng), negatives.chance / keep
        log_Z = log_partition(
            v.flatten(0, 1), self._rows(C, drawn), self._bias("b_company", drawn, chance)
        )
        y = v @ vectors.mT + self._bias("b_company", tokens, chance)[:, None, :]
        was_drawn = np.isin(tokens, drawn, kind="table")[:, None, :]
        cross_entropy = self._cross_entropy(y, log_Z.view(*tokens.shape, 1), was_drawn)
        return (cross_entropy * self._tensor(near)).sum() / max(int(np.count_nonzero(near)), 1)

    def _cross_entropy(self, y: Tensor, log_Z: Tensor, was_drawn: Flags) -> Tensor:
        """-log p of the right token, which joins Z unless it was drawn already."""
        return torch.where(self._tensor(was_drawn), log_Z - y, softplus(log_Z - y))

    def _rows(self, table: Tensor, ids: Ints) -> Tensor:
        return rows(table, self._tensor(ids), self._dtype)

    def _bias(self, name: str, ids: Ints, chance: Floats) -> Tensor:
        return rows(self._network[name], self._tensor(ids)) - self._log(chance[ids])

    def _log(self, chances: Floats) -> Tensor:
        return self._tensor(np.log(chances, dtype=np.float32))

    def _tensor(self, array: np.ndarray) -> Tensor:
        return to_device(array, self._network.E.device)
