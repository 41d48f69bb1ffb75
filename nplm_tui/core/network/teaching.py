"""Learning by hand: the gradient of the loss, and one step down it."""

from dataclasses import dataclass, replace

import numpy as np

from nplm_tui.core.arrays import Floats, Ints, log_softmax, zeros_in_one_block
from nplm_tui.core.network.inputs import read
from nplm_tui.core.network.model import Activations, Factors, Network
from nplm_tui.core.network.shape import Shape


@dataclass(frozen=True, eq=False)
class Gradient:
    """Kept as factors, which for one example are far smaller than the weights."""

    loss: float  # mean of -ln P(target | history)
    factors: Factors
    input_tokens: Ints  # the different tokens whose rows are in x
    input_rows: Floats  # (input tokens, m) the part of C's gradient that came through x
    activations: Activations

    @property
    def weights(self) -> dict[str, Floats]:
        """Multiplied out, into an array like each weight."""
        weights = {name: np.dot(error.T, given) for name, (error, given) in self.factors.items()}
        if "C" not in weights:  # a free table, so C is only read
            size = len(weights["b"]), self.input_rows.shape[1]
            weights["C"] = np.zeros(size, self.input_rows.dtype)
        weights["C"][self.input_tokens] += self.input_rows
        return weights


@dataclass(frozen=True, eq=False)
class GradientStep:
    """What one step did, which is enough to take it back."""

    rate: float
    loss_before: float
    loss_after: float
    gradient: Gradient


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
    factors, d_x = network.backward(activations, d_y)
    tokens, d_rows = inputs.backward(d_x[:, None])
    return Gradient(loss, factors, tokens, d_rows, activations)


def teach(network: Network, history: Ints, target: int) -> tuple[Network, GradientStep]:
    """A new network, one gradient step towards `target` following `history`."""
    histories, targets = history[None], np.array([target])
    found = _centred(network.shape, gradient(network, histories, targets))
    # To first order a step lowers the loss by rate × slope². Aim for one nat, or half the loss.
    rate = min(min(1, found.loss / 2) / max(_slope_squared(found), 1e-12), 1)
    taught = _moved(network, found, -rate)
    loss_after = -float(taught.log_probabilities(taught.x(histories), targets)[0])
    return taught, GradientStep(rate, found.loss, loss_after, found)


def unteach(network: Network, step: GradientStep) -> Network:
    """The network as it was before its last step, to within rounding."""
    return _moved(network, step.gradient, step.rate)


def _centred(shape: Shape, found: Gradient) -> Gradient:
    """Each row of U's gradient is a multiple of U's input, so centring that centres them all."""
    inputs = {name: given.copy() for name, (_, given) in found.factors.items()}
    centre_U(shape, inputs)
    factors = {name: (error, inputs[name]) for name, (error, _) in found.factors.items()}
    return replace(found, factors=factors)


def _slope_squared(found: Gradient) -> float:
    """The sum of the squares of all the numbers in one example's gradient."""
    total = np.vdot(found.input_rows, found.input_rows)
    for name, (error, given) in found.factors.items():
        total += np.vdot(error, error) * np.vdot(given, given)
        if name == "C":  # whose two parts overlap in the rows that were read
            total += 2 * np.vdot(error[0, found.input_tokens], found.input_rows @ given[0])
    return float(total)


def _moved(network: Network, found: Gradient, distance: float) -> Network:
    weights = zeros_in_one_block(network.shape.tensors(len(network.C)), network.C.dtype)
    for name, (error, given) in found.factors.items():
        np.multiply.outer(distance * error[0], given[0], out=weights[name])
    for name, old in network.weights.items():
        weights[name] += old
    weights["C"][found.input_tokens] += distance * found.input_rows
    return replace(network, **weights)  # type: ignore[arg-type]


def centre_U(shape: Shape, weights: dict[str, Floats]) -> None:
    """Make each row of U sum to zero, in place, among some weights or their gradients.

    Most hidden units rest near -1. Training keeps U blind to what they all share, which
    would otherwise act as a second bias and drown what is particular to a context.
    """
    if shape.hidden > 1:
        U = weights["P_U" if shape.tied else "UW"][:, : shape.hidden]
        U -= U.mean(axis=1, keepdims=True)
