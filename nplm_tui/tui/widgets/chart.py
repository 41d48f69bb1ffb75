"""Probabilities as bars under an axis, and the whole budget of 1 as a strip."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import count

from rich.cells import cell_len
from textual.content import Content

from nplm_tui.display import bar, fit, percent
from nplm_tui.tui.widgets.drawing import QUIET, StyledText, label, line

FAINT = "$foreground 35%"
FIGURE = 7  # cells kept for the figure after the longest bar
BETWEEN_TICKS = 8  # cells, at least
SMALLEST_SCALE = 1e-3


@dataclass(frozen=True)
class Chart:
    width: int
    scale: float  # the probability at the end of the axis

    @classmethod
    def holding(cls, probabilities: Iterable[float], width: int) -> "Chart":
        """The axis ends at the square root of the largest probability.

        So no bar overflows and small ones can be told apart, and yet a likelier leader is always
        a longer bar: 4% fills a fifth of the row, 25% half of it, and 100% all.
        """
        return cls(width, max(math.sqrt(max(probabilities, default=1)), SMALLEST_SCALE))

    @property
    def left(self) -> int:
        """The width of the names."""
        return 16 if self.width < 70 else 18

    @property
    def room(self) -> int:
        return self.width - self.left - FIGURE

    def axis(self, corner: str = "") -> Content:
        """Each mark stands where a bar of that probability ends."""
        least = self.scale * BETWEEN_TICKS / self.room
        steps = (m * 10.0**power for power in count(-5) for m in (1, 2, 5))
        step = next(each for each in steps if each >= least)
        marks = ""
        for n in range(int(self.scale / step + 1e-6) + 1):
            marks = marks.ljust(round(n * step / self.scale * self.room)) + f"▏{100 * n * step:g}%"
        return line((fit(corner, self.left) + marks, QUIET))

    def row(self, name: Content, probability: float, style: str, note: str = "") -> Content:
        """A bar with its figure at its end. A note that has no room is left out."""
        filled = bar(probability / self.scale, self.room).rstrip()
        figure = " " * bool(filled) + percent(probability)
        note = f"  {note}" * (len(filled + figure + note) + 2 <= self.width - self.left)
        return line(name, (filled, style), figure, (note, QUIET))

    def name(self, text: str, chosen: bool = False, style: str = "") -> Content:
        return label(text, self.left, chosen, style)

    def rule(self, text: str, aside: str = "") -> Content:
        """A line across the chart that says what it means, and more if there is room."""
        words = f" {text}{aside} " if cell_len(text + aside) + 6 <= self.width else f" {text} "
        rest = "╌" * (self.width - cell_len(words) - 1)
        return line(("╌", FAINT), (words, "$text-secondary"), (rest, FAINT))


def strip(portions: Iterable[tuple[float, str]], rest: str, width: int) -> Content:
    """The bars laid end to end between 0 and 100%, and shading for what they leave.

    A portion is a probability and its style.
    """
    start, end = "0% ", " 100%"
    room, total, at = width - len(start + end), 0.0, 0
    parts: list[StyledText] = []
    for probability, style in portions:
        total += probability
        if size := min(round(total * room), room) - at:
            parts.append(("█" * (size - 1) + "▊", style))  # the gap parts it from the next
            at += size
    name = f" {rest} " * (len(rest) + 4 <= room - at)
    before, odd = divmod(room - at - len(name), 2)
    shading = ("░" * before, FAINT), (name, QUIET), ("░" * (before + odd), FAINT)
    return line((start, QUIET), *parts, *shading, (end, QUIET))
