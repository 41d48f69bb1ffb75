"""What one hidden unit does: the words that it favours, and the contexts that switch it on.

A unit's activation runs from -1 to 1. It is called on above 0, and to switch it off is to hold
it at -1, where most units rest. The contexts are sought in text that the model writes for the
purpose, so none of its training text is needed.
"""

from dataclasses import dataclass, field

import numpy as np

from nplm_tui.core.arrays import Floats, Ints, largest
from nplm_tui.core.network.explanation import ForwardPass
from nplm_tui.core.network.inputs import read
from nplm_tui.core.network.model import Network
from nplm_tui.core.predict.distribution import Distribution
from nplm_tui.core.predict.ending import Ending
from nplm_tui.core.predict.generation import TextGenerator
from nplm_tui.core.predict.prediction import Predictor, Shift
from nplm_tui.core.predict.sampling import RAW, Sampling
from nplm_tui.core.text.context import Context
from nplm_tui.core.text.tokenizer import PAD

RESTING = -0.5  # a unit below this is off, and one between this and 0 is partly on
LIKELY, MAX_FAVOURED = 100, 12  # how many tokens are in the running, and how many are listed
TEXTS, LENGTH, BATCH = 256, 32, 32  # how much the model writes, and how many texts at a time
VARIED = Sampling(min_p=0.01, tidy=True)  # it must range widely, and still be worth reading


@dataclass(frozen=True, eq=False)
class HiddenUnit:
    number: int  # its row of H, counted from 0
    activation: float
    favoured: list[Shift]  # each token's probability with the unit on, and with it off
    on: Distribution  # as the unit is or, if it is off, with it held at 1
    off: Distribution  # as the unit is or, unless it is off, with it held at -1

    @property
    def is_off(self) -> bool:
        return self.activation < RESTING


@dataclass(frozen=True, eq=False)
class SampledText:
    """What the model has written so far, each text from an empty context."""

    tokens: Ints = field(default_factory=lambda: np.empty((0, LENGTH), np.int64))

    @property
    def is_complete(self) -> bool:
        return len(self.tokens) >= TEXTS


@dataclass(frozen=True)
class Trigger:
    """A context that switches a unit on."""

    context: Context
    activation: float


@dataclass(frozen=True)
class Triggers:
    strongest: list[Trigger]
    times_on: int
    searched: int  # tokens


def most_active(hidden: Floats, at_least: int) -> list[int]:
    """The units that are on, the highest first. If they are few, the next highest follow."""
    return largest(hidden, max(int((hidden > 0).sum()), at_least)).tolist()


def inspect_units(
    predictor: Predictor, context: Context, forward: ForwardPass, numbers: list[int]
) -> list[HiddenUnit]:
    """Switch each unit over alone. The scores move by its column of U, times its change."""
    E, P_U = predictor.network.E, predictor.network.P_U
    columns = E.T[numbers] if P_U is None else P_U.T[numbers] @ E.T  # (units, V)
    now = predictor.distribution(context, RAW, forward.logits)
    units = []
    for number, column in zip(numbers, columns, strict=True):
        activation = float(forward.hidden[number])
        is_off = activation < RESTING
        change = (1 if is_off else -1) - activation
        switched = predictor.distribution(context, RAW, forward.logits + change * column)
        on, off = (switched, now) if is_off else (now, switched)
        units.append(HiddenUnit(number, activation, _favoured(predictor, on, off), on, off))
    return units


def _favoured(predictor: Predictor, on: Distribution, off: Distribution) -> list[Shift]:
    """Of the likely tokens, those that the unit raises by the largest factor."""
    p, q, likely = on.probabilities, off.probabilities, on.top(LIKELY)
    tokens = likely[largest(on.logits[likely] - off.logits[likely], MAX_FAVOURED)].tolist()
    label = predictor.tokenizer.label
    return [Shift(label(t), p.item(t), q.item(t)) for t in tokens if p[t] > q[t] > 0]


def sample_more(predictor: Predictor, so_far: SampledText) -> SampledText:
    """Write one more batch. The seeds are fixed, so a model always writes the same."""
    seeds = range(len(so_far.tokens), len(so_far.tokens) + BATCH)
    tokens = np.full((BATCH, LENGTH), PAD)
    steps = TextGenerator(predictor, Context(), VARIED, Ending(tokens=LENGTH)).steps(seeds)
    for place, step in enumerate(steps):
        tokens[:, place] = [each.token if each else PAD for each in step]
    return SampledText(np.vstack([so_far.tokens, tokens]))


def find_triggers(network: Network, text: SampledText, number: int, top: int) -> Triggers:
    """The highest place in each text where a unit is on, with no two ending alike."""
    z = np.empty(text.tokens.shape)
    padded = np.pad(text.tokens, ((0, 0), (network.shape.reach - 1, 0)), constant_values=PAD)
    for row, tokens in enumerate(padded):
        x = read(network.shape, tokens[None]).x(network.C)[0]  # (LENGTH, len(x))
        z[row] = network.d[number] + x @ network.H[number]
    z[text.tokens == PAD] = -np.inf

    by_ending: dict[tuple[int, ...], Trigger] = {}
    for row in np.argsort(-z.max(axis=1), kind="stable").tolist():
        place = z[row].argmax()
        if z[row, place] > 0:
            context = Context(tuple(text.tokens[row, : place + 1].tolist()))
            trigger = Trigger(context, float(np.tanh(z[row, place])))
            by_ending.setdefault(context.tokens[-2:], trigger)
    return Triggers([*by_ending.values()][:top], int((z > 0).sum()), int(np.isfinite(z).sum()))
