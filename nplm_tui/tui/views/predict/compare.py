"""Two contexts side by side."""

from textual.content import Content

from nplm_tui.core.predict.prediction import Prediction, Shift
from nplm_tui.display import ending, fit, percent
from nplm_tui.tui.widgets.drawing import (
    BAR,
    GAIN,
    HEADING,
    LOSS,
    SECOND_BAR,
    candidate_row,
    columns,
    halves,
    label,
    label_width,
    line,
    shared_scale,
)
from nplm_tui.tui.widgets.field import Entry
from nplm_tui.tui.widgets.view import View


class CompareView(View):
    TITLE = "Compare"
    ABOUT = "The context beside a second one, with the words that gain and lose most between them."
    ENTRIES = (
        Entry("second", "Compare with", "She opened the book and began to", completes="words"),
    )
    SHOWS = ("context", "temperature")

    def draw(self, width: int, height: int) -> list[Content]:
        half, shifts = halves(width), max((height - 2) // 3, 1)
        first = self.workspace.complete_context
        second = self.model.reader.read(self.entry("second"))
        sampling = self.workspace.sampling
        result = self.model.compare(first, second, max(height - 2 - shifts, 1), sampling=sampling)
        scale = shared_scale(result.first, result.second)
        self.frame(
            "Two contexts" + ", after the filters" * sampling.filters,
            f"entropy {result.first.entropy_bits:.1f} bits and {result.second.entropy_bits:.1f}"
            " bits",
        )

        def bars(tokens: tuple[int, ...], prediction: Prediction, style: str) -> list[Content]:
            text = self.model.tokenizer.decode(tokens) or "(the start of a paragraph)"
            heading = line((ending(text, half), HEADING))
            return [
                heading,
                *(candidate_row(each, scale, half, style=style) for each in prediction.candidates),
            ]

        def moves(title: str, found: list[Shift], style: str) -> list[Content]:
            rows = [
                line(
                    label(each.token, min(label_width(half), half - 17)),
                    (f"{percent(each.first):>7} → {percent(each.second):>7}", style),
                )
                for each in found[:shifts]
            ]
            return [line((fit(title, half), HEADING)), *(rows or [line("  none")])]

        left = bars(first.tokens, result.first, BAR)
        left += moves("Lose most, left to right", result.losses, LOSS)
        right = bars(second.tokens, result.second, SECOND_BAR)
        right += moves("Gain most", result.gains, GAIN)
        return columns((left, half), (right, half))
