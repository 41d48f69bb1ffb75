"""The sampling controls: two sliders, and a row of settings."""

import math
from collections.abc import Sequence
from typing import ClassVar

from textual import events
from textual.binding import Binding
from textual.content import Content
from textual.widget import Widget

from nplm_tui.core.predict.sampling import PRESETS
from nplm_tui.errors import SettingError
from nplm_tui.tui.shell.writer import Writer
from nplm_tui.tui.state.workspace import Workspace
from nplm_tui.tui.widgets.dialogs import ask
from nplm_tui.tui.widgets.drawing import BAR, MARK, QUIET, line
from nplm_tui.tui.widgets.menu import Item, Menu
from nplm_tui.tui.widgets.notice import as_notice


def next_stop(stops: Sequence[float], value: float, direction: int) -> float:
    beyond = [
        stop for stop in sorted(stops, reverse=direction < 0) if (stop - value) * direction > 0
    ]
    return beyond[0] if beyond else value


class Slider(Widget, can_focus=True):
    SETTING: ClassVar[str]
    STOPS: ClassVar[Sequence[float]]
    LEFT, RIGHT = 19, 26  # cells on either side of the track

    ALLOW_SELECT = False
    BINDINGS = [
        Binding("left", "step(-1)", "Lower", key_display="←"),
        Binding("right", "step(1)", "Higher", key_display="→"),
    ]

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(id=self.SETTING)
        self.workspace = workspace
        self._drawn: float | None = None

    @property
    def value(self) -> float:
        return float(getattr(self.workspace.sampling, self.SETTING))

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
        self.workspace.adjust(**{self.SETTING: next_stop(self.STOPS, self.value, direction)})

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
        with as_notice(self):
            self.workspace.adjust(
                **{self.SETTING: min(self.STOPS, key=lambda stop: abs(self.place(stop) - place))}
            )

    @property
    def _track(self) -> int:
        return max(self.size.width - self.LEFT - self.RIGHT - 3, 1)


class TemperatureSlider(Slider):
    SETTING = "temperature"
    STOPS = (
        0, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9,
        1, 1.1, 1.25, 1.5, 2, 2.5, 3, 4, 5,
    )  # fmt: skip

    def place(self, value: float) -> float:
        """Logarithmic, with 0 as a stop of its own at the far left."""
        return max(math.log(value / 0.04) / math.log(5 / 0.04), 0) if value else 0

    def ends(self) -> tuple[str, str]:
        beta = self.workspace.sampling.beta
        value = (
            f"{self.value:.2f}" if round(self.value, 2) == self.value < 100 else f"{self.value:.2g}"
        )
        inverse = f"β = 1/T = {beta:.3g}" if beta < math.inf else "β = ∞: argmax"
        return f"Temperature {value}", f"{inverse:<15} PgUp PgDn"


class MixSlider(Slider):
    SETTING = "mix"
    STOPS = tuple(tenths / 10 for tenths in range(11))

    def ends(self) -> tuple[str, str]:
        return f"Mix: network {1 - self.value:.0%}", f"n-gram {self.value:.0%}"


class SettingsRow(Menu, can_focus=True):
    """The preset, the filters and the seed."""

    NAMES = ("preset", "top_k", "top_p", "min_p", "tidy", "seed")
    STOPS: ClassVar[dict[str, Sequence[float]]] = {
        "top_k": (0, 1, 2, 3, 5, 10, 20, 40, 100, 1000),
        "top_p": (0.1, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95, 0.99, 1),
        "min_p": (0, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5),
    }
    QUESTIONS = {
        "top_k": "Top-k: how many tokens to keep (0 is off)",
        "top_p": "Top-p: how much probability to keep (1 is off)",
        "min_p": "Min-p: the least share of the best to keep (0 is off)",
        "temperature": "Temperature (0 or more)",
        "mix": "Mix: the n-gram's share, from 0 to 1",
        "seed": "Seed for the next generation",
    }
    BINDINGS = [
        Binding("left", "choose(-1)", show=False),
        Binding("right", "choose(1)", "Choose", key_display="←→"),
        Binding("down", "step(-1)", show=False),
        Binding("up", "step(1)", "Change", key_display="↑↓"),
        Binding("enter", "edit", "Type a value"),
    ]

    def __init__(self, workspace: Workspace, writer: Writer) -> None:
        super().__init__(id="settings")
        self.workspace, self._writer = workspace, writer
        self._chosen = self.NAMES[0]

    def redraw(self) -> None:
        def item(name: str) -> Item:
            chosen = self.has_focus and name == self._chosen
            title = ("▸" if chosen else " ") + name.replace("_", "-") + " "
            return Item(
                ((title, MARK if chosen else QUIET), self._text(name), " "), f"edit('{name}')", self
            )

        mix = ["mix"] if self.workspace.sampling.mix else []
        left, right = [*self.NAMES[:-2], *mix, "tidy"], ["seed"]
        if self.has_focus and self._chosen == "tidy":  # a narrow row drops the left's last
            right.insert(0, left.pop())
        elif self.app.size.width < 80 and self.workspace.sampling.tidy and not self.has_focus:
            left = [name for name in left if self._text(name) != "off"]
        self.show([*map(item, left)], [*map(item, right)])

    def action_choose(self, by: int) -> None:
        self._chosen = self.NAMES[(self.NAMES.index(self._chosen) + by) % len(self.NAMES)]
        self.redraw()

    def action_step(self, direction: int) -> None:
        workspace, name = self.workspace, self._chosen
        if name == "preset":
            names = list(PRESETS)
            now = names.index(workspace.preset) if workspace.preset in names else 0
            workspace.use_preset(names[(now + direction) % len(names)])
        elif name == "tidy":
            workspace.adjust(tidy=not workspace.sampling.tidy)
        elif name == "seed":
            self._writer.use_seed(max(workspace.seed + direction, 0))
        else:
            workspace.adjust(
                **{name: next_stop(self.STOPS[name], getattr(workspace.sampling, name), direction)}
            )

    def action_edit(self, name: str = "") -> None:
        name = name or self._chosen
        self._chosen = name if name in self.NAMES else self._chosen
        if name in ("preset", "tidy"):
            self.action_step(1)
        else:
            ask(self, self.QUESTIONS[name], self._text(name), lambda text: self._set(name, text))

    def watch_has_focus(self, focused: bool) -> None:
        super().watch_has_focus(focused)
        self.redraw()

    def _text(self, name: str) -> str:
        if name in ("preset", "seed"):
            return str(getattr(self.workspace, name))
        value = getattr(self.workspace.sampling, name)
        if name == "tidy":
            return "on" if value else "off"
        return (
            "off" if name in self.STOPS and value == getattr(PRESETS["raw"], name) else f"{value:g}"
        )

    def _set(self, name: str, text: str) -> None:
        whole = name in ("seed", "top_k")
        try:
            if text.lower() == "off" and name != "seed":
                value = getattr(PRESETS["raw"], name)
            else:
                value = int(text) if whole else float(text.replace(",", "."))
        except ValueError:
            value = None
        if value is None or (whole and not 0 <= value < 10**18):
            raise SettingError(
                f"{name.replace('_', '-')} must be a"
                f" {'whole number of 0 or more' if whole else 'number'}."
            )
        if name == "seed":
            self._writer.use_seed(value)
        else:
            self.workspace.adjust(**{name: value})
