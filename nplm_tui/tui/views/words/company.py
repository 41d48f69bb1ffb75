"""The second head's softmax: the words found around a word."""

from textual.binding import Binding
from textual.content import Content

from nplm_tui.tui.views.words.query import QUERY, RETYPE, described
from nplm_tui.tui.widgets.softmax_view import SoftmaxView


class CompanyView(SoftmaxView):
    TITLE = "Company"
    ABOUT = (
        "Which words appear within a few tokens of this one: a softmax over dot products with its"
        " vector. Sort by lift, how many times likelier than usual each is, to see past the, of and"
        " and."
    )
    ENTRIES = (QUERY,)
    BINDINGS = [
        Binding("l", "sort", "Sort by lift", tooltip="Sort by probability or by lift"),
        RETYPE,
    ]

    by_lift = False

    def draw(self, width: int, height: int) -> list[Content]:
        query, room = self.entry("query"), height - 3
        self.about((query, self.by_lift, self.model.path))
        result = self.model.company(query, self.wanted(room), self.by_lift)
        steps = self.steps(result.scores, [each.id for each in result.candidates], 1, room)
        order = "most likelier than usual first" if self.by_lift else "likeliest first"
        title = f"Around {described(result.word, result.composed_from)}, {order}"
        self.frame(title, self.experiment or "lift: how many times likelier than usual")
        lifts = [
            f"{each.lift:.{int(each.lift < 100)}f}×"
            for each in result.candidates[self._shown.start :]
        ]
        return self.table(steps, width, "exp(score)", ("lift", lifts))

    def action_sort(self) -> None:
        self.by_lift = not self.by_lift
        self.redraw()
