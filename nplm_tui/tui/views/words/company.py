"""The second head's softmax: the words found around a word."""

from dataclasses import dataclass

from textual.binding import Binding

from nplm_tui.core.words.contexts import Company
from nplm_tui.tui.state.snapshot import Snapshot
from nplm_tui.tui.views.words.query import QUERY, RETYPE, described, offering_a_guess
from nplm_tui.tui.widgets.painting import Painting, Viewport
from nplm_tui.tui.widgets.softmax_view import SoftmaxView, WithTable, table_lines


@dataclass(frozen=True)
class Surroundings(WithTable):
    company: Company
    by_lift: bool


class CompanyView(SoftmaxView[Surroundings]):
    ID = "company"
    TITLE = "Company"
    ABOUT = (
        "The words that the model expects within a few tokens of this one, from a second softmax."
        " Common words lead almost every list. Sort by lift, which is how many times likelier a"
        " word is here than elsewhere, to see the telling ones."
    )
    FIELDS = (QUERY,)
    SLOW = True  # the vectors are made on first use
    BINDINGS = [
        Binding("l", "sort", "Sort by lift", tooltip="Sort by probability or by lift"),
        RETYPE,
    ]

    by_lift = False

    def subject(self, state: Snapshot) -> object:
        return state[QUERY], self.by_lift, state.model.path

    def compute(self, state: Snapshot, viewport: Viewport) -> Surroundings:
        room, by_lift = viewport.height - 3, self.by_lift
        with offering_a_guess(state.model):
            company = state.model.company(state[QUERY], viewport.wanted(room), by_lift)
        ranked = [each.id for each in company.candidates]
        table = self.tabulate(company.scores, ranked, viewport.rows(len(ranked), room))
        return Surroundings(table, company, by_lift)

    def paint(self, result: Surroundings, viewport: Viewport) -> Painting:
        table, company = result.table, result.company
        order = "highest lift first" if result.by_lift else "likeliest first"
        lifts = [f"{each.lift:.{int(each.lift < 100)}f}×" for each in company.candidates]
        word = described(company.word, company.source, company.composed_from)
        return Painting(
            f"{self.worded('Words')} found around {word}, {order}",
            table_lines(table, viewport.width, "exp(score)", ("lift", lifts)),
            table.experiment.caption
            or self.worded("Lift is how many times likelier than usual a word is."),
            table.rows,
            rows_at=1,
        )

    def reset(self) -> None:
        self.by_lift = False
        super().reset()

    def action_reset(self) -> None:
        """The pushed scores go back, and the order stays."""
        super().reset()

    def action_sort(self) -> None:
        self.by_lift = not self.by_lift
        self.redraw()
