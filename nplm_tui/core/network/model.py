"""The network of Bengio, Ducharme, Vincent and Jauvin (2003), in the paper's letters.

    y = b + Wx + U tanh(d + Hx)

V is the size of the vocabulary, m of a word's vector, and h of the hidden layer. x is the
context's rows of C, end to end (see `inputs.py`), and y has a score for every token.

U and W have a row for every token, so they are kept as one table E of output vectors. Then
Wx + Ua is a single product, Ev, where a is the hidden layer:

    free table   E = [U W]    v = [a x]              as in the paper
    tied table   E = C        v = P_U a + P_W x      so U = C P_U and W = C P_W
"""

from dataclasses import dataclass

import numpy as np

from nplm_tui.core.arrays import Floats, Ints, log_softmax
from nplm_tui.core.network.inputs import read
from nplm_tui.core.network.shape import Shape

Factors = dict[str, tuple[Floats, Floats]]  # by weight: its layer's error, and its input


@dataclass(frozen=True, eq=False)
class Activations:
    x: Floats  # (..., slots × m) the context
    z: Floats  # (..., h) d + Hx
    a: Floats  # (..., h) tanh(z), the hidden layer
    v: Floats  # (..., columns of E) the context vector
    y: Floats  # (..., V) the scores, or logits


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

    def forward(self, x: Floats) -> Activations:
        """The equation, for one x or for a batch of them."""
        z = self.d + x @ self.H.T
        a = np.tanh(z)
        v = self.join_paths(x, a)
        y = self.b + v @ self.E.T  # b + Wx + Ua
        return Activations(x, z, a, v, y)

    def backward(self, stages: Activations, d_y: Floats) -> tuple[Factors, Floats]:
        """Backpropagation for a batch: the gradient of each weight, and of x.

        `d_q` is the derivative of the loss by `q`. The steps are those of `forward`, last first.
        A weight's gradient is its layer's error times its input, and is left as those two factors.
        """
        x, a, v, h = stages.x, stages.a, stages.v, self.shape.hidden
        one = np.ones(len(x), x.dtype)  # the input of a bias

        # y = b + Ev
        gradients = {"b": (d_y, one), "C" if self.shape.tied else "UW": (d_y, v)}
        d_v = d_y @ self.E

        d_x = np.zeros_like(x)
        if self.P_U is None:  # v = [a x]
            d_a = d_v[:, :h]
            if self.shape.direct:
                d_x += d_v[:, h:]
        else:  # v = P_U a + P_W x
            gradients["P_U"] = d_v, a
            d_a = d_v @ self.P_U
            if self.P_W is not None:
                gradients["P_W"] = d_v, x
                d_x += d_v @ self.P_W

        # a = tanh(z)
        d_z = d_a * (1 - a**2)

        # z = d + Hx
        gradients["d"] = d_z, one
        gradients["H"] = d_z, x
        d_x += d_z @ self.H
        return gradients, d_x

    def join_paths(self, x: Floats, a: Floats) -> Floats:
        """The vector v for which Ev = Wx + Ua."""
        if self.P_U is None:
            return np.concatenate([a, x], axis=-1) if self.shape.direct else a
        return a @ self.P_U.T if self.P_W is None else a @ self.P_U.T + x @ self.P_W.T

    # From tokens

    def x(self, history: Ints) -> Floats:
        """The input for the last `shape.reach` tokens of a text, padded on the left."""
        inputs = read(self.shape, history.reshape(-1, self.shape.reach))
        return inputs.x(self.C).reshape(*history.shape[:-1], -1)

    def logits(self, history: Ints) -> Floats:
        """A score for every token that could follow: (..., reach) -> (..., V)."""
        return self.forward(self.x(history)).y

    def log_probabilities(self, x: Floats, tokens: Ints) -> Floats:
        """ln P(token | x) for each row of a batch."""
        return log_softmax(self.forward(x).y)[np.arange(len(tokens)), tokens]

    def context_vector(self, x: Floats) -> Floats:
        """`forward` as far as v, for a batch whose scores would not all fit in memory."""
        return self.join_paths(x, np.tanh(self.d + x @ self.H.T))

    # The weights

    @property
    def E(self) -> Floats:
        return self.C if self.UW is None else self.UW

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

    @property
    def weights(self) -> dict[str, Floats]:
        return {name: part for name, part in vars(self).items() if isinstance(part, np.ndarray)}

    @property
    def parameters(self) -> int:
        return sum(weight.size for weight in self.weights.values())
