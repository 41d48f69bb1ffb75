"""The sampling controls: two sliders, and a row of settings."""

import math
from typing import ClassVar

from textual import events
from textual.binding import Binding
from textual.content import Content
from textual.widget import Widget

from nplm_tui.core.predict.sampling import PRESETS, SETTINGS
from nplm_tui.core.predict.setting import Setting
from nplm_tui.errors import SettingError
from nplm_tui.tui.state.settings import Settings
from nplm_tui.tui.widgets.dialogs import ask
from nplm_tui.tui.widgets.drawing import BAR, MARK, QUIET, line
from nplm_tui.tui.widgets.menu import Menu, MenuItem
from nplm_tui.tui.widgets.notice import as_notice

ROW = tuple(name for name in SETTINGS if name not in ("temperature", "mix"))  # those have sliders
LONGEST_SEED = 18  # digits


class Slider(Widget, can_focus=True):
    SETTING: ClassVar[Setting]
    LEFT, RIGHT = 19, 26  # cells on either side of the track

    ALLOW_SELECT = False
    BINDINGS = [
        Binding("left", "step(-1)", "Lower", key_display="←"),
        Binding("right", "step(1)", "Higher", key_display="→"),
    ]

    def __init__(self, settings: Settings) -> None:
        super().__init__(id=self.SETTING.name)
        self.settings = settings
        self._drawn: float | None = None

    @property
    def value(self) -> float:
        return float(getattr(self.settings.sampling, self.SETTING.name))

    def place(self, value: float) -> float:
        """Along the track, from 0 to 1."""
        return value

    def ends(self) -> tuple[str, str]:
        """The text before and after the track."""
        raise NotImplementedError

    def redraw(self) -> None:
        if self.value != self._drawn:
            self._drawn = self.value
            self.refresh()

    def render(self) -> Content:
        left, right = self.ends()
        knob = round(min(self.place(self.value), 1) * self._track)
        return line(
            (
                ("▸" if self.has_focus else " ") + left.ljust(self.LEFT - 1),
                MARK if self.has_focus else "",
            ),
            ("━" * knob, BAR),
            ("●", MARK),
            ("─" * (self._track - knob), QUIET),
            "  " + right,
        )

    def action_step(self, direction: int) -> None:
        self.settings.step(self.SETTING, direction)

    def on_mouse_down(self, event: events.MouseDown) -> None:
        if -1 <= event.x - self.LEFT <= self._track + 1:
            self.capture_mouse()
            self._follow(event)

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if self.app.mouse_captured is self:
            self._follow(event)

    def on_mouse_up(self) -> None:
        self.release_mouse()

    def _follow(self, event: events.MouseEvent) -> None:
        place = (event.x - self.LEFT) / self._track
        nearest = min(self.SETTING.stops, key=lambda stop: abs(self.place(stop) - place))
        with as_notice(self):
            self.settings.set(self.SETTING, nearest)

    @property
    def _track(self) -> int:
        return max(self.size.width - self.LEFT - self.RIGHT - 3, 1)


class TemperatureSlider(Slider):
    SETTING = SETTINGS["temperature"]

    def place(self, value: float) -> float:
        """Logarithmic, with 0 as a stop of its own at the far left."""
        return (
            max(math.log(value / 0.04) / math.log(self.SETTING.stops[-1] / 0.04), 0) if value else 0
        )

    def ends(self) -> tuple[str, str]:
        beta = self.settings.sampling.beta
        value = (
            f"{self.value:.2f}" if round(self.value, 2) == self.value < 100 else f"{self.value:.2g}"
        )
        inverse = f"β = 1/T = {beta:.3g}" if beta < math.inf else "β = ∞: argmax"
        return f"Temperature {value}", f"{inverse:<15} PgUp PgDn"


class MixSlider(Slider):
    SETTING = SETTINGS["mix"]

    def ends(self) -> tuple[str, str]:
        return f"Mix: network {1 - self.value:.0%}", f"n-gram {self.value:.0%}"


class SettingsRow(Menu, can_focus=True):
    """The preset, the filters and the seed."""

    NAMES = ("preset", *ROW, "seed")
    BINDINGS = [
        Binding("left", "choose(-1)", show=False),
        Binding("right", "choose(1)", "Choose", key_display="←→"),
        Binding("down", "step(-1)", show=False),
        Binding("up", "step(1)", "Change", key_display="↑↓"),
        Binding("enter", "edit", "Type a value"),
    ]

    def __init__(self, settings: Settings) -> None:
        super().__init__(id="settings")
        self.settings = settings
        self._chosen = self.NAMES[0]

    def redraw(self) -> None:
        def item(name: str) -> MenuItem:
            chosen = self.has_focus and name == self._chosen
            title = ("▸" if chosen else " ") + name.replace("_", "-") + " "
            parts = (title, MARK if chosen else QUIET), self._text(name), " "
            return MenuItem(parts, f"edit({name!r})", self)

        names = ["preset", *ROW, *["mix"] * bool(self.settings.sampling.mix), "seed"]
        items = {name: item(name) for name in names}
        # A narrow row drops what is off, and then the rest from the right, but never the choice.
        spare = [name for name in names[-2::-1] if not (self.has_focus and name == self._chosen)]
        for name in sorted(spare, key=lambda name: self._text(name) != "off"):
            if sum(each.content.cell_length for each in items.values()) > self.app.size.width:
                del items[name]
        *left, seed = items.values()
        self.show(left, [seed])

    def action_choose(self, by: int) -> None:
        self._chosen = self.NAMES[(self.NAMES.index(self._chosen) + by) % len(self.NAMES)]
        self.redraw()

    def action_step(self, direction: int) -> None:
        settings = self.settings
        if self._chosen == "preset":
            names = list(PRESETS)
            now = names.index(settings.preset) if settings.preset in names else 0
            settings.use_preset(names[(now + direction) % len(names)])
        elif self._chosen == "seed":
            settings.use_seed(max(settings.seed + direction, 0))
        else:
            settings.step(SETTINGS[self._chosen], direction)

    def action_edit(self, name: str = "") -> None:
        name = name or self._chosen
        self._chosen = name if name in self.NAMES else self._chosen
        if name == "preset":
            self.action_step(1)
        elif name == "seed":
            ask(self, "Seed for the next generation", self._text(name), self._type_seed)
        elif (setting := SETTINGS[name]).is_switch:
            self.settings.step(setting, 1)
        else:
            question = f"{setting.label.capitalize()}. {setting.about}"
            ask(self, question, self._text(name), lambda text: self._type_value(setting, text))

    def watch_has_focus(self, focused: bool) -> None:
        super().watch_has_focus(focused)
        self.redraw()

    def _text(self, name: str) -> str:
        if name in SETTINGS:
            return SETTINGS[name].show(getattr(self.settings.sampling, name))
        return self.settings.preset if name == "preset" else str(self.settings.seed)

    def _type_value(self, setting: Setting, text: str) -> None:
        self.settings.set(setting, setting.parse(text))

    def _type_seed(self, text: str) -> None:
        if not (text.isdecimal() and len(text) <= LONGEST_SEED):
            raise SettingError("seed must be a whole number of 0 or more.")
        self.settings.use_seed(int(text))
