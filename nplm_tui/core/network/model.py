"""The network of Bengio, Ducharme, Vincent and Jauvin (2003), in the paper's letters.

    y = b + Wx + U tanh(d + Hx)

V is the size of the vocabulary, m of a word's vector, h of the hidden layer, and the
window holds k = n - 1 tokens (`inputs.py` says how they become x).

U and W have a row for every token, so they are kept as one table E of output vectors, and
each score is one dot product: y_i = b_i + v·E_i.

    free table   E = [U W]    v = [a x]              as in the paper
    tied table   E = C        v = P_U a + P_W x      so U = C P_U and W = C P_W
"""

from dataclasses import dataclass, fields

import numpy as np

from nplm_tui.core.arrays import Floats, Ints
from nplm_tui.core.network.inputs import read
from nplm_tui.core.network.shape import Shape

TILE = 1024  # tokens scored at once, so that their scores stay in the cache
SAFE_EXP = 50  # float32 holds e to this power, and to minus it, with room to spare


@dataclass(frozen=True)
class Paths:
    """Which parts of the equation are switched on."""

    bias: bool = True
    direct: bool = True
    hidden: bool = True
    tanh: bool = True  # off is a straight line: U(d + Hx)


EVERY_PATH = Paths()


@dataclass(frozen=True, eq=False)
class Activations:
    x: Floats  # (..., slots × m) the context
    z: Floats  # (..., h) d + Hx
    a: Floats  # (..., h) tanh(z), the hidden layer
    v: Floats  # both paths, ready to meet the output table


@dataclass(frozen=True, eq=False)
class Network:
    shape: Shape
    C: Floats  # (V, m)
    H: Floats  # (h, len(x))
    d: Floats  # (h,)
    b: Floats  # (V,)
    P_U: Floats | None = None  # (m, h), tied table
    P_W: Floats | None = None  # (m, len(x)), tied table with a direct path
    UW: Floats | None = None  # (V, h + len(x)), free table; (V, h) with no direct path
    A: Floats | None = None  # (m, m), company head
    b_company: Floats | None = None  # (V,), company head

    @property
    def E(self) -> Floats:
        return self.C if self.UW is None else self.UW

    def logits(self, history: Ints) -> Floats:
        """A score for every token that could follow: (..., reach) -> (..., V)."""
        return self.scores(self.forward(self.x(history)).v)

    def x(self, history: Ints) -> Floats:
        """From the last `shape.reach` tokens of a text, padded on the left."""
        inputs = read(self.shape, history.reshape(-1, self.shape.reach))
        return inputs.x(self.C).reshape(*history.shape[:-1], -1)

    def forward(self, x: Floats, paths: Paths = EVERY_PATH) -> Activations:
        z = self.d + x @ self.H.T
        a = np.tanh(z) if paths.tanh else z
        a = a if paths.hidden else np.zeros_like(a)
        direct = x if paths.direct else np.zeros_like(x)
        if self.P_U is None:
            v = np.concatenate([a, direct], axis=-1) if self.shape.direct else a
        else:
            v = a @ self.P_U.T if self.P_W is None else a @ self.P_U.T + direct @ self.P_W.T
        return Activations(x, z, a, v)

    def scores(self, v: Floats) -> Floats:
        y: Floats = v @ self.E.T
        y += self.b
        return y

    def log_probabilities(self, x: Floats, tokens: Ints) -> Floats:
        """ln P(token | x) for each row, under the exact softmax with nothing masked."""
        v = self.forward(x).v
        y = self.b[tokens] + np.einsum("ij,ij->i", v, self.E[tokens])
        return np.minimum(y - self._log_partition(v), 0)

    def _log_partition(self, v: Floats) -> Floats:
        """ln Σ exp(b + v·E), as Σ exp(b) exp(v·E): two matrix products with one pass between."""
        Z, tile = np.zeros(len(v)), np.empty((TILE, len(v)), v.dtype)
        with np.errstate(over="ignore", invalid="ignore", divide="ignore"):
            for start in range(0, len(self.b), TILE):
                E, b = self.E[start : start + TILE], self.b[start : start + TILE]
                y = np.matmul(E, v.T, out=tile[: len(E)])
                Z += np.exp(b) @ np.exp(y, out=y)
            log_Z = np.log(Z)
        # Scores too far from zero for float32's exp are rare, and take the slow way.
        for row in np.flatnonzero(~(np.abs(log_Z) < SAFE_EXP)):
            log_Z[row] = np.logaddexp.reduce(self.scores(v[row]), dtype=np.float64)
        return log_Z

    def U(self, tokens: int | slice = slice(None)) -> Floats:
        """Rows of the paper's U, (V, h) in all."""
        rows = self.E[tokens]
        return rows[..., : self.shape.hidden] if self.P_U is None else rows @ self.P_U

    def W(self, tokens: int | slice = slice(None)) -> Floats:
        """Rows of the paper's W, (V, len(x)) in all: zero when there is no direct path."""
        rows = self.E[tokens]
        if not self.shape.direct:
            return np.zeros((*rows.shape[:-1], self.H.shape[1]), rows.dtype)
        return rows[..., self.shape.hidden :] if self.P_W is None else rows @ self.P_W

    def company_logits(self, centre: Floats) -> Floats:
        """A score for every token that could stand near a word: (m,) -> (V,)."""
        assert self.A is not None and self.b_company is not None
        return self.b_company + self.C @ (centre @ self.A)

    @property
    def weights(self) -> dict[str, Floats]:
        parts = {field.name: getattr(self, field.name) for field in fields(self)}
        return {name: part for name, part in parts.items() if isinstance(part, np.ndarray)}

    @property
    def parameters(self) -> int:
        return sum(weight.size for weight in self.weights.values())


def centre_U(shape: Shape, weights: dict[str, Floats]) -> None:
    """Make each row of U sum to zero, in place, among some weights or their gradients.

    Most hidden units rest near -1. Training keeps U blind to what they all share, which
    would otherwise act as a second bias and drown what is particular to a context.
    """
    if shape.hidden > 1:
        U = weights["P_U" if shape.tied else "UW"][:, : shape.hidden]
        U -= U.mean(axis=1, keepdims=True)
