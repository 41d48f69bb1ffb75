"""The app composes the screen and routes keys and messages. The views do the rest."""

import os
from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from textual import events
from textual.actions import ActionParseResult
from textual.app import App, ComposeResult, SystemCommand
from textual.binding import Binding
from textual.dom import DOMNode
from textual.screen import Screen
from textual.widget import Widget
from textual.widgets import Input, Static

from nplm_tui.core.generation import new_seed
from nplm_tui.core.sampling import RAW, Sampling
from nplm_tui.display import visible
from nplm_tui.errors import FileError, QueryError
from nplm_tui.files.saved_work import Work, read_work, work_path, write_work
from nplm_tui.files.writing import check_writable, replacing
from nplm_tui.language_model import LanguageModel
from nplm_tui.tui import chrome, keys
from nplm_tui.tui.chrome import key_item
from nplm_tui.tui.guide import Guide
from nplm_tui.tui.help import Help
from nplm_tui.tui.tabs import HOME, TABS, Pages
from nplm_tui.tui.widgets.controls import MixSlider, SettingsRow, TemperatureSlider
from nplm_tui.tui.widgets.dialogs import ask_for_file, confirm
from nplm_tui.tui.widgets.drawing import QUIET, line
from nplm_tui.tui.widgets.editor import Editor
from nplm_tui.tui.widgets.menu import Item, Menu
from nplm_tui.tui.widgets.view import NARROWEST, SHORTEST, ListView, View, as_notice
from nplm_tui.tui.workspace import Workspace
from nplm_tui.tui.writer import Writer

FIRST_TEXT = "It was a warm evening in June, and we sat by the"


def open_app(
    model: LanguageModel, text: str | None, sampling: Sampling, seed: int | None
) -> int | None:
    app = NplmApp(model, text, sampling, seed)
    try:
        app.run()
    finally:
        app.keep_work()
    return app.return_code


