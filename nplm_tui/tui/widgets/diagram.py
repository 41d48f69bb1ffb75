"""The network as boxes and arrows. Network runs it forwards, and Teach backwards."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from rich.cells import cell_len
from textual.content import Content
from textual.geometry import Region, Size

from nplm_tui.core.arrays import Flags, Floats
from nplm_tui.core.network.explanation import Attribution, ForwardPass
from nplm_tui.core.network.shape import Shape
from nplm_tui.core.text.tokenizer import PAD
from nplm_tui.display import bar, percent, shortened
from nplm_tui.language_model import LanguageModel
from nplm_tui.tui.widgets.canvas import Canvas
from nplm_tui.tui.widgets.drawing import (
    BLANK,
    FAINT,
    HEADING,
    LOSS,
    MARK,
    QUIET,
    clickable,
    line,
    prose,
    waterfall,
)

ABOVE, BELOW, ON = "$text-primary", "$text-primary 50%", "bold $text-success"
WIRE, UNLIT, MANY_OFF = "$foreground 55%", "$foreground 40%", "$foreground 18%"
MIN_WIDTH, MIN_HEIGHT, MAX_HEIGHT = 76, 7, 17
AIRY = 13  # from this height, there is a gap between rows
SUMS = ("fast", "medium", "slow")  # of the memory, by how soon they fade
DOWN, UP = "▼", "▲"

Row = Sequence[tuple[str, str]]  # pieces of text, each with its style


@dataclass(frozen=True)
class Stage:
    name: str
    title: str
    sentence: str
    parts: tuple[str, ...] = ()  # of the diagram, which it lights; with none, all are lit


@dataclass(frozen=True)
class Stages:
    """What ← and → go through. The first has no name, and is the whole diagram."""

    all: Sequence[Stage]
    chosen: str

    def number(self, name: str) -> int:
        return next((n for n, stage in enumerate(self.all) if stage.name == name), 0)

    @property
    def lit(self) -> Stage:
        return self.all[self.number(self.chosen)]

    @property
    def title(self) -> str:
        number = self.number(self.chosen)
        return f"{number} of {len(self.all) - 1}: {self.lit.title}" if number else self.lit.title

    def after(self, name: str, by: int) -> str:
        return self.all[(self.number(name) + by) % len(self.all)].name

    def height(self, room: Size, spare: int) -> int:
        """Of the diagram, if `spare` rows are to be left for a panel. 0 if it does not fit."""
        height = min(room.height - len(prose(self.lit.sentence, room.width)) - spare, MAX_HEIGHT)
        if height >= AIRY and height % 2 == 0:
            height -= 1
        return height if height >= MIN_HEIGHT and room.width >= MIN_WIDTH else 0

    def captioned(self, diagram: list[Content], room: Size) -> list[Content]:
        """The diagram over the lit stage's sentence. With no diagram, a list of the stages."""
        names = (
            clickable(
                line((each.name, f"{MARK} reverse" if each is self.lit else QUIET)),
                f"light({each.name!r})",
            )
            for each in self.all[1:]
        )
        sentence = prose(self.lit.sentence, room.width)
        if len(diagram) >= AIRY and len(diagram) + len(sentence) < room.height:
            sentence = [BLANK, *sentence, BLANK]
        arrow = line((" ▸ " if room.width >= MIN_WIDTH else " ", FAINT))
        return [*(diagram or [arrow.join(names)]), *sentence]


def colour_key(shape: Shape) -> Content:
    memory = "  * our addition to the paper" if shape.memory else ""
    return line(("▁▂▃", BELOW), " below 0  ", ("▄▅▆", ABOVE), " above 0", memory)


def terms(score: Attribution, shape: Shape, width: int) -> list[Content]:
    """A score as the sum of the equation's terms."""
    steps = [(line("b, its bias"), score.bias)]
    if shape.direct:
        steps.append((line("Wx, the direct path"), score.direct))
    if shape.hidden:
        steps.append((line("U tanh(d + Hx)"), score.hidden))
    return waterfall(steps, "y, its score", width)


