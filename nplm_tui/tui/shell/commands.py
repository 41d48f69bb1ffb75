"""All that a user can ask for by name. The keys, the palette and the help are made from this."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from textual.binding import Binding, BindingType

from nplm_tui.core.predict.sampling import PRESETS, SETTINGS
from nplm_tui.files.lesson_file import BUNDLED
from nplm_tui.tui.shell.tabs import TABS
from nplm_tui.tui.widgets.view import View

KEY_NAMES = {
    "pageup": "PgUp",
    "pagedown": "PgDn",
    "escape": "Esc",
    "left": "←",
    "right": "→",
    "slash": "/",
    "left_square_bracket": "[",
    "right_square_bracket": "]",
}


@dataclass(frozen=True)
class Command:
    title: str
    action: str  # in Textual's notation
    keys: tuple[str, ...] = ()
    about: str = ""

    @property
    def key_names(self) -> str:
        return " or ".join(
            KEY_NAMES.get(key) or (key.title() if len(key) > 1 else key) for key in self.keys
        )


# VS Code's terminal keeps Ctrl+F, G, P and Q, F1, F3 and F5 for itself, so each has a
# second key. Those are function keys: Alt and Ctrl+Enter do not survive tmux.
PALETTE = Command(
    "Find any action by name, in the command palette", "command_palette", ("ctrl+p", "f12")
)
COMMANDS = (
    PALETTE,
    Command("Generate a few sentences", "generate", ("ctrl+g", "f8")),
    Command("Add one word", "one_word", ("ctrl+n",)),
    Command("Stop writing, or go back", "escape", ("escape",)),
    Command("Undo", "undo", ("ctrl+z",)),
    Command("Replay: generate again from the same seed", "replay", ("ctrl+r",)),
    Command("Clear the text", "clear", ("ctrl+l",)),
    Command("Copy the text", "copy", ("ctrl+y",)),
    Command("Save the text to a file", "save", ("ctrl+s",)),
    Command(
        "Restore last time's text and settings; again for the time before",
        "restore",
        ("f5", "shift+f5"),
    ),
    Command("Forget saved work: delete the text and settings of every visit", "forget"),
    Command("Raise the temperature", "temperature(1)", ("pageup",)),
    Command("Lower the temperature", "temperature(-1)", ("pagedown",)),
    Command("Choose a style, or change the filters", "settings", ("ctrl+f", "shift+f8")),
    Command("Switch to the next model", "next_model", ("ctrl+d",)),
    Command("Next tab", "next_tab", ("ctrl+t",)),
    Command("Next view of this tab", "next_view", ("ctrl+o",)),
    Command("Start the tour, or go to a lesson's next step", "step(1)", ("f2",)),
    Command("Go back a step in the lesson", "step(-1)", ("f3", "shift+f2")),
    Command("Choose a lesson, or end the one that is open", "lessons", ("f4",)),
    *(Command(f"Lesson: {name}", f"lesson({name!r})") for name in BUNDLED),
    Command("Lesson: open a file", "lesson_file"),
    Command("Add this screen to a lesson, as a step", "add_step", ("f7",)),
    Command("Save this screen as an SVG picture, for slides", "save_screen", ("shift+f7",)),
    Command("Help", "help", ("f1", "f9")),
    Command("Quit", "quit", ("ctrl+q", "f10")),
    Command("Switch between dark and light", "toggle_dark"),
    Command("Choose a theme", "change_theme"),
    *(
        Command(
            f"Switch {each.label} on or off" if each.is_switch else f"Set the {each.label}",
            f"set({each.name!r})",
            about=each.about,
        )
        for each in SETTINGS.values()
    ),
    Command("Set the seed", "seed"),
    *(Command(f"Use the {name} style (preset)", f"preset('{name}')") for name in PRESETS),
)
BINDINGS: list[BindingType] = [
    *(
        Binding(",".join(each.keys), each.action, each.title, show=False, priority=True)
        for each in COMMANDS
        if each.keys
    ),
    # With priority, the focus has moved before the next of several quick keys is delivered.
    Binding("tab", "focus_next", show=False, priority=True),
    Binding("shift+tab", "focus_previous", show=False, priority=True),
    Binding("ctrl+c", "quit", show=False),
]


def view_commands(view: type[View[Any]]) -> Iterator[Command]:
    for base in view.__mro__[: view.__mro__.index(View)]:
        for binding in vars(base).get("BINDINGS", ()):
            title, key = binding.tooltip or binding.description, binding.key.split(",")[0]
            yield Command(title, binding.action, (key,))


def palette_commands() -> Iterator[Command]:
    yield from (each for each in COMMANDS if each is not PALETTE)
    for tab in TABS:
        for view in tab.views:
            yield Command(f"{tab.title}: {view.TITLE}", f"visit({view.ID!r})", about=view.ABOUT)
            for each in view_commands(view):
                if not each.action.startswith("app.open"):
                    action = f"in_view({view.ID!r}, {each.action!r})"
                    yield Command(f"{view.TITLE}: {each.title}", action, each.keys)
