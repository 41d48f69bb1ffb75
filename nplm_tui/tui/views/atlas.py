"""The whole vocabulary as a street map."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike
from textual import events, on
from textual.binding import Binding
from textual.geometry import Offset, Region, Size

from nplm_tui.core.arrays import Floats
from nplm_tui.core.words.atlas import MAX_WORDS, Atlas
from nplm_tui.core.words.neighbors import WordList, WordVectors
from nplm_tui.display import fit, shortened
from nplm_tui.errors import QueryError
from nplm_tui.files.atlas_file import atlas_path
from nplm_tui.tui.state.state import Field, State, ViewState
from nplm_tui.tui.widgets.canvas import Canvas, arrowhead
from nplm_tui.tui.widgets.drawing import CHOSEN, FAINT, HUES, MARK, QUIET, WARNING, is_large, prose
from nplm_tui.tui.widgets.street_map import MAX_LABEL, Sheet, deepest_zoom, sheet_at
from nplm_tui.tui.widgets.view import Picture, View

PLACE = Field("place", "Fly to", hint="type a {unit}", completes="words")
NEIGHBORS = 12
STEP = 8, 2  # columns and rows that an arrow moves
DOTS_PER_CELL = 1.2  # over the whole sheet; more would hide the differences in density
INSET = Size(34, 12)
WHEEL_PAUSE = 0.15  # seconds between zooms, since a trackpad sends a burst


@dataclass(frozen=True)
class Camera(ViewState):
    """How far the user has gone from where the view opens: the whole map, or the typed word."""

    zoom: int = 0
    east: float = 0.0  # the map is 2 wide and 2 high
    south: float = 0.0


@dataclass(frozen=True)
class Search:
    """What was typed, and then its neighbours. A list has only its own words."""

    title: str
    words: list[str]
    points: Floats  # (words, 2)


@dataclass(frozen=True)
class Sight:
    """What is on screen, for the keys and the mouse."""

    sheet: Sheet
    window: Region  # of the sheet
    home: Floats  # the point at which the view opens
    zooms: range  # that `Camera.zoom` can be
    labels: dict[str, Region]
    chosen: str | None
    is_settled: bool


class AtlasView(View[Camera, Sight]):
    ID = "atlas"
    TITLE = "Atlas"
    ABOUT = (
        "Every {unit} on one map, beside those with similar vectors. Zoom in, and more of them are"
        " named. Type a {unit} to fly there: its true neighbours are marked ●, and an arrow points"
        " to any that are out of sight. No flat map can keep all the distances, so only short ones"
        " mean much. Colours only tell regions apart. The mouse can drag, click and zoom."
    )
    FIELDS = (PLACE,)
    OWN = Camera
    SLOW = True  # the vectors are made on first use
    BINDINGS = [
        Binding("left", "pan(-1, 0)", "Move left", show=False),
        Binding("up", "pan(0, -1)", "Move up", show=False),
        Binding("down", "pan(0, 1)", "Move down", show=False),
        Binding("right", "pan(1, 0)", "Move", key_display="←↑↓→", tooltip="Move right"),
        Binding("plus,equals_sign", "zoom(1)", "Zoom", key_display="+ -", tooltip="Zoom in"),
        Binding("minus", "zoom(-1)", "Zoom out", show=False),
        Binding("enter", "look_up", "Neighbours", tooltip="Open the chosen {unit} in Neighbours"),
        Binding("escape", "app.escape", "Whole map", tooltip="Go back to the whole map"),
    ]

    _grip: tuple[Offset, Offset] | None = None  # the pointer and the window's middle, in a drag
    _was_dragged = False
    _wheel_time = 0.0

    @classmethod
    def subject(cls, state: State) -> object:
        return state.raw_field(PLACE)  # in a file of vectors, a label may start with a space

    @classmethod
    def draw(cls, state: State, own: Camera, room: Size) -> Picture[Sight]:
        saved = None if state.own_vectors else atlas_path(state.model.path)
        atlas = state.layout.latest(state.vectors, saved)
        search, complaint = None, []
        try:
            if state[PLACE]:
                search = _search(atlas, state.vectors, state.raw_field(PLACE))
        except QueryError as error:
            complaint = prose(error.spell(), room.width, WARNING)

        deepest = deepest_zoom(atlas, room)
        home, opening = np.zeros(2), 0
        if search:
            home, opening = search.points[0], max(deepest - 1, 0)
        sheet = sheet_at(atlas, room, min(max(opening + own.zoom, 0), deepest))
        cursor = sheet.to_cells(np.nan_to_num(np.add(home, (own.east, own.south))).clip(-1, 1))
        left, top = (cursor - np.array(room) // 2).round().astype(int).tolist()
        window = Region(left, top, *room).translate_inside(sheet.size.region)

        canvas = Canvas(*room)
        _draw_dots(canvas, atlas, sheet, window)
        if sheet.zoom and is_large(room):
            canvas.paste(_inset(atlas, sheet, window, search), *(room - INSET))
        labels = _draw_search(canvas, search, sheet, window) if search else {}
        labels |= _draw_labels(canvas, atlas, sheet, window, labels)
        chosen = _nearest(labels, cursor - window.offset)
        if search and not (own.east or own.south) and search.words[0] in labels:
            chosen = search.words[0]
        if chosen is not None:
            canvas.restyle(labels[chosen], CHOSEN)

        title = search.title if search else _title(atlas, state)
        caption = "Only short distances mean much."
        if not atlas.is_settled:
            caption = f"Settling, {int(100 * atlas.progress)}% done. {caption}"
        elif deepest:
            caption = f"Zoom {sheet.zoom} of {deepest}. {caption}"
        zooms = range(-opening, deepest - opening + 1)
        sight = Sight(sheet, window, home, zooms, labels, chosen, atlas.is_settled)
        lines = [*complaint, *canvas.lines()[len(complaint) :]][: room.height]
        return Picture(title, lines, caption, result=sight)

    @property
    def wants_focus(self) -> bool:
        return True

    def drawn(self) -> None:
        if self.result and not (self.result.is_settled or self.is_playing):
            self.play(self.state.layout.settling(), lambda _: self.change())

    def leave(self) -> None:
        super().leave()
        _search.cache_clear()

    def stop(self) -> bool:
        has_moved = self.own != Camera(subject="")
        self.state = self.changed(self.state.with_field(PLACE.id, ""), zoom=0, east=0.0, south=0.0)
        self.focus()
        return has_moved

    # Keys

    def action_pan(self, right: int, down: int) -> None:
        if sight := self.result:
            cursor = sight.sheet.to_cells(np.add(sight.home, (self.own.east, self.own.south)))
            self._go(sight, cursor + np.multiply(STEP, (right, down)))

    def action_zoom(self, by: int) -> None:
        """Zoom in on the chosen word, so as never to land in an empty place."""
        sight = self.result
        if sight and sight.chosen is not None and by > 0 and self.own.zoom < sight.zooms[-1]:
            self._go(sight, np.add(sight.labels[sight.chosen].center, sight.window.offset), by)
        elif sight:
            self.change(zoom=self._zoomed(sight, by))

    def action_look_up(self) -> None:
        if self.result and self.result.chosen is not None:
            self._look_up(self.result.chosen)

    def _look_up(self, word: str) -> None:
        self.visit("neighbors", query=word, among="")

    def _go(self, sight: Sight, cell: ArrayLike, zoom_by: int = 0) -> None:
        east, south = (sight.sheet.to_points(cell).clip(-1, 1) - sight.home).tolist()
        self.change(east=east, south=south, zoom=self._zoomed(sight, zoom_by))

    def _zoomed(self, sight: Sight, by: int) -> int:
        least, most = sight.zooms[0], sight.zooms[-1]
        return min(max(min(max(self.own.zoom, least), most) + by, least), most)

    # The mouse

    def on_mouse_down(self, event: events.MouseDown) -> None:
        if sight := self.result:
            self._grip, self._was_dragged = (event.screen_offset, _middle(sight.window)), False
            self.capture_mouse()
            self.screen.clear_selection()  # or the drag would select text

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if (
            self._grip
            and self.result
            and (self._was_dragged or event.screen_offset != self._grip[0])
        ):
            pointer, middle = self._grip
            self._was_dragged = True
            self._go(self.result, middle + pointer - event.screen_offset)

    def on_mouse_up(self, event: events.MouseUp) -> None:
        is_click, self._grip = self._grip and not self._was_dragged, None
        self.release_mouse()
        if is_click and self.result:
            pointer = event.screen_offset - self.content_region.offset
            for word, region in self.result.labels.items():
                if region.contains_point(pointer):
                    self._look_up(word)

    @on(events.MouseScrollUp)
    @on(events.MouseScrollDown)
    def _zoom_at_pointer(self, event: events.MouseEvent) -> None:
        """What is under the pointer stays there."""
        sight, by = self.result, 1 if isinstance(event, events.MouseScrollUp) else -1
        if not sight or self.is_working or event.time < self._wheel_time + WHEEL_PAUSE:
            return
        if self._zoomed(sight, by) != self._zoomed(sight, 0):
            self._wheel_time = event.time
            pointer = sight.window.offset + event.screen_offset - self.content_region.offset
            self._go(sight, np.add(pointer, np.array(_middle(sight.window) - pointer) / 2**by), by)


@lru_cache(maxsize=1)  # so that moving the map does not search again
def _search(atlas: Atlas, vectors: WordVectors, query: str) -> Search:
    if not vectors.find(query):  # it may be half typed
        query = next((word for word in vectors.words[:MAX_WORDS] if word.startswith(query)), query)
    found = vectors.neighbors(query, NEIGHBORS)
    words = [each.word for each in found.neighbors]
    if isinstance(found, WordList):
        title = found.query
        if found.unknown:
            title = f"With no vector, and left out: {', '.join(found.unknown)}"
    else:
        title, words = f"◆ {found.query}, and ● its {len(words)} nearest", [found.query, *words]
    return Search(title, words, np.array([atlas.locate(vectors, word) for word in words]))


def _title(atlas: Atlas, state: State) -> str:
    count = len(atlas.words)
    if count < MAX_WORDS or count == len(state.vectors.words):
        return f"A map of {count:,} {state.unit}s"
    which = f"first {count:,}" if state.own_vectors else f"{count:,} commonest"
    return f"A map of the {which} {state.unit}s"


def _draw_dots(canvas: Canvas, atlas: Atlas, sheet: Sheet, window: Region) -> None:
    """An even sample of the words that have no label."""
    is_bare = np.ones(len(atlas.words), bool)
    is_bare[sheet.words] = False
    stride = len(atlas.words) / (DOTS_PER_CELL * sheet.size.area)
    sample = np.flatnonzero(is_bare)[:: max(round(stride), 1)]
    cells, colors = sheet.to_cells(atlas.points[sample]) - window.offset, atlas.colors[sample]
    for color, hue in enumerate(HUES):
        xs, ys = cells[colors == color].T
        canvas.dots(xs, ys, f"{hue} 60%")


def _draw_search(canvas: Canvas, search: Search, sheet: Sheet, window: Region) -> dict[str, Region]:
    """A word that is out of sight gets a signpost at the edge, on the way to it."""
    labels, middle = {}, (np.array(window.size) - 1) / 2
    for number, word in enumerate(search.words):
        way = sheet.to_cells(search.points[number]) - window.offset - middle
        beyond = np.abs(way / (middle + 0.5)).max()
        sign = arrowhead(*way) if beyond > 1 else "●" if number else "◆"
        text, (x, y) = f"{sign} {shortened(word, MAX_LABEL)}", middle + way / max(beyond, 1)
        if region := canvas.label(round(x) - len(text) // 2, round(y), text, "bold"):
            labels[word] = region
    return labels


def _draw_labels(
    canvas: Canvas, atlas: Atlas, sheet: Sheet, window: Region, marked: dict[str, Region]
) -> dict[str, Region]:
    labels = {}
    for index, region in sheet.labels_in(window):
        word = atlas.words[index]
        if word not in marked and canvas.is_free(region):
            text = f" {fit(word, region.width)} "  # clear of the dots
            canvas.text(region.x - 1, region.y, text, HUES[atlas.colors[index]])
            labels[word] = region
    return labels


def _inset(atlas: Atlas, sheet: Sheet, window: Region, search: Search | None) -> Canvas:
    """The whole map in small, with a frame around the part that is in sight."""
    canvas, (width, height) = Canvas(*INSET), INSET
    canvas.text(0, 0, "╭".ljust(width, "─"), FAINT)
    canvas.text(2, 0, " The whole map ", QUIET)
    for row in range(1, height):
        canvas.text(0, row, "│", FAINT)

    def to_cells(points: Floats) -> Floats:
        return np.add((2, 1), (points + 1) / 2 * (width - 3, height - 2))

    xs, ys = to_cells(atlas.points[:: len(atlas.words) // INSET.area + 1]).T
    canvas.dots(xs, ys, FAINT)
    for x, y in to_cells(search.points).round().astype(int).tolist() if search else ():
        canvas.text(x, y, "●")
    corners = to_cells(sheet.to_points([window.offset, window.bottom_right]).clip(-1, 1))
    left, top, right, bottom = corners.round().astype(int).ravel().tolist()
    left, right = max(min(left, right - 2), 1), min(max(right, left + 2), width - 1)
    for row in range(top, bottom + 1):
        canvas.text(left, row, "[", MARK)
        canvas.text(right, row, "]", MARK)
    return canvas


def _nearest(labels: dict[str, Region], cell: Floats) -> str | None:
    x, y = cell.tolist()

    def distance(word: str) -> float:
        across, down = labels[word].center
        return abs(complex(across - x, 3 * (down - 0.5 - y)))  # a cell is tall

    return min(labels, key=distance, default=None)


def _middle(window: Region) -> Offset:
    return window.offset + Offset(window.width // 2, window.height // 2)
