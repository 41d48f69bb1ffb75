"""One score as three terms that sum to it, and switches for each path."""

from dataclasses import replace

from textual.binding import Binding
from textual.content import Content

from nplm_tui.core.network.explanation import Explanation
from nplm_tui.core.network.model import Paths
from nplm_tui.display import fit, rounded_to_sum
from nplm_tui.errors import MissingPartError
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
from nplm_tui.tui.widgets.field import Entry
from nplm_tui.tui.widgets.view import ListView

HEADINGS = ("context", "direct: sums", "hidden, blanked"), ("word", "to Wx", "(does not sum)")
SHORT_HEADINGS = ("context", "direct:", "hidden,"), ("word", "sums to Wx", "blanked")


class ScoreView(ListView):
    TITLE = "Score"
    ABOUT = (
        "A word's score as bias + direct path + hidden path. The direct term splits exactly by"
        " context word. The hidden term does not, so the change from blanking each word is shown"
        " instead."
    )
    ENTRIES = (
        Entry(
            "explained",
            "Any word",
            hint="the chosen bar is explained otherwise",
            optional=True,
            completes="words",
        ),
    )
    SHOWS = ("context",)
    BINDINGS = [
        Binding("1", "switch('bias')", "Bias", tooltip="Switch the bias off or on"),
        Binding("2", "switch('direct')", "Direct", tooltip="Switch the direct path off or on"),
        Binding("3", "switch('hidden')", "Hidden", tooltip="Switch the hidden path off or on"),
        Binding("4", "switch('tanh')", "tanh or line", tooltip="Replace tanh with a straight line"),
        Binding("r", "reset", "Reset", tooltip="Switch every path back on"),
    ]

    paths = Paths()
    explanation: Explanation | None = None  # as last drawn
    _chosen = 0
    _held: int | None = None  # the word to stay with while the switches reorder the bars

    def draw(self, width: int, height: int) -> list[Content]:
        model, context, typed = self.model, self.workspace.complete_context, self.entry("explained")
        if self.about((context, model.path)):
            self._held = None
        prediction = model.predict_through(context, self.paths, self.wanted(height))
        rows = self.rows(len(prediction.candidates), height)
        self._chosen = self._held or prediction.candidates[self.cursor].id
        explanation = self.explanation = model.explain(context, typed or self._chosen, self.paths)

        off = [name for name, on in vars(self.paths).items() if not on]
        changes = ", ".join(
            "tanh is a straight line" if name == "tanh" else f"{name} off" for name in off
        )
        self.frame(
            "The network's own bars, and one score",
            f"experiment: {changes}; r resets"
            if off
            else "blanked: how the hidden term changes without that word",
        )
        left = max(width - 47, width // 3) if width < 100 else width // 2
        scale = shared_scale(prediction)
        bars = [
            candidate_row(
                prediction.candidates[i],
                scale,
                left,
                prediction.candidates[i].id == self._chosen and not typed,
            )
            for i in rows
        ]
        right = width - left - 3
        terms = self._terms(explanation, right)
        return columns(
            (bars, left), (terms + self._by_word(explanation, right, height - len(terms)), right)
        )

    def _terms(self, explanation: Explanation, width: int) -> list[Content]:
        shape, paths = self.model.network.shape, self.paths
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

    def _by_word(self, explanation: Explanation, width: int, room: int) -> list[Content]:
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
            *(
                line((f"{word:<12}{one:<{half - 1}}{other}", QUIET))
                for word, one, other in headings
            ),
            *(line(fit(token, 11), cell(value), cell(blanked)) for token, value, blanked in rows),
        ]

    def clicked(self) -> None:
        self.action_move(0)

    def action_move(self, by: int) -> None:
        self._held = None
        super().action_move(by)

    def action_switch(self, name: str) -> None:
        shape = self.model.network.shape
        if (name == "direct" and not shape.direct) or (
            name in ("hidden", "tanh") and not shape.hidden
        ):
            raise MissingPartError(
                f"This model has no {'direct path' if name == 'direct' else 'hidden layer'} to"
                " switch."
            )
        self._held = self._chosen
        self.paths = replace(self.paths, **{name: not getattr(self.paths, name)})
        self.redraw()

    def action_reset(self) -> None:
        self.reset()

    def reset(self) -> None:
        self.paths, self._held = Paths(), None
        self.redraw()


def _rounded_terms(explanation: Explanation) -> list[float]:
    return rounded_to_sum([explanation.bias, explanation.direct, explanation.hidden], 2)
