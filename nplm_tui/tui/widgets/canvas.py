"""A grid of cells to draw diagrams, maps and curves on."""

from itertools import groupby
from math import atan2, inf, pi

import numpy as np
from numpy.typing import ArrayLike, NDArray
from rich.cells import cell_len, split_graphemes
from textual.content import Content
from textual.geometry import Region

from nplm_tui.display import visible
from nplm_tui.tui.widgets.drawing import clickable, line

BRAILLE = 0x2800
DOTS = np.array([(0x01, 0x08), (0x02, 0x10), (0x04, 0x20), (0x40, 0x80)])  # by row and column
ARROWHEADS = "→↘↓↙←↖↑↗"


class Canvas:
    """x runs right and y down, in cells. What falls outside is dropped, and text covers dots."""

    def __init__(self, width: int, height: int) -> None:
        self.width, self.height = width, height = max(width, 1), max(height, 1)
        self._cells = np.full((height, width), "", object)  # "" after a wide character
        self._has_text = np.zeros((height, width), bool)
        self._dots = np.zeros((height, width), int)
        self._inks = np.zeros((height, width), int)
        self._palette = {("", ""): 0}  # from a style and an action to its ink

    def text(self, x: int, y: int, text: str, style: str = "", action: str = "") -> None:
        """Write from left to right. A click on the text runs `action`."""
        if not 0 <= y < self.height:
            return
        text, ink = visible(text).replace("\n", "¶"), self._ink(style, action)
        for start, end, size in split_graphemes(text)[0]:
            if size and 0 <= x <= self.width - size:
                self._cells[y, x : x + size] = ""
                self._cells[y, x] = text[start:end]
                self._has_text[y, x : x + size], self._inks[y, x : x + size] = True, ink
            x += size

    def box(self, region: Region, style: str = "", *, is_heavy: bool = False) -> None:
        corners, across, down = ("┏┓┗┛", "━", "┃") if is_heavy else ("╭╮╰╯", "─", "│")
        x, y, width, height = region
        self.text(x, y, corners[0] + across * (width - 2) + corners[1], style)
        self.text(x, y + height - 1, corners[2] + across * (width - 2) + corners[3], style)
        for row in range(y + 1, y + height - 1):
            self.text(x, row, down, style)
            self.text(x + width - 1, row, down, style)

    def label(
        self, x: float, y: float, text: str, style: str = "", action: str = "", within: float = inf
    ) -> Region | None:
        """Write in the free place nearest to a point, if one is `within` reach, and return it."""
        size = cell_len(visible(text)) + 2  # with a space on each side
        if size > self.width + 2:
            return None
        taken = np.pad(self._has_text, ((0, 0), (1, 1)))
        blocked = np.lib.stride_tricks.sliding_window_view(taken, size, axis=1).any(axis=2)
        free = np.argwhere(~blocked)
        distances = np.hypot(2.5 * (free[:, 0] - y), free[:, 1] - x)  # a cell is tall
        if not len(free) or distances.min() > within:
            return None
        row, column = free[distances.argmin()].tolist()
        self.text(column, row, text, style, action)
        return Region(column, row, size - 2, 1)

    def is_free(self, region: Region) -> bool:
        """Is there no text in a part of one row, nor next to it?"""
        return not self._has_text[region.y, max(region.x - 1, 0) : region.right + 1].any()

    def restyle(self, region: Region, style: str) -> None:
        self._inks[region.y : region.bottom, region.x : region.right] = self._ink(style)

    def paste(self, other: "Canvas", x: int, y: int) -> None:
        """Cover a part of this canvas with a smaller one."""
        part = np.s_[y : y + other.height, x : x + other.width]
        self._cells[part], self._has_text[part] = other._characters(), True
        self._inks[part] = np.array([self._ink(*each) for each in other._palette])[other._inks]

    def dots(self, xs: ArrayLike, ys: ArrayLike, style: str = "") -> None:
        """Braille dots, of which a cell has two across and four down."""
        across = np.floor(np.asarray(xs) * 2 + 1).astype(int)  # a whole number is a cell's middle
        down = np.floor(np.asarray(ys) * 4 + 2).astype(int)
        inside = (across >= 0) & (across < 2 * self.width) & (down >= 0) & (down < 4 * self.height)
        across, down = across[inside], down[inside]
        cells = down // 4, across // 2
        np.bitwise_or.at(self._dots, cells, DOTS[down % 4, across % 2])
        self._inks[cells] = np.where(self._has_text[cells], self._inks[cells], self._ink(style))

    def curve(self, xs: ArrayLike, ys: ArrayLike, style: str = "") -> None:
        """A line of dots through some points, in their order."""
        xs, ys = np.asarray(xs, float), np.asarray(ys, float)
        if len(xs):
            along = np.append(0, np.hypot(2 * np.diff(xs), 4 * np.diff(ys)).cumsum())
            steps = np.linspace(0, along[-1], min(int(2 * along[-1]) + 2, 10_000))
            self.dots(np.interp(steps, along, xs), np.interp(steps, along, ys), style)

    def arrow(self, start: tuple[float, float], end: tuple[float, float], style: str = "") -> None:
        self.curve([start[0], end[0]], [start[1], end[1]], style)
        head = arrowhead(end[0] - start[0], end[1] - start[1])
        self.text(round(end[0]), round(end[1]), head, style)

    def lines(self) -> list[Content]:
        cells, palette = self._characters(), list(self._palette)

        def run(ink: int, text: str) -> tuple[str, str] | Content:
            style, action = palette[ink]
            return clickable(line((text, style)), action) if action else (text, style)

        return [
            Content.assemble(
                *(
                    run(ink, "".join(cell for _, cell in same))
                    for ink, same in groupby(zip(inks, row, strict=True), lambda each: each[0])
                )
            )
            for inks, row in zip(self._inks.tolist(), cells.tolist(), strict=True)
        ]

    def _characters(self) -> NDArray[np.object_]:
        dots = np.where(self._dots, BRAILLE + self._dots, ord(" ")).astype(np.uint32).view("U1")
        return np.where(self._has_text, self._cells, dots)

    def _ink(self, style: str, action: str = "") -> int:
        return self._palette.setdefault((style, action), len(self._palette))


def arrowhead(right: float, down: float) -> str:
    """The arrow that points so many cells across and down."""
    return ARROWHEADS[round(atan2(2 * down, right) / (pi / 4)) % 8]  # a cell is tall


def spread(values: ArrayLike, first: float, last: float) -> list[float]:
    """Scale some values so that the least lands on `first`, and the greatest on `last`."""
    values = np.asarray(values, float)
    span = np.ptp(values)
    shares = (values - values.min()) / span if span > 1e-9 else np.full_like(values, 0.5)
    return (first + shares * (last - first)).tolist()
