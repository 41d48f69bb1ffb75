"""The main screen: tabs, one view under its fields, and the widgets that views share."""

from collections.abc import Iterable

from textual import events
from textual.app import ComposeResult
from textual.containers import HorizontalGroup, Vertical
from textual.content import Content
from textual.screen import Screen
from textual.widget import Widget
from textual.widgets import Footer, Input, Static, Tab, Tabs, TextArea

from nplm_tui.display import shortened
from nplm_tui.tui.shell.controls import Links, MixSlider, StyleAndSeed, TemperatureSlider, link
from nplm_tui.tui.shell.hints import hint
from nplm_tui.tui.shell.lessons.box import LessonBox
from nplm_tui.tui.state.autosave import Autosave
from nplm_tui.tui.state.state import State, Store
from nplm_tui.tui.views import HOME, TABS, VIEWS, WORDS, AnyView
from nplm_tui.tui.widgets.dialogs import as_notice
from nplm_tui.tui.widgets.drawing import BLANK, line
from nplm_tui.tui.widgets.editor import Editor
from nplm_tui.tui.widgets.inputs import FieldRow
from nplm_tui.tui.widgets.view import MIN_HEIGHT, MIN_WIDTH, Shared, View

TAB_ROW, VIEW_ROW = 43, 51  # cells that the longest row of tabs, and of views, takes
TALL = 34  # rows, from which the first screen's text has room to spare


class Section(Vertical):
    """A view under its fields."""

    def __init__(self, view: AnyView) -> None:
        self.view, self.rows = view, [FieldRow(field, view.store) for field in view.FIELDS]
        super().__init__(*self.rows, view)

    @property
    def first_input(self) -> Input | None:
        needed = (row for row in self.rows if row.display and not row.field.optional)
        return next((row.input for row in needed), None)

    def redraw(self) -> None:
        in_use = self.view.fields_in_use(self.view.state)
        for row in self.rows:
            row.display = row.field in in_use
            row.redraw()
        self.view.redraw()

    def on_input_submitted(self) -> None:
        # Called from here, the view's messages would count as the section's, and stop at it.
        self.view.call_later(self._submit)

    def _submit(self) -> None:
        with as_notice(self):
            self.view.submit()


class TabRow(Tabs, can_focus=False):
    """Ctrl+T and Ctrl+O go through the tabs, so Tab need not stop at them."""


