"""Probabilities as bars under an axis, and the words that the user has pinned to them."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import count
from typing import Any

from textual.binding import Binding
from textual.content import Content

from nplm_tui.display import bar, percent
from nplm_tui.tui.widgets.dialogs import ask
from nplm_tui.tui.widgets.drawing import GAIN, MAX_BAR, QUIET, label, line
from nplm_tui.tui.widgets.view import View

FIGURE = 7  # cells kept for the figure after the longest bar
BETWEEN_TICKS = 8  # cells, at least
MIN_SCALE = 1e-3

PIN = Binding("asterisk", "pin", "Pin", tooltip="Pin a word to keep it in sight, or unpin it")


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
        return cls(width, max(math.sqrt(max(probabilities, default=1)), MIN_SCALE))

    @property
    def left(self) -> int:
        """The width of the names."""
        return 14 if self.width < 50 else 16 if self.width < 70 else 18

    @property
    def room(self) -> int:
        return max(min(self.width - self.left - FIGURE, MAX_BAR), 1)

    def axis(self) -> Content:
        """Each mark stands where a bar of that probability ends."""
        least = self.scale * BETWEEN_TICKS / self.room
        steps = (m * 10.0**power for power in count(-5) for m in (1, 2, 5))
        step = next(each for each in steps if each >= least)
        marks = ""
        for n in range(int(self.scale / step + 1e-6) + 1):
            marks = marks.ljust(round(n * step / self.scale * self.room)) + f"▏{100 * n * step:g}%"
        return line((" " * self.left + marks, QUIET))

    def row(self, name: Content, probability: float, style: str, note: str = "") -> Content:
        """A bar with its figure at its end. A note that has no room is left out."""
        filled = bar(probability / self.scale, self.room).rstrip()
        figure = percent(probability, self.width - self.left - len(filled) - 1)
        row = line(name, (filled, style), f" {figure}" if filled else figure)
        if note and row.cell_length + len(note) + 2 <= self.width:
            return line(row, (f"  {note}", QUIET))
        return row

    def name(self, text: str, chosen: bool = False, style: str = "") -> Content:
        return label(text, self.left, chosen, style)

    def pin(self, text: str) -> Content:
        """The name of a pinned word. Its mark stands where a list has its pointer."""
        return line(("◆", GAIN), self.name(text)[1:])


def ask_for_pin(view: View[Any, Any], suggestion: str = "") -> None:
    def toggle(word: str) -> None:
        view.state = view.state.with_pin_toggled(word)

    question = "Type anything that could come next, and its probability will stay in sight."
    if view.state.pins:
        question += " Type one that is pinned to unpin it."
    ask(view, question, suggestion, toggle)