class Diagram:
    """Draws the wires, x and the hidden layer. The view fills the three tall boxes."""

    def __init__(
        self,
        model: LanguageModel,
        forward: ForwardPass,
        stages: Stages,
        size: Size,
        *,
        is_backward: bool = False,
    ) -> None:
        self._model, self._forward, self._is_backward = model, forward, is_backward
        self._lit = stages.lit.parts
        self._actions = {part: f"light({e.name!r})" for e in stages.all for part in e.parts}
        self._canvas, self._boxes = Canvas(*size), _layout(size)
        self._pitch = 2 if size.height >= AIRY else 1
        self.rows = len(range(1, size.height - 1, self._pitch))  # in each tall box

    def width_of(self, part: str) -> int:
        """Inside a box and its margins."""
        return self._boxes[part].width - 2 - 2 * self._margin(part)

    def fill(self, part: str, title: str, rows: Iterable[Row], foot: str) -> None:
        box = self._frame(part, title, foot)
        for number, row in enumerate(rows):
            self._write(part, box.x + 1 + self._margin(part), 1 + number * self._pitch, row)

    def fill_inputs(self, rows: Sequence[Row] = (), foot: str = "") -> None:
        """Given a row for each token of the window and each sum, or else with their values."""
        forward, width = self._forward, self.width_of("C")
        k, m = forward.rows.shape
        rows = rows or [self._strip(each[:width]) for each in (*forward.rows, *forward.memory)]
        label = self._model.tokenizer.label
        names = ["(none)" if token == PAD else label(token) for token in forward.window.tolist()]
        window = [("C", name, row) for name, row in zip(names, rows, strict=False)]
        is_roomy = self.rows >= len(rows) and width >= 20
        names = [f"{name} memory*" for name in SUMS] if is_roomy else ["memory*"]
        memory = [("memory", name, row) for name, row in zip(names, rows[k:], strict=False)]
        if (extra := k + len(memory) - self.rows) > 0:
            window[: extra + 1] = [("C", f"{extra + 1} more", [("⋮".center(width), QUIET)])]

        box = self._frame("C", "rows of C", foot or f"{m} each")
        room = box.x - box.x // 8 - 1
        for number, (part, name, row) in enumerate(window + memory):
            y, shown = 1 + number * self._pitch, shortened(name, room)
            style = "bold" if part == "C" and name != "(none)" else QUIET
            self._write(part, room - cell_len(shown), y, [(shown, style)])
            self._wire(part, room + 1, box.x, y)
            self._write(part, box.x + 1 + self._margin("C"), y, row)

    def bar_row(self, part: str, fraction: float, share: float, style: str) -> Row:
        """A bar, and a percentage beside it."""
        figure = percent(share, 7)
        filled = bar(fraction, self.width_of(part) - max(len(figure), 5) - 1).rstrip() or "▏"
        return [(filled, style), (f" {figure}", "")]

    def token_row(self, token: int, figure: str, style: str = "", ink: str = QUIET) -> Row:
        room = self.width_of("y") - len(figure)
        name = shortened(self._model.tokenizer.label(token), room - 1)
        return [(name + " " * (room - cell_len(name)), style), (figure, ink)]

    def lines(self) -> list[Content]:
        x, shape, boxes = self._forward.x, self._model.network.shape, self._boxes
        spine, width = boxes["x"].y + 1, self.width_of("x")
        self._frame("x", "x", f"{len(x):,}")
        sample = self._strip(x[:width])
        self._write("x", boxes["x"].x + 1 + self._margin("x"), spine, sample)
        self._frame("sum")
        self._write("sum", int(boxes["sum"].center[0]) - 1, spine, [("+ b", "bold")])
        for source, part in (("C", "x"), ("sum", "y"), ("y", "softmax")):
            self._wire(part, boxes[source].right, boxes[part].x, spine)
        if shape.direct:
            self._wire("W", boxes["x"].right, boxes["sum"].x, spine)
            self._write("W", (boxes["x"].right + boxes["sum"].x - 3) // 2, spine, [(" W ", "bold")])
        if shape.hidden:
            self._draw_hidden_path()
        return self._canvas.lines()

    def _draw_hidden_path(self) -> None:
        is_on, ink = self._forward.hidden > 0, self._wire_ink("hidden")
        box = self._frame("hidden", "tanh", f"{is_on.sum():,} of {len(is_on):,} on")
        heads = (UP, DOWN) if self._is_backward else (DOWN, UP)
        for source, letter, head in zip(("x", "sum"), "HU", heads, strict=True):
            above = self._boxes[source]
            column, rows = int(above.center[0]), range(above.bottom, box.y)
            for y in rows:
                is_head = y == rows[-1 if head == DOWN else 0]
                self._write("hidden", column, y, [(head if is_head else "│", ink)])
            self._write("hidden", column + 2, rows[len(rows) // 2], [(letter, "bold")])

        # Each unit that is on gets one mark. Where marks would crowd, they are single dots.
        area = box.shrink((1, 2, 1, 2))
        if len(is_on) <= area.area or is_on.sum() <= area.area // 3:
            off = ("·", FAINT) if len(is_on) <= area.area else ("⣿", MANY_OFF)
            cells = [off] * min(len(is_on), area.area)
            for place in _places(is_on, len(cells)):
                cells[place] = "●", ON
            for y in range(area.height):
                self._write("hidden", area.x, area.y + y, cells[y * area.width :][: area.width])
        else:
            down, across = np.divmod(_places(is_on, 8 * area.area), 2 * area.width)
            xs, ys = area.x + across / 2 - 0.25, area.y + down / 4 - 0.375
            self._canvas.dots(xs, ys, self._dimmed("hidden", ON))

    def _strip(self, values: Floats) -> Row:
        """A skyline, whose tallest step starts at about 1.3 standard deviations."""
        edges = np.array([-1.3, -0.6, 0, 0.6, 1.3]) * self._forward.rows.std()
        levels = np.searchsorted(edges, values).tolist()
        return [("▁▂▃▄▅▆"[level], ABOVE if level >= 3 else BELOW) for level in levels]

    def _frame(self, part: str, title: str = "", foot: str = "") -> Region:
        box, is_lit = self._boxes[part], part in self._lit
        self._canvas.box(box, MARK if is_lit else self._dimmed(part, WIRE), is_heavy=is_lit)
        labels = (box.y, title, MARK if is_lit else HEADING), (box.bottom - 1, foot, QUIET)
        for y, text, style in labels:
            padded = f" {text} " if text and len(text) + 4 <= box.width else text
            self._write(part, box.x + (box.width - len(padded)) // 2, y, [(padded, style)])
        return box

    def _wire(self, part: str, start: int, end: int, y: int) -> None:
        shaft = ("┄" if part == "memory" else "─") * (end - start - 1)
        arrow = f"◀{shaft}" if self._is_backward else f"{shaft}▶"
        self._write(part, start, y, [(arrow, self._wire_ink(part))])

    def _write(self, part: str, x: int, y: int, row: Row) -> None:
        for text, style in row:
            self._canvas.text(x, y, text, self._dimmed(part, style), self._actions.get(part, ""))
            x += cell_len(text)

    def _dimmed(self, part: str, style: str) -> str:
        is_dimmed = self._lit and part not in self._lit and style != MANY_OFF
        return UNLIT if is_dimmed else style

    def _wire_ink(self, part: str) -> str:
        return LOSS if self._is_backward else MARK if part in self._lit else ABOVE

    def _margin(self, part: str) -> int:
        return 1 if self._boxes[part].width >= 18 else 0


def _layout(size: Size) -> dict[str, Region]:
    """Each length grows in step with the room, from that for 80 columns to that for 160."""
    width, height = size

    def grown(small: int, large: int) -> int:
        return round(np.interp(width, (76, 156), (small, large)))

    gap, y_width, last_width = grown(2, 6), grown(19, 22), grown(13, 26)
    table = Region(grown(9, 18), 0, grown(11, 28), height)
    softmax = Region(width - last_width, 0, last_width, height)
    y = Region(softmax.x - grown(1, 5) - y_width, 0, y_width, height)
    left, right, top = table.right + gap, y.x - gap, 1 if height >= AIRY else 0
    below = top + (6 if height > AIRY else 5 if height == AIRY else 4)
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