class MainScreen(Screen[None]):
    AUTO_FOCUS = ""

    def __init__(self, store: Store, autosave: Autosave) -> None:
        super().__init__()
        self.store, self._autosave = store, autosave
        self.tabs = (WORDS,) if store.state.own_vectors else TABS
        self.section = Section(self.tabs[0].views[0](store))
        self._sections = {self.view.ID: self.section}  # each is built when it is first opened
        self._last_seen = {tab.id: tab.views[0].ID for tab in self.tabs}
        self.editor, self.lesson_box = Editor(store), LessonBox(store)
        self.mix, self.temperature = MixSlider(store), TemperatureSlider(store)
        self._shared: dict[Shared, Editor | MixSlider | TemperatureSlider | StyleAndSeed] = {
            Shared.EDITOR: self.editor,
            Shared.MIX: self.mix,
            Shared.TEMPERATURE: self.temperature,
            Shared.STYLE: StyleAndSeed(store),
        }
        views = [view for tab in self.tabs for view in tab.views]
        self._titles = {Tab("", id=tab.id): tab.title for tab in self.tabs}
        self._titles |= {Tab("", id=view.ID): view.TITLE for view in views}
        self._tab_row = TabRow(*list(self._titles)[: len(self.tabs)], id="tabs")
        self._view_row = TabRow(*list(self._titles)[len(self.tabs) :], id="views")
        self._model_links, self._view_links, self._last_links = Links(), Links(), Links()
        self._hint, self._too_small = Links(id="hint"), Static(id="too-small")
        self._body = Vertical(self.section, id="body")

    def compose(self) -> ComposeResult:
        name = Static("nplm-tui", id="name")
        yield HorizontalGroup(name, self._tab_row, self._model_links, id="top")
        yield HorizontalGroup(self._view_row, self._view_links, id="second")
        yield from (self.editor, self._body, self.mix)
        yield HorizontalGroup(self.temperature, self._shared[Shared.STYLE])
        yield from (self.lesson_box, self._hint)
        footer = Footer(show_command_palette=False, compact=True)
        yield HorizontalGroup(footer, self._last_links, id="bottom")
        yield self._too_small

    def on_mount(self) -> None:
        self.store.listeners.append(self.redraw)
        self._arrange()
        self.set_focus(self.typing_target)

    def on_unmount(self) -> None:
        self.store.listeners.remove(self.redraw)

    # Which view is open

    @property
    def view(self) -> AnyView:
        return self.section.view

    @property
    def tab_number(self) -> int:
        return next(n for n, tab in enumerate(self.tabs) if type(self.view) in tab.views)

    async def open(self, view_id: str, *, typing: bool = False, state: State | None = None) -> None:
        """Show a view, with the focus on its panel or, for `typing`, where text is typed.

        A `state` is taken up at the same moment, so that the view before never sees it.
        """
        if view_id not in self._sections:
            section = self._sections[view_id] = Section(VIEWS[view_id](self.store))
            section.display = False
            await self._body.mount(section)
        self.view.leave()
        self.section = self._sections[view_id]
        self._last_seen[self.tabs[self.tab_number].id] = view_id
        if state:
            self.store.state = state
        self._arrange()
        is_for_typing = typing and not self.view.wants_focus
        self.set_focus((is_for_typing and self.typing_target) or self.view.focus_target)

    async def next_tab(self) -> None:
        tab = self.tabs[(self.tab_number + 1) % len(self.tabs)]
        await self.open(self._last_seen[tab.id], typing=True)

    async def next_view(self) -> None:
        views = self.tabs[self.tab_number].views
        await self.open(views[(views.index(type(self.view)) + 1) % len(views)].ID, typing=True)

    async def show_text(self) -> None:
        if not self.editor.display:
            await self.open(HOME, typing=True)

    async def on_tabs_tab_activated(self, event: Tabs.TabActivated) -> None:
        """A tab that is not the open one has been clicked."""
        chosen = event.tabs.active
        if chosen not in (self.view.ID, self.tabs[self.tab_number].id):
            await self.open(self._last_seen.get(chosen, chosen), typing=True)

    async def on_view_open(self, request: View.Open) -> None:
        await self.open(request.view_id)

    # Where keys go

    @property
    def typing_target(self) -> Widget | None:
        return self.section.first_input or (self.editor if self.editor.display else None)

    def send_typing_to_text(self, event: events.Key | events.Paste) -> None:
        """A letter always types, wherever the focus was."""
        if isinstance(self.focused, Input | TextArea):
            return
        is_typing = isinstance(event, events.Paste) or (
            (event.is_printable or event.key == "backspace")
            and event.key not in self.active_bindings
        )
        if is_typing and self.typing_target:
            self.set_focus(self.typing_target)

    def must_wait(self, event: events.Key | events.Paste) -> bool:
        """Would this key act on a picture that is out of date?"""
        if self.view.is_ready or self.is_too_small:
            return False
        if not (self.is_active and isinstance(event, events.Key)):
            return False
        active = self.active_bindings.get(event.key)
        is_views = active is not None and self.section in active.node.ancestors
        is_editing = isinstance(self.focused, Input) and event.key != "enter"
        return is_views and not is_editing and event.key not in ("up", "down", "left", "right")

    # Drawing

    @property
    def is_too_small(self) -> bool:
        return self._too_small.display

    def redraw(self) -> None:
        state = self.store.state
        for widget in self._shared.values():
            if widget.display:
                widget.redraw()
        self.section.redraw()
        self.lesson_box.redraw(self.view.ID)
        for tab, title in self._titles.items():
            if tab.label_text != state.worded(title):
                tab.label = line(state.worded(title))
        words = hint(state, self._autosave, self.view.ID) if self.editor.display else BLANK
        self._hint.show(words)
        self._hint.display = bool(words)
        self._draw_links()

    def _arrange(self) -> None:
        view, tab = self.view, self.tabs[self.tab_number]
        for section in self._sections.values():
            section.display = section is self.section
        for which, widget in self._shared.items():
            widget.display = which in view.SHARED
        self.editor.set_class(view.ID == HOME, "-home")
        for each in self._view_row.query(Tab):
            each.display = VIEWS[str(each.id)] in tab.views
        self._tab_row.active, self._view_row.active = tab.id, view.ID
        self.redraw()

    def _draw_links(self) -> None:
        state, width = self.store.state, self.app.size.width
        next_view = link("^o", "Next view", "next_view")
        last = [link("F1/F9", "Help", "help"), link("^c", "Quit", "quit")]
        palette = link("^p/F12", "Commands", "command_palette")
        self._last_links.show(line(*last) if width < 110 else line(palette, *last))
        if state.own_vectors:
            name = shortened(state.own_vectors.name, width // 2)
            self._model_links.show(line(f"{name}: {len(state.own_vectors.words):,} vectors "))
            self._view_links.show(next_view)
            return
        name = shortened(state.model.name, max((width - TAB_ROW) // 2 - 6, 7))
        name = f"{name} (taught) ▾" if state.taught else f"{name} ▾"
        models = [link("", name, "models"), link("^d", "Switch", "next_model")]
        next_tab = link("^t", "Next tab", "next_tab")
        self._model_links.show(_fitting([models[0], next_tab, models[1]], width - TAB_ROW, 1))
        lessons = link("F4", "Lessons", "lessons")
        self._view_links.show(_fitting([next_view, lessons], width - VIEW_ROW, 0))

    def on_resize(self, event: events.Resize) -> None:
        width, height = event.size
        self._too_small.display = width < MIN_WIDTH or height < MIN_HEIGHT
        self.editor.read_only = self.is_too_small
        self.editor.set_class(height >= TALL, "-tall")
        note = f"This terminal is {width}×{height}, and nplm-tui needs {MIN_WIDTH}×{MIN_HEIGHT}."
        self._too_small.update(line(note, " Make it larger, or press Ctrl+C to quit."))
        self._draw_links()


def _fitting(links: Iterable[Content], width: int, at: int) -> Content:
    """As many links as fit, the most useful first. Each later one is inserted `at` that place."""
    taken: list[Content] = []
    for each in links:
        if (width := width - each.cell_length) >= 0:
            taken.insert(at, each)
    return line(*taken)
