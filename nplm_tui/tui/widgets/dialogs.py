"""Telling the user of an error, and asking for a line, a choice, or a file to write."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import HorizontalGroup, VerticalGroup
from textual.dom import DOMNode
from textual.notifications import SeverityLevel
from textual.screen import ModalScreen
from textual.suggester import Suggester
from textual.widgets import Button, Input, Static

from nplm_tui.display import visible
from nplm_tui.errors import NplmError
from nplm_tui.files.companions import files_of, with_suffix
from nplm_tui.files.paths import typed_path
from nplm_tui.tui.widgets.drawing import line
from nplm_tui.tui.widgets.inputs import PathSuggester, PlainInput

Answer = Callable[[], object]


def tell(node: DOMNode, message: str, severity: SeverityLevel = "information") -> None:
    """Show a notice, which is never read as markup."""
    node.app.notify(visible(message), severity=severity, markup=False)


@contextmanager
def as_notice(node: DOMNode) -> Iterator[None]:
    """The one place where the app turns an error into a message."""
    try:
        yield
    except NplmError as error:
        tell(node, error.spell(), "warning")


def framed(title: str, keys: str) -> VerticalGroup:
    """The box of a popup, with a title above and its keys below."""
    box = VerticalGroup()
    box.border_title, box.border_subtitle = line(title), keys
    return box


class Popup(ModalScreen[None]):
    """A box over the screen. Esc closes it, and so does a click outside it."""

    BINDINGS = [Binding("escape", "close", "Close")]

    def action_close(self) -> None:
        if self.is_active:
            self.dismiss()

    def on_click(self, event: events.Click) -> None:
        if self.get_widget_at(*event.screen_offset)[0] is self:
            self.action_close()


class Dialog(Popup):
    """A question, perhaps a line to type in, a button for each answer, and Cancel."""

    BINDINGS = [
        Binding("left", "app.focus_previous", show=False),
        Binding("right", "app.focus_next", show=False),
    ]

    def __init__(
        self, question: str, answers: Mapping[str, Answer], box: Input | None = None
    ) -> None:
        super().__init__()
        self._question, self._box = question, box
        self._answers: dict[Button, Answer] = {
            Button(line(label), compact=True): answer
            for label, answer in {**answers, "Cancel": lambda: None}.items()
        }

    def compose(self) -> ComposeResult:
        with VerticalGroup():
            yield Static(line(self._question))
            if self._box:
                yield self._box
            yield HorizontalGroup(*self._answers)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        event.stop()
        self._answer(next(iter(self._answers)))

    def on_button_pressed(self, event: Button.Pressed) -> None:
        event.stop()
        self._answer(event.button)

    def _answer(self, button: Button) -> None:
        if self.is_active:  # a second Enter may be on its way
            self.dismiss()
            with as_notice(self):
                self._answers[button]()


class Confirmation(Dialog):
    """For what cannot be undone. Cancel has the focus, so that a stray Enter loses nothing."""

    AUTO_FOCUS = "Button:last-of-type"


def ask(
    node: DOMNode,
    question: str,
    default: str,
    then: Callable[[str], object],
    suggester: Suggester | None = None,
) -> None:
    """An empty answer is the same as Cancel."""
    box = PlainInput(default, suggester=suggester, compact=True)

    def accept() -> None:
        if answer := box.value.strip():
            then(answer)

    node.app.push_screen(Dialog(question, {"OK": accept}, box))


def choose(node: DOMNode, question: str, answers: Mapping[str, Answer]) -> None:
    """Enter takes the first answer, so that one must lose nothing."""
    node.app.push_screen(Dialog(question, answers))


def confirm(node: DOMNode, warning: str, verb: str, then: Answer) -> None:
    node.app.push_screen(Confirmation(warning, {verb: then}))


def ask_for_file(
    node: DOMNode, question: str, default: str, write: Callable[[Path], object]
) -> None:
    def named(name: str) -> None:
        path = typed_path(name)
        confirm_replacing(node, [path] if os.path.lexists(path) else [], lambda: write(path))

    ask(node, question, default, named, PathSuggester())


def ask_for_model_file(
    node: DOMNode, question: str, default: str, write: Callable[[Path], object]
) -> None:
    """A model's companion files go with it, so they are asked about too."""

    def named(name: str) -> None:
        path = with_suffix(typed_path(name))
        confirm_replacing(node, files_of(path), lambda: write(path))

    ask(node, question, default, named, PathSuggester())


def confirm_replacing(node: DOMNode, existing: Sequence[Path], then: Answer) -> None:
    if not existing:
        then()
        return
    names = ", ".join(path.name for path in existing)
    verb = "exist" if len(existing) > 1 else "exists"
    confirm(node, f"{names} {verb}, and will be replaced.", "Replace", then)
