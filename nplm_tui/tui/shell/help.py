"""The help screen: the view that is open, then every key and every view."""

from collections.abc import Iterable
from typing import Any

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import VerticalGroup, VerticalScroll
from textual.content import Content
from textual.widgets import Button, Static

from nplm_tui.core.predict.sampling import PRESETS, SETTINGS
from nplm_tui.tui.shell.commands import COMMANDS, Command, view_commands
from nplm_tui.tui.shell.tabs import TABS
from nplm_tui.tui.widgets.dialogs import Popup
from nplm_tui.tui.widgets.drawing import BLANK, HEADING, MARK, hanging, line, prose
from nplm_tui.tui.widgets.view import View
from nplm_tui.tui.widgets.wording import worded

INDENT = 18  # the width of the column of keys and names
MOVING = Command("Move between the text, the panel and the controls", "", ("tab",))
SECOND_KEYS = "Where two keys are listed, the second is for a terminal that keeps the first."
MODEL = "The model is the neural network of a 2003 paper by Bengio and others. It reads text as {}."
TOKENS = {
    "word": "tokens: whole words, punctuation, and the pieces of rarer words",
    "letter": "tokens, and for this model each token is one letter",
}
PIECES = "cat…  …ing", "The start and the rest of a word that is too rare to be one token."
SIGNS = (
    ("bright text", "The context window: the last few tokens, which the model sees in order."),
    ("fading text", "The model remembers these words, the older ones more faintly."),
    ("dim text", "The model cannot see this."),
    ("italics", "The model wrote this."),
    (
        "the dashed line",
        "Generate draws only from the words above it, in proportion to their bars.",
    ),
    ("struck out", "The tidy setting keeps Generate from drawing this word here."),
    ("the strip", "All the bars end to end, from 0 to 100%. The shaded part is all others."),
    ("entropy", "How unsure the model is. Each bit doubles the number of equally likely choices."),
    ("¶", "The end of a paragraph, or of an item in a list."),
    ("(pad)", "What fills the context window when the text is short."),
    ("◆", "A word that you pinned."),
)
STYLE = f"A named choice of the settings below, or --preset in a command: {', '.join(PRESETS)}."
SEED = "The same seed, text and settings always write the same words."


class Help(Popup):
    BINDINGS = [Binding("f1,f9,q", "close", "Close")]

    def __init__(self, view: type[View[Any]], unit: str) -> None:
        super().__init__()
        self._view, self._unit = view, unit

    def compose(self) -> ComposeResult:
        with VerticalGroup() as box:
            box.border_title, box.border_subtitle = line("Help"), line("↑↓ scroll · Esc closes")
            yield VerticalScroll(HelpText(self._view, self._unit))
            yield Button("Close", compact=True, action="screen.close")


class HelpText(Static):
    """Wrapped here, for its width, so that a key's second line hangs under its first."""

    def __init__(self, view: type[View[Any]], unit: str) -> None:
        super().__init__()
        self._view, self._unit = view, unit

    def on_resize(self) -> None:
        self.update(Content("\n").join(help_lines(self._view, self._unit, self.size.width)))


def help_lines(view: type[View[Any]], unit: str, width: int) -> list[Content]:
    def heading(title: str) -> list[Content]:
        return [BLANK, line((worded(title, unit), HEADING))]

    def terms(rows: Iterable[tuple[str, str]], style: str) -> list[Content]:
        return [
            each
            for term, meaning in rows
            for each in hanging(
                line((f"  {worded(term, unit)}", style)), INDENT, worded(meaning, unit), width
            )
        ]

    def keys(commands: Iterable[Command]) -> list[Content]:
        return terms([(each.key_names, each.title) for each in commands if each.keys], MARK)

    settings = [("style", STYLE), *((each.label, each.about) for each in SETTINGS.values())]
    lines = [line((worded(view.TITLE, unit), HEADING)), *prose(worded(view.ABOUT, unit), width)]
    if own := keys(view_commands(view)):
        lines += [
            BLANK,
            *prose("Press Tab to reach its panel. There ↑ and ↓ move, and these keys work:", width),
            *own,
        ]
    lines += [*heading("Everywhere"), *keys([MOVING, *COMMANDS]), *prose(SECOND_KEYS, width)]
    lines += [*heading("Settings"), *terms([*settings, ("seed", SEED)], "bold")]
    lines += [*heading("Reading the screen"), *prose(MODEL.format(TOKENS[unit]), width)]
    lines += terms([*SIGNS, *[PIECES] * (unit == "word")], "bold")
    for tab in TABS:
        lines += heading(tab.title)
        lines += terms([(each.TITLE, each.ABOUT) for each in tab.views], "bold")
    return lines
