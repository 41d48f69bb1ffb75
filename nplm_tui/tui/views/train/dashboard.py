"""A run as it stands: progress, two curves, a sample and some neighbours."""

from dataclasses import dataclass, field
from pathlib import Path

from textual.content import Content

from nplm_tui.display import duration, fit, gauge, short
from nplm_tui.errors import Message, NplmError
from nplm_tui.training.report import PRIVACY, Event, Report, Stage
from nplm_tui.tui.widgets.drawing import BAR, HEADING, MARK, WARNING, columns, halves, line, prose
from nplm_tui.tui.widgets.plots import graph

MAX_WATCHED = 4
MIN_GRAPH_HEIGHT = 5  # rows, with its title and its axis
INDENT = 12


@dataclass
class Training:
    """What is known of a run so far."""

    out: Path
    message: str = "Starting…"  # the present stage, or the error that ended the run
    notes: tuple[str, ...] = ()
    running: bool = True
    stopping: bool = False
    report: Report | None = None  # the latest
    evaluation: Report | None = None  # the latest that has a sample and neighbours
    losses: list[tuple[int, float]] = field(default_factory=list)
    perplexities: list[tuple[int, float]] = field(default_factory=list)

    @property
    def saved(self) -> bool:
        return self.report is not None and self.report.saved

    def update(self, event: Event | Message) -> None:
        match event:
            case Stage(label):
                self.message = label
            case NplmError():
                self.message = event.spell()
            case Message():
                self.notes += (event.spell().removeprefix("Note: "),)
            case Report():
                self.report, self.message = event, ""
                if event.sample is not None:
                    self.evaluation = event
                if event.event in ("step", "evaluation") and event.tokens_per_second:
                    self.losses.append((event.step, event.loss))
                if event.event == "evaluation" and event.valid_perplexity:
                    self.perplexities.append((event.step, event.valid_perplexity))

    def end(self) -> None:
        self.running = False
        if self.stopping and not self.report:
            self.message = "Stopped before training began."
        elif self.message.endswith("…"):
            self.message = ""  # the last stage is over too
        if self.saved:
            self.notes += (PRIVACY,)


def dashboard(training: Training, width: int, height: int) -> list[Content]:
    """Where room is short, the neighbours give way first, and then the earliest notes."""
    notes = [prose(text, width, WARNING) for text in (*training.notes, training.message) if text]
    report, evaluation = training.report, training.evaluation
    if not (report and evaluation):
        return [each for note in notes for each in note]

    sample = prose((evaluation.sample or "").replace("\n", " ¶ "), width - INDENT)
    sample = sample[: 2 if height < 25 else 4]
    below = columns(([line(("It writes", HEADING))], INDENT), (sample, width - INDENT), gap="")
    room = height - 1 - MIN_GRAPH_HEIGHT - len(below)
    while len(notes) > 1 and sum(map(len, notes)) > room:
        del notes[0]
    said = [each for note in notes for each in note]
    below += _neighbors(evaluation, width)[: max(room - len(said), 0)]

    half, tall = halves(width), max(height - 2 - len(below) - len(said), 3)
    loss = [
        line((f"Loss while learning: {report.loss:.2f}", HEADING)),
        *graph(training.losses, report.steps, half, tall),
    ]
    perplexity = [
        line((f"Held-back perplexity: {evaluation.valid_perplexity:,.1f}", HEADING)),
        *graph(training.perplexities, report.steps, half, tall, logarithmic=True),
    ]
    graphs = columns((loss, half), (perplexity, half))
    return [_progress(report, training.running, width), *graphs, *below, *said]


def _progress(report: Report, is_running: bool, width: int) -> Content:
    done, status = report.step / report.steps, f"{duration(report.seconds_left)} left"
    if report.event == "finished":
        done, status = 1, "finished early" if report.step < report.steps else "finished"
    elif not is_running:
        status = "stopped" if report.event == "stopped" else "ended"
    figures = f" {done:4.0%} · {short(report.tokens_per_second)} tokens/s · {status}"
    return line((gauge(done, width - 42), BAR), (figures, "" if is_running else MARK))


def _neighbors(report: Report, width: int) -> list[Content]:
    watched = list((report.neighbors or {}).items())[:MAX_WATCHED]
    indent = min(max([INDENT, *(len(word) + 7 for word, _ in watched)]), width // 3)
    return [
        line(
            (fit(f"Near {word}", indent), HEADING),
            fit(", ".join(near) or "The model does not know this one.", width - indent),
        )
        for word, near in watched
    ]
