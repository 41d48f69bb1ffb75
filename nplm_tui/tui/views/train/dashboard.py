"""A run as it stands: progress, two curves, a sample and some neighbours."""

from textual.content import Content

from nplm_tui.display import duration, fit, gauge, short
from nplm_tui.tui.views.train.process import Training
from nplm_tui.tui.widgets.drawing import BAR, HEADING, MARK, WARNING, columns, halves, line, prose
from nplm_tui.tui.widgets.plots import graph

MOST_WATCHED = 4
LOWEST_GRAPH = 5  # rows, with its title and its axis
INDENT = 12


def dashboard(training: Training, width: int, height: int) -> list[Content]:
    """Where room is short, the neighbours give way first, and then the earliest notes."""
    notes = [prose(text, width, WARNING) for text in (*training.notes, training.message) if text]
    if not (training.steps and training.perplexities):
        return [each for note in notes for each in note]

    sample = prose(training.sample.replace("\n", " ¶ "), width - INDENT)[: 2 if height < 25 else 4]
    below = columns(([line(("It writes", HEADING))], INDENT), (sample, width - INDENT), gap="")
    room = height - 1 - LOWEST_GRAPH - len(below)
    while len(notes) > 1 and sum(map(len, notes)) > room:
        del notes[0]
    said = [each for note in notes for each in note]
    below += _neighbors(training, width)[: max(room - len(said), 0)]

    half, tall = halves(width), max(height - 2 - len(below) - len(said), 3)
    loss = [
        line((f"Loss while learning: {training.loss:.2f}", HEADING)),
        *graph(training.losses, training.steps, half, tall),
    ]
    perplexity = [
        line((f"Held-back perplexity: {training.valid_perplexity:,.1f}", HEADING)),
        *graph(training.perplexities, training.steps, half, tall, logarithmic=True),
    ]
    return [_progress(training, width), *columns((loss, half), (perplexity, half)), *below, *said]


def _progress(training: Training, width: int) -> Content:
    done = 1 if training.event == "finished" else training.step / training.steps
    status = f"{duration(training.seconds_left)} left"
    if not training.running or training.event == "finished":
        status = training.event if training.event in ("finished", "stopped") else "ended"
        status += " early" * (training.event == "finished" and training.step < training.steps)
    figures = f" {done:4.0%} · {short(training.tokens_per_second)} tokens/s · {status}"
    return line((gauge(done, width - 42), BAR), (figures, "" if training.running else MARK))


def _neighbors(training: Training, width: int) -> list[Content]:
    watched = list(training.neighbors.items())[:MOST_WATCHED]
    indent = min(max([INDENT, *(len(word) + 7 for word, _ in watched)]), width // 3)
    return [
        line(
            (fit(f"Near {word}", indent), HEADING),
            fit(", ".join(near) or "The model does not know this one.", width - indent),
        )
        for word, near in watched
    ]
