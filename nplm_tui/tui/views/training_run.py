"""The picture of a run in Your text: its curves beside earlier runs', and what it writes."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import cycle
from pathlib import Path

import numpy as np
from textual.content import Content
from textual.geometry import Size

from nplm_tui.display import duration, fit, gauge, short
from nplm_tui.errors import Message, NplmError
from nplm_tui.files.container import SUFFIX
from nplm_tui.training.report import PRIVACY, Event, Report, Stage, Summary
from nplm_tui.tui.widgets.canvas import Canvas
from nplm_tui.tui.widgets.drawing import (
    BAR,
    BLANK,
    FAINT,
    HEADING,
    QUIET,
    WARNING,
    clipped,
    columns,
    halves,
    is_large,
    line,
    prose,
)

PRESENT = "$text-accent"
EARLIER = ("$text-primary", "$text-success", "$text-error", "$text-secondary")
SMOOTHING = 0.08  # each point of the loss is a mean over about this share of the run, either side
MIN_GRAPH_ROWS, MAX_GRAPH_ROWS = 6, 30  # with the title and the axis
INDENT = 11

Points = Sequence[tuple[int, float]]  # steps, and the value at each


@dataclass(frozen=True)
class Run:
    """What is known of a run so far."""

    out: Path
    earlier: Mapping[Path, Summary]
    message: str = "Starting…"  # the present stage, or the error that ended the run
    notes: tuple[str, ...] = ()
    is_running: bool = True
    is_stopping: bool = False
    summary: Summary | None = None
    report: Report | None = None  # the latest
    preview: Report | None = None  # the latest that has a sample and neighbours
    losses: Points = ()

    @property
    def is_saved(self) -> bool:
        return self.report is not None and self.report.saved

    @property
    def can_resume(self) -> bool:
        return not self.is_running and self.report is not None and self.report.event == "stopped"

    def after(self, event: Event | Message) -> "Run":
        match event:
            case Stage(label):
                return replace(self, message=label)
            case NplmError():
                return replace(self, message=event.spell())
            case Message():
                return replace(self, notes=(*self.notes, event.spell().removeprefix("Note: ")))
            case Summary():  # a resumed run has a curve already
                losses = self.losses or [(row.step, row.loss) for row in event.history]
                return replace(self, summary=event, losses=losses)
            case Report():
                run = replace(self, report=event, message="")
                if event.sample is not None:
                    run = replace(run, preview=event)
                if event.event in ("step", "evaluation") and event.tokens_per_second:
                    run = replace(run, losses=(*self.losses, (event.step, event.loss)))
                return run
        return self

    def ended(self) -> "Run":
        message = "" if self.message.endswith("…") else self.message  # the last stage is over
        notes = (*self.notes, PRIVACY) if self.is_saved else self.notes
        return replace(self, is_running=False, message=message, notes=notes)


@dataclass(frozen=True)
class Entry:
    """One run in the table and the graphs, where its mark and its colour stand for it."""

    mark: str
    style: str
    name: str
    summary: Summary
    losses: Points


def entries(runs: Mapping[Path, Summary], count: int) -> list[Entry]:
    """The last few of some earlier runs."""
    latest = list(runs.items())[-count:]
    return [
        Entry(str(number), style, _name(path), run, [(row.step, row.loss) for row in run.history])
        for number, ((path, run), style) in enumerate(zip(latest, cycle(EARLIER)), 1)
    ]


def dashboard(run: Run, room: Size) -> list[Content]:
    """The graphs take the rows that are left. A small screen has only the latest note."""
    width, large = room.width, is_large(room)
    said = [(note, QUIET) for note in run.notes]
    if run.message:
        said.append((run.message, WARNING))
    if not (run.report and run.preview and run.summary):
        return [each for text, style in said for each in prose(text, width, style)]

    present = Entry("●", PRESENT, _name(run.out), run.summary, run.losses)
    runs = [*entries(run.earlier, len(EARLIER) if large else 2), present]
    if large:
        half = halves(width)
        notes = [each for text, style in said for each in (BLANK, *prose(text, half, style))]
        writing = _writing(run.preview, half, rows=8)
        below = [BLANK, *columns(([*table(runs, half), *notes], half), (writing, half))]
    else:
        notes = [each for text, style in said[-1:] for each in prose(text, width, style)]
        below = [*table(runs, width), *_writing(run.preview, width, rows=2), *notes]
    above = [_progress(run, run.report, width), *([BLANK] if large else [])]
    rows = min(max(room.height - len(above) - len(below), MIN_GRAPH_ROWS), MAX_GRAPH_ROWS)
    return [*above, *graphs(runs, width, rows, run.report.steps), *below]


def smoothed(points: Points) -> Points:
    """A running mean. It narrows towards the start, where the loss falls fastest."""
    values, reach = [value for _, value in points], round(SMOOTHING * len(points))
    means = []
    for place, (step, _) in enumerate(points):
        side = min(reach, place // 3)
        means.append((step, float(np.mean(values[place - side : place + side + 1]))))
    return means


def table(runs: Sequence[Entry], width: int) -> list[Content]:
    """Each run's shape and score."""
    headings = ("From", "Window", "Vector", "Hidden", "Weights", "Perplexity")
    widths = (8, 6, 7, 7, 8, 11)
    name_width = min(width - sum(widths) - 3, 28)

    def row(name: str, start: str, *figures: object) -> str:
        cells = (f"{figure:>{size}}" for figure, size in zip(figures, widths[1:], strict=True))
        return f"{fit(name, name_width)} {fit(start, widths[0])}{''.join(cells)}"

    lines = [line("  ", (row("Run", *headings), QUIET))]
    for each in runs:
        summary, shape = each.summary, each.summary.shape
        weights = short(sum(map(math.prod, shape.tensors(summary.vocabulary).values())))
        sizes = shape.context, shape.embedding, shape.hidden, weights
        text = row(
            each.name, summary.parent or "random", *sizes, f"{summary.valid_perplexity:,.1f}"
        )
        lines.append(line((f"{each.mark} {text}", each.style)))
    if len({each.summary.vocabulary for each in runs}) > 1:
        lines += prose(
            "Perplexities compare fairly only between runs from one start.", width, QUIET
        )
    return lines


