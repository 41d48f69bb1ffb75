"""Asking for a line, a yes, or a file to write."""

import os
from collections.abc import Callable
from pathlib import Path

from textual.app import ComposeResult
from textual.binding import Binding
from textual.dom import DOMNode
from textual.screen import ModalScreen
from textual.widgets import Input

from nplm_tui.tui.widgets.drawing import line
from nplm_tui.tui.widgets.field import PlainInput
from nplm_tui.tui.widgets.notice import as_notice


class Question(ModalScreen[None]):
    """Asks for one line, and hands it over unless Esc is pressed."""

    BINDINGS = [Binding("escape", "dismiss", "Cancel")]

    def __init__(self, question: str, default: str, answered: Callable[[str], None]) -> None:
        super().__init__()
        self._question, self._default, self._answered = question, default, answered

    def compose(self) -> ComposeResult:
        box = PlainInput(self._default)
        box.border_title = line(self._question)
        box.border_subtitle = line("Enter accepts · Esc cancels")
        yield box

    def on_input_submitted(self, event: Input.Submitted) -> None:
        event.stop()
        if self.is_active:
            self.dismiss()
            self._answered(event.value.strip())


def ask(node: DOMNode, question: str, default: str, then: Callable[[str], object]) -> None:
    """An empty answer is the same as Esc."""

    def answered(answer: str) -> None:
        if answer:
            with as_notice(node):
                then(answer)

    node.app.push_screen(Question(question, default, answered))


def confirm(node: DOMNode, warning: str, then: Callable[[], object]) -> None:
    ask(
        node,
        f"{warning} Type yes to go on",
        "",
        lambda answer: answer.lower() in ("y", "yes") and then(),
    )


def ask_for_file(
    node: DOMNode, question: str, default: str, write: Callable[[Path], object]
) -> None:
    ask(node, question, default, lambda name: confirm_replacing(node, typed_path(name), write))


def confirm_replacing(node: DOMNode, path: Path, write: Callable[[Path], object]) -> None:
    if os.path.lexists(path):
        confirm(node, f"{path.name} exists, and will be replaced.", lambda: write(path))
    else:
        write(path)


def typed_path(text: str) -> Path:
    """A path as people type it, or as a terminal quotes one that was dropped on it."""
    return Path(os.path.expanduser(text.strip("'\"")))  # noqa: PTH111 (Path's raises on ~nobody)
