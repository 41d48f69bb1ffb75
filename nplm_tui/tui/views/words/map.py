"""A neighbourhood, or some typed words, flattened to two dimensions."""

from textual.binding import Binding
from textual.content import Content

from nplm_tui.tui.views.words.query import QUERY, RETYPE
from nplm_tui.tui.widgets.drawing import HEADING, MARK
from nplm_tui.tui.widgets.plots import Point, scatter
from nplm_tui.tui.widgets.view import ListView


class MapView(ListView):
    TITLE = "Map"
    ABOUT = (
        "A word among its neighbours, or words with commas between them, along the two directions"
        " in which they differ most. Labels step aside rather than overlap."
    )
    ENTRIES = (QUERY,)
    BINDINGS = [
        Binding("enter", "centre", "Centre on it", tooltip="Centre the map on the chosen word"),
        RETYPE,
    ]

    _chosen = ""

    def draw(self, width: int, height: int) -> list[Content]:
        query, self._chosen = self.entry("query"), ""
        self.about(query)
        result = self.model.map(query, top=min(width * height // 45, 60))
        first, others = result.places[0], result.places[1:] or result.places
        self.cursor = min(self.cursor, len(others) - 1)
        chosen = others[self.cursor]
        self._chosen = chosen.word

        title = f"Map · ↑↓ choose · {first.word} ~ {chosen.word}: cosine {chosen.cosine:.2f}"
        self.frame(
            title,
            f"2 principal components of {self.model.network.shape.embedding} show"
            f" {result.variance:.0%} of the variance",
        )
        looks = {id(first): (HEADING, "◆"), id(chosen): (MARK, "▸")}
        return scatter(
            [Point(p.word, p.x, p.y, *looks.get(id(p), ("", "•"))) for p in result.places],
            width,
            height,
        )

    def action_centre(self) -> None:
        if self._chosen:
            self.workspace.enter(query=self._chosen)
