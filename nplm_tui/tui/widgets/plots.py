"""Two small plots in character cells: labelled points, and curves."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from rich.cells import cell_len
from textual.content import Content

from nplm_tui.display import fit
from nplm_tui.tui.widgets.drawing import BAR, QUIET, StyledText, line

BRAILLE_DOTS = ((0x01, 0x08), (0x02, 0x10), (0x04, 0x20), (0x40, 0x80))  # by row and column


@dataclass(frozen=True)
class Point:
    text: str
    x: float
    y: float
    style: str = ""
    mark: str = "•"


def scatter(points: Sequence[Point], width: int, height: int) -> list[Content]:
    """Each label takes the free place nearest its point, so that none overlap."""
    texts = [point.mark + fit(point.text, 24).rstrip() for point in points]
    xs = _spread([point.x for point in points], width - min(max(map(cell_len, texts)), 12))
    ys = _spread([-point.y for point in points], height - 1)
    taken = np.zeros((height, width + 1), bool)
    rows: list[list[tuple[int, str, str]]] = [[] for _ in range(height)]

    for point, text, x, y in zip(points, texts, xs, ys, strict=True):
        size = cell_len(text) + 1  # with a space after it
        blocked = np.lib.stride_tricks.sliding_window_view(taken, size, axis=1).any(axis=2)
        free = np.argwhere(~blocked)
        if len(free):
            row, column = free[np.hypot(2.5 * (free[:, 0] - y), free[:, 1] - x).argmin()]
            taken[row, column : column + size] = True
            rows[row].append((column, text, point.style))

    def draw(labels: list[tuple[int, str, str]]) -> Content:
        parts: list[StyledText] = []
        end = 0
        for column, text, style in sorted(labels):
            parts += [" " * (column - end), (text, style)]
            end = column + cell_len(text)
        return line(*parts)

    return [draw(labels) for labels in rows]


def curve(
    xs: Sequence[float], ys: Sequence[float], width: int, height: int, least: float, most: float
) -> list[str]:
    """A line of braille dots through points whose x runs from 0 to 1."""
    cells = np.zeros((height, width), int)
    if len(xs):
        along = np.linspace(xs[0], xs[-1], 8 * width)
        columns = np.rint(along * (2 * width - 1)).astype(int)
        heights = np.clip((most - np.interp(along, xs, ys)) / (most - least or 1), 0, 1)
        rows = np.rint(heights * (4 * height - 1)).astype(int)
        np.bitwise_or.at(
            cells, (rows // 4, columns // 2), np.array(BRAILLE_DOTS)[rows % 4, columns % 2]
        )
    return ["".join(chr(0x2800 + dots) if dots else " " for dots in row) for row in cells.tolist()]


def graph(
    points: Sequence[tuple[int, float]],
    steps: int,
    width: int,
    height: int,
    *,
    logarithmic: bool = False,
) -> list[Content]:
    """Values against steps, with numbers on both axes. The last row is the axis of steps."""
    scale, unscale = (np.log, np.exp) if logarithmic else (np.asarray, np.asarray)
    ys = scale([value for _, value in points]).tolist()
    least, most, rows = min(ys, default=0), max(ys, default=0), height - 1
    # A number stands at its row's top edge, middle or bottom edge.
    marks = {rows // 2: most - (most - least) * (rows // 2 + 0.5) / rows} if rows > 4 else {}
    marks = (
        marks | {rows - 1: least, 0: most} if most > least else dict.fromkeys([0][: len(ys)], most)
    )
    labels = {row: _figure(float(unscale(value))) for row, value in marks.items()}
    margin = max([4, *map(len, labels.values())])
    across = width - margin - 1
    dots = curve([step / steps for step, _ in points], ys, across, rows, least, most)
    lines = [
        line((f"{labels.get(y, ''):>{margin}}{'┤' if y in labels else '│'}", QUIET), (row, BAR))
        for y, row in enumerate(dots)
    ]
    axis = f" step {steps:,}".rjust(across - 2, "─")
    return [*lines, line((f"{'':{margin}}└0 {axis}", QUIET))]


def _figure(value: float) -> str:
    return f"{value:,.{0 if value >= 100 else 1 if value >= 10 else 2}f}"


def _spread(values: list[float], size: int) -> list[float]:
    least, span = min(values), max(values) - min(values)
    return [size * ((value - least) / span if span > 1e-6 else 0.5) for value in values]
