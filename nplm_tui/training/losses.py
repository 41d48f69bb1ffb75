"""The loss of each head, with a sampled softmax.

The right token competes with a thousand or so others that the whole batch shares. Each
score is lowered by the log of its token's chance of being drawn, which makes the best
weights the same as under the exact softmax.
"""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import dropout, softplus

from nplm_tui.core.arrays import Flags, Floats, Ints
from nplm_tui.training.batches import Negatives
from nplm_tui.training.examples import Examples
from nplm_tui.training.kernels import log_partition, rows, to_device
from nplm_tui.training.network import TorchNetwork

STUTTER_MARGIN = 3  # nats: the penalty only eases once a repeat's chance is under about 5%


class Losses:
    def __init__(
        self, network: TorchNetwork, dtype: torch.dtype, dropout: tuple[float, float]
    ) -> None:
        self._network, self._dtype, self._dropout = network, dtype, dropout

    def next_word(
        self, examples: Examples, negatives: Negatives, rng: np.random.Generator
    ) -> tuple[Tensor, Tensor]:
        """The mean surprise at the next word, and the penalty for going on with a stutter."""
        network, target, real = self._network, examples.target, len(examples.target)
        x = network.x(examples.inputs, lambda ids: rows(network["C"], ids, self._dtype))
        x = self._drop(x, self._dropout[0], rng)
        with torch.autocast(x.device.type, torch.bfloat16, enabled=self._dtype == torch.bfloat16):
            v = network.v(self._drop(network.on(x), self._dropout[1], rng), x)

        drawn = negatives.draw(rng)
        log_Z = log_partition(
            v, self._rows(network.E, drawn), self._bias("b", drawn, negatives.chance)
        )
        words = np.concatenate([target, examples.stuttered])
        y = (v * self._rows(network.E, words)).sum(dim=1) + rows(network["b"], self._tensor(words))
        corrected = y - self._log(negatives.chance[words])
        was_drawn = np.isin(words, drawn, kind="table")
        surprise = self._surprise(corrected[:real], log_Z[:real], was_drawn[:real])

        # By the odds of the stuttered word against the rest, so it leaves Z if it was drawn.
        of_Z = (corrected[real:] - log_Z[real:]).clamp(max=-0.01).exp()
        log_rest = log_Z[real:] + (-of_Z * self._tensor(was_drawn[real:])).log1p()
        again = softplus(y[real:] - log_rest + STUTTER_MARGIN) * self._tensor(examples.is_stutter)
        return surprise.mean(), again.sum() / real

    def company(
        self,
        tokens: Ints,
        near: Flags,
        keep: Floats,
        negatives: Negatives,
        rng: np.random.Generator,
    ) -> Tensor:
        """`tokens` is (groups, size), and `near` is (groups, size, size), true for a pair."""
        C = self._network["C"]
        vectors = self._rows(C, tokens)  # (groups, size, m)
        v = vectors @ self._network["A"].to(self._dtype)

        # Thinning is undone in the bias, so the head learns the text's own frequencies.
        drawn, chance = negatives.draw(rng), negatives.chance / keep
        log_Z = log_partition(
            v.flatten(0, 1), self._rows(C, drawn), self._bias("b_company", drawn, chance)
        )
        y = v @ vectors.mT + self._bias("b_company", tokens, chance)[:, None, :]
        was_drawn = np.isin(tokens, drawn, kind="table")[:, None, :]
        surprise = self._surprise(y, log_Z.view(*tokens.shape, 1), was_drawn)
        return (surprise * self._tensor(near)).sum() / max(int(np.count_nonzero(near)), 1)

    def _surprise(self, y: Tensor, log_Z: Tensor, was_drawn: Flags) -> Tensor:
        """-log p of the right token, which joins Z unless it was drawn already."""
        return torch.where(self._tensor(was_drawn), log_Z - y, softplus(log_Z - y))

    def _rows(self, table: Tensor, ids: Ints) -> Tensor:
        return rows(table, self._tensor(ids), self._dtype)

    def _bias(self, name: str, ids: Ints, chance: Floats) -> Tensor:
        return rows(self._network[name], self._tensor(ids)) - self._log(chance[ids])

    def _log(self, chances: Floats) -> Tensor:
        return self._tensor(np.log(chances, dtype=np.float32))

    def _drop(self, values: Tensor, share: float, rng: np.random.Generator) -> Tensor:
        """Dropout from random bytes, several times quicker on a CPU than PyTorch's own."""
        if not share:
            return values
        if not values.is_cpu:
            torch.manual_seed(rng.integers(2**63))
            return dropout(values, share)
        threshold, size = round(256 * share), values.numel()
        noise = rng.bit_generator.random_raw(size // 8 + 1).view(np.uint8)[:size]
        kept = self._tensor((noise >= threshold).view(np.uint8)).view(values.shape)
        return values * kept.to(values.dtype).mul_(256 / (256 - threshold))

    def _tensor(self, array: np.ndarray) -> Tensor:
        return to_device(array, self._network.E.device)
