"""Two contexts side by side."""

from dataclasses import dataclass

from textual.content import Content

from nplm_tui.core.predict.prediction import Comparison, Prediction, Shift
from nplm_tui.core.predict.sampling import Sampling
from nplm_tui.display import ending, fit, percent
from nplm_tui.tui.state.fields import Completion, Field
from nplm_tui.tui.state.snapshot import Snapshot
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
from nplm_tui.tui.widgets.painting import Painting, Viewport
from nplm_tui.tui.widgets.pins import PIN, ask_for_pin, pin_row
from nplm_tui.tui.widgets.view import Shared, View

SECOND = Field(
    "second",
    "Compare with",
    "After the accident, my sister and I went to the",
    completion=Completion.WORDS,
)


@dataclass(frozen=True)
class TwoContexts:
    texts: tuple[str, str]  # as the model read them
    comparison: Comparison


class CompareView(View[TwoContexts]):
    ID = "compare"
    TITLE = "Compare"
    ABOUT = (
        "Your text beside a second one. Below the bars are the words whose probability falls or"
        " rises most from the first to the second. Pin a word to see it in both."
    )
    FIELDS = (SECOND,)
    SHARED = Shared.EDITOR | Shared.TEMPERATURE
    BINDINGS = [PIN]

    def compute(self, state: Snapshot, viewport: Viewport) -> TwoContexts:
        reader, one_line = state.model.reader, state.model.tokenizer.one_line
        top = max(viewport.height - 2 - _shifts(viewport) - len(state.pins), 1)
        first, second = state.complete_context, reader.read(state[SECOND])
        sampling = Sampling(state.sampling.temperature, mix=state.sampling.mix)
        comparison = state.model.compare(first, second, top, state.pins, sampling=sampling)
        return TwoContexts((one_line(first.tokens), one_line(second.tokens)), comparison)

    def paint(self, result: TwoContexts, viewport: Viewport) -> Painting:
        comparison, half, shifts = result.comparison, halves(viewport.width), _shifts(viewport)
        first, second = comparison.first, comparison.second
        scale = shared_scale(first, second)
        left = _bars(result.texts[0], first, scale, half, BAR)
        left += _moves("Less likely on the right", comparison.losses[:shifts], half, LOSS)
        right = _bars(result.texts[1], second, scale, half, SECOND_BAR)
        right += _moves("More likely on the right", comparison.gains[:shifts], half, GAIN)
        return Painting(
            self.worded("The next word after each of two texts"),
            columns((left, half), (right, half)),
            f"Entropy {first.entropy_bits:.1f} bits on the left,"
            f" {second.entropy_bits:.1f} on the right",
        )

    def action_pin(self) -> None:
        ask_for_pin(self)


def _shifts(viewport: Viewport) -> int:
    """How many gains and losses there is room for."""
    return max((viewport.height - 2) // 3, 1)


def _bars(text: str, prediction: Prediction, scale: float, width: int, style: str) -> list[Content]:
    return [
        line((ending(text or "(the start of a line)", width), HEADING)),
        *(candidate_row(each, scale, width, style=style) for each in prediction.candidates),
        *(pin_row(each, scale, width, style) for each in prediction.words),
    ]


def _moves(title: str, shifts: list[Shift], width: int, style: str) -> list[Content]:
    rows = [
        line(
            label(each.token, min(label_width(width), width - 17)),
            (f"{percent(each.first, 7):>7} → {percent(each.second, 7):>7}", style),
        )
        for each in shifts
    ]
    return [line((fit(title, width), HEADING)), *(rows or [line("  none")])]
