"""A neighbourhood, or some typed words, flattened to two dimensions."""

from dataclasses import dataclass

from textual.binding import Binding

from nplm_tui.core.words.neighbors import Map, Place
from nplm_tui.tui.state.snapshot import Snapshot
from nplm_tui.tui.views.words.query import QUERY, RETYPE, described, offering_a_guess
from nplm_tui.tui.widgets.drawing import HEADING, MARK
from nplm_tui.tui.widgets.painting import Painting, Rows, Viewport
from nplm_tui.tui.widgets.plots import Point, scatter
from nplm_tui.tui.widgets.view import View


@dataclass(frozen=True)
class ChosenPlace:
    map: Map
    dimensions: int  # before flattening
    rows: Rows
    place: Place


class MapView(View[ChosenPlace]):
    ID = "map"
    TITLE = "Map"
    ABOUT = (
        "A word among its neighbours, or several words that you type with commas between them."
        " Their vectors are flattened to the two directions in which they differ most, the first"
        " two principal components, so distances on the map are only rough."
    )
    FIELDS = (QUERY,)
    SLOW = True  # the vectors are made on first use
    BINDINGS = [
        Binding("enter", "centre", "Centre on it", tooltip="Centre the map on the chosen word"),
        Binding("down", "move(1)", "Choose", key_display="↑↓", tooltip="Choose the next word"),
        RETYPE,
    ]

    def subject(self, state: Snapshot) -> object:
        return state[QUERY]

    def compute(self, state: Snapshot, viewport: Viewport) -> ChosenPlace:
        room = min(viewport.width * viewport.height // 45, 60)
        with offering_a_guess(state.model):
            found = state.model.map(state[QUERY], top=room)
        others = found.places[1:] or found.places
        rows = viewport.rows(len(others), len(others))
        return ChosenPlace(found, state.model.network.shape.embedding, rows, others[rows.chosen])

    def paint(self, result: ChosenPlace, viewport: Viewport) -> Painting:
        places, first, chosen = result.map.places, result.map.places[0], result.place
        looks = {id(first): (HEADING, "◆"), id(chosen): (MARK, "▸")}
        points = [Point(p.word, p.x, p.y, *looks.get(id(p), ("", "•"))) for p in places]
        pair = " and ".join(described(place.word, place.source) for place in (first, chosen))
        return Painting(
            f"Cosine {chosen.cosine:.2f} between {pair}",
            scatter(points, viewport.width, viewport.height),
            f"This map keeps {result.map.variance:.0%} of the variance"
            f" in {result.dimensions} dimensions.",
            result.rows,
            rows_at=None,
        )

    def action_centre(self) -> None:
        if result := self.result:
            self.workspace.fields[QUERY] = result.place.word