class NplmApp(App[None]):
    TITLE = "nplm-tui"
    CSS_PATH = "app.tcss"
    AUTO_FOCUS = "Editor, Input, VerticalScroll"
    VERTICAL_BREAKPOINTS = [(0, "-short"), (34, "-tall")]
    BINDINGS = [*keys.BINDINGS, Binding("ctrl+c", "quit", show=False)]

    def __init__(
        self,
        model: LanguageModel,
        text: str | None = None,
        sampling: Sampling = RAW,
        seed: int | None = None,
    ) -> None:
        super().__init__()
        self.workspace = workspace = Workspace(
            model, FIRST_TEXT if text is None else text, RAW, new_seed() if seed is None else seed
        )
        self._untouched = Work(FIRST_TEXT, RAW, workspace.seed)
        workspace.adjust(**vars(sampling))
        self.writer = Writer(self, workspace)
        self.pages, self.guide, self.editor = Pages(workspace), Guide(workspace), Editor(workspace)
        self._mix, self._temperature = MixSlider(workspace), TemperatureSlider(workspace)
        self._settings = SettingsRow(workspace, self.writer)
        self._shared = self.editor, self._mix, self._temperature, self._settings
        self._menus = {name: Menu(name) for name in ("tabs", "views", "offer", "footer")}
        self._too_small = Static(id="too-small")
        self._first_visit = not os.path.lexists(work_path())

    def compose(self) -> ComposeResult:
        menus = self._menus
        yield from (menus["tabs"], menus["views"], self.editor, self.pages, *self._shared[1:])
        yield from (self.guide, menus["offer"], menus["footer"], self._too_small)

    def on_mount(self) -> None:
        offer = (
            (" New here? ", QUIET),
            ("F2", "bold"),
            (" starts a short tour of how the model works.", QUIET),
        )
        self._menus["offer"].show([Item(offer, "tour(1)")])
        self.workspace.on_change = self.redraw
        self.watch(self.screen, "focused", self._draw_footer, init=False)
        self._arrange()

    def keep_work(self) -> None:
        """A visit that changed nothing leaves the work of the one before it."""
        work = self.guide.set_aside.work if self.guide.set_aside else self.workspace.work
        changed = work != self._untouched and work.text.strip()
        if changed or self._first_visit:
            try:
                write_work(work_path(), work if changed else None)
            except FileError:
                if changed:
                    raise

    # Drawing

    def redraw(self) -> None:
        for part in self._shared:
            if part.display:
                part.redraw()
        self.pages.page.redraw()
        self._menus["tabs"].show(
            chrome.tab_items(self.pages), chrome.model_items(self.workspace, self.size.width)
        )
        self._draw_footer()

    def _arrange(self) -> None:
        """Show the shared parts that go with the open view."""
        view, menus = self.pages.view, self._menus
        for part in self._shared:
            part.display = part.id in view.SHOWS
        self.editor.set_class(view.TITLE != HOME, "-brief")
        self.editor.set_class(view.TITLE != HOME and self.guide.display, "-touring")
        menus["views"].display = view.TITLE != HOME
        menus["views"].show(chrome.view_items(self.pages), [key_item("^o", "Next", "next_view")])
        menus["offer"].display = self._first_visit and view.TITLE == HOME and not self.guide.toured
        self.redraw()

    def _draw_footer(self) -> None:
        general = [
            key_item("^t", "Next tab", "next_tab"),
            key_item("^p", "Commands", "command_palette"),
        ]
        if self.writer.writing:
            general.insert(0, key_item("Esc", "Stop", "escape"))
        elif self.focused is self.editor:
            writing = [
                key_item("^g", "Generate", "generate"),
                key_item("^n", "Word", "one_word"),
                key_item("^z", "Undo", "undo"),
            ]
            general = [
                *writing,
                key_item("Tab", "Bars" if self.pages.view.TITLE == HOME else "Panel", "focus_next"),
                general[0],
                general[1],
            ]
        elif isinstance(self.focused, Input):
            general.insert(0, key_item("↓", "To the panel", "focus_next"))
        always = [key_item("F1", "Help", "help"), key_item("^q", "Quit", "quit")]
        self._menus["footer"].show(chrome.footer_items(self, general), always)

    def on_view_drawn(self) -> None:
        self.guide.redraw(self.pages.view)

    def on_resize(self, event: events.Resize) -> None:
        width, height = event.size
        self._too_small.display = width < NARROWEST or height < SHORTEST
        self._too_small.update(
            line(
                f"This terminal is {width}×{height}, and nplm-tui needs {NARROWEST}×{SHORTEST}."
                " Make it larger, or press Ctrl+Q to quit."
            )
        )
        self.call_after_refresh(self.redraw)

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
        return len(self.screen_stack) == 1 or action == "quit"

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        for each in keys.every_action():
            yield SystemCommand(
                each.title,
                each.about or keys.key_name(each.key),
                partial(self.run_action, each.action),
            )

    async def open(self, title: str, *, typing: bool = False) -> None:
        """Show a view, with the focus on its panel or, for `typing`, in its input."""
        await self.pages.show(title)
        self._arrange()
        page = self.pages.page
        target: Widget = page.view
        if typing:
            target = page.first_input or (self.editor if self.editor.display else page.view)
        self.screen_stack[0].set_focus(target)

    async def on_view_open(self, request: View.Open) -> None:
        await self.open(request.title, typing=request.title == "Compare")
        if request.cursor is not None and isinstance(self.pages.view, ListView):
            self.pages.view.point_at(request.cursor)
            self.redraw()

    def on_view_switch(self, request: View.Switch) -> None:
        def switch() -> None:
            self.writer.stop()
            self.workspace.switch_model(request.model)
            self.call_later(self.open, HOME, typing=True)

        if self.workspace.lessons:
            confirm(self, "Unsaved teaching will be lost.", switch)
        else:
            switch()

    # Actions

    async def action_open(self, title: str) -> None:
        await self.open(title)

    async def action_in_view(self, title: str, action: str) -> None:
        await self.open(title)
        self.call_after_refresh(self.run_action, action, self.pages.view)

    async def action_tab(self, tab: str) -> None:
        await self.open(self.pages.last_seen(tab), typing=True)

    async def action_next_tab(self) -> None:
        await self.action_tab(_after(list(TABS), self.pages.tab))

    async def action_next_view(self) -> None:
        await self.open(
            _after([view.TITLE for view in TABS[self.pages.tab]], self.pages.view.TITLE),
            typing=True,
        )

    async def action_escape(self) -> None:
        if self.writer.writing:
            self.writer.stop()
        elif not self.pages.view.stop():
            first = TABS[self.pages.tab][0].TITLE
            await self.open(
                first, typing=first == self.pages.view.TITLE or self.focused is not self.pages.view
            )

    async def action_tour(self, by: int) -> None:
        touring = self.guide.set_aside is not None
        self.writer.stop()
        if step := self.guide.move(by):
            await self.open(step.view, typing=step.focus == "input")
            self.pages.view.reset()
            self.guide.done = False
        elif touring:
            await self.open(HOME, typing=True)

    async def action_generate(self) -> None:
        await self._show_text()
        self.writer.paragraph()

    async def action_replay(self) -> None:
        await self._show_text()
        self.writer.replay()

    async def action_one_word(self) -> None:
        await self._show_text()
        self.writer.word()

    async def action_undo(self) -> None:
        if not self.pages.view.undo() and self.editor.display:
            self.workspace.undo()

    def action_clear(self) -> None:
        if isinstance(self.focused, Input):
            self.focused.clear()
        elif self.editor.display:
            self.workspace.replace_text("")
            self.editor.focus()

    def action_copy(self) -> None:
        self.copy_to_clipboard(self.workspace.draft.text)
        self.notify("Copied the text, if this terminal allows it. Ctrl+S saves it to a file.")

    def action_save(self) -> None:
        def save(path: Path) -> None:
            check_writable(path, force=True)
            with replacing(path) as file:
                file.write(self.workspace.draft.text.encode(errors="replace") + b"\n")
            self.notify(visible(f"Saved the text to {path}."), markup=False)

        ask_for_file(self, "Save the text as", "text.txt", save)

    async def action_restore(self) -> None:
        if (work := read_work(work_path())) is None:
            raise QueryError("No work was kept from last time.")
        await self._show_text()
        self.workspace.restore(work)

    def action_temperature(self, direction: int) -> None:
        self._temperature.action_step(direction)
        if not self._temperature.display:
            self.clear_notifications()
            self.notify(
                f"Temperature {self.workspace.sampling.temperature:g}, for the bars and for"
                " generating.",
                timeout=2,
            )

    def action_mix(self, direction: int) -> None:
        self._mix.action_step(direction)

    def action_set(self, name: str) -> None:
        self._settings.action_edit(name)

    def action_preset(self, name: str) -> None:
        self.workspace.use_preset(name)

    def action_help(self) -> None:
        self.push_screen(Help(type(self.pages.view)))

    async def _show_text(self) -> None:
        if not self.editor.display:
            await self.open(HOME, typing=True)


def _after(names: list[str], name: str) -> str:
    return names[(names.index(name) + 1) % len(names)]
