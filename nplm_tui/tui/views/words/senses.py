"""One vector, two meanings: a word's neighbours in two groups."""

from nplm_tui.core.words.neighbors import Senses
from nplm_tui.tui.state.snapshot import Snapshot
from nplm_tui.tui.views.words.query import (
    QUERY,
    RETYPE,
    STAR,
    described,
    offering_a_guess,
    require_words,
    starred,
)
from nplm_tui.tui.widgets.drawing import (
    HEADING,
    QUIET,
    columns,
    halves,
    neighbor_heading,
    neighbor_row,
    prose,
)
from nplm_tui.tui.widgets.painting import Painting, Viewport
from nplm_tui.tui.widgets.view import View


class SensesView(View[Senses]):
    ID = "senses"
    TITLE = "Senses"
    ABOUT = (
        "A word has one vector, however many meanings it has. This view looks among its neighbours"
        " for the two groups that are least like each other. Often they are two of its meanings."
    )
    FIELDS = (QUERY,)
    SLOW = True  # hundreds of neighbours are compared
    BINDINGS = [RETYPE]

    def compute(self, state: Snapshot, viewport: Viewport) -> Senses:
        require_words(state.model, "a letter has no meanings to tell apart")
        with offering_a_guess(state.model):
            return state.model.senses(state[QUERY])

    def paint(self, result: Senses, viewport: Viewport) -> Painting:
        width, height, half = viewport.width, viewport.height, halves(viewport.width)
        has_stars = any(each.source == "contexts" for group in result.groups for each in group)
        note = prose(
            "Every word gets two groups. If they are about different things, they are probably two"
            " meanings that share one vector." + f" ({STAR})" * has_stars,
            width,
            QUIET,
        )
        blocks = [
            [
                neighbor_heading((name, HEADING), half),
                *(neighbor_row(starred(each), half) for each in group[: height - 1 - len(note)]),
            ]
            for name, group in zip(("The nearer group", "The other"), result.groups, strict=True)
        ]
        return Painting(
            f"Two groups near {described(result.query, result.source)}",
            columns(*((block, half) for block in blocks)) + note,
            f"The mean cosine is {result.within:.2f} within a group, {result.between:.2f} between.",
        )
