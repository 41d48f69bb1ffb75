"""The network as boxes and arrows. Network runs it forwards, and Teach backwards."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from rich.cells import cell_len
from textual.content import Content
from textual.geometry import Region, Size

from nplm_tui.core.arrays import Flags, Floats
from nplm_tui.core.network.explanation import ForwardPass
from nplm_tui.core.text.tokenizer import PAD
from nplm_tui.display import bar, percent, shortened
from nplm_tui.language_model import LanguageModel
from nplm_tui.tui.widgets.canvas import Canvas
from nplm_tui.tui.widgets.drawing import FAINT, HEADING, MARK, QUIET, clickable, line, prose

ABOVE, BELOW, ON = "$text-primary", "$text-error 75%", "bold $text-success"
WIRE, UNLIT = "$foreground 55%", "$foreground 40%"
MIN_WIDTH, MIN_HEIGHT, MAX_HEIGHT = 76, 7, 17
SUMS = ("fast", "medium", "slow")  # of the memory, by how soon they fade
DOWN, UP = "▼", "▲"

Row = Sequence[tuple[str, str]]  # pieces of text, each with its style


@dataclass(frozen=True)
class Stage:
    """What ← and → stop at. The one with no name is the whole diagram."""

    name: str
    title: str
    sentence: str
    parts: tuple[str, ...] = ()  # that it lights; with none, all are lit


def find_stage(stages: Sequence[Stage], name: str) -> Stage:
    return next((stage for stage in stages if stage.name == name), stages[0])


def next_stage(stages: Sequence[Stage], name: str, by: int) -> str:
    return stages[(stages.index(find_stage(stages, name)) + by) % len(stages)].name


def trail(stages: Sequence[Stage], lit: Stage) -> Content:
    """The stages in one line, for where the diagram has no room."""
    names = (
        clickable(
            line((each.name, f"{MARK} reverse" if each is lit else QUIET)), f"light({each.name!r})"
        )
        for each in stages[1:]
    )
    return line((" ▸ ", FAINT)).join(names)


def sentence_and_height(stage: Stage, room: Size, spare: int) -> tuple[list[Content], int]:
    """The wrapped sentence, and the diagram's height if `spare` rows are to be left. 0 is none."""
    sentence = prose(stage.sentence, room.width)
    height = min(room.height - len(sentence) - spare, max(room.height * 3 // 7, 8), MAX_HEIGHT)
    return sentence, height if height >= MIN_HEIGHT and room.width >= MIN_WIDTH else 0


def strip(values: Floats, width: int, limit: float) -> Row:
    """The first of some values as a skyline, from ▁ at -limit to ▇ at +limit."""
    shown = values[:width]
    levels = np.clip(np.ceil(3 * np.abs(shown) / (limit or 1)), 1, 3).astype(int).tolist()
    return [
        ("▄▅▆▇"[level], ABOVE) if value > 0 else ("▄▃▂▁"[level if value else 0], BELOW)
        for value, level in zip(shown.tolist(), levels, strict=True)
    ]


def colour_key(*, has_strips: bool, has_memory: bool) -> Content:
    parts = [line(("▁▂▃", BELOW), " below 0  ", ("▅▆▇", ABOVE), " above 0")] if has_strips else []
    if has_memory:
        parts.append(line("* our addition to the paper"))
    return line("  ").join(parts)


def token_name(model: LanguageModel, token: int) -> str:
    return "(none)" if token == PAD else model.tokenizer.label(token)


class Diagram:
    """Draws the wires, x and the hidden layer. The view fills the three tall boxes."""

    def __init__(
        self,
        model: LanguageModel,
        forward: ForwardPass,
        size: Size,
        lit: Collection[str],
        *,
        is_backward: bool = False,
    ) -> None:
        self._model, self._forward, self._lit = model, forward, lit
        self._canvas, self._is_backward = Canvas(*size), is_backward
        self._shape, self._limit = model.network.shape, 2 * float(forward.rows.std())
        self._pitch = 2 if size.height >= 15 else 1
        self.rows = (size.height - 1) // 2 if self._pitch == 2 else size.height - 2
        self._boxes = _layout(size)
        self._spine = self._boxes["x"].y + 1

        # The tokens of the window that there is room for, and the memory's sums.
        k = self._shape.context
        self._sums = min(len(forward.memory), 3 if self.rows >= k + 3 else 1)
        self._left_out = 0 if k + self._sums <= self.rows else k + self._sums + 1 - self.rows
        self.window: list[int] = forward.window[self._left_out :].tolist()

        self._draw_x_and_sum()
        if self._shape.hidden:
            self._draw_hidden()

    def width_of(self, part: str) -> int:
        """Inside a box, and its margins."""
        return self._boxes[part].width - 2 - 2 * self._margin(part)

    def fill(self, part: str, title: str, rows: Iterable[Row], foot: str = "") -> None:
        box = self._frame(part, title, foot)
        for number, row in zip(range(self.rows), rows, strict=False):
            self._write(part, box.x + 1 + self._margin(part), 1 + number * self._pitch, row)

    def fill_inputs(
        self, title: str, foot: str, rows: Sequence[Row] = (), memory: Row = ()
    ) -> None:
        """A row for each token of `window`, and one for the memory. By default, their values."""
        width, forward = self.width_of("C"), self._forward
        rows = rows or [strip(row, width, self._limit) for row in forward.rows[self._left_out :]]
        sums = [memory] if memory else [strip(row, width, self._limit) for row in forward.memory]
        sums = sums[: self._sums]
        entries = (
            [("C", f"{self._left_out} more", [("⋮".center(width), QUIET)])]
            if self._left_out
            else []
        )
        entries += [
            ("C", token_name(self._model, token), row)
            for token, row in zip(self.window, rows, strict=True)
        ]
        names = [f"{name} memory*" for name in SUMS] if len(sums) > 1 else ["memory*"]
        entries += [("memory", name, row) for name, row in zip(names, sums, strict=False)]

        box = self._frame("C", title, foot)
        arrow = "─" * (box.x // 8 - 1)
        for number, (part, name, row) in enumerate(entries):
            y, room = 1 + number * self._pitch, box.x - len(arrow) - 2
            name = shortened(name, room)
            style = "bold" if part == "C" and name != "(none)" else QUIET
            self._write(part, room - cell_len(name), y, [(name, style)])
            self._wire(part, room + 1, box.x, y)
            self._write(part, box.x + 1 + self._margin("C"), y, row)

    def chance(self, probability: float, most: float, style: str) -> Row:
        """A row for the softmax's box."""
        filled = bar(probability / most, self.width_of("softmax") - 7).rstrip() or "▏"
        return [(filled, style), (f" {percent(probability, 7)}", "")]

    def named(self, token: int, figure: str, style: str = "", figure_style: str = "") -> Row:
        """A row for the scores' box."""
        room = self.width_of("y") - len(figure)
        name = shortened(self._model.tokenizer.label(token), room - 1)
        return [(name + " " * (room - cell_len(name)), style), (figure, figure_style)]

    def lines(self) -> list[Content]:
        boxes = self._boxes
        for part, first, second in (
            ("x", "C", "x"),
            ("y", "sum", "y"),
            ("softmax", "y", "softmax"),
        ):
            self._wire(part, boxes[first].right, boxes[second].x, self._spine)
        return self._canvas.lines()

    def _draw_x_and_sum(self) -> None:
        x, width = self._forward.x, self.width_of("x")
        box = self._frame("x", "x", f"{len(x):,}")
        sample = strip(x[:: max(len(x) // width, 1)], width, self._limit)
        self._write("x", box.x + 1 + self._margin("x"), self._spine, sample)
        total = self._frame("sum", "")
        self._write("sum", total.x + total.width // 2 - 1, self._spine, [("+ b", "bold")])
        if self._shape.direct:
            self._wire("W", box.right, total.x, self._spine)
            self._write("W", (box.right + total.x) // 2 - 2, self._spine, [(" W ", "bold")])

    def _draw_hidden(self) -> None:
        is_on, boxes = self._forward.hidden > 0, self._boxes
        box = self._frame("hidden", "tanh", f"{is_on.sum():,} of {len(is_on):,} on")
        heads = (UP, DOWN) if self._is_backward else (DOWN, UP)
        for source, letter, head in zip(("x", "sum"), "HU", heads, strict=True):
            column, rows = (
                boxes[source].x + boxes[source].width // 2,
                range(boxes[source].bottom, box.y),
            )
            for y in rows:
                is_head = y == rows[-1 if head == DOWN else 0]
                self._write("hidden", column, y, [(head if is_head else "│", self._ink("hidden"))])
            self._write("hidden", column + 2, rows[len(rows) // 2], [(letter, "bold")])
        self._draw_units(is_on, box.shrink((1, 2, 1, 2)))

    def _draw_units(self, is_on: Flags, area: Region) -> None:
        """One mark for each unit that is on. Where marks would crowd, they are single dots."""
        ink = ON if self._is_lit("hidden") else UNLIT
        if len(is_on) <= area.area or is_on.sum() <= area.area // 4:
            cells = np.full(min(len(is_on), area.area), "·")
            cells[_places(is_on, len(cells))] = "●"
            for at, cell in enumerate(cells.tolist()):
                y, x = divmod(at, area.width)
                self._write(
                    "hidden", area.x + x, area.y + y, [(cell, ink if cell == "●" else FAINT)]
                )
        else:
            down, across = np.divmod(_places(is_on, 8 * area.area), 2 * area.width)
            self._canvas.dots(area.x + across / 2 - 0.25, area.y + down / 4 - 0.375, ink)

    def _frame(self, part: str, title: str, foot: str = "") -> Region:
        box, is_chosen = self._boxes[part], part in self._lit
        self._canvas.box(box, self._ink(part), is_heavy=is_chosen)
        for y, text, style in (
            (box.y, title, MARK if is_chosen else HEADING),
            (box.bottom - 1, foot, QUIET),
        ):
            text = f" {text} " if text and len(text) + 4 <= box.width else text[: box.width - 2]
            self._write(part, box.x + (box.width - len(text)) // 2, y, [(text, style)])
        return box

    def _wire(self, part: str, start: int, end: int, y: int) -> None:
        shaft = ("┄" if part == "memory" else "─") * (end - start - 1)
        self._write(
            part, start, y, [(f"◀{shaft}" if self._is_backward else f"{shaft}▶", self._ink(part))]
        )

    def _write(self, part: str, x: int, y: int, row: Row) -> None:
        for text, style in row:
            self._canvas.text(
                x, y, text, style if self._is_lit(part) else UNLIT, f"light_part({part!r})"
            )
            x += cell_len(text)

    def _is_lit(self, part: str) -> bool:
        return not self._lit or part in self._lit

    def _ink(self, part: str) -> str:
        return MARK if part in self._lit else UNLIT if self._lit else WIRE

    def _margin(self, part: str) -> int:
        return 1 if self._boxes[part].width >= 18 or part == "y" else 0


def _layout(size: Size) -> dict[str, Region]:
    """Each length grows in step with the room, from that for 80 columns to that for 160."""
    width, height = size

    def grown(small: int, large: int) -> int:
        return round(np.interp(width, (76, 156), (small, large)))

    gap, y_width, last_width = grown(2, 6), grown(16, 21), grown(13, 26)
    table = Region(grown(9, 18), 0, grown(12, 28), height)
    softmax = Region(width - last_width, 0, last_width, height)
    y = Region(softmax.x - grown(1, 5) - y_width, 0, y_width, height)
    left, right, top = table.right + gap, y.x - gap, 1 if height >= 15 else 0
    below = top + (6 if height >= 15 else 4)
    return {
        "C": table,
        "x": Region(left, top, grown(7, 18), 3),
        "sum": Region(right - grown(5, 9), top, grown(5, 9), 3),
        "hidden": Region(left, below, right - left, height - below),
        "y": y,
        "softmax": softmax,
    }


def _places(is_on: Flags, room: int) -> list[int]:
    """A place of its own for each unit that is on. If they would overflow, a sample stands in."""
    if is_on.sum() > room:
        is_on = is_on[:room]
    wanted = np.flatnonzero(is_on) * room // len(is_on)
    rank = np.arange(len(wanted))
    return (np.minimum(np.maximum.accumulate(wanted - rank), room - len(rank)) + rank).tolist()
