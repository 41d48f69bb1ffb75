"""The network of `core/network/model.py` again, in PyTorch, so that it can learn.

    there                           here
    x = rows of C, end to end       TorchNetwork.x
    a = tanh(d + Hx)                in TorchNetwork.logits, and for training TorchNetwork.hidden
    v = P_U a + P_W x, or [a x]     TorchNetwork.v
    y = b + E v                     TorchNetwork.logits

The weights have the same names in both. Two things differ, and neither changes y.

The hidden layer is passed on as s = (1 + a) / 2. Started around zero, tanh units stay in the
straight part of their curve and add little to the direct path. So here they start switched off,
near a = -1, and learn when to come on. Off is then s = 0, which is what dropout sets a unit to,
and where bfloat16 is most precise.

The layer's mean is taken off it, or the offset that all the resting units share would swamp the
gradient. Taking the mean off each row of U gives the same scores, and `to_numpy` does that.
"""

from collections.abc import Callable, Mapping

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import linear

from nplm_tui.core.arrays import Floats, Ints
from nplm_tui.core.network.inputs import Inputs, fading
from nplm_tui.core.network.model import Network
from nplm_tui.core.network.shape import Shape
from nplm_tui.core.network.teaching import centre_U
from nplm_tui.training.hardware import to_device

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

    def logits(self, inputs: Inputs) -> Tensor:
        """y = b + Wx + U tanh(d + Hx), for every token: (positions, V)."""
        x = self.x(inputs, lambda ids: self["C"][ids])
        a = torch.tanh(linear(x, self["H"], self["d"]))
        return linear(self.v((1 + a) / 2, x), self.E, self["b"])

    def x(self, inputs: Inputs, rows_of: Callable[[Tensor], Tensor]) -> Tensor:
        """`Inputs.x`, with the runs end to end: (positions, slots × m)."""
        device = self.E.device
        slots = rows_of(to_device(inputs.window, device))  # (runs, length, k, m)
        if inputs.remembered is not None:
            weights = to_device(fading(slots.shape[1]), device).to(slots.dtype)
            weights = weights * to_device(inputs.remembered, device)[:, :, None]
            sums = weights.flatten(1, 2) @ rows_of(to_device(inputs.tokens, device))
            slots = torch.cat([slots, sums.unflatten(1, weights.shape[1:3])], dim=2)
        return slots.flatten(2).flatten(0, 1)

    def hidden(self, x: Tensor) -> Tensor:
        """s = (1 + tanh z) / 2, worked out as sigmoid(2z), which is the same: (positions, h)."""
        if not self["H"].requires_grad:  # frozen: the rows of C learn along the other paths
            return linear(x.detach(), self["H"], self["d"]).mul_(2).sigmoid_()
        return linear(x, 2 * self["H"], 2 * self["d"]).sigmoid_()

    def v(self, s: Tensor, x: Tensor) -> Tensor:
        """Join the hidden path and the direct one, ready to meet the output table."""
        if self.shape.tied and self.shape.hidden > 1:  # P_U is far smaller than the layer
            v = linear(s, 2 * _centred(self["P_U"]))  # (positions, m)
        else:
            a = 2 * _centred(s) if self.shape.hidden > 1 else 2 * s - 1
            if not self.shape.tied:
                return torch.cat([a, x], dim=-1) if self.shape.direct else a
            v = linear(a, self["P_U"])
        return v + linear(x, self["P_W"]) if self.shape.direct else v

    def to_numpy(self) -> Network:
        weights = {name: weight.numpy(force=True).copy() for name, weight in self.items()}
        centre_U(self.shape, weights)
        return Network(self.shape, **weights)


def _centred(rows: Tensor) -> Tensor:
    return rows - rows.mean(dim=-1, keepdim=True)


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
