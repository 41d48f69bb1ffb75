"""A softmax in three panels, score → exp → ÷ Z, with scores that can be pushed."""

import math

from textual.binding import Binding
from textual.content import Content

from nplm_tui.core.predict.softmax_steps import Scores, Step, Steps, softmax_steps
from nplm_tui.display import bar, exp_of, percent
from nplm_tui.tui.state.workspace import Workspace
from nplm_tui.tui.widgets.drawing import BAR, GAIN, HEADING, LOSS, QUIET, label, line, signed_bar
from nplm_tui.tui.widgets.view import ListView

PUSH = 0.5
STRETCH, MOST_STRETCH = 0.25, 4
LABEL, SCORE, EXP, SHARE, CHANGE = 14, 8, 10, 8, 7  # widths of the columns of text


class SoftmaxView(ListView):
    BINDINGS = [
        Binding("left,minus", "push(-1)", "Push the score down", show=False),
        Binding(
            "right,plus,equals_sign",
            "push(1)",
            "Push",
            key_display="←→",
            tooltip="Push the score up",
        ),
        Binding("left_square_bracket", "stretch(-1)", "Shrink the context's vector", show=False),
        Binding(
            "right_square_bracket",
            "stretch(1)",
            "Stretch",
            key_display="[ ]",
            tooltip="Stretch the context's vector",
        ),
        Binding("r", "reset", "Reset", tooltip="Reset the pushed scores"),
    ]

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.pushes: dict[int, float] = {}
        self.stretch = 1.0
        self.latest: Steps | None = None  # as last drawn
        self._chosen: int | None = None

    def about(self, subject: object) -> bool:
        if changed := super().about(subject):
            self.pushes, self.stretch = {}, 1.0
        return changed

    def steps(
        self, scores: Scores, ranked: list[int], temperature: float, room: int, offset: int = 1
    ) -> Steps:
        rows = self.rows(len(ranked), room, offset)
        self._chosen = ranked[self.cursor] if ranked else None
        self.latest = softmax_steps(
            scores, ranked[rows.start : rows.stop], temperature, self.pushes, self.stretch
        )
        return self.latest

    def table(
        self, steps: Steps, width: int, exp_title: str, notes: tuple[str, list[str]] | None = None
    ) -> list[Content]:
        """A heading, a line for each row and for the rest, and the totals.

        While nothing is pushed, `notes` takes the column that otherwise shows the changes.
        """
        changed = self.experiment != ""
        last = CHANGE if changed or notes else 0
        room = max((width - LABEL - SCORE - EXP - SHARE - last - 2) // 3, 2)
        scores = [step.score for step in steps.rows] or [0]
        greatest = max((step.log_exp for step in steps.rows), default=0)

        def row(step: Step, chosen: bool = False, note: str = "") -> Content:
            style = "$accent" if chosen else QUIET if step is steps.others else BAR
            listed = step is not steps.others
            exp = math.exp(step.log_exp - greatest) if listed and math.isfinite(greatest) else 0
            return line(
                label(step.token, LABEL, chosen, "" if listed else QUIET),
                signed_bar(step.score, min(scores), max(scores), room, style)
                if listed
                else " " * room,
                f"{step.score:>{SCORE - 1}.2f}{'*' if step.pushed else ' '} "
                if listed
                else " " * (SCORE + 1),
                (bar(exp, room), style),
                f"{exp_of(step.log_exp):>{EXP - 1}}  ",
                (bar(step.probability, room), style),
                f"{percent(step.probability):>{SHARE}}",
                _change(step.change) if changed else f"{note:>{last}}",
            )

        titles = (
            f"{'score':<{room + SCORE - 1}}→ {exp_title:<{room + EXP - 1}}→ {'÷ Z':<{room + SHARE}}"
        )
        heading = (
            " " * LABEL + titles + ("change" if changed else notes[0] if notes else "").rjust(last)
        )
        lines = [line((heading, HEADING))]
        for index, (number, step) in enumerate(zip(self._shown, steps.rows, strict=True)):
            lines.append(row(step, number == self.cursor, notes[1][index] if notes else ""))
        lines += [row(steps.others)] if steps.others else []
        Z = f"Z = {exp_of(steps.log_Z)}" if math.isfinite(steps.log_Z) else "no Z: argmax"
        total = f"total {steps.total:.3f}"
        totals = Z.rjust(LABEL + 2 * room + SCORE + EXP) + total.rjust(room + SHARE + 2)
        return [*lines, line((totals, "bold"))]

    @property
    def experiment(self) -> str:
        """Marks the panel while its numbers are not the model's own."""
        parts = ["scores pushed"] * any(self.pushes.values())
        parts += [f"vector × {self.stretch:g}"] * (self.stretch != 1)
        return f"experiment: {', '.join(parts)}; r resets" if parts else ""

    def action_push(self, direction: int) -> None:
        if self._chosen is not None:
            self.pushes[self._chosen] = self.pushes.get(self._chosen, 0) + direction * PUSH
            self.redraw()

    def action_stretch(self, direction: int) -> None:
        self.stretch = min(max(self.stretch + direction * STRETCH, 0), MOST_STRETCH)
        self.redraw()

    def action_reset(self) -> None:
        self.reset()

    def reset(self) -> None:
        self.pushes, self.stretch = {}, 1.0
        self.redraw()


def _change(change: float) -> Content:
    points = 100 * change
    text = f"{points:+.{1 if abs(points) >= 1 else 2 if abs(points) >= 0.1 else 3}f}"
    return line((text.rjust(CHANGE), GAIN if change > 0 else LOSS))
