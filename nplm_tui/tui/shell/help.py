"""The help screen: the view that is open, then every key and every view."""

from collections.abc import Iterable

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Static

from nplm_tui.tui.shell.keys import ACTIONS, Action, key_name, view_actions
from nplm_tui.tui.shell.tabs import TABS
from nplm_tui.tui.widgets.drawing import BLANK, HEADING, MARK, line
from nplm_tui.tui.widgets.view import View

MOVING = (
    Action("Move between the text, the panel and the controls", "", "Tab"),
    Action("The command palette, which has every action", "", "ctrl+p"),
)
READING = (
    "This is the network of a 2003 paper by Bengio and others. All others has a gauge of its own,"
    " from 0 to 100%. (pad) fills the window when the text is short. A rare word is spelled in"
    " pieces: cat… is a start and …ing a continuation. ¶ ends a paragraph. Dim text is outside the"
    " model's window, and text in italics was written by the model."
)
SAMPLING = (
    "Temperature sharpens or flattens the bars, and the filters strike words out. Top-k keeps a"
    " number of them, top-p a share of the probability, and min-p those near the best. Tidy removes"
    " starts of rare words, quotes, brackets, bare hyphens, and uncommon words that are already in"
    " the window. A preset sets all of these: prose is for readable text."
)


class Help(ModalScreen[None]):
    BINDINGS = [Binding("escape,f1,q", "dismiss", "Close")]

    def __init__(self, view: type[View]) -> None:
        super().__init__()
        self._view = view

    def compose(self) -> ComposeResult:
        own = _keys(view_actions(self._view))
        lines = [line((self._view.TITLE, HEADING)), line(self._view.ABOUT)]
        lines += (
            [line("With the focus on its panel (press Tab), ↑ and ↓ move, and:"), *own]
            if own
            else []
        )
        lines += [BLANK, line(("Everywhere", HEADING)), *_keys([*MOVING, *ACTIONS])]
        lines += [BLANK, line(("Settings", HEADING)), line(SAMPLING)]
        lines += [BLANK, line(("Reading the screen", HEADING)), line(READING)]
        for tab, views in TABS.items():
            lines += [
                BLANK,
                line((tab, HEADING)),
                *(line((f"{view.TITLE}. ", "bold"), view.ABOUT) for view in views),
            ]
        with VerticalScroll() as box:
            box.border_title, box.border_subtitle = line("Help"), line("↑↓ scroll · Esc closes")
            yield Static(Content("\n").join(lines))


def _keys(actions: Iterable[Action]) -> list[Content]:
    return [line((f"  {key_name(each.key):<11}", MARK), each.title) for each in actions if each.key]
