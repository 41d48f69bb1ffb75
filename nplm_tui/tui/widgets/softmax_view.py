"""A softmax in three panels, score → exp → ÷ Z, with scores that can be pushed."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TypeVar

from textual.binding import Binding
from textual.content import Content

from nplm_tui.core.predict.softmax_steps import Scores, SoftmaxRow, Steps, softmax_steps
from nplm_tui.display import bar, exp_of, percent
from nplm_tui.tui.widgets.drawing import BAR, GAIN, HEADING, LOSS, QUIET, label, line, signed_bar
from nplm_tui.tui.widgets.painting import Rows
from nplm_tui.tui.widgets.view import View

PUSH = 0.5
STRETCH, MOST_STRETCH = 0.25, 4
LABEL, SCORE, EXP, SHARE, CHANGE = 14, 8, 10, 8, 7  # widths of the columns of text


@dataclass(frozen=True)
class Experiment:
    """What the user has done to the model's scores."""

    pushes: Mapping[int, float] = field(default_factory=dict)  # by token
    stretch: float = 1.0  # of the context's vector

    @property
    def caption(self) -> str:
        """Marks the panel while its numbers are not the model's own."""
        parts = ["pushed scores"] * any(self.pushes.values())
        parts += [f"stretched the vector × {self.stretch:g}"] * (self.stretch != 1)
        return f"You {' and '.join(parts)}. r resets." if parts else ""


@dataclass(frozen=True)
class SoftmaxTable:
    steps: Steps
    rows: Rows
    chosen: int | None  # token
    experiment: Experiment


@dataclass(frozen=True)
class WithTable:
    """The result of a softmax view starts with its table."""

    table: SoftmaxTable


Result = TypeVar("Result", bound=WithTable)


class SoftmaxView(View[Result]):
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

    experiment = Experiment()

    def tabulate(
        self, scores: Scores, ranked: list[int], rows: Rows, temperature: float = 1
    ) -> SoftmaxTable:
        experiment, shown = self.experiment, [ranked[row] for row in rows.shown]
        steps = softmax_steps(scores, shown, temperature, experiment.pushes, experiment.stretch)
        return SoftmaxTable(steps, rows, ranked[rows.chosen] if ranked else None, experiment)

    def leave_subject(self) -> None:
        self.experiment = Experiment()

    def reset(self) -> None:
        self._try(Experiment())

    def action_reset(self) -> None:
        self.reset()

    def action_push(self, direction: int) -> None:
        if self.result and (token := self.result.table.chosen) is not None:
            pushes = self.experiment.pushes
            push = pushes.get(token, 0) + direction * PUSH
            self._try(replace(self.experiment, pushes={**pushes, token: push}))

    def action_stretch(self, direction: int) -> None:
        stretch = self.experiment.stretch + direction * STRETCH
        self._try(replace(self.experiment, stretch=min(max(stretch, 0), MOST_STRETCH)))

    def _try(self, experiment: Experiment) -> None:
        self.experiment = experiment
        self.redraw()


def table_lines(
    table: SoftmaxTable, width: int, exp_title: str, notes: tuple[str, list[str]] | None = None
) -> list[Content]:
    """A heading, a line for each row and for the rest, and the totals.

    While nothing is pushed, `notes` takes the column that otherwise shows the changes.
    """
    steps, changed = table.steps, bool(table.experiment.caption)
    last = CHANGE if changed or notes else 0
    room = max((width - LABEL - SCORE - EXP - SHARE - last - 2) // 3, 2)
    scores = [step.score for step in steps.rows] or [0]
    greatest = max((step.log_exp for step in steps.rows), default=0)

    def row(step: SoftmaxRow, chosen: bool = False, note: str = "") -> Content:
        style = "$accent" if chosen else QUIET if step is steps.others else BAR
        listed = step is not steps.others
        exp = math.exp(step.log_exp - greatest) if listed and math.isfinite(greatest) else 0
        share = percent(step.probability, room + SHARE).rjust(SHARE)
        return line(
            label(step.token, LABEL, chosen, "" if listed else QUIET),
            signed_bar(step.score, min(scores), max(scores), room, style) if listed else " " * room,
            f"{step.score:>{SCORE - 1}.2f}{'*' if step.pushed else ' '} "
            if listed
            else " " * (SCORE + 1),
            (bar(exp, room), style),
            f"{exp_of(step.log_exp):>{EXP - 1}}  ",
            (bar(step.probability, room + SHARE - len(share)), style),
            share,
            _change(step.change) if changed else f"{note:>{last}}",
        )

    titles = (
        f"{'score':<{room + SCORE - 1}}→ {exp_title:<{room + EXP - 1}}→ {'÷ Z':<{room + SHARE}}"
    )
    heading = (
        " " * LABEL + titles + ("change" if changed else notes[0] if notes else "").rjust(last)
    )
    lines = [line((heading, HEADING))]
    for (number, chosen), step in zip(table.rows, steps.rows, strict=True):
        lines.append(row(step, chosen, notes[1][number] if notes else ""))
    lines += [row(steps.others)] if steps.others else []
    Z = f"Z = {exp_of(steps.log_Z)}" if math.isfinite(steps.log_Z) else "the top score takes all"
    total = f"total {steps.total:.3f}"
    totals = Z.rjust(LABEL + 2 * room + SCORE + EXP) + total.rjust(room + SHARE + 2)
    return [*lines, line((totals, "bold"))]


def _change(change: float) -> Content:
    points = 100 * change
    text = f"{points:+.{1 if abs(points) >= 1 else 2 if abs(points) >= 0.1 else 3}f}"
    return line((text.rjust(CHANGE), GAIN if change > 0 else LOSS))
