"""Playing a lesson: setting each step up, ticking its task, and offering the next lesson."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from textual.app import ComposeResult
from textual.dom import DOMNode
from textual.widgets import OptionList

from nplm_tui.files.lesson_file import BUNDLED, Lesson, bundled_lesson, read_lesson
from nplm_tui.files.model_file import bundled_path
from nplm_tui.files.paths import typed_path
from nplm_tui.files.saved_work import Work
from nplm_tui.language_model import load
from nplm_tui.tui.shell.lessons.steps import GOALS, PANEL, PICKER, check_step, view_of
from nplm_tui.tui.shell.screen import MainScreen
from nplm_tui.tui.state.state import Playing, State
from nplm_tui.tui.views import HOME
from nplm_tui.tui.widgets.dialogs import Answer, Popup, as_notice, ask, framed, tell
from nplm_tui.tui.widgets.drawing import line
from nplm_tui.tui.widgets.inputs import PathSuggester
from nplm_tui.tui.widgets.view import WORKING, Picture


class Player:
    def __init__(self, main: MainScreen) -> None:
        self._main, self._store = main, main.store
        self.file = "lesson.toml"  # the last that was named
        self._view_before = HOME  # where the user was when the lesson began
        main.store.listeners.append(self._check_task)

    async def play(self, lesson: Lesson, index: int = 0) -> None:
        step = lesson.steps[index]
        start = await asyncio.to_thread(_set_up, self._store.state, lesson, index)
        if not self._store.state.playing:
            self._view_before = self._main.view.ID
        playing = Playing(lesson, index, self._store.state.outside_lesson, start)
        await self._show(replace(start, playing=playing), view_of(step).ID, step.focus)
        if step.view == PICKER:
            await self._main.app.run_action("models")
        left_out = [f'the pin "{pin}"' for pin in step.pins if pin not in start.pins]
        if start.sampling != step.sampling:
            left_out.append("the mix")
        if left_out:
            tell(self._main, f"This model cannot follow {' or '.join(left_out)}.")

    async def play_bundled(self, name: str) -> None:
        await self.play(bundled_lesson(name, check_step))

    async def move(self, by: int) -> None:
        """With no lesson open, going on starts the tour."""
        playing = self._store.state.playing
        if playing is None:
            if by > 0:
                await self.play_bundled("tour")
        elif by > 0 and playing.is_last:
            await self.end()
            back = "Back to your own text", "Everything is as you left it.", lambda: None
            self.offer(f"{playing.lesson.title}: finished. What next?", back, but=playing.lesson)
        else:
            await self.play(playing.lesson, max(playing.index + by, 0))

    async def end(self) -> None:
        await self._show(self._store.state.outside_lesson, self._view_before)

    async def _show(self, state: State, view_id: str, focus: str = "") -> None:
        """No frame shows the new state in the old view, or an old picture under the new step."""
        main = self._main
        with main.app.batch_update():
            await main.open(view_id, typing=focus != PANEL, state=state)
            if main.view.is_working:
                main.view.show(Picture(state.worded(main.view.TITLE), caption=WORKING))
            main.editor.action_go_to_edge(end=True)
            for row in main.section.rows:
                if row.field.id == focus:
                    main.set_focus(row.input)

    def offer(self, title: str, *first: tuple[str, str, Answer], but: Lesson | None = None) -> None:
        lessons = [bundled_lesson(name, check_step) for name in BUNDLED]
        choices = [(e.title, e.about, partial(self.play, e)) for e in lessons if e != but]
        own = "A lesson file…", "F7 adds any screen to a lesson of your own.", self.ask_for_file
        self._main.app.push_screen(LessonMenu(title, [*first, *choices, own]))

    def ask_for_file(self) -> None:
        async def open_file(name: str) -> None:
            with as_notice(self._main):
                self.file = name
                await self.play(await asyncio.to_thread(read_lesson, typed_path(name), check_step))

        later = partial(self._main.app.call_later, open_file)
        ask(self._main, "The lesson file to open", self.file, later, PathSuggester())

    def note_action(self, action: object, owner: DOMNode | None) -> None:
        """Tick a task that waits for any of the view's own keys, other than ↑ and ↓."""
        playing, view = self._store.state.playing, self._main.view
        is_own = owner is view and not str(action).startswith(("move(", "app."))
        if (
            playing
            and is_own
            and playing.step.until == PANEL
            and view_of(playing.step) is type(view)
        ):
            self._tick(playing)

    def _check_task(self) -> None:
        state = self._store.state
        playing = state.playing
        goal = GOALS.get(playing.step.until) if playing else None
        if playing and goal and goal.watched(state) != goal.watched(playing.start):
            self._tick(playing)

    def _tick(self, playing: Playing) -> None:
        """Undoing the change does not take the tick away."""
        if not playing.is_done:
            self._store.state = replace(self._store.state, playing=replace(playing, is_done=True))


def _set_up(now: State, lesson: Lesson, index: int) -> State:
    """The state at the start of a step. It takes over only an open model and its atlas."""
    step = lesson.steps[index]
    path = bundled_path(step.model) if step.model else now.outside_lesson.path
    earlier = {now.path: now, **now.by_model}.get(path)
    state = State.opening(earlier.loaded if earlier else load(path), step.seed)
    if earlier:
        state = replace(state, layout=earlier.layout)
    state = state.with_work(Work(step.text, step.sampling, step.seed, step.pins))
    return view_of(step).changed(replace(state, fields=step.fields, undo=()), **step.choices)


class LessonMenu(Popup):
    """Each choice has a title, a sentence, and what it does."""

    def __init__(self, title: str, choices: Sequence[tuple[str, str, Answer]]) -> None:
        super().__init__()
        self._title, self._choices = title, choices

    def compose(self) -> ComposeResult:
        with framed(self._title, "↑↓ choose · Enter opens · Esc closes"):
            rows = [line((title, "bold"), f"\n  {about}") for title, about, _ in self._choices]
            yield OptionList(*rows, compact=True)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        event.stop()
        if self.is_active:
            self.dismiss()
            self.app.call_later(self._choices[event.option_index][-1])
