"""Learning by hand: the gradient of the loss, and one step down it."""

from dataclasses import dataclass, replace

import numpy as np

from nplm_tui.core.arrays import Floats, Ints, softmax
from nplm_tui.core.network.inputs import read
from nplm_tui.core.network.model import Network, centre_U


@dataclass(frozen=True, eq=False)
class Gradient:
    loss: float  # mean of -ln P(target | history)
    weights: dict[str, Floats]
    read: Ints  # the different tokens whose rows are in x
    inputs: Floats  # (read, m) the part of C's gradient that came through x
    errors: Floats  # (batch, V) by each score: predicted minus observed
    v: Floats  # (batch, width); the output table's gradient is errors.T @ v


@dataclass(frozen=True, eq=False)
class GradientStep:
    """What one step did."""

    rate: float
    loss_before: float
    loss_after: float
    as_inputs: dict[int, float]  # how far each token's row of C moved for being in x
    as_outputs: Floats  # (V,) how far each row of the output table moved


def gradient(network: Network, histories: Ints, targets: Ints) -> Gradient:
    """Backpropagation. `d_q` is the derivative of the loss by `q`."""
    batch, h = np.arange(len(targets)), network.shape.hidden
    inputs = read(network.shape, histories)
    stages = network.forward(inputs.x(network.C)[:, 0])
    x, a, v = stages.x, stages.a, stages.v
    d_y = softmax(network.scores(v))
    loss = -float(np.log(np.maximum(d_y[batch, targets], 1e-38)).mean())

    d_y[batch, targets] -= 1
    d_y /= len(targets)
    d_v = d_y @ network.E
    weights = {"b": d_y.sum(axis=0), "C" if network.shape.tied else "UW": np.dot(d_y.T, v)}

    d_x = np.zeros_like(x)
    if network.P_U is None:
        d_a = d_v[:, :h]
        d_x += d_v[:, h:] if network.shape.direct else 0
        weights["C"] = np.zeros_like(network.C)
    else:
        d_a = d_v @ network.P_U
        weights["P_U"] = np.dot(d_v.T, a)
    if network.P_W is not None:
        d_x += d_v @ network.P_W
        weights["P_W"] = np.dot(d_v.T, x)

    d_z = d_a * (1 - a**2)  # through tanh
    d_x += d_z @ network.H
    weights |= {"H": np.dot(d_z.T, x), "d": d_z.sum(axis=0)}

    tokens, d_rows = inputs.gradient(d_x[:, None])
    weights["C"][tokens] += d_rows
    return Gradient(loss, weights, tokens, d_rows, d_y, v)


def teach(network: Network, history: Ints, target: int) -> tuple[Network, GradientStep]:
    """A new network, one gradient step towards `target` following `history`."""
    histories, targets = history[None], np.array([target])
    found = gradient(network, histories, targets)
    centre_U(network.shape, found.weights)
    if network.shape.tied:
        output_slopes = np.abs(found.errors[0]) * np.linalg.norm(found.v)
    else:
        output_slopes = np.linalg.norm(found.weights["UW"], axis=1)

    # To first order a step lowers the loss by rate × slope². Aim for one nat, or half of it.
    slope_squared = sum(float(np.vdot(g, g)) for g in found.weights.values())
    rate = min(min(1, found.loss / 2) / max(slope_squared, 1e-12), 1)

    for name, step in found.weights.items():
        step *= -rate
        step += network.weights[name]
    taught = replace(network, **found.weights)  # type: ignore[arg-type]

    return taught, GradientStep(
        rate=rate,
        loss_before=found.loss,
        loss_after=-float(taught.log_probabilities(taught.x(histories), targets)[0]),
        as_inputs={
            token: rate * float(np.linalg.norm(row))
            for token, row in zip(found.read.tolist(), found.inputs, strict=True)
        },
        as_outputs=rate * output_slopes,
    )
