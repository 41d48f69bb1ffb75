"""One vector, two meanings: a word's neighbours in two groups."""

from textual.content import Content

from nplm_tui.tui.views.words.query import QUERY, RETYPE
from nplm_tui.tui.widgets.drawing import HEADING, QUIET, columns, halves, line, neighbor_row, prose
from nplm_tui.tui.widgets.view import View


class SensesView(View):
    TITLE = "Senses"
    ABOUT = (
        "A word has one vector however many meanings it has. These are the two groups of its"
        " neighbours that are near to it and least like each other. Often they are two meanings."
    )
    ENTRIES = (QUERY,)
    BINDINGS = [RETYPE]

    def draw(self, width: int, height: int) -> list[Content]:
        result, half = self.model.senses(self.entry("query")), halves(width)
        self.frame(
            f"Two groups near {result.query}",
            f"mean cosine within a group {result.within:.2f}, between them {result.between:.2f}",
        )
        note = prose(
            "Every word gets two groups, most typical first. If each is close-knit and they are"
            " unlike, they are probably two meanings sharing one vector.",
            width,
            QUIET,
        )
        blocks = [
            [
                line((name, HEADING), ("cosine".rjust(half - len(name)), QUIET)),
                *(neighbor_row(each, half) for each in group[: height - 1 - len(note)]),
            ]
            for name, group in zip(("The nearer group", "The other"), result.groups, strict=True)
        ]
        return columns(*((block, half) for block in blocks)) + note
