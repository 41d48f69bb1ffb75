"""The next word after two texts, side by side."""

import numpy as np
from textual.content import Content
from textual.geometry import Size

from nplm_tui.core.predict.prediction import Comparison, Prediction, Shift
from nplm_tui.core.predict.sampling import Sampling
from nplm_tui.core.text.context import Context
from nplm_tui.core.words.contexts import favoured
from nplm_tui.display import ending, percent, shortened
from nplm_tui.tui.state.state import Field, State, ViewState
from nplm_tui.tui.widgets.canvas import Canvas
from nplm_tui.tui.widgets.chart import PIN, Chart, ask_for_pin
from nplm_tui.tui.widgets.drawing import (
    BAR,
    BLANK,
    FAINT,
    GAIN,
    HEADING,
    QUIET,
    SECOND_BAR,
    columns,
    halves,
    is_large,
    line,
)
from nplm_tui.tui.widgets.view import Picture, Shared, View

SECOND = Field(
    "second",
    "Compare with",
    "After the accident, my sister and I went to the",
    lambda examples: examples.second_text,
    hint="another text",
    completes="words",
)
MAX_BARS, MAX_SHIFTS = 8, 5
PLOTTED = 30  # tokens from each side
FLOOR = -4  # the plot's lowest probability, as a power of ten


class CompareView(View[ViewState, None]):
    ID = "compare"
    TITLE = "Compare"
    ABOUT = (
        "Your text beside a second one. Under the bars is what most tells the two predictions"
        " apart: the largest terms of their KL divergence. If both texts end in the same {unit}, it"
        " has the same embedding in both, so only what comes before it can make them differ."
    )
    FIELDS = (SECOND,)
    SHARED = Shared.EDITOR | Shared.TEMPERATURE
    BINDINGS = [PIN]

    @classmethod
    def draw(cls, state: State, own: ViewState, room: Size) -> Picture[None]:
        model, half = state.model, halves(room.width)
        contexts = state.complete_context, model.reader.read(state[SECOND])
        sampling = Sampling(state.sampling.temperature, mix=state.sampling.mix)
        comparison = model.compare(*contexts, PLOTTED, state.pins, sampling=sampling)
        first, second = comparison.first, comparison.second

        spare = room.height - 2 - len(state.pins)
        shifts = min(max(spare // 2, 1), MAX_SHIFTS)
        bars = min(max(spare - shifts, 1), MAX_BARS)
        best = [each.candidates[0].probability for each in (first, second)]
        pinned = [each.probability for each in first.words + second.words]
        chart = Chart(half, max(best + pinned))

        def side(
            context: Context, here: Prediction, there: Prediction, style: str
        ) -> list[Content]:
            text = model.tokenizer.one_line(context.tokens) or "(the start of a line)"
            p, q = here.distribution.probabilities, there.distribution.probabilities
            return [
                line((ending(text, half), HEADING)),
                *(
                    chart.row(chart.name(e.token), e.probability, style)
                    for e in here.candidates[:bars]
                ),
                *(chart.row(chart.pin(e.word), e.probability, style) for e in here.words),
                *_shifts(favoured(model.tokenizer, p, q, shifts), chart),
            ]

        left, right = (
            side(contexts[0], first, second, BAR),
            side(contexts[1], second, first, SECOND_BAR),
        )
        lines = columns((left, half), (right, half))
        if is_large(room) and (height := room.height - len(lines) - 2) >= 8:
            heading = f"Each {state.unit}'s two chances. On the dotted line they are the same."
            lines += [BLANK, line((heading, HEADING)), *_plot(comparison, room.width, height)]

        title = f"The next {state.unit} after each of two texts"
        ends = [each.tokens[-1:] for each in contexts]
        if ends[0] and ends[0] == ends[1]:
            name = shortened(model.tokenizer.label(ends[0][0]), 16)
            title = f"Both end in “{name}”, with one embedding. What comes before it decides."
        entropies = (
            f"{first.entropy_bits:.1f} bits on the left, {second.entropy_bits:.1f} on the right"
        )
        mixed = f"Network{state.mix_note}. " if state.sampling.mix else ""
        return Picture(title, lines, f"{mixed}Entropy {entropies}")

    def action_pin(self) -> None:
        ask_for_pin(self)


def _shifts(shifts: list[Shift], chart: Chart) -> list[Content]:
    name = min(chart.left + 4, chart.width - 16)
    heading = line(("Likelier here".ljust(name), HEADING), (f"{'here':>8}{'there':>8}", QUIET))
    rows = [
        line(
            chart.name(each.token).truncate(name, pad=True),
            (f"{percent(each.first, 7):>8}", GAIN),
            (f"{percent(each.second, 7):>8}", QUIET),
        )
        for each in shifts
    ]
    return [heading, *(rows or [line(("  nothing", QUIET))])]


def _plot(comparison: Comparison, width: int, height: int) -> list[Content]:
    """The second text's probabilities against the first's, both on logarithmic axes."""
    first, second = comparison.first, comparison.second
    canvas, left, right, bottom = Canvas(width, height), 8, width - 16, height - 2

    def place(p: float, q: float) -> tuple[float, float]:
        across, up = np.clip(1 - np.log10([p + 1e-30, q + 1e-30]) / FLOOR, 0, 1)
        return left + across * (right - left), (1 - up) * bottom

    for y in range(bottom + 1):
        canvas.text(left - 2, y, "│", FAINT)
    canvas.text(left - 2, height - 1, "╰".ljust(right - left + 3, "─"), FAINT)
    for chance in 10.0 ** np.arange(FLOOR, 1):
        column, row = place(chance, chance)
        canvas.text(0, round(row), f"{100 * chance:5g}%", QUIET)
        canvas.text(round(column), height - 1, f"{100 * chance:g}% ", QUIET)
    canvas.text(left, 0, "↑ after the second text", GAIN)
    canvas.text(right - 24, height - 1, " after your text → ", "$text-primary")
    canvas.curve([left, right], [bottom, 0], FAINT)

    pairs = zip(first.candidates, second.candidates, strict=True)
    for token, name in {each.id: each.token for pair in pairs for each in pair}.items():
        p, q = (side.distribution.probabilities.item(token) for side in (first, second))
        style = "$text-primary" if p > 2 * q else GAIN if q > 2 * p else ""
        canvas.label(*place(p, q), f"•{shortened(name, 14)}", style, within=4)
    return canvas.lines()
