"""The app routes keys and messages. The frame and the views do the rest."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from textual.actions import ActionParseResult
from textual.app import App
from textual.binding import Binding
from textual.dom import DOMNode
from textual.screen import Screen
from textual.widgets import Input

from nplm_tui.core.predict.generation import new_seed
from nplm_tui.core.predict.sampling import RAW, Sampling
from nplm_tui.display import visible
from nplm_tui.errors import FileError
from nplm_tui.files.saved_work import Work
from nplm_tui.files.writing import write_text
from nplm_tui.language_model import LanguageModel
from nplm_tui.tui.shell import keys
from nplm_tui.tui.shell.frame import Frame
from nplm_tui.tui.shell.help import Help
from nplm_tui.tui.shell.palette import Palette
from nplm_tui.tui.shell.tabs import HOME, TABS
from nplm_tui.tui.shell.writer import Writer
from nplm_tui.tui.state.autosave import SAVE_EVERY, Autosave
from nplm_tui.tui.state.workspace import Workspace
from nplm_tui.tui.widgets.dialogs import ask_for_file, confirm
from nplm_tui.tui.widgets.notice import as_notice
from nplm_tui.tui.widgets.view import View

FIRST_TEXT = "It was a warm evening in June, and she opened the"
UNSAVED = "Unsaved teaching will be lost."


class NplmApp(App[None]):
    TITLE = "nplm-tui"
    CSS_PATH = "app.tcss"
    COMMANDS = {Palette}
    BINDINGS = [*keys.BINDINGS, *keys.FOCUS_BINDINGS, Binding("ctrl+c", "quit", show=False)]

    def __init__(
        self,
        model: LanguageModel,
        text: str | None = None,
        sampling: Sampling = RAW,
        seed: int | None = None,
    ) -> None:
        super().__init__()
        seed = new_seed() if seed is None else seed
        self.workspace = Workspace(model, FIRST_TEXT if text is None else text, RAW, seed)
        self.workspace.adjust(**vars(sampling))
        self.writer = Writer(self, self.workspace)
        self.autosave = Autosave(replace(self.workspace.work, text=FIRST_TEXT))
        self.frame = Frame(self.workspace, self.writer, self.autosave)
        self.pages = self.frame.pages

    def get_default_screen(self) -> Screen[None]:
        return self.frame

    def on_mount(self) -> None:
        self.set_interval(SAVE_EVERY, self._save_in_background)

    def on_ready(self) -> None:
        """One prediction is too small to share: waking a second thread often makes a key late."""
        from threadpoolctl import threadpool_limits  # once the bars are up

        threadpool_limits(1, user_api="blas")

    # Saved work

    @property
    def _own_work(self) -> Work:
        set_aside = self.frame.guide.set_aside
        return set_aside.work if set_aside else self.workspace.work

    def save_work(self) -> None:
        self.autosave.close(self._own_work)

    def _save_in_background(self) -> None:
        with as_notice(self):
            self.autosave.save_in_background(self._own_work)

    # Routing

    async def run_action(
        self,
        action: "str | ActionParseResult",
        default_namespace: DOMNode | None = None,
        namespaces: Mapping[str, DOMNode] | None = None,
    ) -> bool:
        with as_notice(self):
            return await super().run_action(action, default_namespace, namespaces)
        return True

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """A dialog, the help and the palette keep their keys to themselves."""
        return action == "quit" or (len(self.screen_stack) == 1 and not self.frame.is_too_small)

    def on_view_switch(self, request: View.Switch) -> None:
        def switch() -> None:
            self.writer.stop()
            self.workspace.switch_model(request.model)
            self.call_later(self.frame.open, HOME, typing=True)

        if self.workspace.has_unsaved_teaching:
            confirm(self, UNSAVED, switch)
        else:
            switch()

    # Getting around

    async def action_open(self, title: str) -> None:
        await self.frame.open(title)

    async def action_in_view(self, title: str, action: str) -> None:
        await self.frame.open(title)
        self.call_after_refresh(self.run_action, action, self.pages.view)

    async def action_tab(self, tab: str) -> None:
        await self.frame.open(self.pages.last_seen(tab), typing=True)

    async def action_next_tab(self) -> None:
        await self.action_tab(_after(list(TABS), self.pages.tab))

    async def action_next_view(self) -> None:
        titles = [view.TITLE for view in TABS[self.pages.tab]]
        await self.frame.open(_after(titles, self.pages.view.TITLE), typing=True)

    async def action_escape(self) -> None:
        view, first = self.pages.view, TABS[self.pages.tab][0]
        if self.writer.writing:
            self.writer.stop()
        elif not view.stop():
            await self.frame.open(first.TITLE, typing=isinstance(view, first) or not view.has_focus)

    async def action_tour(self, by: int) -> None:
        guide = self.frame.guide
        touring = guide.set_aside is not None
        self.writer.stop()
        if step := guide.move(by):
            await self.frame.open(step.view, typing=step.focus == "input")
            self.pages.view.reset()
            guide.done = False
        elif touring:
            self.pages.reset()
            await self.frame.open(HOME, typing=True)

    def action_help(self) -> None:
        self.push_screen(Help(type(self.pages.view)))

    async def action_quit(self) -> None:
        """Asked again over the question, or with no room to ask it, the app just quits."""
        can_ask = self.check_action("ask", ())
        set_aside = self.frame.guide.set_aside
        only_the_tours = set_aside is not None and not set_aside.lessons
        losses = [UNSAVED] * (self.workspace.has_unsaved_teaching and not only_the_tours)
        try:
            self.save_work()
        except FileError as error:
            self.notify(visible(str(error)), severity="error", markup=False)
            losses.append("Your text could not be saved.")
        if losses and can_ask:
            confirm(self, " ".join(losses), self.exit)
        else:
            self.exit()

    # The text

    async def action_generate(self) -> None:
        await self.frame.show_text()
        self.writer.paragraph()

    async def action_replay(self) -> None:
        await self.frame.show_text()
        self.writer.replay()

    async def action_one_word(self) -> None:
        await self.frame.show_text()
        self.writer.word()

    async def action_restore(self) -> None:
        work = self.autosave.recall(self._own_work)
        self.writer.stop()
        await self.frame.show_text()
        self.workspace.restore(work)

    def action_forget(self) -> None:
        def forget() -> None:
            self.autosave.forget(self._own_work)
            self.workspace.on_change()
            self.notify("Saved work is deleted. This text is saved again only if you change it.")

        confirm(self, "All saved work will be deleted.", forget)

    def action_undo(self) -> None:
        if not self.pages.view.undo() and self.frame.editor.display:
            self.workspace.undo()

    def action_clear(self) -> None:
        if isinstance(self.focused, Input):
            self.focused.clear()
        elif self.frame.editor.display:
            self.workspace.replace_text("")
            self.frame.editor.focus()

    def action_copy(self) -> None:
        self.copy_to_clipboard(self.workspace.draft.text.encode(errors="replace").decode())
        self.notify("Copied the text, if this terminal allows it. Ctrl+S saves it to a file.")

    def action_save(self) -> None:
        def save(path: Path) -> None:
            write_text(path, self.workspace.draft.text + "\n")
            self.notify(visible(f"Saved the text to {path}."), markup=False)

        ask_for_file(self, "Save the text as", "text.txt", save)

    # Sampling

    def action_temperature(self, direction: int) -> None:
        slider = self.frame.temperature
        slider.action_step(direction)
        if not slider.display:
            self.clear_notifications()
            self.notify(f"Temperature {slider.value:g}, for the Predict tab.", timeout=2)

    def action_mix(self, direction: int) -> None:
        self.frame.mix.action_step(direction)

    def action_set(self, name: str) -> None:
        self.frame.settings.action_edit(name)

    def action_preset(self, name: str) -> None:
        self.workspace.use_preset(name)


def _after(names: list[str], name: str) -> str:
    return names[(names.index(name) + 1) % len(names)]
