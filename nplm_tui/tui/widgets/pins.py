"""Words that the user follows from view to view, however far down the list they are."""

from typing import Any

from textual.binding import Binding
from textual.content import Content

from nplm_tui.core.predict.prediction import WordProbability
from nplm_tui.tui.widgets.dialogs import ask
from nplm_tui.tui.widgets.drawing import GAIN, SECOND_BAR, line, probability_row
from nplm_tui.tui.widgets.view import View

PIN = Binding("p", "pin", "Pin", tooltip="Pin a word or phrase to follow it, or unpin it")


def ask_for_pin(view: View[Any], suggestion: str = "") -> None:
    settings = view.workspace.settings
    question = "Type a word or phrase, and its probability will stay in sight."
    question += " Type one that is pinned to unpin it." * bool(settings.pins)
    ask(view, view.worded(question), suggestion, settings.toggle_pin)


def pin_row(pin: WordProbability, scale: float, width: int, style: str = SECOND_BAR) -> Content:
    return pinned(probability_row(pin.word, pin.probability, scale, width, style=style))


def pinned(row: Content) -> Content:
    """The mark stands where a list has its pointer."""
    return line(("◆", GAIN), row[1:])
