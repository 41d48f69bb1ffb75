"""The network of Bengio, Ducharme, Vincent and Jauvin (2003), in the paper's letters.

    y = b + Wx + U tanh(d + Hx)

V is the size of the vocabulary, m of a word's vector, h of the hidden layer, and the
window holds k = n - 1 tokens. U and W have a row for every token, so they are kept as
one table E of output vectors, and each score is one dot product: y_i = b_i + v·E_i.

    free table   E = [U W]    v = [a x]              as in the paper
    tied table   E = C        v = P_U a + P_W x      so U = C P_U and W = C P_W
"""

from dataclasses import dataclass, fields

import numpy as np

from nplm_tui.core.arrays import Floats, Ints


@dataclass(frozen=True)
class Shape:
    context: int  # k
    embedding: int  # m
    hidden: int  # h, which may be 0
    direct: bool  # is there a W?
    tied: bool  # is E the same table as C?
    company: bool  # is there a second head, for the words found near a word?

    def tensors(self, vocabulary: int) -> dict[str, tuple[int, ...]]:
        """The name and size of each weight in a network of this shape."""
        V, m, h, km = vocabulary, self.embedding, self.hidden, self.context * self.embedding
        sizes: dict[str, tuple[int, ...]] = {"C": (V, m), "H": (h, km), "d": (h,), "b": (V,)}
        if self.tied:
            sizes["P_U"] = (m, h)
        if self.tied and self.direct:
            sizes["P_W"] = (m, km)
        if not self.tied:
            sizes["UW"] = (V, h + km * self.direct)
        if self.company:
            sizes |= {"A": (m, m), "b_company": (V,)}
        return sizes


@dataclass(frozen=True, eq=False)
class Network:
    shape: Shape
    C: Floats  # (V, m)
    H: Floats  # (h, km)
    d: Floats  # (h,)
    b: Floats  # (V,)
    P_U: Floats | None = None  # (m, h), tied table
    P_W: Floats | None = None  # (m, km), tied table with a direct path
    UW: Floats | None = None  # (V, h + km), free table; (V, h) with no direct path
    A: Floats | None = None  # (m, m), company head
    b_company: Floats | None = None  # (V,), company head

    @property
    def E(self) -> Floats:
        return self.C if self.UW is None else self.UW

    def logits(self, window: Ints) -> Floats:
        """A score for every token that could follow: (..., k) -> (..., V)."""
        x = self.x(window)  # (..., km)
        a = np.tanh(self.preactivation(x))  # (..., h)
        return self.scores(self.v(a, x))  # (..., V)

    def x(self, window: Ints) -> Floats:
        """The window's rows of C, end to end, the latest word first."""
        return self.C[window[..., ::-1]].reshape(*window.shape[:-1], -1)

    def preactivation(self, x: Floats) -> Floats:
        return self.d + x @ self.H.T

    def v(self, a: Floats, x: Floats) -> Floats:
        """The context's vector: both paths, ready to meet the output table."""
        if self.P_U is None:
            return np.concatenate([a, x], axis=-1) if self.shape.direct else a
        return a @ self.P_U.T if self.P_W is None else a @ self.P_U.T + x @ self.P_W.T

    def scores(self, v: Floats) -> Floats:
        y: Floats = v @ self.E.T
        y += self.b
        return y

    def U(self, tokens: int | slice = slice(None)) -> Floats:
        """Rows of the paper's U, (V, h) in all."""
        rows = self.E[tokens]
        return rows[..., : self.shape.hidden] if self.P_U is None else rows @ self.P_U

    def W(self, tokens: int | slice = slice(None)) -> Floats:
        """Rows of the paper's W, (V, km) in all: zero when there is no direct path."""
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
