"""The bars opened into the steps of the softmax, for the context or for typed scores."""

import math

import numpy as np
from textual.binding import Binding
from textual.content import Content

from nplm_tui.core.predict.sampling import Sampling
from nplm_tui.core.predict.softmax_steps import Scores, Steps
from nplm_tui.display import exp_of
from nplm_tui.tui.widgets.drawing import BAR, MARK, QUIET, columns, line
from nplm_tui.tui.widgets.field import Entry
from nplm_tui.tui.widgets.plots import curve
from nplm_tui.tui.widgets.softmax_view import SoftmaxView

BETAS = np.geomspace(0.1, 10, 13).tolist()
PLOT, WITH_PLOT = 26, 76  # widths


class StepsView(SoftmaxView):
    TITLE = "Softmax"
    ABOUT = (
        "How scores become probabilities: exp makes them positive, and dividing by their sum Z"
        " makes them compete. Push one score, stretch the context's vector, or type scores of your"
        " own."
    )
    ENTRIES = (Entry("scores", "Your scores", hint="type some, such as 2 1 0", optional=True),)
    SHOWS = ("context", "temperature")
    BINDINGS = [Binding("t", "app.focus_previous", "Type scores", tooltip="Type your own scores")]

    def draw(self, width: int, height: int) -> list[Content]:
        workspace, typed = self.workspace, self.entry("scores")
        self.about(typed or (workspace.context, self.model.path))
        below = 0 if height < 8 else 3 if height < 22 else 7
        room = height - 3 - below
        if typed:
            scores = Scores.typed(typed)
            ranked = list(range(len(scores.values)))
        else:
            scores = self.model.scores(workspace.context)
            ranked = scores.top(self.wanted(room))

        temperature = workspace.sampling.temperature
        steps = self.steps(scores, ranked, temperature, room)
        shaped = workspace.sampling != Sampling(temperature)
        filtered = ", with no filters or mix" if shaped and not typed else ""
        self.frame(
            f"Softmax of {'your scores' if typed else 'the next word'}{filtered}", self.experiment
        )
        lines = self.table(steps, width, "exp(score)" if temperature == 1 else "exp(β × score)")
        if below and width < WITH_PLOT:
            lines += self._remarks(steps)
        elif below:
            lines += columns(
                (self._entropy_plot(steps, below), PLOT + 12),
                (self._remarks(steps), width - PLOT - 15),
            )
        return lines

    def _entropy_plot(self, steps: Steps, height: int) -> list[Content]:
        entropies = steps.entropy_curve(BETAS)
        most = max(entropies[0], 1e-9)
        rows = curve(np.linspace(0, 1, len(BETAS)).tolist(), entropies, PLOT, height - 1, 0, most)
        place = math.log10(min(max(self.workspace.sampling.beta, 0.1), 10)) / 2 + 0.5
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

    def _remarks(self, steps: Steps) -> list[Content]:
        lines = [line(("● ", MARK), f"entropy now {steps.entropy_bits:.2f} bits")]
        if len(steps.rows) > 1 and math.isfinite(steps.log_Z):
            one, other = sorted(steps.rows[:2], key=lambda step: -step.score)
            gap = one.log_exp - other.log_exp
            scaled = "" if self.workspace.sampling.temperature == 1 else "β × "
            lines.append(line(f"top two: {scaled}gap {gap:.2f}, ratio {exp_of(gap)}"))
            lines.append(line((f"each 1 of {scaled}gap is × e = {math.e:.3f}", QUIET)))
        return lines
