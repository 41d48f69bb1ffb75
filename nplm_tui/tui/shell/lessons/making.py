"""What a teacher takes from the screen: a step for a lesson, or a picture for a slide."""

import os
from collections.abc import Callable
from dataclasses import replace
from itertools import count
from pathlib import Path

import regex
from textual.app import App, ComposeResult
from textual.containers import HorizontalGroup, VerticalGroup
from textual.widgets import Button, Input, Static

from nplm_tui.errors import QueryError
from nplm_tui.files.lesson_file import append_step
from nplm_tui.files.paths import typed_path
from nplm_tui.files.safe_write import write_text
from nplm_tui.tui.shell.lessons.player import Player
from nplm_tui.tui.shell.lessons.steps import check_step, step_showing
from nplm_tui.tui.views import AnyView
from nplm_tui.tui.widgets.dialogs import Popup, as_notice, ask_for_file, tell
from nplm_tui.tui.widgets.drawing import QUIET, line
from nplm_tui.tui.widgets.inputs import PathSuggester, PlainInput


def save_screen(app: App[None], stem: str) -> None:
    """The picture is taken before the question covers it."""
    # Rich's template would fetch a font from the web whenever the picture was opened.
    picture = regex.sub(r"@font-face \{.*?\}", "", app.export_screenshot(), count=2, flags=regex.S)

    def save(path: Path) -> None:
        write_text(path, picture)
        tell(app, f"Saved the screen to {path}.")

    names = (f"{stem}-{number}.svg" for number in count(1))
    unused = next(name for name in names if not os.path.lexists(name))
    ask_for_file(app, "Save the screen as an SVG picture", unused, save)


def add_step(view: AnyView, player: Player) -> None:
    step, is_taught = step_showing(view), bool(view.state.taught)

    def add(title: str, say: str, name: str) -> None:
        if not name:
            raise QueryError("Name the lesson's file, such as lesson.toml.")
        path = typed_path(name)
        lesson = append_step(path, replace(step, title=title, say=say), check_step)
        player.file = name
        message = f"Added step {len(lesson.steps)} to {path}. F4 opens it."
        if not step.model:
            message += " It names no model, so open it with this one."
        if is_taught:
            message += " Teaching is not kept."
        tell(view, message)

    view.app.push_screen(NewStep(player.file, step.title, add))


class NewStep(Popup):
    """It stays open after a refusal, so that nothing has to be typed twice."""

    def __init__(self, file: str, title: str, add: Callable[[str, str, str], None]) -> None:
        super().__init__()
        self._add = add
        self._inputs = {
            "The step's title": PlainInput(title, compact=True),
            "What it says": PlainInput(
                "", "such as: {best} leads, at {best_chance}.", compact=True
            ),
            "The lesson file to start or add to": PlainInput(
                file, suggester=PathSuggester(), compact=True
            ),
        }

    def compose(self) -> ComposeResult:
        with VerticalGroup() as box:
            box.border_title = line("Add this screen to a lesson")
            for label, each in self._inputs.items():
                yield Static(line((label, QUIET)))
                yield each
            yield HorizontalGroup(
                Button("Add", compact=True, action="screen.add"),
                Button("Cancel", compact=True, action="screen.close"),
            )

    def on_input_submitted(self, event: Input.Submitted) -> None:
        event.stop()
        if event.input is list(self._inputs.values())[-1]:
            self.action_add()
        else:
            self.focus_next()

    def action_add(self) -> None:
        if self.is_active:  # a second Enter may be on its way
            with as_notice(self):
                self._add(*(each.value.strip() for each in self._inputs.values()))
                self.dismiss()
