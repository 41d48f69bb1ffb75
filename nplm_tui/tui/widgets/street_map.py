"""Which words of an atlas have labels at each zoom, and where.

Labels are placed on a sheet that holds the whole atlas, of which the screen shows a part. So
they stay put as the map moves. Each zoom doubles the sheet's width and height.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import count

import numpy as np
from numpy.typing import ArrayLike
from rich.cells import cell_len
from textual.geometry import Region, Size

from nplm_tui.core.arrays import Floats, Ints
from nplm_tui.core.words.atlas import Atlas
from nplm_tui.display import visible

MAX_LABEL = 24  # cells
GAP = 2  # cells between two labels, so that they are not read as a phrase
MARGIN = np.array([6, 0])  # cells beyond the outermost points, for half a label
# A sheet's area, over the area that all its labels would take:
FAR, ROOMY = 1.5, 10  # below this, a few labels are landmarks; from this on, every word has one


@dataclass(frozen=True, eq=False)
class Sheet:
    zoom: int
    size: Size
    words: Ints  # those with labels, as places in the atlas
    labels: Ints  # (words, 3): each one's first column, row and width

    def to_cells(self, points: ArrayLike) -> Floats:
        return _to_cells(points, self.size)

    def to_points(self, cells: ArrayLike) -> Floats:
        return 2 * (np.asarray(cells) - MARGIN) / _span(self.size) - 1

    def labels_in(self, window: Region) -> Iterator[tuple[int, Region]]:
        """The words whose labels are whole in a window, and where in it."""
        x, y, width = (self.labels - (window.x, window.y, 0)).T
        inside = (x >= 0) & (x + width <= window.width) & (y >= 0) & (y < window.height)
        for word, left, row, size in np.stack([self.words, x, y, width], axis=1)[inside].tolist():
            yield word, Region(left, row, size, 1)


def deepest_zoom(atlas: Atlas, room: Size) -> int:
    """The zoom at which every word has its label."""
    return next(zoom for zoom in count() if _roominess(atlas, room, zoom) >= ROOMY)


@lru_cache(maxsize=12)
def sheet_at(atlas: Atlas, room: Size, zoom: int) -> Sheet:
    """Keep the labels of the zoom before, and add each other word in turn if its place is free."""
    size = Size(room.width * 2**zoom, room.height * 2**zoom)
    widths, roominess = _widths(atlas), _roominess(atlas, room, zoom)
    x, y = _to_cells(atlas.points, size).T
    lefts = (x - widths / 2).clip(0, size.width - widths)
    wanted = np.stack([lefts, y.clip(0, size.height - 1), widths], axis=1)
    wanted = wanted.round().astype(int)
    kept = sheet_at(atlas, room, zoom - 1).words if zoom else np.arange(0)
    others = np.setdiff1d(np.arange(len(widths)), kept, assume_unique=True)
    if roominess < FAR:  # most would find no place, so try only the first in each small block
        blocks = (y[others] // 2 * size.width + x[others] // 4).astype(int)
        others = others[np.sort(np.unique(blocks, return_index=True)[1])]
    order = np.append(kept, others)
    certain = len(order) if roominess >= ROOMY else len(kept)

    taken = [0] * (size.height + 1)  # a row's bits are its columns
    words: list[int] = []
    labels: list[int] = []
    for turn, (left, row, width) in enumerate(zip(*wanted[order].T.tolist(), strict=True)):
        bits = ((1 << width + GAP) - 1) << left
        if taken[row] & bits and turn < certain:
            row = _nearest_free_row(taken, bits, row, size.height)
        if not taken[row] & bits:
            taken[row] |= bits
            if roominess < FAR:  # landmarks leave the density dots in sight
                taken[row - 1] |= bits
                taken[row + 1] |= bits
            words.append(turn)
            labels += left, row, width
    return Sheet(zoom, size, order[words], np.array(labels, np.int64).reshape(-1, 3))


def _nearest_free_row(taken: list[int], bits: int, row: int, height: int) -> int:
    for distance in range(1, height):
        for other in row + distance, row - distance:
            if 0 <= other < height and not taken[other] & bits:
                return other
    return row


def _roominess(atlas: Atlas, room: Size, zoom: int) -> float:
    needed = int((_widths(atlas) + GAP).sum())
    return room.area * 4**zoom / needed if needed else math.inf


@lru_cache(maxsize=1)
def _widths(atlas: Atlas) -> Ints:
    widths = [len(word) if word.isascii() else cell_len(visible(word)) for word in atlas.words]
    return np.array(widths, int).clip(1, MAX_LABEL)


def _span(size: Size) -> Ints:
    return np.maximum(np.array(size) - 2 * MARGIN - 1, 1)


def _to_cells(points: ArrayLike, size: Size) -> Floats:
    return MARGIN + (np.asarray(points) + 1) / 2 * _span(size)
