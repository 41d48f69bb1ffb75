"""Words that the user follows from view to view, however far down the list they are."""

from textual.binding import Binding
from textual.content import Content
from textual.dom import DOMNode

from nplm_tui.core.predict.prediction import WordProbability
from nplm_tui.tui.state.settings import Settings
from nplm_tui.tui.widgets.dialogs import ask
from nplm_tui.tui.widgets.drawing import GAIN, SECOND_BAR, line, probability_row

PIN = Binding("p", "pin", "Pin", tooltip="Pin a word or phrase to follow it, or unpin it")


def ask_for_pin(node: DOMNode, settings: Settings, suggestion: str = "") -> None:
    question = "Type a word or phrase, and its probability will stay in sight."
    question += " Type one that is pinned to unpin it." * bool(settings.pins)
    ask(node, question, suggestion, settings.toggle_pin)


def pin_row(pin: WordProbability, scale: float, width: int, style: str = SECOND_BAR) -> Content:
    return pinned(probability_row(pin.word, pin.probability, scale, width, style=style))


def pinned(row: Content) -> Content:
    """The mark stands where a list has its pointer."""
    return line(("◆", GAIN), row[1:])
