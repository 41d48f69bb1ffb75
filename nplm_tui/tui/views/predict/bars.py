"""The first screen: a bar for each likely next word."""

from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from textual.binding import Binding
from textual.content import Content

from nplm_tui.core.predict.prediction import Candidate, Prediction, WordProbability
from nplm_tui.core.text.context import Context
from nplm_tui.core.words.neighbors import Neighbor
from nplm_tui.display import percent
from nplm_tui.errors import QueryError
from nplm_tui.language_model import LanguageModel
from nplm_tui.tui.state.snapshot import Snapshot
from nplm_tui.tui.state.workspace import Workspace
from nplm_tui.tui.views.inside.score import EXPLAINED, ScoreView
from nplm_tui.tui.views.inside.teach import TAUGHT, TeachView
from nplm_tui.tui.views.predict.compare import CompareView
from nplm_tui.tui.views.predict.steps import StepsView
from nplm_tui.tui.views.words.neighbors import NeighborsView
from nplm_tui.tui.views.words.query import QUERY
from nplm_tui.tui.widgets.background import Background
from nplm_tui.tui.widgets.dialogs import ask
from nplm_tui.tui.widgets.drawing import (
    HEADING,
    QUIET,
    SECOND_BAR,
    bar_row,
    candidate_row,
    columns,
    line,
    neighbor_row,
    others_row,
)
from nplm_tui.tui.widgets.painting import Painting, Rows, Viewport
from nplm_tui.tui.widgets.view import Shared, View

HEADROOM = 0.75  # the longest bar at temperature 1 fills this much, and can be seen to grow
WIDE, SIDE = 110, 44  # from this width on, the chosen word's neighbours stand beside the bars


@dataclass(frozen=True)
class Bars:
    context: Context
    prediction: Prediction
    rows: Rows
    scale: float  # the probability that fills a row
    is_word: bool  # is the chosen token a word?
    near: list[Neighbor] | None  # its neighbours, where there is room and they are ready

    @property
    def chosen(self) -> Candidate:
        return self.prediction.candidates[self.rows.chosen]


class BarsView(View[Bars]):
    ID = "next-word"
    TITLE = "Next word"
    ABOUT = (
        "The probability of each word that could come next. Enter or a click adds one to the text."
    )
    SHARED = Shared.EDITOR | Shared.TEMPERATURE | Shared.SETTINGS
    BINDINGS = [
        Binding("enter", "pick", "Add", tooltip="Add the chosen word to the text"),
        Binding("s", "softmax", "Softmax", tooltip="Open the bars into softmax steps"),
        Binding("n", "neighbors", "Near", tooltip="See the chosen word's neighbours"),
        Binding("e", "explain", "Explain", tooltip="Explain the chosen word's score"),
        Binding("p", "pin", "Pin", tooltip="Pin or unpin a word or phrase"),
        Binding("c", "compare", "Compare", tooltip="Compare with another context"),
        Binding("u", "app.open('surprise')", "Surprise", tooltip="Colour the text by surprise"),
        Binding("t", "teach", "Teach", tooltip="Teach the chosen word"),
    ]

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        # The bars must not wait for the word vectors, so their first use is made elsewhere.
        self._has_vectors: LanguageModel | None = None
        self._warmer: Background[LanguageModel] = Background(self, self._vectors_are_ready)

    def subject(self, state: Snapshot) -> object:
        return state.context, state.model.path

    def compute(self, state: Snapshot, viewport: Viewport) -> Bars:
        model, room = state.model, viewport.height - 1 - len(state.pins)
        prediction = model.predict(
            state.context, viewport.wanted(room), state.pins, sampling=state.sampling
        )
        rows = viewport.rows(len(prediction.candidates), room)
        chosen = prediction.candidates[rows.chosen]
        is_word, near = model.text.is_word(chosen.id), None
        if is_word and viewport.width >= WIDE and model is self._has_vectors:
            with suppress(QueryError):
                near = model.neighbors(chosen.token, viewport.height - 1).neighbors
        return Bars(state.context, prediction, rows, _scale(prediction), is_word, near)

    def paint(self, result: Bars, viewport: Viewport) -> Painting:
        prediction, rows, scale = result.prediction, result.rows, result.scale
        is_wide = viewport.width >= WIDE
        width = viewport.width - SIDE - 3 if is_wide else viewport.width
        scrolled_past = sum(each.probability for each in prediction.candidates[: rows.shown.start])
        lines = [
            *(candidate_row(prediction.candidates[i], scale, width, chosen) for i, chosen in rows),
            others_row(prediction.other + scrolled_past, width),
            *(_pin_row(word, scale, width) for word in prediction.words),
        ]
        if is_wide:
            lines = columns((lines, width), (_neighbors(result), SIDE))
        half_typed = result.context.half_typed
        title = f'Likeliest completions of "{half_typed}"' if half_typed else self.TITLE
        return Painting(title, lines, _entropy(prediction.entropy_bits), rows)

    def fill(self, result: Bars | None) -> None:
        model = self.workspace.model
        if self.size.width >= WIDE and model is not self._has_vectors and not self._warmer.busy:
            self._warmer.request(partial(_with_vectors, model), patience=0)

    def _vectors_are_ready(self, preparing: Future[LanguageModel]) -> None:
        self._has_vectors = preparing.result()
        self.redraw()

    def clicked(self) -> None:
        self.action_pick()
        self.post_message(self.Open(BarsView, typing=True))  # or letters would run as keys

    def action_pick(self) -> None:
        if bars := self.result:
            self.workspace.prompt.pick(bars.chosen.id, bars.context)

    def action_pin(self) -> None:
        settings, bars = self.workspace.settings, self.result
        question = "Word or phrase to pin" + " (a pinned one is unpinned)" * bool(settings.pins)
        ask(self, question, bars.chosen.token if bars and bars.is_word else "", settings.toggle_pin)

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
        if not self.workspace.model.text.is_whole(chosen.id):
            raise QueryError(f"{chosen.token} is not a whole word; choose one that is.")
        return chosen.token


def _with_vectors(model: LanguageModel) -> LanguageModel:
    for token in model.text.commonest_words(1).tolist():
        model.neighbors(model.text.label(token), 1)
    return model


def _scale(prediction: Prediction) -> float:
    # The scale is the one at temperature 1, so that the bars are seen to flatten or sharpen.
    scale = min(float(prediction.distribution.plain.max()) / HEADROOM, 1)
    # It grows only so that no two bars overflow, and look alike.
    return max([scale, *sorted(each.probability for each in prediction.candidates)[-2:-1]])


def _entropy(bits: float) -> str:
    words = f"{2**bits:,.{0 if bits > 3.3 else 1}f} equally likely words"
    return f"entropy {bits:.1f} bits, like {'1 certain word' if 2**bits < 1.05 else words}"


def _neighbors(bars: Bars) -> list[Content]:
    if not bars.is_word:
        return [line(("Choose a word to see its neighbours here.", QUIET))]
    return [
        line((f"Near {bars.chosen.token}", HEADING)),
        *(neighbor_row(each, SIDE) for each in bars.near or ()),
    ]


def _pin_row(pin: WordProbability, scale: float, width: int) -> Content:
    chance = f" removed: {pin.removed_by}" if pin.removed_by else percent(pin.probability)
    figure = f" rank {pin.rank:,} {chance:>7}"
    fraction = pin.probability / scale * (width - 26) / max(width - 18 - len(figure), 1)
    return bar_row(f"◆ {pin.word}", fraction, figure, width, style=SECOND_BAR)
