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
class Direction:
    """The gradient for one example, in few enough numbers to keep."""

    factors: dict[str, tuple[Floats, Floats]]  # each weight's gradient, as a column times a row
    input_tokens: Ints
    input_rows: Floats
    slope_squared: float


@dataclass(frozen=True, eq=False)
class GradientStep:
    """What one step did, which is enough to take it back."""

    rate: float
    loss_before: float
    loss_after: float
    direction: Direction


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
    loss, direction = found.loss, _direction(network, found)
    # To first order a step lowers the loss by rate × slope². Aim for one nat, or half the loss.
    rate = min(min(1, loss / 2) / max(direction.slope_squared, 1e-12), 1)
    taught = _moved(network, direction, -rate)
    loss_after = -float(taught.log_probabilities(taught.x(histories), targets)[0])
    return taught, GradientStep(rate, loss, loss_after, direction)


def unteach(network: Network, step: GradientStep) -> Network:
    """The network as it was before its last step, to within rounding."""
    return _moved(network, step.direction, step.rate)


def _direction(network: Network, found: Gradient) -> Direction:
    """The gradient in factors: a layer's is its output's error times its input."""
    centre_U(network.shape, found.weights)
    slope_squared = sum(float(np.vdot(slope, slope)) for slope in found.weights.values())

    x, a, v = found.activations.x[0], found.activations.a[0], found.activations.v[0]
    d_y, d_z, one = found.d_y[0], found.weights["d"], np.ones((), x.dtype)
    if network.shape.hidden > 1:
        a = a - a.mean()  # as in centre_U
    factors = {"b": (d_y, one), "d": (d_z, one), "H": (d_z, x)}
    if network.shape.tied:
        d_v = d_y @ network.E
        factors |= {"C": (d_y, v), "P_U": (d_v, a), "P_W": (d_v, x)}
    else:
        factors["UW"] = d_y, network.join_paths(x, a)
    return Direction(factors, found.input_tokens, found.input_rows, slope_squared)


def _moved(network: Network, direction: Direction, distance: float) -> Network:
    # The new weights share one block, which the system takes back whole. Separate arrays of this
    # size fragment the heap, by about 100 MB over some dozens of steps.
    block, weights = np.zeros(network.parameters, network.C.dtype), {}
    for name, old in network.weights.items():
        new, block = block[: old.size].reshape(old.shape), block[old.size :]
        if name in direction.factors:
            column, row = direction.factors[name]
            np.multiply.outer(distance * column, row, out=new)
        new += old
        weights[name] = new
    weights["C"][direction.input_tokens] += distance * direction.input_rows
    return replace(network, **weights)  # type: ignore[arg-type]


def centre_U(shape: Shape, weights: dict[str, Floats]) -> None:
    """Make each row of U sum to zero, in place, among some weights or their gradients.

    Most hidden units rest near -1. Training keeps U blind to what they all share, which
    would otherwise act as a second bias and drown what is particular to a context.
    """
    if shape.hidden > 1:
        U = weights["P_U" if shape.tied else "UW"][:, : shape.hidden]
        U -= U.mean(axis=1, keepdims=True)
