"""Opening one prediction up: each stage, each term of a score, each path switched off."""

from dataclasses import dataclass

import numpy as np

from nplm_tui.core.arrays import Floats, Ints
from nplm_tui.core.network.model import Network
from nplm_tui.core.text.tokenizer import PAD, Tokenizer


@dataclass(frozen=True)
class Paths:
    """Which parts of the equation are switched on."""

    bias: bool = True
    direct: bool = True
    hidden: bool = True
    tanh: bool = True  # off is a straight line: U(d + Hx)


@dataclass(frozen=True, eq=False)
class ForwardPass:
    tokens: list[str]  # in reading order, padding included
    rows: Floats  # (k, m)
    x: Floats
    hidden: Floats
    v: Floats
    logits: Floats
    multiplications: dict[str, int]  # for "hidden", "v" and "scores"
    paper_output_share: float  # of the arithmetic, were U and W stored whole

    def share(self, stage: str) -> float:
        return self.multiplications[stage] / sum(self.multiplications.values())


@dataclass(frozen=True)
class Contribution:
    token: str
    direct: float  # these sum to the direct term
    blanked: float  # how the hidden term changes with padding in its place; these do not sum


@dataclass(frozen=True)
class Explanation:
    token: str
    logit: float
    bias: float
    direct: float
    hidden: float
    context: list[Contribution]


def liveliest(hidden: Floats, groups: int) -> Floats:
    """The highest unit of each of so many groups. Most rest near -1, and would show nothing."""
    return np.array([group.max() for group in np.array_split(hidden, min(groups, len(hidden)))])


def forward_pass(network: Network, tokenizer: Tokenizer, window: Ints) -> ForwardPass:
    x = network.x(window)
    a = np.tanh(network.preactivation(x))
    v = network.v(a, x)
    projections = sum(P.size for P in (network.P_U, network.P_W) if P is not None)
    whole_output = len(network.b) * (len(a) + len(x) * network.shape.direct)
    return ForwardPass(
        tokens=[tokenizer.label(token) for token in window.tolist()],
        rows=network.C[window],
        x=x,
        hidden=a,
        v=v,
        logits=network.scores(v),
        multiplications={"hidden": network.H.size, "v": projections, "scores": network.E.size},
        paper_output_share=whole_output / (whole_output + network.H.size),
    )


def logits_through(network: Network, window: Ints, paths: Paths) -> Floats:
    x = network.x(window)
    v = network.v(_hidden(network, x, paths), x * paths.direct)
    return network.scores(v) if paths.bias else network.E @ v


def explain(
    network: Network, tokenizer: Tokenizer, window: Ints, token: int, paths: Paths
) -> Explanation:
    """One token's score as b + Wx + U tanh(d + Hx)."""
    k = len(window)
    x = network.x(window).astype(np.float64)
    direct = (network.W(token) * x * paths.direct).reshape(k, -1).sum(axis=1)[::-1].tolist()

    variants = np.vstack([np.where(np.eye(k, dtype=bool), PAD, window), window])
    *blanked, hidden = (_hidden(network, network.x(variants), paths) @ network.U(token)).tolist()
    bias = float(network.b[token]) if paths.bias else 0.0

    context = [
        Contribution(tokenizer.label(each), direct[i], 0.0 if each == PAD else blanked[i] - hidden)
        for i, each in enumerate(window.tolist())
    ]
    return Explanation(
        tokenizer.label(token), bias + sum(direct) + hidden, bias, sum(direct), hidden, context
    )


def _hidden(network: Network, x: Floats, paths: Paths) -> Floats:
    z = network.preactivation(x)
    return (np.tanh(z) if paths.tanh else z) * paths.hidden
