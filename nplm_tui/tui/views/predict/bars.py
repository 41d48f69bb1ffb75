"""The first screen: a bar for each likely next word."""

from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from textual import events
from textual.binding import Binding
from textual.content import Content

from nplm_tui.core.predict.prediction import Candidate, Prediction
from nplm_tui.core.text.context import Context
from nplm_tui.core.words.neighbors import Neighbor
from nplm_tui.errors import QueryError
from nplm_tui.language_model import LanguageModel
from nplm_tui.tui.state.snapshot import Snapshot
from nplm_tui.tui.state.workspace import Workspace
from nplm_tui.tui.views.inside.score import EXPLAINED, ScoreView
from nplm_tui.tui.views.inside.teach import TAUGHT, TeachView
from nplm_tui.tui.views.predict.bar_chart import bar_chart, room_for_bars
from nplm_tui.tui.views.predict.compare import CompareView
from nplm_tui.tui.views.predict.steps import StepsView
from nplm_tui.tui.views.words.neighbors import NeighborsView
from nplm_tui.tui.views.words.query import QUERY
from nplm_tui.tui.widgets.background import Background
from nplm_tui.tui.widgets.drawing import HEADING, QUIET, columns, line, neighbor_row
from nplm_tui.tui.widgets.painting import Painting, Rows, Viewport
from nplm_tui.tui.widgets.pins import PIN, ask_for_pin
from nplm_tui.tui.widgets.view import Shared, View

WIDE, SIDE = 110, 44  # from this width on, the chosen word's neighbours stand beside the bars


@dataclass(frozen=True)
class Bars:
    context: Context
    prediction: Prediction
    rows: Rows
    room: int  # for bars
    unit: str  # `word` or `letter`
    is_word: bool  # is the chosen token a word?
    near: list[Neighbor] | None  # its neighbours, where there is room and they are ready

    @property
    def chosen(self) -> Candidate:
        return self.prediction.candidates[self.rows.chosen]


