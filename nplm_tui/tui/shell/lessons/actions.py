"""All that a user can do with lessons."""

import asyncio
from dataclasses import replace
from functools import cache, partial

from textual.dom import DOMNode

from nplm_tui.display import visible
from nplm_tui.errors import QueryError
from nplm_tui.files.lesson_file import BUNDLED, Lesson, append_step, bundled_lesson, read_lesson
from nplm_tui.files.model_file import bundled_path
from nplm_tui.files.paths import typed_path
from nplm_tui.language_model import LanguageModel, load
from nplm_tui.tui.shell.lessons.dialogs import LessonMenu, NewStep
from nplm_tui.tui.shell.lessons.player import SetAside, StepInPlay
from nplm_tui.tui.shell.lessons.steps import PANEL, check_step, step_showing
from nplm_tui.tui.shell.main_screen import MainScreen
from nplm_tui.tui.shell.streamer import Streamer
from nplm_tui.tui.shell.tabs import HOME
from nplm_tui.tui.state.workspace import Workspace
from nplm_tui.tui.widgets.dialogs import Answer, ask
from nplm_tui.tui.widgets.notice import as_notice
from nplm_tui.tui.widgets.paths import PathSuggester


class Lessons:
    def __init__(self, main: MainScreen, workspace: Workspace, streamer: Streamer) -> None:
        self._main, self._workspace, self._streamer = main, workspace, streamer
        self._box = main.lesson_box
        self._load = cache(load)
        self._file = "lesson.toml"  # the last that was named
        self.set_aside: SetAside | None = None
        self._written: list[str] = []  # in the steps that have been left

    # What the user writes

    @property
    def written(self) -> str:
        """Every step's text that the user has changed, a paragraph each."""
        place = self._box.place
        return "\n".join(dict.fromkeys(self._written + (place.written if place else [])))

    def forget_written(self) -> None:
        self._written.clear()
        if place := self._box.place:
            place.forget_written()

    def _leave_step(self) -> None:
        self._streamer.stop()
        if place := self._box.place:
            self._written += place.written
        self._box.place = None

    # Playing

    async def play(self, lesson: Lesson, index: int = 0) -> None:
        step, pages = lesson.steps[index], self._main.pages
        set_aside = self.set_aside or SetAside.of(self._workspace)
        model = await self._model(step.model, set_aside.models.loaded)
        self._leave_step()
        self.set_aside = set_aside
        place = StepInPlay(self._workspace, lesson, index, model)
        await pages.show(step.view or HOME)
        pages.view.reset()
        self._box.show(place)
        await self._main.open(pages.view.ID, typing=step.focus != PANEL)
        pages.view.point_at(0)
        if place.left_out:
            self._say(f"This model cannot follow {' or '.join(place.left_out)}.")

    async def move(self, by: int) -> None:
        """With no lesson open, going on starts the tour."""
        place = self._box.place
        if place is None:
            if by > 0:
                await self.play_bundled("tour")
        elif by > 0 and place.is_last:
            await self.end()
            back = "Back to your own text", "Everything is as you left it.", lambda: None
            title = f"{place.lesson.title}: finished. What next?"
            self._offer(title, back, but=place.lesson)
        else:
            await self.play(place.lesson, max(place.index + by, 0))

    async def choose_or_end(self) -> None:
        if self.set_aside:
            await self.end()
        else:
            self._offer("Lessons")

    async def play_bundled(self, name: str) -> None:
        await self.play(bundled_lesson(name, check_step))

    def ask_for_file(self) -> None:
        async def open_file(name: str) -> None:
            with as_notice(self._main):
                self._file = name
                await self.play(await asyncio.to_thread(read_lesson, typed_path(name), check_step))

        later = partial(self._main.app.call_later, open_file)
        ask(self._main, "The lesson file to open", self._file, later, PathSuggester())

    def note_action(self, action: object, owner: DOMNode | None) -> None:
        """Any key, click or command of the open view's own, but for moving its cursor."""
        place, view = self._box.place, self._main.pages.view
        is_own = owner is view and not str(action).startswith(("move(", "app."))
        if is_own and place and (place.step.view or HOME) == view.ID:
            place.note_panel_key()
            self._box.redraw()

    async def _model(self, name: str, own: LanguageModel) -> LanguageModel:
        path = bundled_path(name) if name else own.path
        return own if path == own.path else await asyncio.to_thread(self._load, path)

    async def end(self) -> None:
        set_aside, self.set_aside = self.set_aside, None
        self._leave_step()
        self._box.show(None)
        if set_aside:
            set_aside.put_back(self._workspace)
        self._main.pages.reset()
        await self._main.open(HOME, typing=True)

    def _offer(
        self, title: str, *first: tuple[str, str, Answer], but: Lesson | None = None
    ) -> None:
        lessons = {name: bundled_lesson(name, check_step) for name in BUNDLED}
        run = self._main.app.run_action
        choices = [
            (each.title, each.about, partial(run, f"lesson({name!r})"))
            for name, each in lessons.items()
            if each != but
        ]
        own = "A lesson file…", "F7 adds any screen to a lesson of your own.", self.ask_for_file
        self._main.app.push_screen(LessonMenu(title, [*first, *choices, own]))

    # Making

    def add_step(self) -> None:
        state, pages = self._workspace.snapshot(), self._main.pages

        def add(title: str, say: str, name: str) -> None:
            if not name:
                raise QueryError("Name the lesson's file, such as lesson.toml.")
            path = typed_path(name)
            lesson = append_step(path, replace(step, title=title, say=say), check_step)
            self._file = name
            caveats = [
                *["It names no model, so open it with this one."] * (not step.model),
                *["Teaching is not kept."] * bool(state.taught),
            ]
            self._say(f"Added step {len(lesson.steps)} to {path}. F4 opens it.", *caveats)

        step = step_showing(state, pages)
        self._main.app.push_screen(NewStep(self._file, step.title, add))

    def _say(self, *sentences: str) -> None:
        self._main.app.notify(visible(" ".join(sentences)), markup=False)
