"""The network of `core/network/model.py` again, in PyTorch, so that it can learn.

Started around zero, tanh units stay in the straight part of their curve and add little to
the direct path. So here they start switched off, near -1, and learn when to come on. That
would swamp the gradient with one shared offset, so the layer's mean is taken off it. The
same subtraction on the rows of U gives the same scores, which is how `to_numpy` returns
to the paper's equation exactly.
"""

from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import linear

from nplm_tui.core.arrays import Floats, Ints
from nplm_tui.core.network.model import Network, Shape, centre_U

MATRICES = ("H", "P_U", "P_W", "A")  # small, and every example uses all of each
TABLES = ("C", "UW")  # a row for each token
RESTING_BIAS = -1.5  # where d starts
H_GAIN = 2.5  # H starts larger and learns faster than the rest, to reach the curve's bend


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
        # This is tanh + 1, in a form that bfloat16 can still resolve near tanh = -1.
        a = 2 * torch.sigmoid(2 * linear(x, self["H"], self["d"]))  # (batch, h)
        return a - (a.mean(dim=-1, keepdim=True) if self.shape.hidden > 1 else 1)

    def v(self, a: Tensor, x: Tensor) -> Tensor:
        if not self.shape.tied:
            return torch.cat([a, x], dim=-1) if self.shape.direct else a
        v = linear(a, self["P_U"])  # (batch, m)
        return v + linear(x, self["P_W"]) if self.shape.direct else v

    def to_numpy(self) -> Network:
        weights = {name: weight.numpy(force=True).copy() for name, weight in self.items()}
        centre_U(self.shape, weights)
        return Network(self.shape, **weights)


def untrained(shape: Shape, token_counts: Ints, seed: int) -> Network:
    """Random weights, with biases that already know how common each token is."""
    rng = np.random.default_rng(seed)

    def draw(name: str, size: tuple[int, ...]) -> Floats:
        if name in ("b", "b_company"):
            return np.log((token_counts + 0.1) / token_counts.sum())
        if name == "d":
            return np.full(size, RESTING_BIAS)
        spread = 0.1 if name == "C" else 0.5 / np.sqrt(max(size[-1], 1))
        return rng.normal(0, spread * (H_GAIN if name == "H" else 1), size)

    sizes = shape.tensors(len(token_counts))
    weights = {name: draw(name, size).astype(np.float32) for name, size in sizes.items()}
    return Network(shape, **weights)
