"""The help screen: the view that is open, then every key and every view."""

from collections.abc import Iterable

from rich.table import Table
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import VerticalScroll
from textual.widgets import Button, Static

from nplm_tui.core.predict.sampling import PRESETS, SETTINGS
from nplm_tui.tui.shell.commands import Command, usable_commands, view_commands
from nplm_tui.tui.shell.screen import MainScreen
from nplm_tui.tui.widgets.dialogs import Popup, framed

MOVING = Command("Move between the text, the panel and the controls", "", "tab", needs_model=False)
PANEL = "Tab goes to its panel, where these keys work. A letter always goes back to typing."
SECOND_KEYS = "Where several keys are listed, use the one that your terminal passes on."
MODEL = "The model is the neural network of a 2003 paper by Bengio and others. It reads text as {}."
TOKENS = {
    "word": "tokens: whole words, punctuation, and the pieces of rarer words",
    "letter": "tokens, and for this model each token is one letter",
}
PIECES = "cat…  …ing", "The start and the rest of a word that is too rare to be one token."
SIGNS = (
    ("bright text", "The context window: the last few tokens, which the model sees in order."),
    ("fading text", "The model remembers these {unit}s, the older ones more faintly."),
    ("dim text", "The model cannot see this."),
    ("italics", "The model wrote this."),
    ("the dashed line", "Generate draws from the {unit}s above it, in proportion to their bars."),
    ("struck out", "A filter keeps Generate from drawing this {unit} here."),
    ("the strip", "All the bars end to end, from 0 to 100%. The shaded part is all others."),
    ("entropy", "How unsure the model is. Each bit doubles the number of equally likely choices."),
    ("¶", "The end of a paragraph, or of an item in a list."),
    ("(pad)", "What fills the context window when the text is short."),
    ("◆", "Something that you pinned."),
)
STYLE = f"A named choice of the settings below, or --preset in a command: {', '.join(PRESETS)}."
SEED = "The same seed, text and settings always write the same thing."


class Help(Popup):
    BINDINGS = [Binding("f1,f9,q", "close", "Close")]

    def __init__(self, main: MainScreen) -> None:
        super().__init__()
        self._main = main

    def compose(self) -> ComposeResult:
        with framed("Help", "↑↓ scroll · Esc closes"):
            yield VerticalScroll(*self._sections())
            yield Button("Close", compact=True, action="screen.close")

    def _sections(self) -> ComposeResult:
        view, state = type(self._main.view), self._main.store.state
        yield from (self._text(view.TITLE, "heading"), self._text(view.ABOUT))
        if own := list(view_commands(view)):
            yield from (self._text(PANEL, "apart"), self._keys(own))
        yield self._text("Everywhere", "heading")
        yield self._keys([MOVING, *usable_commands(state)])
        yield self._text(SECOND_KEYS)
        if not state.own_vectors:
            settings = [(each.label, each.about) for each in SETTINGS.values()]
            yield self._text("Settings", "heading")
            yield self._terms([("style", STYLE), *settings, ("seed", SEED)])
            yield self._text("Reading the screen", "heading")
            yield self._text(MODEL.format(TOKENS[state.unit]))
            yield self._terms(SIGNS if state.model.kind.is_letters else [*SIGNS, PIECES])
        for tab in self._main.tabs:
            yield self._text(tab.title, "heading")
            yield self._terms((each.TITLE, each.ABOUT) for each in tab.views)

    def _text(self, template: str, classes: str = "") -> Static:
        return Static(self._main.store.state.worded(template), markup=False, classes=classes)

    def _keys(self, commands: Iterable[Command]) -> Static:
        return self._terms((each.key_names, each.title) for each in commands if each.keys)

    def _terms(self, rows: Iterable[tuple[str, str]]) -> Static:
        table = Table.grid(padding=(0, 2))
        table.add_column(width=19, style="bold")
        for row in rows:
            table.add_row(*(Text(self._main.store.state.worded(cell)) for cell in row))
        return Static(table, classes="terms")
