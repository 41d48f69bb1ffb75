"""A run as it stands: progress, two curves, a sample and some neighbours."""

import math

from textual.content import Content

from nplm_tui.display import duration, fit, gauge, short
from nplm_tui.tui.views.train.process import Training
from nplm_tui.tui.widgets.drawing import BAR, HEADING, MARK, WARNING, columns, halves, line, prose
from nplm_tui.tui.widgets.plots import curve

MOST_WATCHED = 4


def dashboard(training: Training, width: int, height: int) -> list[Content]:
    said = filter(None, [*training.notes, training.message])
    lines = [each for text in said for each in prose(text, width, WARNING)]
    if not (training.steps and training.perplexities):
        return lines

    done = 1 if training.event == "finished" else training.step / training.steps
    status = f"{duration(training.seconds_left)} left"
    if not training.running:
        status = training.event if training.event in ("finished", "stopped") else "ended"
    figures = f" {done:4.0%} · {short(training.tokens_per_second)} tokens/s · {status}"
    lines.append(line((gauge(done, width - 42), BAR), (figures, "" if training.running else MARK)))

    sample = prose(training.sample.replace("\n", " ¶ "), width)[: 2 if height < 25 else 4]
    below = [line(("It writes", HEADING)), *sample, line(("Nearest words", HEADING))]
    for word, near in list(training.neighbors.items())[:MOST_WATCHED]:
        below.append(
            line(
                (fit(word, 12), "bold"),
                fit(", ".join(near) or "(not a word of this text)", width - 12),
            )
        )

    half, tall = halves(width), max(height - len(lines) - len(below) - 1, 2)

    def plot(title: str, points: list[tuple[int, float]]) -> list[Content]:
        xs, ys = [step / training.steps for step, _ in points], [value for _, value in points]
        rows = curve(xs, ys, half, tall, min(ys, default=0), max(ys, default=1))
        return [line((title, HEADING)), *(line((row, BAR)) for row in rows)]

    logged = [(step, math.log(value)) for step, value in training.perplexities]
    loss = plot(f"Loss {training.loss:.2f}", training.losses)
    validation = plot(f"Validation perplexity {training.valid_perplexity:,.1f}", logged)
    return lines + columns((loss, half), (validation, half)) + below