class BarsView(View[Bars]):
    ID = "next-word"
    TITLE = "Next word"
    ABOUT = (
        "The model's probability for each word that could come next. The strip at the bottom lays"
        " them end to end, since together they make 100%. Generate draws only from the words above"
        " the line. Enter or a click adds a word to the text."
    )
    SHARED = Shared.EDITOR | Shared.TEMPERATURE | Shared.SETTINGS
    BINDINGS = [
        Binding("enter", "pick", "Add", tooltip="Add the chosen word to the text"),
        Binding("e", "explain", "Why?", tooltip="See why the chosen word got its score"),
        Binding("n", "neighbors", "Similar", tooltip="See the chosen word's neighbours"),
        PIN,
        Binding("t", "teach", "Teach", tooltip="Teach the model the chosen word"),
        Binding("right", "turn(1)", "Others", key_display="→", tooltip="Open all others"),
        Binding("left", "turn(-1)", "Go back to the likelier words", show=False),
        Binding("s", "softmax", "See how the softmax makes these bars", show=False),
        Binding("f", "app.open('futures')", "See what else it could write", show=False),
        Binding("c", "compare", "Compare with another context", show=False),
        Binding("u", "app.open('surprise')", "Colour the text by surprise", show=False),
    ]

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        # The bars must not wait for the word vectors, so their first use is made elsewhere.
        self._has_vectors: LanguageModel | None = None
        self._warmer: Background[LanguageModel] = Background(self, self._vectors_are_ready)

    def subject(self, state: Snapshot) -> object:
        return state.context, state.model.path

    def compute(self, state: Snapshot, viewport: Viewport) -> Bars:
        model, room = state.model, room_for_bars(viewport.height, state.sampling, len(state.pins))
        prediction = model.predict(
            state.context, viewport.wanted(room), state.pins, sampling=state.sampling
        )
        rows = viewport.rows(len(prediction.candidates), room)
        chosen = prediction.candidates[rows.chosen]
        is_word, near = bool(model.tokenizer.word_mask[chosen.id]), None
        if is_word and viewport.width >= WIDE and model is self._has_vectors:
            with suppress(QueryError):
                near = model.neighbors(chosen.token, viewport.height - 1).neighbors
        return Bars(state.context, prediction, rows, room, model.kind.unit, is_word, near)

    def paint(self, result: Bars, viewport: Viewport) -> Painting:
        prediction, rows = result.prediction, result.rows
        is_wide = viewport.width >= WIDE
        width = viewport.width - SIDE - 3 if is_wide else viewport.width
        chart = bar_chart(prediction, rows, width, viewport.height)
        lines, targets = [each for each, _ in chart], [each for _, each in chart]
        if is_wide:
            lines = columns((lines, width), (_neighbors(result), SIDE))
        half_typed = result.context.half_typed
        title = f'Likeliest completions of "{half_typed}"' if half_typed else f"Next {result.unit}"
        if rows.shown.start:
            title += f", ranks {rows.shown.start + 1:,} to {rows.shown.stop:,}"
        caption = _entropy(prediction.unfiltered_entropy_bits, result.unit)
        return Painting(title, lines, caption, rows, targets=targets)

    def fill(self, result: Bars | None) -> None:
        model = self.workspace.model
        if self.room.width >= WIDE and model is not self._has_vectors and not self._warmer.busy:
            self._warmer.request(partial(_with_vectors, model), patience=0)

    def _vectors_are_ready(self, preparing: Future[LanguageModel]) -> None:
        self._has_vectors = preparing.result()
        self.redraw()

    def clicked(self) -> None:
        self.action_pick()

    def on_click(self, event: events.Click) -> None:
        self.post_message(self.Open(BarsView, typing=True))  # or letters would run as keys
        at, width = event.get_content_offset(self), self.size.width
        if at is not None and width >= WIDE and at.x >= width - SIDE:
            event.prevent_default()  # beside the bars, and not on one

    def stop(self) -> bool:
        is_scrolled = bool(self.result and self.result.rows.shown.start)
        self.point_at(0)
        return is_scrolled

    def action_pick(self) -> None:
        if bars := self.result:
            self.workspace.prompt.pick(bars.chosen.id, bars.context)

    def action_turn(self, pages: int) -> None:
        if bars := self.result:
            others, _ = bars.prediction.beyond(bars.rows.shown.stop)
            if others or pages < 0:
                self.point_at(max(bars.rows.shown.start + pages * bars.room, 0), at_top=True)

    def action_pin(self) -> None:
        bars = self.result
        ask_for_pin(self, bars.chosen.token if bars and bars.is_word else "")

    def action_softmax(self) -> None:
        self.post_message(self.Open(StepsView, self._row))

    def action_explain(self) -> None:
        self.workspace.fields[EXPLAINED] = ""
        self.post_message(self.Open(ScoreView, self._row))

    def action_compare(self) -> None:
        self.post_message(self.Open(CompareView, typing=True))

    def action_neighbors(self) -> None:
        self.workspace.fields[QUERY] = self._whole_word()
        self.post_message(self.Open(NeighborsView, 0))

    def action_teach(self) -> None:
        self.workspace.fields[TAUGHT] = self._whole_word()
        self.post_message(self.Open(TeachView))

    @property
    def _row(self) -> int:
        return self.result.rows.chosen if self.result else 0

    def _whole_word(self) -> str:
        if self.result is None:
            raise QueryError("There is no word to choose.")
        chosen = self.result.chosen
        if not self.workspace.model.tokenizer.is_term(chosen.id):
            raise QueryError(
                chosen.token + self.worded(" is not a whole word; choose one that is.")
            )
        return chosen.token


def _with_vectors(model: LanguageModel) -> LanguageModel:
    model.vectors.find("")
    return model


def _entropy(bits: float, unit: str) -> str:
    words = f"as unsure as a pick among {2**bits:,.{int(bits < 3.3)}f} {unit}s"
    return f"Entropy {bits:.1f} bits: {'all but certain' if 2**bits < 1.05 else words}"


def _neighbors(bars: Bars) -> list[Content]:
    if not bars.is_word:
        return [line((f"Choose a {bars.unit} to see its neighbours here.", QUIET))]
    return [
        line((f"{bars.unit.title()}s similar to {bars.chosen.token}", HEADING)),
        *(neighbor_row(each, SIDE) for each in bars.near or ()),
    ]
