"""The controls under a view: a slider for any setting, and the style and the seed."""

import math

from textual import events
from textual.binding import Binding
from textual.content import Content
from textual.dom import DOMNode
from textual.widget import Widget

from nplm_tui.core.predict.sampling import PRESETS, SETTINGS, Setting
from nplm_tui.errors import SettingError
from nplm_tui.tui.state.settings import Settings
from nplm_tui.tui.widgets.dialogs import ask
from nplm_tui.tui.widgets.drawing import BAR, MARK, QUIET, line
from nplm_tui.tui.widgets.menu import Menu, MenuItem
from nplm_tui.tui.widgets.notice import as_notice

LONGEST_SEED = 18  # digits


def ask_for_setting(node: DOMNode, settings: Settings, setting: Setting) -> None:
    """A switch is simply flipped."""
    if setting.is_switch:
        settings.step(setting, 1)
        return
    now = setting.show(getattr(settings.sampling, setting.name))
    question = f"{setting.label.capitalize()}. {setting.about}"
    ask(node, question, now, lambda text: settings.set(setting, setting.parse(text)))


def ask_for_seed(node: DOMNode, settings: Settings) -> None:
    def use(text: str) -> None:
        if not (text.isdecimal() and len(text) <= LONGEST_SEED):
            raise SettingError(f"The seed must be a whole number of up to {LONGEST_SEED} digits.")
        settings.use_seed(int(text))

    question = "Seed. The same seed, text and settings always write the same words."
    ask(node, question, str(settings.seed), use)


class Slider(Widget, can_focus=True):
    LEFT = 19  # cells before the track

    ALLOW_SELECT = False
    BINDINGS = [
        Binding("left", "step(-1)", "Lower", key_display="←"),
        Binding("right", "step(1)", "Higher", key_display="→"),
        Binding("enter,space", "type", "Type a value"),
    ]

    def __init__(self, settings: Settings, name: str) -> None:
        super().__init__(id=name)
        self.settings, self.setting = settings, SETTINGS[name]
        self._drawn: float | None = None

    @property
    def value(self) -> float:
        return float(getattr(self.settings.sampling, self.setting.name))

    def place(self, value: float) -> float:
        """Along the track, from 0 to 1. The stops are evenly spaced."""
        stops = self.setting.stops
        return max(sum(stop <= value for stop in stops) - 1, 0) / (len(stops) - 1)

    def before(self) -> str:
        return f"{self.setting.label.capitalize()} {self.setting.show(self.value)}"

    def after(self) -> str:
        return ""

    def redraw(self) -> None:
        if self.value != self._drawn:
            self._drawn = self.value
            self.refresh()

    def render(self) -> Content:
        knob = round(min(self.place(self.value), 1) * self._track)
        name = ("▸" if self.has_focus else " ") + self.before()
        return line(
            (name.ljust(self.LEFT), MARK if self.has_focus else ""),
            ("━" * knob, BAR),
            ("●", MARK),
            ("─" * (self._track - knob) + " " + self.after(), QUIET),
        )

    def action_step(self, direction: int) -> None:
        self.settings.step(self.setting, direction)

    def action_type(self) -> None:
        ask_for_setting(self, self.settings, self.setting)

    def on_click(self, event: events.Click) -> None:
        if self.setting.is_switch or event.x < self.LEFT - 1:
            self.action_type()

    def on_mouse_down(self, event: events.MouseDown) -> None:
        if -1 <= event.x - self.LEFT <= self._track + 1 and not self.setting.is_switch:
            self.capture_mouse()
            self._follow(event)

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if self.app.mouse_captured is self:
            self._follow(event)

    def on_mouse_up(self) -> None:
        if self.app.mouse_captured is self:
            self.release_mouse()
            self.suppress_click()  # a drag may end over the name

    def _follow(self, event: events.MouseEvent) -> None:
        place = (event.x - self.LEFT) / self._track
        nearest = min(self.setting.stops, key=lambda stop: abs(self.place(stop) - place))
        with as_notice(self):
            self.settings.set(self.setting, nearest)

    @property
    def _track(self) -> int:
        room = self.size.width - self.LEFT - len(self.after()) - 3
        return 2 if self.setting.is_switch else max(room, 1)


class TemperatureSlider(Slider):
    FOCUS_ON_CLICK = False  # typing goes on
    WITH_KEYS, WITH_BETA = 44, 60  # the widths that leave room for these

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings, "temperature")

    def before(self) -> str:
        is_round = round(self.value, 2) == self.value < 100
        return f"Temperature {self.value:{'.2f' if is_round else '.2g'}}"

    def after(self) -> str:
        beta, width = self.settings.sampling.beta, self.size.width
        inverse = f"β = 1/T = {beta:.3g}" if beta < math.inf else "β = ∞: argmax"
        return f" {inverse:<16}" * (width >= self.WITH_BETA) + "PgUp/Dn" * (width >= self.WITH_KEYS)


class MixSlider(Slider):
    FOCUS_ON_CLICK = False

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings, "mix")

    def before(self) -> str:
        return f"Mix: network {1 - self.value:.0%}"

    def after(self) -> str:
        return f" n-gram {self.value:<4.0%}"


class StyleMenu(Menu, can_focus=True):
    """← and → go through the presets, which the app calls styles."""

    BINDINGS = [
        Binding("left", "step(-1)", show=False),
        Binding("right", "step(1)", "Style", key_display="←→"),
    ]

    def __init__(self, settings: Settings, id: str) -> None:
        super().__init__(id)
        self.settings = settings

    def redraw(self) -> None:
        raise NotImplementedError

    @property
    def heading(self) -> tuple[str, str]:
        return ("▸Style ", MARK) if self.has_focus else (" Style ", "")

    def action_step(self, direction: int) -> None:
        names, now = list(PRESETS), self.settings.preset
        place = names.index(now) + direction if now in names else 0
        self.action_use(names[place % len(names)])

    def action_use(self, name: str) -> None:
        self.settings.use_preset(name)

    def watch_has_focus(self, focused: bool) -> None:
        super().watch_has_focus(focused)
        self.redraw()


class StyleAndSeed(StyleMenu):
    """Beside the temperature. It leads to all the other settings."""

    FOCUS_ON_CLICK = False  # typing goes on after the dialog
    BINDINGS = [
        Binding("enter", "app.settings", "All settings"),
        Binding("s", "app.seed", "Seed"),
    ]

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings, "settings")
        self._drawn: object = None

    def redraw(self) -> None:
        settings = self.settings
        if self._drawn == (state := (settings.sampling, settings.seed, self.has_focus)):
            return
        self._drawn = state
        mixed = f" + {settings.sampling.mix:.0%} n-gram" * bool(settings.sampling.mix)
        style = MenuItem((self.heading, (f"{settings.preset}{mixed} ▾ ", "bold")), "settings")
        seed = MenuItem((" Seed ", (f"{settings.seed:<5} ", "bold")), "seed")
        self.styles.width = max(style.content.cell_length + seed.content.cell_length, 30)
        self.show([style], [seed])
