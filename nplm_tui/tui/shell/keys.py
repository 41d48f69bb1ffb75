"""The app's own actions. The bindings, the palette and the help are all made from this list."""

from collections.abc import Iterator
from dataclasses import dataclass

from textual.binding import Binding

from nplm_tui.core.predict.sampling import PRESETS
from nplm_tui.tui.shell.tabs import TABS
from nplm_tui.tui.widgets.view import View


@dataclass(frozen=True)
class Action:
    title: str
    action: str
    key: str = ""
    about: str = ""


ACTIONS = (
    Action("Generate a paragraph", "generate", "ctrl+g"),
    Action("Add one word", "one_word", "ctrl+n"),
    Action("Stop, or go back to the tab's first view", "escape", "escape"),
    Action("Undo", "undo", "ctrl+z"),
    Action("Replay the last paragraph from its seed", "replay", "ctrl+r"),
    Action("Clear the text", "clear", "ctrl+l"),
    Action("Copy the text", "copy", "ctrl+y"),
    Action("Save the text to a file", "save", "ctrl+s"),
    Action("Restore last time's text and settings; again for the time before", "restore", "f5"),
    Action("Forget saved work: delete the text and settings of every visit", "forget"),
    Action("Raise the temperature", "temperature(1)", "pageup"),
    Action("Lower the temperature", "temperature(-1)", "pagedown"),
    Action("Next tab", "next_tab", "ctrl+t"),
    Action("Next view of this tab", "next_view", "ctrl+o"),
    Action("Tour: start, or go to the next step", "tour(1)", "f2"),
    Action("Tour: go back a step", "tour(-1)", "f3"),
    Action("Tour: end", "tour(0)", "f4"),
    Action("Help", "help", "f1"),
    Action("Quit", "quit", "ctrl+q"),
    Action("Switch between dark and light", "toggle_dark"),
    Action("Choose a theme", "change_theme"),
    *(
        Action(f"Set the {name.replace('_', '-')}", f"set('{name}')")
        for name in ("temperature", "top_k", "top_p", "min_p", "mix", "seed")
    ),
    Action(
        "Switch tidy on or off: no starts of rare words, quotes, brackets or repeats", "set('tidy')"
    ),
    *(Action(f"Use the {name} preset", f"preset('{name}')") for name in PRESETS),
)
BINDINGS = [
    Binding(each.key, each.action, each.title, show=False, priority=True)
    for each in ACTIONS
    if each.key
]


# With priority, the focus has moved before the next of several quick keys is delivered.
FOCUS_BINDINGS = [
    Binding("tab", "focus_next", show=False, priority=True),
    Binding("shift+tab", "focus_previous", show=False, priority=True),
]


def view_actions(view: type[View]) -> Iterator[Action]:
    for base in view.__mro__[: view.__mro__.index(View)]:
        for binding in vars(base).get("BINDINGS", ()):
            yield Action(
                binding.tooltip or binding.description, binding.action, binding.key.split(",")[0]
            )


def every_action() -> Iterator[Action]:
    yield from ACTIONS
    for tab, views in TABS.items():
        for view in views:
            yield Action(f"{tab}: {view.TITLE}", f"open('{view.TITLE}')", about=view.ABOUT)
            for each in view_actions(view):
                if not each.action.startswith("app.open"):
                    yield Action(
                        f"{view.TITLE}: {each.title}",
                        f"in_view({view.TITLE!r}, {each.action!r})",
                        each.key,
                    )


def key_name(key: str) -> str:
    names = {
        "pageup": "PgUp",
        "pagedown": "PgDn",
        "escape": "Esc",
        "left": "←",
        "right": "→",
        "slash": "/",
    }
    names |= {"left_square_bracket": "[", "right_square_bracket": "]"}
    return names.get(key) or (key.title() if len(key) > 1 else key)
