"""The bars opened into the steps of the softmax, for the context or for typed scores."""

import math
from dataclasses import dataclass

import numpy as np
from textual.binding import Binding
from textual.content import Content

from nplm_tui.core.predict.sampling import RAW, Sampling
from nplm_tui.core.predict.softmax_steps import Scores
from nplm_tui.display import exp_of
from nplm_tui.tui.state.fields import Field
from nplm_tui.tui.state.snapshot import Snapshot
from nplm_tui.tui.widgets.drawing import BAR, MARK, QUIET, columns, line
from nplm_tui.tui.widgets.painting import Painting, Viewport
from nplm_tui.tui.widgets.plots import curve
from nplm_tui.tui.widgets.softmax_view import SoftmaxView, WithTable, table_lines
from nplm_tui.tui.widgets.view import Shared

BETAS = np.geomspace(0.1, 10, 13).tolist()
PLOT, WITH_PLOT = 26, 76  # widths


SCORES = Field("scores", "Your scores", hint="type some, such as 2 1 0", optional=True)


@dataclass(frozen=True)
class OpenedBars(WithTable):
    sampling: Sampling
    is_typed: bool
    entropies: list[float]  # at each of BETAS, where there is room to plot them


class StepsView(SoftmaxView[OpenedBars]):
    ID = "softmax"
    TITLE = "Softmax"
    ABOUT = (
        "How the network's scores, also called logits, become probabilities. First exp makes every"
        " score positive. Then each is divided by their sum, Z, so that one word can gain only what"
        " the others lose. β is 1 ÷ the temperature. Push a score, or type scores of your own."
    )
    FIELDS = (SCORES,)
    SHARED = Shared.EDITOR | Shared.TEMPERATURE
    BINDINGS = [Binding("t", "app.focus_previous", "Type scores", tooltip="Type your own scores")]

    def subject(self, state: Snapshot) -> object:
        return state[SCORES] or (state.context, state.model.path)

    def compute(self, state: Snapshot, viewport: Viewport) -> OpenedBars:
        typed, below = state[SCORES], _lines_below(viewport)
        room = viewport.height - 3 - below
        if typed:
            scores = Scores.typed(typed)
            ranked = list(range(len(scores.values)))
        else:
            predictor = state.model.predictor
            scores = predictor.scores(
                predictor.distribution(state.context, RAW), predictor.network.b
            )
            ranked = scores.top(viewport.wanted(room))
        rows = viewport.rows(len(ranked), room)
        table = self.tabulate(scores, ranked, rows, state.sampling.temperature)
        has_plot = below and viewport.width >= WITH_PLOT
        entropies = table.steps.entropy_curve(BETAS) if has_plot else []
        return OpenedBars(table, state.sampling, bool(typed), entropies)

    def paint(self, result: OpenedBars, viewport: Viewport) -> Painting:
        table, width, below = result.table, viewport.width, _lines_below(viewport)
        temperature = result.sampling.temperature
        lines = table_lines(table, width, "exp(score)" if temperature == 1 else "exp(β × score)")
        if result.entropies:
            plot = _entropy_plot(result, below)
            lines += columns((plot, PLOT + 12), (_remarks(result), width - PLOT - 15))
        elif below:
            lines += _remarks(result)
        title = "Softmax of your scores"
        if not result.is_typed:
            is_mixed = bool(result.sampling.mix)
            title = (
                self.worded("Softmax of the next word")
                + ", before the n-gram is mixed in" * is_mixed
            )
        return Painting(title, lines, table.experiment.caption, table.rows, rows_at=1)


def _lines_below(viewport: Viewport) -> int:
    """Under the table, for the plot and the remarks."""
    return 0 if viewport.height < 8 else 3 if viewport.height < 22 else 7


def _entropy_plot(result: OpenedBars, height: int) -> list[Content]:
    steps, entropies = result.table.steps, result.entropies
    most = max(entropies[0], 1e-9)
    rows = curve(np.linspace(0, 1, len(BETAS)).tolist(), entropies, PLOT, height - 1, 0, most)
    place = math.log10(min(max(result.sampling.beta, 0.1), 10)) / 2 + 0.5
    x, y = (
        round(place * (PLOT - 1)),
        round((1 - min(steps.entropy_bits / most, 1)) * (height - 2)),
    )
    axis = [f"{most:4.1f} bits", *[""] * (height - 3), "0"]
    lines = [
        line(
            (f"{tick:>9} ┤", QUIET),
            *([(row[:x], BAR), ("●", MARK), (row[x + 1 :], BAR)] if i == y else [(row, BAR)]),
        )
        for i, (tick, row) in enumerate(zip(axis, rows, strict=True))
    ]
    return [*lines, line((f"{'β':>9}  0.1{'1':^{PLOT - 6}} 10", QUIET))]


def _remarks(result: OpenedBars) -> list[Content]:
    steps = result.table.steps
    lines = [line(("● ", MARK), f"The entropy is {steps.entropy_bits:.2f} bits.")]
    if len(steps.rows) > 1 and math.isfinite(steps.log_Z):
        one, other = sorted(steps.rows[:2], key=lambda step: -step.score)
        gap, scaled = one.log_exp - other.log_exp, result.sampling.temperature != 1
        lines.append(line(f"The top two's gap{' × β' * scaled} is {gap:.2f},"))
        lines.append(line(f"for a ratio of e^{gap:.2f} = {exp_of(gap)}."))
    return lines
