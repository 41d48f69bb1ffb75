"""All that a user can ask for by name. The keys, the palette and the help are made from this."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from textual.binding import Binding, BindingType
from textual.command import DiscoveryHit, Hit, Hits, Provider
from textual.keys import format_key

from nplm_tui.core.predict.sampling import PRESETS, SETTINGS
from nplm_tui.files.lesson_file import BUNDLED
from nplm_tui.tui.shell.screen import MainScreen
from nplm_tui.tui.state.state import State
from nplm_tui.tui.views import AnyView
from nplm_tui.tui.widgets.drawing import line
from nplm_tui.tui.widgets.view import View

KEY_NAMES = {"pageup": "PgUp", "pagedown": "PgDn", "escape": "Esc", "enter": "Enter"}


@dataclass(frozen=True)
class Command:
    title: str
    action: str  # in Textual's notation
    keys: str = ""  # with commas between them
    about: str = ""
    yields: bool = False  # may the focused widget use the key for something of its own?
    needs_model: bool = True  # or it also makes sense with --vectors

    @property
    def key_names(self) -> str:
        def name(key: str) -> str:
            return KEY_NAMES.get(key) or format_key(key).title()

        keys = filter(None, self.keys.split(","))
        return " or ".join("+".join(map(name, key.split("+"))) for key in keys)


# Of each command's keys, one works on a MacBook in Terminal.app, which lacks PgUp and sends
# nothing useful for Shift with F5 to F12. One works in VS Code, which keeps Ctrl+F, G, P and Q,
# F1, F3 and F5 for itself. Alt and Ctrl+Enter do not survive tmux.
anywhere = partial(Command, needs_model=False)
PALETTE = anywhere("Find any action by name", "command_palette", "ctrl+p,f12")
COMMANDS = (
    PALETTE,
    Command("Generate: let the model write", "generate", "ctrl+g,f8", yields=True),
    Command("Add one {unit}", "add_one", "ctrl+n", yields=True),
    Command("Replay: generate again from the same seed", "replay", "ctrl+r", yields=True),
    anywhere("Stop, or go back", "escape", "escape", yields=True),
    Command("Undo", "undo", "ctrl+z", yields=True),
    anywhere("Clear the text or the field", "clear", "ctrl+l", yields=True),
    Command("Copy the text", "copy", "ctrl+y"),
    Command("Save the text to a file", "save", "ctrl+s", yields=True),
    Command("Restore last time's work; again for the time before", "restore", "f5,shift+f5"),
    Command("Forget saved work: delete the text and settings of every visit", "forget"),
    Command("Raise the temperature", "temperature(1)", "shift+right,pageup"),
    Command("Lower the temperature", "temperature(-1)", "shift+left,pagedown"),
    Command("Choose a style, or change the filters", "settings", "ctrl+f,shift+f8"),
    Command("Switch to the next model", "next_model", "ctrl+d"),
    Command("Choose a model, or open a model's file", "models"),
    Command("Next tab", "next_tab", "ctrl+t"),
    anywhere("Next view of this tab", "next_view", "ctrl+o"),
    Command("Start the tour, or go to a lesson's next step", "step(1)", "f2"),
    Command("Go back a step in the lesson", "step(-1)", "f3,shift+f2"),
    Command("Choose a lesson, or end the one that is open", "lessons", "f4"),
    *(Command(f"Lesson: {name}", f"lesson({name!r})") for name in BUNDLED),
    Command("Lesson: open a file", "lesson_file"),
    Command("Add this screen to a lesson, as a step", "add_step", "f7"),
    anywhere("Save this screen as an SVG picture, for slides", "save_screen", "f6,shift+f7"),
    anywhere("Help", "help", "f1,f9"),
    anywhere("Quit", "quit", "ctrl+c,ctrl+q,f10"),
    anywhere("Switch between dark and light", "toggle_dark"),
    anywhere("Choose a theme", "change_theme"),
    *(
        Command(
            f"Switch {each.label} on or off" if each.is_switch else f"Set the {each.label}",
            f"set({each.name!r})",
            about=each.about,
        )
        for each in SETTINGS.values()
    ),
    Command("Set the seed", "seed"),
    *(Command(f"Use the {name} style (preset)", f"preset({name!r})") for name in PRESETS),
)
NEED_A_MODEL = {each.action.partition("(")[0] for each in COMMANDS if each.needs_model}
BINDINGS: list[BindingType] = [
    *(
        # Ctrl+C copies a selection, where there is one.
        Binding(key, each.action, show=False, priority=not each.yields and key != "ctrl+c")
        for each in COMMANDS
        for key in filter(None, each.keys.split(","))
    ),
    # With priority, the focus has moved before the next of several quick keys is delivered.
    Binding("tab", "focus_next", show=False, priority=True),
    Binding("shift+tab", "focus_previous", show=False, priority=True),
]


def usable_commands(state: State) -> list[Command]:
    return [each for each in COMMANDS if not (each.needs_model and state.own_vectors)]


def view_commands(view: type[AnyView]) -> Iterator[Command]:
    for base in view.__mro__[: view.__mro__.index(View)]:
        for binding in vars(base).get("BINDINGS", ()):
            if title := binding.tooltip or binding.description:
                yield Command(title, binding.action, binding.key.split(",")[0])


class Palette(Provider):
    """Every action by name, with the open view's listed first."""

    async def discover(self) -> Hits:
        for title, run, hint in self._entries():
            yield DiscoveryHit(line(title), run, title, hint)

    async def search(self, query: str) -> Hits:
        matcher = self.matcher(query)
        for title, run, hint in self._entries():
            if score := matcher.match(title):
                yield Hit(score, matcher.highlight(title), run, help=hint)

    def _entries(self) -> Iterator[tuple[str, Callable[[], object], str]]:
        assert isinstance(self.screen, MainScreen)
        state, shown = self.screen.store.state, type(self.screen.view)
        commands = usable_commands(state)
        commands.remove(PALETTE)
        for tab in self.screen.tabs:
            for view in tab.views:
                title = f"{tab.title}: {view.TITLE}"
                commands.append(Command(title, f"open({view.ID!r})", about=view.ABOUT))
                at = 0 if view is shown else len(commands)
                commands[at:at] = [
                    Command(
                        f"{view.TITLE}: {each.title}",
                        f"in_view({view.ID!r}, {each.action!r})",
                        each.keys,
                    )
                    for each in view_commands(view)
                ]
        for each in commands:
            hint = state.worded(each.about) or each.key_names.replace("[", r"\[")  # it is markup
            yield state.worded(each.title), partial(self.app.run_action, each.action), hint
