"""The app routes keys and messages. The main screen and the views do the rest."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from textual import events
from textual.actions import ActionParseResult
from textual.app import App
from textual.dom import DOMNode
from textual.screen import Screen
from textual.widgets import Input

from nplm_tui.core.parallel import use_at_most
from nplm_tui.core.predict.generation import new_seed
from nplm_tui.core.predict.sampling import DEFAULT, SETTINGS, Sampling
from nplm_tui.display import visible
from nplm_tui.errors import FileError
from nplm_tui.files.lesson_file import Lesson
from nplm_tui.files.safe_write import write_text
from nplm_tui.files.saved_work import Work
from nplm_tui.language_model import LanguageModel
from nplm_tui.tui.shell import commands
from nplm_tui.tui.shell.controls import ask_for_seed, ask_for_setting
from nplm_tui.tui.shell.help import Help
from nplm_tui.tui.shell.key_queue import KeyQueue, Typed
from nplm_tui.tui.shell.lessons.actions import Lessons
from nplm_tui.tui.shell.main_screen import MainScreen
from nplm_tui.tui.shell.palette import Palette
from nplm_tui.tui.shell.settings_dialog import SettingsDialog
from nplm_tui.tui.shell.slide import save_screen
from nplm_tui.tui.shell.streamer import Streamer
from nplm_tui.tui.shell.switcher import Switcher
from nplm_tui.tui.shell.tabs import HOME, TABS
from nplm_tui.tui.shell.warm_up import WarmUp
from nplm_tui.tui.state.autosave import SAVE_EVERY, Autosave
from nplm_tui.tui.state.opening import ENGLISH, Opening
from nplm_tui.tui.state.workspace import Workspace
from nplm_tui.tui.views.predict.futures import FuturesView
from nplm_tui.tui.widgets.dialogs import ask_for_file, confirm
from nplm_tui.tui.widgets.notice import as_notice
from nplm_tui.tui.widgets.view import View

UNSAVED = "Unsaved teaching will be lost."
T = TypeVar("T")


class NplmApp(App[None]):
    TITLE = "nplm-tui"
    CSS_PATH = "app.tcss"
    COMMANDS = {Palette}
    BINDINGS = commands.BINDINGS

    def __init__(
        self,
        model: LanguageModel,
        text: str | None = None,
        sampling: Sampling = DEFAULT,
        seed: int | None = None,
        lesson: Lesson | None = None,
        opening: Opening = ENGLISH,
    ) -> None:
        super().__init__()
        seed = new_seed() if seed is None else seed
        self.workspace = Workspace(model, opening.text if text is None else text, sampling, seed)
        self.workspace.fields.replace(opening.fields)
        self._example = opening.text if text is None else None  # until the first Generate
        self.streamer = Streamer(self, self.workspace)
        self.autosave = Autosave(replace(self.workspace.work, text=opening.text))
        self.main = MainScreen(self.workspace, self.streamer, self.autosave)
        self.pages = self.main.pages
        self.lessons = Lessons(self.main, self.workspace, self.streamer)
        if lesson:
            self.main.call_after_refresh(self.lessons.play, lesson)
        self.keys = KeyQueue(self, super().on_event)
        self._switcher = Switcher(self, self.workspace, self._enter_model)
        self._warm_up = WarmUp(self.pages)

    def get_default_screen(self) -> Screen[None]:
        return self.main

    def on_mount(self) -> None:
        self.set_interval(SAVE_EVERY, self._save_in_background)

    def on_ready(self) -> None:
        # Two threads read the weights sooner than one. Waking more would only make a key late.
        use_at_most(threads=2)
        self._warm_up.begin(self.workspace.model)

    # Saved work

    @property
    def _own_work(self) -> Work:
        return (self.lessons.set_aside or self.workspace).work

    @property
    def _lesson_work(self) -> Work:
        return Work(self.lessons.written, DEFAULT, seed=1)

    @cached_property
    def _lesson_autosave(self) -> Autosave:
        """All that is written in lessons takes one place, so that it pushes little else out."""
        return Autosave(Work("", DEFAULT, seed=1))

    def save_work(self) -> None:
        if self.lessons.written:
            self._lesson_autosave.close(self._lesson_work)
        self.autosave.close(self._own_work)

    def _save_in_background(self) -> None:
        with as_notice(self):
            self.autosave.save_in_background(self._own_work)
            if self.lessons.written:
                self._lesson_autosave.save_in_background(self._lesson_work)

    # Routing

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, Typed) and not event.is_forwarded:
            self._warm_up.postpone()
            await self.keys.put(event)
        else:
            await super().on_event(event)

    async def run_action(
        self,
        action: "str | ActionParseResult",
        default_namespace: DOMNode | None = None,
        namespaces: Mapping[str, DOMNode] | None = None,
    ) -> bool:
        with as_notice(self):
            if not await super().run_action(action, default_namespace, namespaces):
                return False
            self.lessons.note_action(action, default_namespace)
        return True

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """A dialog, the help and the palette keep their keys to themselves."""
        if len(self.screen_stack) > 1 and action in ("focus_next", "focus_previous"):
            return True
        return action == "quit" or (len(self.screen_stack) == 1 and not self.main.is_too_small)

    # Models

    async def action_next_model(self) -> None:
        await self.on_view_switch(View.Switch(self._switcher.next_path))

    async def on_view_switch(self, request: View.Switch) -> None:
        if self.lessons.set_aside:  # a step's sentences are about its own model
            await self.lessons.end()
        self._switcher.open(request.path, afresh=request.afresh)

    def _enter_model(self, model: LanguageModel, opening: Opening) -> None:
        workspace = self.workspace
        self.streamer.stop()
        if self.lessons.set_aside:  # one began while the model was being read
            workspace.show_model(model, opening)
        else:
            old, work = workspace.models.path, workspace.work
            workspace.switch_model(model, opening)
            self._example = opening.text
            untouched = replace(workspace.work, text=opening.text)
            self.autosave.switch(old, work, workspace.models.path, untouched)
        self._warm_up.begin(model)
        view_id = HOME if self.pages.tab is TABS[-1] else self.pages.view.ID  # Train shows none
        self.call_later(self.main.open, view_id, typing=True)

    # Getting around

    async def action_open(self, view_id: str) -> None:
        await self.main.open(view_id)

    async def action_visit(self, view_id: str) -> None:
        """From a menu or the palette, ready for typing, as when Ctrl+O arrives there."""
        await self.main.open(view_id, typing=True)

    async def action_in_view(self, view_id: str, action: str) -> None:
        await self.main.open(view_id)
        self.call_after_refresh(self.run_action, action, self.pages.view)

    async def action_tab(self, number: int) -> None:
        await self.main.open(self.pages.last_seen(TABS[number]), typing=True)

    async def action_next_tab(self) -> None:
        await self.main.open(self.pages.last_seen(_after(TABS, self.pages.tab)), typing=True)

    async def action_next_view(self) -> None:
        await self.main.open(_after(self.pages.tab.views, type(self.pages.view)).ID, typing=True)

    async def action_escape(self) -> None:
        view, first = self.pages.view, self.pages.tab.views[0]
        if self.streamer.streaming:
            self.streamer.stop()
        elif not view.stop():
            typing = isinstance(view, first) or not view.has_focus_within
            await self.main.open(first.ID, typing=typing)

    def action_help(self) -> None:
        self.push_screen(Help(type(self.pages.view), self.workspace.model.kind.unit))

    async def action_quit(self) -> None:
        """Asked again over the question, or with no room to ask it, the app just quits."""
        can_ask = self.check_action("ask", ())
        own_models = (self.lessons.set_aside or self.workspace).models
        losses = [UNSAVED] * (
            own_models.has_unsaved_teaching or self.workspace.left_unsaved_teaching
        )
        try:
            self.save_work()
        except FileError as error:
            self.notify(visible(str(error)), severity="error", markup=False)
            losses.append("Your text could not be saved.")
        if losses and can_ask:
            confirm(self, " ".join(losses), "Quit", self.exit)
        else:
            self.exit()

    # Lessons

    async def action_step(self, by: int) -> None:
        await self.lessons.move(by)

    async def action_lesson(self, name: str) -> None:
        await self.lessons.play_bundled(name)

    async def action_lessons(self) -> None:
        await self.lessons.choose_or_end()

    def action_lesson_file(self) -> None:
        self.lessons.ask_for_file()

    def action_add_step(self) -> None:
        self.lessons.add_step()

    def action_save_screen(self) -> None:
        save_screen(self, self.pages.view.ID)

    # The text

    async def action_generate(self) -> None:
        """One item of a list is little to see, so it gives a screenful."""
        if not self.workspace.model.kind.is_list:
            await self.main.show_text()
            self.streamer.paragraph()
            return
        if self.workspace.prompt.text == self._example:  # a start that the user did not choose
            self.workspace.prompt.replace("")
        self._example = None
        if isinstance(self.pages.view, FuturesView):
            self.pages.view.action_others()
        else:
            await self.main.open(FuturesView.ID)

    async def action_replay(self) -> None:
        await self.main.show_text()
        self.streamer.replay()

    async def action_one_word(self) -> None:
        await self.main.show_text()
        self.streamer.word()

    async def action_restore(self) -> None:
        work = self.autosave.recall(self._own_work)
        self.streamer.stop()
        await self.main.show_text()
        self.workspace.restore(work)

    def action_forget(self) -> None:
        def forget() -> None:
            self.lessons.forget_written()
            self._lesson_autosave.forget(self._lesson_work)
            self.autosave.forget(self._own_work)
            self.workspace.changes.announce()
            self.notify("Saved work is deleted. This text is saved again only if you change it.")

        confirm(self, "All saved work will be deleted.", "Delete", forget)

    def action_undo(self) -> None:
        if not self.pages.view.undo() and self.main.editor.display:
            self.workspace.prompt.undo()

    def action_clear(self) -> None:
        if isinstance(self.focused, Input):
            self.focused.clear()
        elif self.main.editor.display:
            self.workspace.prompt.replace("")
            self.main.editor.focus()

    def action_copy(self) -> None:
        self.copy_to_clipboard(self.workspace.prompt.text.encode(errors="replace").decode())
        self.notify("Copied the text, if this terminal allows it. Ctrl+S saves it to a file.")

    def action_save(self) -> None:
        def save(path: Path) -> None:
            write_text(path, self.workspace.prompt.text + "\n")
            self.notify(visible(f"Saved the text to {path}."), markup=False)

        ask_for_file(self, "Save the text as", "text.txt", save)

    # Sampling

    def action_temperature(self, direction: int) -> None:
        slider = self.main.temperature
        slider.action_step(direction)
        if not slider.display:
            self.clear_notifications()
            self.notify(f"The temperature is now {slider.value:g}, in Predict.", timeout=2)

    def action_mix(self, direction: int) -> None:
        self.main.mix.action_step(direction)

    def action_settings(self) -> None:
        self.push_screen(SettingsDialog(self.workspace))

    def action_set(self, name: str) -> None:
        ask_for_setting(self, self.workspace.settings, SETTINGS[name])

    def action_seed(self) -> None:
        ask_for_seed(self, self.workspace.settings)

    def action_preset(self, name: str) -> None:
        self.workspace.settings.use_preset(name)


def _after(items: Sequence[T], item: T) -> T:
    return items[(items.index(item) + 1) % len(items)]
