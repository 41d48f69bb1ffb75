"""The first screen: a bar for each likely next word."""

from textual.binding import Binding
from textual.content import Content

from nplm_tui.core.predict.prediction import Candidate, WordProbability
from nplm_tui.display import percent
from nplm_tui.errors import QueryError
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
from nplm_tui.tui.widgets.view import ListView

HEADROOM = 0.75  # the longest bar at temperature 1 fills this much, and can be seen to grow
WIDE, SIDE = 110, 44  # from this width on, the chosen word's neighbours stand beside the bars


class BarsView(ListView):
    TITLE = "Next word"
    ABOUT = (
        "The probability of each word that could come next. Enter or a click adds one to the text."
    )
    SHOWS = ("context", "temperature", "settings")
    BINDINGS = [
        Binding("enter", "pick", "Add", tooltip="Add the chosen word to the text"),
        Binding("s", "open('Softmax')", "Softmax", tooltip="Open the bars into softmax steps"),
        Binding("n", "neighbors", "Near", tooltip="See the chosen word's neighbours"),
        Binding("e", "open('Score')", "Explain", tooltip="Explain the chosen word's score"),
        Binding("p", "pin", "Pin", tooltip="Pin or unpin a word or phrase"),
        Binding("c", "open('Compare')", "Compare", tooltip="Compare with another context"),
        Binding("u", "open('Surprise')", "Surprise", tooltip="Colour the text by surprise"),
        Binding("t", "teach", "Teach", tooltip="Teach the chosen word"),
    ]

    @property
    def chosen(self) -> Candidate:
        return self.model.predict(
            self.workspace.context, self.cursor + 1, sampling=self.workspace.sampling
        ).candidates[-1]

    def draw(self, width: int, height: int) -> list[Content]:
        workspace, context = self.workspace, self.workspace.context
        self.about((context, self.model.path))
        room = height - 1 - len(workspace.pins)
        prediction = self.model.predict(
            context, self.wanted(room), workspace.pins, sampling=workspace.sampling
        )
        rows = self.rows(len(prediction.candidates), room)
        # The scale is the one at temperature 1, so that the bars are seen to flatten or sharpen.
        scale = min(float(prediction.distribution.plain.max()) / HEADROOM, 1)
        # It gives way only so that no two overflow, and look alike.
        scale = max([scale, *sorted(each.probability for each in prediction.candidates)[-2:-1]])

        bits = prediction.entropy_bits
        title = (
            f'Likeliest completions of "{context.half_typed}"' if context.half_typed else self.TITLE
        )
        alike = (
            "like 1 certain word"
            if 2**bits < 1.05
            else f"like {2**bits:,.{0 if bits > 3.3 else 1}f} equally likely words"
        )
        self.frame(title, f"entropy {bits:.1f} bits, {alike}")

        own = width - SIDE - 3 if width >= WIDE else width
        lines = [
            candidate_row(prediction.candidates[i], scale, own, i == self.cursor) for i in rows
        ]
        scrolled_past = sum(each.probability for each in prediction.candidates[: rows.start])
        lines.append(others_row(prediction.other + scrolled_past, own))
        lines += [self._pin_row(word, scale, own) for word in prediction.words]
        return (
            columns(
                (lines, own), (self._neighbors(prediction.candidates[self.cursor], height), SIDE)
            )
            if own < width
            else lines
        )

    def _pin_row(self, pin: WordProbability, scale: float, width: int) -> Content:
        chance = f" removed: {pin.removed_by}" if pin.removed_by else percent(pin.probability)
        figure = f" rank {pin.rank:,} {chance:>7}"
        fraction = pin.probability / scale * (width - 26) / max(width - 18 - len(figure), 1)
        return bar_row(f"◆ {pin.word}", fraction, figure, width, style=SECOND_BAR)

    def _neighbors(self, chosen: Candidate, height: int) -> list[Content]:
        if not self.model.tokenizer.word_mask[chosen.id]:
            return [line(("Choose a word to see its neighbours here.", QUIET))]
        try:
            near = self.model.neighbors(chosen.token, height - 1).neighbors
        except QueryError:
            near = []
        return [
            line((f"Near {chosen.token}", HEADING)),
            *(neighbor_row(each, SIDE) for each in near),
        ]

    def clicked(self) -> None:
        self.action_pick()

    def action_pick(self) -> None:
        self.workspace.pick(self.chosen.id)

    def action_open(self, title: str) -> None:
        if title == "Score":
            self.workspace.entries["explained"] = ""
        cursor = self.cursor if title in ("Softmax", "Score") else None
        self.post_message(self.Open(title, cursor, typing=title == "Compare"))

    def action_neighbors(self) -> None:
        self.workspace.enter(query=self._whole_word())
        self.post_message(self.Open("Neighbours", 0))

    def action_teach(self) -> None:
        self.workspace.enter(taught=self._whole_word())
        self.post_message(self.Open("Teach"))

    def action_pin(self) -> None:
        pins = self.workspace.pins
        default = self.chosen.token if self.model.tokenizer.word_mask[self.chosen.id] else ""
        question = "Word or phrase to pin" + (" (a pinned one is unpinned)" if pins else "")
        ask(self, question, default, self.workspace.toggle_pin)

    def _whole_word(self) -> str:
        if self.chosen.id < self.model.tokenizer.first_term:
            raise QueryError(f"{self.chosen.token} is not a whole word; choose one that is.")
        return self.chosen.token
