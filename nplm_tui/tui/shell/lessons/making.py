"""What a teacher takes from the screen: a step for a lesson, or a picture for a slide."""

import os
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import Path

import regex
from textual.app import App, ComposeResult
from textual.containers import HorizontalGroup
from textual.widgets import Button, Input, Label, Select

from nplm_tui.errors import QueryError
from nplm_tui.files.lesson_file import Step, append_step
from nplm_tui.files.paths import typed_path
from nplm_tui.files.safe_write import write_text
from nplm_tui.tui.shell.lessons.player import Player
from nplm_tui.tui.shell.lessons.steps import GOALS, check_step, step_showing
from nplm_tui.tui.views import AnyView
from nplm_tui.tui.widgets.dialogs import Popup, as_notice, ask_for_file, framed, tell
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
    shown, is_taught = step_showing(view), bool(view.state.taught)

    def add(step: Step, file: str, lesson_title: str) -> None:
        if not file:
            raise QueryError("Name the lesson's file, such as lesson.toml.")
        path = typed_path(file)
        lesson = append_step(path, step, check_step, lesson_title)
        player.file = file
        message = f"Added step {len(lesson.steps)} to {path}. F4 can open that file."
        if not step.model:
            message += " It names no model, so open it with this one."
        if is_taught:
            message += " Teaching is not kept."
        tell(view, message)

    view.app.push_screen(NewStep(shown, player.file, add))


class NewStep(Popup):
    """It stays open after a refusal, so that nothing has to be typed twice."""

    def __init__(self, step: Step, file: str, add: Callable[[Step, str, str], None]) -> None:
        super().__init__()
        self._step, self._add = step, add
        typed = partial(PlainInput, compact=True)
        self._title = typed(step.title)
        self._say = typed("", "such as: {best} leads, at {best_chance}.")
        self._task_text = typed("", "optional: something for the student to do")
        goals = [(f"the student {goal.meaning}", name) for name, goal in GOALS.items()]
        self._until = Select([("never", ""), *goals], allow_blank=False, compact=True)
        self._lesson_title = typed("", "optional: a new title for the whole lesson")
        self._file = typed(file, suggester=PathSuggester())

    def compose(self) -> ComposeResult:
        rows = {
            "Step's title": self._title,
            "What it says": self._say,
            "Task": self._task_text,
            "Ticked when": self._until,
            "Lesson's title": self._lesson_title,
            "Lesson's file": self._file,
        }
        with framed("Add this screen to a lesson", "Tab goes on · Enter in the last line adds it"):
            for label, widget in rows.items():
                yield HorizontalGroup(Label(line((label, QUIET))), widget, classes="row")
            yield HorizontalGroup(
                Button("Add", compact=True, action="screen.add"),
                Button("Cancel", compact=True, action="screen.close"),
            )

    def on_input_submitted(self, event: Input.Submitted) -> None:
        event.stop()
        if event.input is self._file:
            self.action_add()
        elif event.input is self._task_text and not event.value.strip():
            self.set_focus(self._lesson_title)  # with no task, there is nothing to tick
        else:
            self.focus_next()

    def action_add(self) -> None:
        if self.is_active:  # a second Enter may be on its way
            title, say, task = (e.value.strip() for e in (self._title, self._say, self._task_text))
            until = self._until.selection or ""
            step = replace(self._step, title=title, say=say, task=task, until=until)
            with as_notice(self):
                self._add(step, self._file.value.strip(), self._lesson_title.value.strip())
                self.dismiss()