def graphs(runs: Sequence[Entry], width: int, height: int, steps: int = 1) -> list[Content]:
    """The loss and the perplexity, side by side."""
    losses = [smoothed(each.losses) for each in runs]
    scores = [[(row.step, row.valid_perplexity) for row in each.summary.history] for each in runs]
    steps = max([steps, *(step for points in scores for step, _ in points)])
    size = Size(halves(width), height - 1)
    left = [line(("Loss on the text that it learns", HEADING)), *_graph(runs, losses, steps, size)]
    right = [line(("Perplexity on held-out text", HEADING)), *_graph(runs, scores, steps, size)]
    return columns((left, size.width), (right, size.width))


def _graph(
    runs: Sequence[Entry], curves: Sequence[Points], steps: int, size: Size
) -> list[Content]:
    """Curves on a logarithmic scale, each ending in its run's mark."""
    values = [max(value, 1e-3) for points in curves for _, value in points]
    if not values:
        return [BLANK] * size.height
    top, bottom = math.log(max(values)), math.log(min(values))
    span, canvas = max(top - bottom, 0.01), Canvas(size.width - 6, size.height - 1)
    for run, points in zip(runs, curves, strict=True):
        xs = [step / steps * (canvas.width - 1) for step, _ in points]
        ys = [
            (top - math.log(max(value, 1e-3))) / span * (canvas.height - 1) for _, value in points
        ]
        canvas.curve(xs, ys, run.style)
        if points:
            canvas.label(xs[-1], ys[-1], run.mark, run.style, within=3)

    last, lines = canvas.height - 1, []
    ticks = {0, last, *range(0, last - 2, 4)}
    for y, row in enumerate(canvas.lines()):
        value = math.exp(top - span * y / last)
        tick = f"{value:#5.3g}" if value < 99.9 else f"{short(value):>5}"
        lines.append(line((f"{tick}┤", QUIET) if y in ticks else ("     │", FAINT), row))
    return [*lines, line(("     ╰", FAINT), (f" step {steps:,}".rjust(canvas.width, "─"), QUIET))]


def excerpt(text: str, width: int, rows: int) -> list[Content]:
    """Wrapped text, which ends in … if it needs more rows."""
    lines = prose(text, width)
    if len(lines) > rows:
        lines[rows - 1] = clipped(line(lines[rows - 1].rstrip(), " …"), width)
    return lines[:rows]


def _progress(run: Run, report: Report, width: int) -> Content:
    done, status = report.step / report.steps, f"{duration(report.seconds_left)} left"
    if report.event == "finished":
        done, status = 1, "finished early" if report.step < report.steps else "finished"
    elif not run.is_running:
        status = "stopped"
    figures = f" {done:4.0%} · loss {report.loss:.2f} · {status}"
    return line((gauge(done, min(width - 36, 100)), BAR), figures)


def _writing(report: Report, width: int, rows: int) -> list[Content]:
    """The sample, and the neighbours of the watched words."""
    watched = list((report.neighbors or {}).items())[: max(rows, 3)]
    indent = min(max([INDENT, *(Content(word).cell_length + 7 for word, _ in watched)]), width // 3)
    sample = excerpt((report.sample or "").replace("\n", " ¶ "), width - indent, rows)
    lines = columns(([line(("It writes", HEADING))], indent), (sample, width - indent), gap="")
    if rows > 2:
        lines.append(BLANK)
    for word, near in watched:
        words = ", ".join(near) or "The model does not know this one."
        lines.append(clipped(line((fit(f"Near {word}", indent), HEADING), words), width))
    return lines


def _name(model: Path) -> str:
    return model.name.removesuffix(SUFFIX)
