"""The screen: one view, the shared parts that go with it, and the rows around them."""

from textual import events
from textual.app import ComposeResult
from textual.screen import Screen
from textual.widget import Widget
from textual.widgets import Static

from nplm_tui.tui.shell import chrome
from nplm_tui.tui.shell.guide import Guide
from nplm_tui.tui.shell.tabs import HOME, Pages
from nplm_tui.tui.shell.writer import Writer
from nplm_tui.tui.state.autosave import Autosave
from nplm_tui.tui.state.workspace import Workspace
from nplm_tui.tui.widgets.controls import MixSlider, SettingsRow, TemperatureSlider
from nplm_tui.tui.widgets.drawing import line
from nplm_tui.tui.widgets.editor import Editor
from nplm_tui.tui.widgets.menu import Menu
from nplm_tui.tui.widgets.view import NARROWEST, SHORTEST, ListView, View


class Frame(Screen[None]):
    BLANK = True  # its parts cover it, so there is nothing to paint behind them
    AUTO_FOCUS = "Editor"
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (80, "-wide")]
    VERTICAL_BREAKPOINTS = [(0, "-short"), (34, "-tall")]

    def __init__(self, workspace: Workspace, writer: Writer, autosave: Autosave) -> None:
        super().__init__()
        self._workspace, self._writer, self._autosave = workspace, writer, autosave
        self.pages, self.guide, self.editor = Pages(workspace), Guide(workspace), Editor(workspace)
        self.mix, self.temperature = MixSlider(workspace), TemperatureSlider(workspace)
        self.settings = SettingsRow(workspace, writer)
        self._shared = self.editor, self.mix, self.temperature, self.settings
        self._tabs, self._views, self._offer, self._footer = map(
            Menu, ("tabs", "views", "offer", "footer")
        )
        self._state: object = None  # what the menus were last drawn from
        self._too_small = Static(id="too-small")

    @property
    def is_too_small(self) -> bool:
        return self._too_small.display

    def compose(self) -> ComposeResult:
        yield from (self._tabs, self._views, self.editor, self.pages)
        yield from (self.mix, self.temperature, self.settings)
        yield from (self.guide, self._offer, self._footer, self._too_small)

    def on_mount(self) -> None:
        self._offer.show(
            [chrome.TOUR_OFFER if self._autosave.is_first_visit else chrome.RESTORE_OFFER]
        )
        self._workspace.on_change = self.redraw
        self.bindings_updated_signal.subscribe(self, lambda _: self._draw_footer())
        self._arrange()
        # Sort the vocabulary once the bars are up, and not in the middle of the first word.
        self.set_timer(0.05, lambda: self._workspace.model.lexicon.completions("a"))

    async def open(self, title: str, *, typing: bool = False) -> None:
        """Show a view, with the focus on its panel or, for `typing`, in its input."""
        await self.pages.show(title)
        self._arrange()
        target: Widget = self.pages.view
        if typing and not self.pages.view.wants_focus:
            target = self.pages.page.first_input or (self.editor if self.editor.display else target)
        self.set_focus(target)

    async def show_text(self) -> None:
        if not self.editor.display:
            await self.open(HOME, typing=True)

    def redraw(self) -> None:
        for part in self._shared:
            if part.display:
                part.redraw()
        self.pages.page.redraw()
        has_offer = self._autosave.is_first_visit or self._autosave.offers_earlier_work
        self._offer.display = has_offer and self.pages.view.TITLE == HOME and not self.guide.toured
        writer = self._writer
        if (state := (self._workspace.model, writer.writing, writer.can_replay)) != self._state:
            self._state = state
            self._draw_menus()

    def _draw_menus(self) -> None:
        model = chrome.model_items(self._workspace, self.app.size.width)
        self._tabs.show(chrome.tab_items(self.pages), model)
        self._draw_footer()

    def _arrange(self) -> None:
        view = self.pages.view
        at_home = view.TITLE == HOME
        for part in self._shared:
            part.display = part.id in view.SHOWS
        self.editor.set_class(not at_home, "-brief")
        self.editor.set_class(not at_home and self.guide.display, "-touring")
        self._views.display = not at_home
        self._views.show(chrome.view_items(self.pages), [chrome.NEXT_VIEW])
        self._draw_menus()
        self.redraw()

    def _draw_footer(self) -> None:
        keys = chrome.footer_items(self, self.pages.view.TITLE == HOME, self._writer)
        self._footer.show(keys, chrome.ALWAYS)

    async def on_view_open(self, request: View.Open) -> None:
        await self.open(request.title, typing=request.typing)
        if request.cursor is not None and isinstance(self.pages.view, ListView):
            self.pages.view.point_at(request.cursor)
            self.redraw()

    def on_view_drawn(self) -> None:
        self.guide.redraw(self.pages.view)

    def on_resize(self, event: events.Resize) -> None:
        width, height = event.size
        self._too_small.display = width < NARROWEST or height < SHORTEST
        self.editor.read_only = self.is_too_small
        note = f"This terminal is {width}×{height}, and nplm-tui needs {NARROWEST}×{SHORTEST}."
        self._too_small.update(line(note, " Make it larger, or press Ctrl+Q to quit."))
        self.call_after_refresh(self._arrange)
