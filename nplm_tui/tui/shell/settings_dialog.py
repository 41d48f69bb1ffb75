"""Every setting that shapes a draw, each with its control and a sentence."""

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import HorizontalGroup, VerticalGroup, VerticalScroll
from textual.widgets import Button, Static

from nplm_tui.core.predict.sampling import PRESETS, SETTINGS
from nplm_tui.display import percent
from nplm_tui.tui.shell.controls import Slider, StyleMenu
from nplm_tui.tui.state.workspace import Workspace
from nplm_tui.tui.widgets.dialogs import Popup
from nplm_tui.tui.widgets.drawing import CHOSEN, QUIET, line
from nplm_tui.tui.widgets.menu import MenuItem

STYLE = "A style is a named choice of the settings below."


class Styles(StyleMenu):
    def redraw(self) -> None:
        pad, now = " " * (self.app.size.width >= 80), self.settings.preset
        names = [
            MenuItem(((f"{pad}{name} ", CHOSEN * (name == now)),), f"use({name!r})", self)
            for name in PRESETS
        ]
        self.show([MenuItem((self.heading,)), *names])


class Controls(VerticalScroll, can_focus=False, inherit_bindings=False):
    """The arrow keys are left to the controls and the dialog."""


class SettingsDialog(Popup):
    """A change takes effect at once, and the last line says what it does to the text in hand."""

    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (80, "-wide")]
    BINDINGS = [
        Binding("up", "app.focus_previous", show=False),
        Binding("down", "app.focus_next", show=False),
        Binding("enter,ctrl+f,shift+f8", "close", show=False),
    ]

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._styles = Styles(workspace.settings, "styles")
        self._sliders = [Slider(workspace.settings, name) for name in SETTINGS]
        self._effect = Static(id="effect")

    def compose(self) -> ComposeResult:
        with VerticalGroup() as box:
            box.border_title = line("How Generate draws each token")
            box.border_subtitle = line("↑↓ choose · ←→ change · Esc closes")
            with Controls():
                yield self._styles
                yield Static(line((STYLE, QUIET)), id="about-styles")
                for slider in self._sliders:
                    yield HorizontalGroup(slider, Static(line((slider.setting.about, QUIET))))
            with HorizontalGroup(id="outcome"):
                yield self._effect
                yield Button("Close", compact=True, action="screen.close")

    def on_mount(self) -> None:
        self._workspace.changes.subscribe(self._redraw)
        self._redraw()

    def on_unmount(self) -> None:
        self._workspace.changes.unsubscribe(self._redraw)

    def _redraw(self) -> None:
        self._styles.redraw()
        for slider in self._sliders:
            slider.redraw()
        state = self._workspace.snapshot()
        now = state.model.predict(state.context, 1, sampling=state.sampling)
        kept = f"{now.kept:,} token{'s' * (now.kept > 1)}"
        self._effect.update(
            line(
                "Here it keeps ",
                (kept, "bold"),
                f", with {percent(now.kept_share)} of the probability.",
            )
        )
