"""Opening one prediction up: each stage, each term of a score, and each word's share of it."""

from dataclasses import dataclass

import numpy as np

from nplm_tui.core.arrays import Floats, Ints
from nplm_tui.core.network.inputs import read
from nplm_tui.core.network.model import Network
from nplm_tui.core.text.tokenizer import PAD, Tokenizer


@dataclass(frozen=True)
class Paths:
    """Which parts of the equation are switched on."""

    bias: bool = True
    direct: bool = True
    hidden: bool = True
    tanh: bool = True  # off is a straight line: U(d + Hx)


EVERY_PATH = Paths()


@dataclass(frozen=True, eq=False)
class ForwardPass:
    window: Ints  # in reading order, padding included
    rows: Floats  # (k, m)
    memory: Floats  # (spans, m), the quickest to fade first; no rows without a memory
    x: Floats
    z: Floats  # d + Hx
    hidden: Floats  # tanh of that
    logits: Floats
    output_share: float  # of the multiplications, for y; the rest are for Hx
    paper_output_share: float  # the same, were U and W stored whole


@dataclass(frozen=True, eq=False)
class Attribution:
    """A score, split exactly in two ways: by path, and among the tokens that the network sees."""

    logit: float
    bias: float
    direct: float
    hidden: float
    baseline: float  # the score after an empty text
    tokens: Ints  # in reading order, with any padding in the window
    shares: Floats  # one each; 0 for padding, and for a remembered word that came again later


@dataclass(frozen=True)
class Contribution:
    token: str
    direct: float  # these sum to the direct term
    blanked: float  # how the hidden term changes without this token; these do not sum
    share: float  # with the baseline, these sum to the whole score


@dataclass(frozen=True)
class Explanation:
    token: str
    logit: float
    bias: float
    direct: float
    hidden: float
    baseline: float  # the score after an empty text
    context: list[Contribution]  # the window and all that is remembered, in reading order


def forward_pass(network: Network, history: Ints) -> ForwardPass:
    """Every stage of one prediction, for drawing."""
    shape, inputs = network.shape, read(network.shape, history[None])
    stages = network.forward(inputs.x(network.C)[0, 0])
    window = inputs.window[0, 0, ::-1]
    output = sum(part.size for part in (network.E, network.P_U, network.P_W) if part is not None)
    paper_output = len(network.b) * shape.paper_columns
    return ForwardPass(
        window=window,
        rows=network.C[window],
        memory=stages.x.reshape(shape.slots, -1)[shape.context :],
        x=stages.x,
        z=stages.z,
        hidden=stages.a,
        logits=stages.y,
        output_share=output / (output + network.H.size),
        paper_output_share=paper_output / (paper_output + network.H.size),
    )


def logits_through(network: Network, history: Ints, paths: Paths) -> Floats:
    """The scores, with some paths switched off."""
    x = network.x(history)
    _, a = _hidden_layer(network, x, paths)
    y = network.E @ network.join_paths(x if paths.direct else np.zeros_like(x), a)
    return network.b + y if paths.bias else y


def attribute(
    network: Network, history: Ints, token: int, paths: Paths = EVERY_PATH
) -> Attribution:
    """Split a token's score exactly among the tokens of the text.

    Between an empty text and this one, each hidden unit moves along a chord of tanh. With
    the chords' slopes the score is linear in x, so it splits as x does. This equals integrated
    gradients (Sundararajan and others, 2017).
    """
    x0, x = network.x(np.full_like(history, PAD)), network.x(history)
    z0, a0 = np.array(_hidden_layer(network, x0, paths), np.float64)
    z, a = np.array(_hidden_layer(network, x, paths), np.float64)
    # A unit that has hardly moved adds next to nothing, and its chord would be all rounding.
    slopes = np.divide(a - a0, z - z0, out=np.zeros_like(z), where=np.abs(z - z0) > 1e-6)

    U, W = network.U(token), network.W(token).astype(np.float64)
    if not paths.direct:
        W = np.zeros_like(W)
    tokens, _, changes = _parts_of_x(network, history)
    shares = changes @ ((U * slopes).astype(U.dtype) @ network.H + W)

    bias = float(network.b[token]) if paths.bias else 0.0
    direct, hidden = float(W @ x), float(U @ a)
    baseline = bias + float(W @ x0 + U @ a0)
    return Attribution(bias + direct + hidden, bias, direct, hidden, baseline, tokens, shares)


def explain(network: Network, tokenizer: Tokenizer, history: Ints, token: int) -> Explanation:
    """The attribution, and what each token does to the direct and to the hidden term."""
    score = attribute(network, history, token)
    tokens, parts, changes = _parts_of_x(network, history)
    direct = parts @ network.W(token).astype(np.float64)
    _, without_each = _hidden_layer(network, parts.sum(axis=0) - changes, EVERY_PATH)
    blanked = np.where(changes.any(axis=1), without_each @ network.U(token) - score.hidden, 0)
    labels = map(tokenizer.label, tokens.tolist())
    context = map(Contribution, labels, direct.tolist(), blanked.tolist(), score.shares.tolist())
    terms = score.bias, score.direct, score.hidden
    return Explanation(tokenizer.label(token), score.logit, *terms, score.baseline, list(context))


def _hidden_layer(network: Network, x: Floats, paths: Paths) -> tuple[Floats, Floats]:
    """z and a, with the layer or its tanh switched off."""
    z = network.d + x @ network.H.T
    if not paths.hidden:
        return z, np.zeros_like(z)
    return z, np.tanh(z) if paths.tanh else z


def _parts_of_x(network: Network, history: Ints) -> tuple[Ints, Floats, Floats]:
    """The tokens in sight, what each adds to x, and how that differs from padding in its place."""
    shape, inputs = network.shape, read(network.shape, history[None])
    k, tokens = shape.context, history.copy()
    tokens[-k:] = inputs.window[0, 0, ::-1]
    in_window = np.eye(len(tokens), shape.slots, dtype=np.float32)[::-1]  # (tokens, slots)
    in_window[:, k:] = 0
    weights = in_window.copy()
    if shape.memory:
        weights[:, k:] = inputs.memory_weights()[0].T
    padding = np.flatnonzero(tokens[:-k] == PAD)
    first = padding[-1] + 1 if len(padding) else 0
    parts = weights[first:, :, None] * network.C[tokens[first:], None]  # (tokens, slots, m)
    changes = parts - in_window[first:, :, None] * network.C[PAD]
    return tokens[first:], parts.reshape(len(parts), -1), changes.reshape(len(parts), -1)
