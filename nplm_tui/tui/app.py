"""The app routes keys and actions. The main screen and the views do the rest."""

import asyncio
import unicodedata
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from textual import events
from textual.actions import ActionParseResult
from textual.app import App
from textual.binding import Binding
from textual.dom import DOMNode
from textual.screen import Screen
from textual.widgets import Input

from nplm_tui.core.predict.sampling import SETTINGS
from nplm_tui.errors import FileError, NplmError
from nplm_tui.files.lesson_file import Lesson
from nplm_tui.files.safe_write import write_text
from nplm_tui.tui.shell import commands
from nplm_tui.tui.shell.controls import SettingsDialog, ask_for_seed, ask_for_setting
from nplm_tui.tui.shell.key_queue import KeyQueue, Typed
from nplm_tui.tui.shell.lessons.making import add_step, save_screen
from nplm_tui.tui.shell.lessons.player import Player
from nplm_tui.tui.shell.models import ModelPicker, Switcher
from nplm_tui.tui.shell.screen import MainScreen
from nplm_tui.tui.shell.streamer import Streamer
from nplm_tui.tui.state.autosave import SAVE_EVERY, Autosave
from nplm_tui.tui.state.state import State, Store
from nplm_tui.tui.views import HOME, LEARN
from nplm_tui.tui.views.futures import FuturesView
from nplm_tui.tui.widgets.background import Background
from nplm_tui.tui.widgets.dialogs import as_notice, ask_for_file, confirm, tell
from nplm_tui.tui.widgets.drawing import SHADES
from nplm_tui.tui.widgets.view import View


