"""The text coloured by how much each word surprised the model, and the roads not taken."""

from bisect import bisect_right
from dataclasses import dataclass, replace
from functools import lru_cache

from textual import events
from textual.binding import Binding

from nplm_tui.core.predict.prediction import Prediction
from nplm_tui.core.predict.sampling import Sampling
from nplm_tui.core.predict.scoring import Surprise, SurpriseMeter, WordSurprisal
from nplm_tui.core.text.context import Span
from nplm_tui.display import fit, percent
from nplm_tui.errors import QueryError
from nplm_tui.language_model import LanguageModel
from nplm_tui.tui.state.snapshot import Snapshot
from nplm_tui.tui.widgets.chart import Chart
from nplm_tui.tui.widgets.drawing import BAR, HEADING, QUIET, line
from nplm_tui.tui.widgets.painting import Painting, Rows, Viewport
from nplm_tui.tui.widgets.view import Shared, View
from nplm_tui.tui.widgets.word_layout import Placed, lay_out, styled, word_at

LONGEST = 6000  # characters at the end of the text that are measured
EDGES = (3, 6, 10, 14)  # bits
STYLES = (
    "dim $text-success",
    "$foreground",
    "italic $text-warning",
    "bold $text-error",
    "bold underline $text-error",
)
BANDS = ("under 3", "3–6", "6–10", "10–14", "over 14")
LEGEND = line("  ").join(
    map(line, [("Surprisal in bits:", QUIET), *zip(BANDS, STYLES, strict=True)])
)


@dataclass(frozen=True)
class Passage:
    text: str
    surprise: Surprise
    is_whole: bool  # or only the end of the text was measured
    chosen: int  # among the words
    lines: list[list[Placed]]  # those in sight
    prediction: Prediction  # just before the chosen word
    rows: Rows
    branches: int

    @property
    def word(self) -> WordSurprisal:
        return self.surprise.words[self.chosen]

    def style_of(self, index: int) -> str:
        style = STYLES[bisect_right(EDGES, self.surprise.words[index].bits)]
        return f"{style} reverse" if index == self.chosen else style


class SurpriseView(View[Passage]):
    ID = "surprise"
    TITLE = "Surprise"
    ABOUT = (
        "Each word is coloured by its surprisal: 1 bit for a chance of 1 in 2, and 10 bits for 1 in"
        " 1,024. Perplexity is the average, as a number of equally likely choices. Move to a word"
        " to see what the model expected there. Enter goes on with another word, and keeps the"
        " text that you leave as a branch."
    )
    SHARED = Shared.EDITOR
    SLOW = True  # a long text takes seconds
    BINDINGS = [
        Binding("left", "walk(-1)", "Go to the word before", show=False),
        Binding("right", "walk(1)", "Word", key_display="←→", tooltip="Go to the next word"),
        Binding("home", f"walk(-{LONGEST})", "Go to the first word", show=False),
        Binding("end", f"walk({LONGEST})", "Go to the last word", show=False),
        Binding("enter", "branch", "Choose instead", tooltip="Choose another word at this point"),
        Binding("b", "next_branch", "Other branch", tooltip="Return to another branch of the text"),
    ]

    _from_end = 0  # which word is chosen

    @property
    def wants_focus(self) -> bool:
        return bool(self.workspace.prompt.text)

    def subject(self, state: Snapshot) -> object:
        return state.draft.text, self._from_end

    def compute(self, state: Snapshot, viewport: Viewport) -> Passage:
        model, text, mix = state.model, state.draft.text, state.sampling.mix
        if not (spans := _last_spans(model, text)):
            raise QueryError(
                self.worded(
                    "Type or generate some text, and each word will be coloured by its surprise."
                )
            )
        surprise = _meter(model.predictor).measure(
            spans, mix, model.reader.read(text[: spans[0].start])
        )
        chosen = max(len(spans) - 1 - self._from_end, 0)
        height = max(viewport.height // 2 - 2, 1)
        lines = lay_out(_additions(text, spans), chosen, viewport.width, height, (height - 1) // 2)
        room = viewport.height - len(lines) - 3
        prediction = model.predict(
            surprise.words[chosen].context, viewport.wanted(room), sampling=Sampling(mix=mix)
        )
        rows = viewport.rows(len(prediction.candidates), room)
        is_whole = len(text) <= LONGEST
        return Passage(
            text, surprise, is_whole, chosen, lines, prediction, rows, len(state.branches)
        )

    def paint(self, result: Passage, viewport: Viewport) -> Painting:
        surprise, word, width = result.surprise, result.word, viewport.width
        perplexity = surprise.perplexity
        caption = f"Perplexity {perplexity:,.1f}"
        if not result.is_whole:
            caption += self.worded(f" over the last {len(surprise.words):,} words")
        elif not result.branches:
            caption += f": a typical token had 1 chance in {perplexity:,.0f}"
        caption += f" · other branches: {result.branches}" * bool(result.branches)

        name = fit(_text_of(word.span, result.text), 20).rstrip()
        verdict = f"“{name}” had {percent(2**-word.bits)}, or {word.bits:.1f} bits."
        above = [
            *(styled(each, result.style_of) for each in result.lines),
            LEGEND,
            line((f"{verdict} It expected:", HEADING)),
        ]
        candidates = result.prediction.candidates
        chart = Chart.holding((candidates[i].probability for i in result.rows.shown), width)
        above.append(chart.axis())
        bars = [
            chart.row(
                chart.name(candidates[i].token, chosen),
                candidates[i].probability,
                "$accent" if chosen else BAR,
            )
            for i, chosen in result.rows
        ]
        return Painting(
            self.worded("How much each word surprised the model, at temperature 1"),
            above + bars,
            caption,
            result.rows,
            len(above),
        )

    def on_click(self, event: events.Click) -> None:
        at, passage = event.get_content_offset(self), self.result
        if at is not None and passage and at.y < len(passage.lines):
            event.prevent_default()
            self._choose(passage, word_at(passage.lines[at.y], at.x))

    def action_walk(self, by: int) -> None:
        if passage := self.result:
            self._choose(passage, passage.chosen + by)

    def action_branch(self) -> None:
        if passage := self.result:
            word, self._from_end = passage.word, 0
            instead = passage.prediction.candidates[passage.rows.chosen]
            self.workspace.prompt.branch(word.span.start, word.context, instead.id)

    def action_next_branch(self) -> None:
        self.workspace.prompt.next_branch()

    def _choose(self, passage: Passage, word: int) -> None:
        self._from_end = max(len(passage.surprise.words) - 1 - max(word, 0), 0)
        self.redraw()


_meter = lru_cache(maxsize=1)(SurpriseMeter)


def _last_spans(model: LanguageModel, text: str) -> list[Span]:
    if not (cut := max(len(text) - LONGEST, 0)):
        return model.reader.spans(text)
    spans = model.reader.spans(text[cut:])
    return [
        replace(span, start=span.start + cut, end=span.end + cut)
        for span in spans[len(spans) > 1 :]  # the first may have been cut in two
    ]


def _additions(text: str, spans: list[Span]) -> list[str]:
    """Each span's text, after a space if anything parts it from the one before."""
    ends = [0, *(span.end for span in spans)]
    return [
        " " * (span.start > end) + _text_of(span, text)
        for span, end in zip(spans, ends, strict=False)
    ]


def _text_of(span: Span, text: str) -> str:
    return text[span.start : span.end]
