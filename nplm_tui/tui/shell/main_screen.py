"""The screen: one view, the shared widgets that go with it, and the menus around them."""

from textual import events
from textual.app import ComposeResult
from textual.containers import HorizontalGroup
from textual.screen import Screen
from textual.widgets import Static

from nplm_tui.tui.shell import menus
from nplm_tui.tui.shell.controls import MixSlider, Slider, StyleAndSeed, TemperatureSlider
from nplm_tui.tui.shell.lessons.box import LessonBox
from nplm_tui.tui.shell.streamer import Streamer
from nplm_tui.tui.shell.tabs import HOME, Pages
from nplm_tui.tui.state.autosave import Autosave
from nplm_tui.tui.state.workspace import Workspace
from nplm_tui.tui.widgets.drawing import line
from nplm_tui.tui.widgets.editor import Editor
from nplm_tui.tui.widgets.menu import Menu
from nplm_tui.tui.widgets.view import NARROWEST, SHORTEST, Shared, View


class MainScreen(Screen[None]):
    BLANK = True  # its widgets cover it, so there is nothing to paint behind them
    AUTO_FOCUS = "Editor"
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (80, "-wide")]
    VERTICAL_BREAKPOINTS = [(0, "-short"), (34, "-tall")]

    def __init__(self, workspace: Workspace, streamer: Streamer, autosave: Autosave) -> None:
        super().__init__()
        self._workspace, self._streamer, self._autosave = workspace, streamer, autosave
        self.pages, self.editor = Pages(workspace), Editor(workspace)
        self.lesson_box = LessonBox(workspace, self.pages)
        self.mix = MixSlider(workspace.settings)
        self.temperature = TemperatureSlider(workspace.settings)
        self.settings = StyleAndSeed(workspace.settings)
        self._shared: dict[Shared, Editor | Slider | StyleAndSeed] = {
            Shared.EDITOR: self.editor,
            Shared.MIX: self.mix,
            Shared.TEMPERATURE: self.temperature,
            Shared.SETTINGS: self.settings,
        }
        self._tabs, self._views, self._offer, self._footer = map(
            Menu, ("tabs", "views", "offer", "footer")
        )
        self._menus_from: object = None  # what the menus were last drawn from
        self._too_small = Static(id="too-small")

    @property
    def is_too_small(self) -> bool:
        return self._too_small.display

    def compose(self) -> ComposeResult:
        yield from (self._tabs, self._views, self.editor, self.pages)
        yield from (self.mix, HorizontalGroup(self.temperature, self.settings))
        yield from (self.lesson_box, self._offer, self._footer, self._too_small)

    def on_mount(self) -> None:
        self._offer.show(
            [menus.TOUR_OFFER if self._autosave.is_first_visit else menus.RESTORE_OFFER]
        )
        self._workspace.changes.subscribe(self.redraw)
        self.bindings_updated_signal.subscribe(self, lambda _: self._draw_footer())
        self._arrange()
        self.set_timer(0.05, lambda: self._workspace.model.lexicon.completions("a"))

    async def open(self, view_id: str, *, typing: bool = False) -> None:
        """Show a view, with the focus on its panel or, for `typing`, in its input."""
        await self.pages.show(view_id)
        self._arrange()
        target = self.pages.view.focus_target
        if typing and not self.pages.view.wants_focus:
            target = self.pages.page.first_input or (self.editor if self.editor.display else target)
        self.set_focus(target)

    async def show_text(self) -> None:
        if not self.editor.display:
            await self.open(HOME, typing=True)

    def redraw(self) -> None:
        for widget in self._shared.values():
            if widget.display:
                widget.redraw()
        self.pages.page.redraw()
        has_offer = self._autosave.is_first_visit or self._autosave.offers_earlier_work
        self._offer.display = (
            has_offer and self.pages.view.ID == HOME and not self.lesson_box.was_opened
        )
        models, streamer = self._workspace.models, self._streamer
        menus_from = models.current, models.known, streamer.streaming, streamer.can_replay
        if menus_from != self._menus_from:
            self._menus_from = menus_from
            self._draw_menus()

    def _arrange(self) -> None:
        view = self.pages.view
        at_home = view.ID == HOME
        for which, widget in self._shared.items():
            widget.display = which in view.SHARED
        self.editor.set_class(not at_home, "-brief")
        self.editor.set_class(self.lesson_box.display, "-in-lesson")
        self._views.display = len(self.pages.tab.views) > 1
        self._draw_menus()
        self.redraw()

    def _draw_menus(self) -> None:
        model = menus.model_items(self._workspace.models, self.app.size.width)
        self._tabs.show(menus.tab_items(self.pages), model)
        lessons = [menus.LESSONS] * (self.has_class("-wide") and not self.lesson_box.display)
        onward = menus.NEXT_VIEW if self.has_class("-wide") else menus.TIGHT_NEXT_VIEW
        self._views.show(menus.view_items(self.pages), [*lessons, onward])
        self._draw_footer()

    def _draw_footer(self) -> None:
        self._footer.show(menus.footer_items(self, self.pages, self._streamer), menus.ALWAYS)

    async def on_view_open(self, request: View.Open) -> None:
        await self.open(request.view.ID, typing=request.typing)
        if request.cursor is not None:
            self.pages.view.point_at(request.cursor)

    def on_view_drawn(self) -> None:
        self.lesson_box.redraw()

    def on_resize(self, event: events.Resize) -> None:
        width, height = event.size
        self._too_small.display = width < NARROWEST or height < SHORTEST
        self.editor.read_only = self.is_too_small
        note = f"This terminal is {width}×{height}, and nplm-tui needs {NARROWEST}×{SHORTEST}."
        self._too_small.update(line(note, " Make it larger, or press Ctrl+Q or F10 to quit."))
        self.call_after_refresh(self._arrange)