class NplmApp(App[None]):
    TITLE = "nplm-tui"
    CSS_PATH = "app.tcss"
    COMMANDS = {commands.Palette}
    BINDINGS = commands.BINDINGS

    def __init__(self, state: State, lesson: Lesson | None = None) -> None:
        super().__init__()
        self.animation_level = "none"
        self.store = store = Store(state)
        self.autosave = Autosave(store)
        self.main = MainScreen(store, self.autosave)
        self.streamer, self.lessons = Streamer(self, store), Player(self.main)
        self.keys = KeyQueue(self, self._deliver, self.main.must_wait)
        self._switcher = Switcher(self, store, self._show_new_model)
        self._saver: Background[None] = Background(self, self._saved)
        self._is_saving_broken = False
        if lesson:
            self.main.call_after_refresh(self.lessons.play, lesson)

    def get_default_screen(self) -> Screen[None]:
        return self.main

    def get_theme_variable_defaults(self) -> dict[str, str]:
        is_dark = self.current_theme.dark
        return {name: dark if is_dark else light for name, (dark, light) in SHADES.items()}

    def get_key_display(self, binding: Binding) -> str:
        name = None if binding.key_display else commands.KEY_NAMES.get(binding.key)
        return name or super().get_key_display(binding)

    def on_mount(self) -> None:
        self.set_interval(SAVE_EVERY, lambda: self._saver.request(self.autosave.save))

    # Routing

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, Typed) and not event.is_forwarded:
            await self.keys.put(_with_invisible_text_pasted(event))
        else:
            await super().on_event(event)

    async def _deliver(self, event: Typed) -> None:
        if self.main.is_active:
            self.main.send_typing_to_text(event)
        await super().on_event(event)

    async def run_action(
        self,
        action: "str | ActionParseResult",
        default_namespace: DOMNode | None = None,
        namespaces: Mapping[str, DOMNode] | None = None,
    ) -> bool:
        if self.main.is_too_small and action != "quit":
            return False
        with as_notice(self):
            if not await super().run_action(action, default_namespace, namespaces):
                return False
            self.lessons.note_action(action, default_namespace)
        return True

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if isinstance(self.screen, ModelPicker) and action == "step":  # a step may have opened it
            return self.store.state.playing is not None
        if not self.main.is_active:  # a dialog keeps its keys to itself
            return action in ("focus_next", "focus_previous", "preset", "quit")
        if self.store.state.own_vectors and action in commands.NEED_A_MODEL:
            return False
        if action == "add_one" and parameters:  # the footer has a wording for each unit
            return parameters == (self.store.state.unit,) and not self.streamer.is_streaming
        return action != "stop_writing" or self.streamer.is_streaming

    # Getting around

    async def action_open(self, view_id: str) -> None:
        await self.main.open(view_id, typing=True)

    async def action_in_view(self, view_id: str, action: str) -> None:
        """From the palette, which can run the action of a view that is not open."""
        if view_id != self.main.view.ID:
            await self.main.open(view_id)

        async def run_when_drawn() -> None:
            while not self.main.view.is_ready:
                await asyncio.sleep(0.01)
            self.call_later(run)

        async def run() -> None:
            if not await self.run_action(action, self.main.view):
                tell(self, "That cannot be done just now.")

        self.run_worker(run_when_drawn())

    async def action_next_tab(self) -> None:
        await self.main.next_tab()

    async def action_next_view(self) -> None:
        await self.main.next_view()

    async def action_escape(self) -> None:
        """Stop whatever is going on. Failing that, go back to the tab's first view."""
        view, first = self.main.view, self.main.tabs[self.main.tab_number].views[0]
        if self.streamer.is_streaming:
            self.streamer.stop()
        elif not view.stop():
            await self.main.open(first.ID, typing=True)

    def action_help(self) -> None:
        from nplm_tui.tui.shell.help import Help  # Rich's tables would slow the start

        self.push_screen(Help(self.main))

    async def action_quit(self) -> None:
        """Asked again over the question, or with no room to ask it, the app just quits."""
        losses = []
        if any(each.has_unsaved_teaching for each in self.store.state.by_model.values()):
            losses.append("Unsaved teaching will be lost.")
        try:
            await asyncio.to_thread(self.autosave.save, closing=True)
        except FileError as error:
            tell(self, error.spell(), "error")
            losses.append("Your text could not be saved.")
        is_asking = self.screen.has_class("-quitting")
        if losses and not is_asking and not self.main.is_too_small:
            confirm(self, " ".join(losses), "Quit", self.exit)
            self.screen.add_class("-quitting")
        else:
            self.exit()

    # Models

    def action_next_model(self) -> None:
        self._switcher.open_next()

    def action_models(self) -> None:
        self.push_screen(ModelPicker(self.store.state, self._switcher))

    def on_view_switch(self, request: View.Switch) -> None:
        self._switcher.open(request.path, afresh=True)

    def _show_new_model(self) -> None:
        self.streamer.stop()
        self.refresh_bindings()
        view = self.main.view
        self.call_later(self.action_open, HOME if type(view) in LEARN.views else view.ID)

    # Lessons

    async def action_step(self, by: int) -> None:
        if isinstance(self.screen, ModelPicker):
            await self.pop_screen()
        await self.lessons.move(by)

    async def action_lesson(self, name: str) -> None:
        await self.lessons.play_bundled(name)

    async def action_lessons(self) -> None:
        if self.store.state.playing:
            await self.lessons.end()
        else:
            self.lessons.offer("Lessons")

    def action_lesson_file(self) -> None:
        self.lessons.ask_for_file()

    def action_add_step(self) -> None:
        add_step(self.main.view, self.lessons)

    def action_save_screen(self) -> None:
        self.clear_notifications()
        self.call_after_refresh(save_screen, self, self.main.view.ID)

    # The text

    async def action_generate(self) -> None:
        """One item of a list is little to see, so that gives a screenful."""
        state = self.store.state
        if not state.model.kind.is_list:
            await self.main.show_text()
            self.streamer.start()
            return
        if state.draft.is_example:  # a start that the user did not choose
            self.store.state = state.with_text("")
        if isinstance(self.main.view, FuturesView):
            self.main.view.action_draw_others()
        else:
            await self.main.open(FuturesView.ID)

    def action_stop_writing(self) -> None:
        self.streamer.stop()

    async def action_replay(self) -> None:
        await self.main.show_text()
        self.streamer.replay()

    async def action_add_one(self, unit: str = "") -> None:
        await self.main.show_text()
        self.streamer.add_one()

    def action_undo(self) -> None:
        if self.main.editor.display:
            self.store.state = self.store.state.undone()

    def action_clear(self) -> None:
        """Clear what is being typed in or, from the panel, where typing would go."""
        is_typing = isinstance(self.focused, Input) or self.main.editor.has_focus
        target = self.focused if is_typing else self.main.typing_target
        if isinstance(target, Input):
            target.clear()
        elif target:
            self.store.state = self.store.state.with_text("")
        self.main.set_focus(target or self.focused)

    def action_copy(self) -> None:
        """Through the terminal, which works over SSH, and the system, for Terminal.app."""
        import pyperclip

        def copy_to_system() -> None:
            with suppress(pyperclip.PyperclipException):
                pyperclip.copy(text)

        text = self.store.state.text.encode(errors="replace").decode()
        self.copy_to_clipboard(text)
        self.run_worker(copy_to_system, thread=True)
        self.notify("Copied the text, if this terminal allows it. Ctrl+S saves it to a file.")

    def action_save(self) -> None:
        def save(path: Path) -> None:
            write_text(path, self.store.state.text + "\n")
            tell(self, f"Saved the text to {path}.")

        ask_for_file(self, "Save the text as", "text.txt", save)

    # Saved work

    async def action_restore(self) -> None:
        work = await asyncio.to_thread(self.autosave.recall, self.store.state)
        await self.main.show_text()
        self.store.state = self.store.state.with_work(work)

    def action_forget(self) -> None:
        async def forget() -> None:
            with as_notice(self):
                await asyncio.to_thread(self.autosave.forget)
                self.main.redraw()
                tell(self, "Saved work is deleted. This text is saved again only if you change it.")

        confirm(self, "All saved work will be deleted.", "Delete", lambda: self.call_later(forget))

    def _saved(self, error: NplmError | None) -> None:
        """A failure is reported once for a streak, and the save is tried again every second."""
        if error and not self._is_saving_broken:
            tell(self, error.spell(), "warning")
        self._is_saving_broken = error is not None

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
        self.push_screen(SettingsDialog(self.store))

    def action_set(self, name: str) -> None:
        ask_for_setting(self, self.store, SETTINGS[name])

    def action_seed(self) -> None:
        ask_for_seed(self, self.store)

    def action_preset(self, name: str) -> None:
        self.store.state = self.store.state.with_preset(name)


def _with_invisible_text_pasted(event: Typed) -> Typed:
    """Textual drops a typed character that Python calls unprintable, such as a no-break space."""
    is_dropped = isinstance(event, events.Key) and not event.is_printable
    character = (event.character or "") if isinstance(event, events.Key) else ""
    if is_dropped and len(character) == 1 and unicodedata.category(character) != "Cc":
        return events.Paste(character)
    return event
