"""The network of `core/model.py` again, in PyTorch, so that it can learn."""

from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import linear

from nplm_tui.core.arrays import Floats, Ints
from nplm_tui.core.model import Network, Shape

MATRICES = ("H", "P_U", "P_W", "A")  # small, and every example uses all of each
TABLES = ("C", "UW")  # a row for each token


class TorchNetwork(nn.ParameterDict):
    def __init__(self, shape: Shape, weights: Mapping[str, Floats]) -> None:
        super().__init__({name: nn.Parameter(torch.tensor(w)) for name, w in weights.items()})
        self.shape = shape

    @property
    def E(self) -> Tensor:
        table: Tensor = self["C" if self.shape.tied else "UW"]
        return table

    def logits(self, window: Tensor) -> Tensor:
        x = self["C"][window.flip(-1)].flatten(-2)  # (batch, km)
        return linear(self.v(self.a(x), x), self.E, self["b"])  # (batch, V)

    def a(self, x: Tensor) -> Tensor:
        return torch.tanh(linear(x, self["H"], self["d"]))  # (batch, h)

    def v(self, a: Tensor, x: Tensor) -> Tensor:
        if not self.shape.tied:
            return torch.cat([a, x], dim=-1) if self.shape.direct else a
        v = linear(a, self["P_U"])  # (batch, m)
        return v + linear(x, self["P_W"]) if self.shape.direct else v

    def to_numpy(self) -> Network:
        return Network(self.shape, **{name: w.numpy(force=True).copy() for name, w in self.items()})


def untrained(shape: Shape, token_counts: Ints, seed: int) -> Network:
    """Random weights, with biases that already know how common each token is."""
    rng = np.random.default_rng(seed)
    log_unigram = np.log((token_counts + 0.1) / token_counts.sum())

    def draw(name: str, size: tuple[int, ...]) -> Floats:
        if name in ("b", "b_company"):
            return log_unigram
        spread = 0.1 if name == "C" else 0 if name == "d" else 0.5 / np.sqrt(max(size[-1], 1))
        return rng.normal(0, spread, size)

    sizes = shape.tensors(len(token_counts))
    return Network(
        shape, **{name: draw(name, size).astype(np.float32) for name, size in sizes.items()}
    )
