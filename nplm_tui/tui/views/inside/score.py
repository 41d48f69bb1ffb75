"""One score as three terms that sum to it, and switches for each path."""

from dataclasses import dataclass, replace

from textual.binding import Binding
from textual.content import Content

from nplm_tui.core.network.explanation import Explanation
from nplm_tui.core.network.model import Paths
from nplm_tui.core.network.shape import Shape
from nplm_tui.core.predict.prediction import Prediction
from nplm_tui.display import fit, rounded_to_sum
from nplm_tui.errors import MissingPartError
from nplm_tui.tui.state.fields import Completion, Field
from nplm_tui.tui.state.snapshot import Snapshot
from nplm_tui.tui.widgets.drawing import (
    HEADING,
    QUIET,
    WARNING,
    candidate_row,
    columns,
    line,
    shared_scale,
    signed_bar,
)
from nplm_tui.tui.widgets.painting import Painting, Rows, Viewport
from nplm_tui.tui.widgets.view import Shared, View

HEADINGS = ("context", "direct: sums", "hidden, blanked"), ("word", "to Wx", "(does not sum)")
SHORT_HEADINGS = ("context", "direct:", "hidden,"), ("word", "sums to Wx", "blanked")


EXPLAINED = Field(
    "explained",
    "Any word",
    hint="the chosen bar is explained otherwise",
    completion=Completion.WORDS,
    optional=True,
)


@dataclass(frozen=True)
class OpenedScore:
    prediction: Prediction
    rows: Rows
    chosen: int  # token
    is_typed: bool  # is a typed word explained, and not the chosen bar?
    explanation: Explanation
    paths: Paths
    shape: Shape


class ScoreView(View[OpenedScore]):
    ID = "score"
    TITLE = "Score"
    ABOUT = (
        "A word's score as bias + direct path + hidden path. The direct term splits exactly by"
        " context word. The hidden term does not, so the change from blanking each word is shown"
        " instead."
    )
    FIELDS = (EXPLAINED,)
    SHARED = Shared.EDITOR
    BINDINGS = [
        Binding("1", "switch('bias')", "Bias", tooltip="Switch the bias off or on"),
        Binding("2", "switch('direct')", "Direct", tooltip="Switch the direct path off or on"),
        Binding("3", "switch('hidden')", "Hidden", tooltip="Switch the hidden path off or on"),
        Binding("4", "switch('tanh')", "tanh or line", tooltip="Replace tanh with a straight line"),
        Binding("r", "reset", "Reset", tooltip="Switch every path back on"),
    ]

    paths = Paths()
    _held: int | None = None  # the token to stay with while the switches reorder the bars

    def subject(self, state: Snapshot) -> object:
        return state.complete_context, state.model.path

    def leave_subject(self) -> None:
        self._held = None

    def compute(self, state: Snapshot, viewport: Viewport) -> OpenedScore:
        model, context, typed = state.model, state.complete_context, state[EXPLAINED]
        prediction = model.predict_through(context, self.paths, viewport.wanted(viewport.height))
        rows = viewport.rows(len(prediction.candidates), viewport.height)
        chosen = self._held or prediction.candidates[rows.chosen].id
        explanation = model.explain(context, typed or chosen, self.paths)
        return OpenedScore(
            prediction, rows, chosen, bool(typed), explanation, self.paths, model.shape
        )

    def paint(self, result: OpenedScore, viewport: Viewport) -> Painting:
        width, scale = viewport.width, shared_scale(result.prediction)
        left = max(width - 47, width // 3) if width < 100 else width // 2
        right = width - left - 3
        bars = [
            candidate_row(each, scale, left, each.id == result.chosen and not result.is_typed)
            for each in (result.prediction.candidates[i] for i in result.rows.shown)
        ]
        terms = _terms(result, right)
        terms += _by_word(result.explanation, right, viewport.height - len(terms))
        lines = columns((bars, left), (terms, right))
        title = "The network's own bars, and one score"
        return Painting(title, lines, _caption(result.paths), result.rows)

    def clicked(self) -> None:
        self.action_move(0)

    def action_move(self, by: int) -> None:
        self._held = None
        super().action_move(by)

    def action_switch(self, name: str) -> None:
        shape = self.workspace.model.shape
        if (name == "direct" and not shape.direct) or (
            name in ("hidden", "tanh") and not shape.hidden
        ):
            raise MissingPartError(
                f"This model has no {'direct path' if name == 'direct' else 'hidden layer'} to"
                " switch."
            )
        self._held = self.result.chosen if self.result else None
        self.paths = replace(self.paths, **{name: not getattr(self.paths, name)})
        self.redraw()

    def action_reset(self) -> None:
        self.reset()

    def reset(self) -> None:
        self.paths, self._held = Paths(), None
        self.redraw()


def _caption(paths: Paths) -> str:
    if not (off := [name for name, on in vars(paths).items() if not on]):
        return "blanked: how the hidden term changes without that word"
    changes = ["tanh is a straight line" if name == "tanh" else f"{name} off" for name in off]
    return f"experiment: {', '.join(changes)}; r resets"


def _terms(result: OpenedScore, width: int) -> list[Content]:
    explanation, shape, paths = result.explanation, result.shape, result.paths
    values = _rounded_terms(explanation)
    axis = min(*values, sum(values)), max(*values, sum(values))
    terms = (
        ("  bias b", True, paths.bias),
        ("+ direct Wx", shape.direct, paths.direct),
        (f"+ hidden U {'tanh' if paths.tanh else ''}(d+Hx)", shape.hidden > 0, paths.hidden),
    )
    lines = []
    for (name, exists, on), value in zip(terms, values, strict=True):
        picture = (
            signed_bar(value, *axis, width - 30)
            if exists and on
            else line(("switched off" if exists else "model has none", WARNING))
        )
        lines.append(line(fit(name, 22), f"{value:+7.2f} ", picture))
    total = fit(f"= score of {explanation.token}", 22) + f"{sum(values):+7.2f} "
    return [*lines, line((total, HEADING), signed_bar(sum(values), *axis, width - 30))]


def _by_word(explanation: Explanation, width: int, room: int) -> list[Content]:
    words = explanation.context
    _, direct_term, _ = _rounded_terms(explanation)
    direct = rounded_to_sum([each.direct for each in words], 2, direct_term)
    rows: list[tuple[str, float, float | None]] = [
        (each.token, value, each.blanked) for each, value in zip(words, direct, strict=True)
    ]
    if len(rows) > (room := max(room - 2, 2)):  # the earliest words are shown as one
        cut = len(rows) - room + 1
        rows = [(f"{cut} earlier", sum(direct[:cut]), None), *rows[cut:]]
    half = (width - 11) // 2
    values = [value for row in rows for value in row[1:] if value is not None]

    def cell(value: float | None) -> Content:
        return line(
            "" if value is None else f"{value:+6.2f} ",
            signed_bar(value or 0, min(values), max(values), half - 7),
        )

    headings = HEADINGS if half >= len(HEADINGS[0][-1]) else SHORT_HEADINGS
    return [
        *(line((f"{word:<12}{one:<{half - 1}}{other}", QUIET)) for word, one, other in headings),
        *(line(fit(token, 11), cell(value), cell(blanked)) for token, value, blanked in rows),
    ]


def _rounded_terms(explanation: Explanation) -> list[float]:
    return rounded_to_sum([explanation.bias, explanation.direct, explanation.hidden], 2)
