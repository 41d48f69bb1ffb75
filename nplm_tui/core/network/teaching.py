"""Learning by hand: the gradient of the loss, and one step down it."""

from dataclasses import dataclass, replace

import numpy as np

from nplm_tui.core.arrays import Floats, Ints, log_softmax
from nplm_tui.core.network.inputs import read
from nplm_tui.core.network.model import Activations, Network
from nplm_tui.core.network.shape import Shape


@dataclass(frozen=True, eq=False)
class Gradient:
    loss: float  # mean of -ln P(target | history)
    weights: dict[str, Floats]
    input_tokens: Ints  # the different tokens whose rows are in x
    input_rows: Floats  # (input tokens, m) the part of C's gradient that came through x
    d_y: Floats  # (batch, V) predicted minus observed, over the size of the batch
    activations: Activations


@dataclass(frozen=True, eq=False)
class GradientStep:
    """What one step did, in few enough numbers to keep, and enough to take it back."""

    rate: float
    loss_before: float
    loss_after: float
    factors: dict[str, tuple[Floats, Floats]]  # each weight's gradient, as a column times a row
    input_tokens: Ints
    input_rows: Floats


def gradient(network: Network, histories: Ints, targets: Ints) -> Gradient:
    """The gradient of the cross-entropy loss on a batch, by every weight."""
    batch = np.arange(len(targets))
    inputs = read(network.shape, histories)
    activations = network.forward(inputs.x(network.C)[:, 0])
    log_p = log_softmax(activations.y)
    loss = -float(log_p[batch, targets].mean())

    d_y = np.exp(log_p)
    d_y[batch, targets] -= 1
    d_y /= len(targets)
    weights, d_x = network.backward(activations, d_y)

    tokens, d_rows = inputs.backward(d_x[:, None])
    if not network.shape.tied:
        weights["C"] = np.zeros_like(network.C)
    weights["C"][tokens] += d_rows
    return Gradient(loss, weights, tokens, d_rows, d_y, activations)


def teach(network: Network, history: Ints, target: int) -> tuple[Network, GradientStep]:
    """A new network, one gradient step towards `target` following `history`."""
    histories, targets = history[None], np.array([target])
    found = gradient(network, histories, targets)
    centre_U(network.shape, found.weights)
    factors = _factors(network, found)

    # To first order a step lowers the loss by rate × slope². Aim for one nat, or half the loss.
    slope_squared = sum(float(np.vdot(slope, slope)) for slope in found.weights.values())
    rate = min(min(1, found.loss / 2) / max(slope_squared, 1e-12), 1)

    for name, weight in found.weights.items():  # in place, as these are as large as the network
        weight *= -rate
        weight += network.weights[name]
    taught = replace(network, **found.weights)  # type: ignore[arg-type]

    loss = -float(taught.log_probabilities(taught.x(histories), targets)[0])
    step = GradientStep(rate, found.loss, loss, factors, found.input_tokens, found.input_rows)
    return taught, step


def unteach(network: Network, step: GradientStep) -> Network:
    """The network as it was before its last step, to within rounding."""
    weights = {"C": network.C.copy()} if "C" not in step.factors else {}
    for name, (column, row) in step.factors.items():
        weights[name] = np.multiply.outer(step.rate * column, row)
        weights[name] += network.weights[name]
    weights["C"][step.input_tokens] += step.rate * step.input_rows
    return replace(network, **weights)  # type: ignore[arg-type]


def _factors(network: Network, found: Gradient) -> dict[str, tuple[Floats, Floats]]:
    """For one example, a layer's gradient is the error of its output times its input."""
    x, a, v = found.activations.x[0], found.activations.a[0], found.activations.v[0]
    d_y, d_z, one = found.d_y[0], found.weights["d"].copy(), np.ones((), x.dtype)
    if network.shape.hidden > 1:
        a = a - a.mean()  # as in centre_U
    factors = {"b": (d_y, one), "d": (d_z, one), "H": (d_z, x)}
    if not network.shape.tied:
        return factors | {"UW": (d_y, network.join_paths(x, a))}
    d_v = d_y @ network.E
    factors |= {"C": (d_y, v), "P_U": (d_v, a)}
    return factors | {"P_W": (d_v, x)} if network.shape.direct else factors


def centre_U(shape: Shape, weights: dict[str, Floats]) -> None:
    """Make each row of U sum to zero, in place, among some weights or their gradients.

    Most hidden units rest near -1. Training keeps U blind to what they all share, which
    would otherwise act as a second bias and drown what is particular to a context.
    """
    if shape.hidden > 1:
        U = weights["P_U" if shape.tied else "UW"][:, : shape.hidden]
        U -= U.mean(axis=1, keepdims=True)
