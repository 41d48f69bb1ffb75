"""The controls for how the model writes: sliders, the style, the seed, and their dialog."""

import math
from dataclasses import replace
from typing import Any

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import HorizontalGroup, VerticalScroll
from textual.content import Content
from textual.dom import DOMNode
from textual.style import Style
from textual.widget import Widget
from textual.widgets import Button, Static

from nplm_tui.core.predict.sampling import PRESETS, SETTINGS, Setting
from nplm_tui.display import percent
from nplm_tui.errors import SettingError
from nplm_tui.tui.state.state import Store
from nplm_tui.tui.widgets.dialogs import Popup, as_notice, ask, framed
from nplm_tui.tui.widgets.drawing import BAR, BLANK, MARK, QUIET, line

MAX_SEED_DIGITS = 18


def linked(content: Content, action: str) -> Content:
    """In `Links`, a click on it runs the app's action."""
    return content.stylize(Style.from_meta({"@click": f"app.{action}"}))


def link(key: str, meaning: str, action: str) -> Content:
    return linked(line((f" {key} " if key else " ", MARK), f"{meaning} "), action)


class Links(Static):
    """A line with parts that can be clicked."""

    ALLOW_SELECT = False

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id)
        self.auto_links = False
        self._shown = BLANK

    def show(self, content: Content) -> None:
        if not content.is_same(self._shown):
            self.update(content, layout=content.cell_length != self._shown.cell_length)
            self._shown = content


def set_value(store: Store, setting: Setting, value: Any) -> None:
    state = store.state
    store.state = state.with_sampling(replace(state.sampling, **{setting.name: value}))


def ask_for_setting(node: DOMNode, store: Store, setting: Setting) -> None:
    """A switch is simply flipped."""
    now = getattr(store.state.sampling, setting.name)
    if setting.is_switch:
        set_value(store, setting, not now)
        return
    question = f"{setting.label.capitalize()}. {setting.about}"
    ask(
        node,
        question,
        setting.show(now),
        lambda text: set_value(store, setting, setting.parse(text)),
    )


def ask_for_seed(node: DOMNode, store: Store) -> None:
    def use(text: str) -> None:
        if not (text.isdecimal() and len(text) <= MAX_SEED_DIGITS):
            raise SettingError(
                f"The seed must be a whole number of up to {MAX_SEED_DIGITS} digits."
            )
        store.state = store.state.with_seed(int(text))

    question = "Seed. The same seed, text and settings always write the same thing."
    ask(node, question, str(store.state.seed), use)


class Slider(Widget, can_focus=True):
    LEFT = 19  # cells before the track
    MAX_TRACK = 40

    ALLOW_SELECT = False
    BINDINGS = [
        Binding("left", "step(-1)", "Lower"),
        Binding("right", "step(1)", "Higher"),
        Binding("enter", "type", "Type a value"),
    ]

    def __init__(self, store: Store, name: str) -> None:
        super().__init__(id=name)
        self.store, self.setting = store, SETTINGS[name]
        self._drawn: float | None = None

    @property
    def value(self) -> Any:
        return getattr(self.store.state.sampling, self.setting.name)

    def before(self) -> str:
        return f"{self.setting.label.capitalize()} {self.setting.show(self.value)}"

    def after(self) -> Content:
        return BLANK

    def redraw(self) -> None:
        if self.value != self._drawn:
            self._drawn = self.value
            self.refresh()

    def render(self) -> Content:
        knob = round(self._place(self.value) * self._track)
        name = ("▸" if self.has_focus else " ") + self.before()
        return line(
            (name.ljust(self.LEFT), MARK if self.has_focus else ""),
            ("━" * knob, BAR),
            ("●", MARK),
            ("─" * (self._track - knob) + " ", QUIET),
            self.after(),
        )

    def action_step(self, direction: int) -> None:
        set_value(self.store, self.setting, self.setting.step(self.value, direction))

    def action_type(self) -> None:
        ask_for_setting(self, self.store, self.setting)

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
        nearest = min(self.setting.stops, key=lambda stop: abs(self._place(stop) - place))
        with as_notice(self):
            set_value(self.store, self.setting, nearest)

    def _place(self, value: float) -> float:
        """Along the track, from 0 to 1. The stops are evenly spaced."""
        stops = self.setting.stops
        return max(sum(stop <= value for stop in stops) - 1, 0) / (len(stops) - 1)

    @property
    def _track(self) -> int:
        room = self.size.width - self.LEFT - self.after().cell_length - 3
        return 2 if self.setting.is_switch else min(max(room, 1), self.MAX_TRACK)


class TemperatureSlider(Slider):
    FOCUS_ON_CLICK = False  # typing goes on
    WITH_KEYS, WITH_BETA = 36, 64  # the widths that leave room for these

    def __init__(self, store: Store) -> None:
        super().__init__(store, "temperature")

    def before(self) -> str:
        is_round = round(self.value, 2) == self.value < 100
        return f"Temperature {self.value:{'.2f' if is_round else '.2g'}}"

    def after(self) -> Content:
        beta, keys = self.store.state.sampling.beta, line(("Shift ←→", MARK))
        if self.size.width < self.WITH_BETA:
            return keys if self.size.width >= self.WITH_KEYS else BLANK
        inverse = f"β = 1/T = {beta:.3g}" if beta < math.inf else "β = ∞: argmax"
        return line(keys, (f"  {inverse:<16}", QUIET))


class MixSlider(Slider):
    FOCUS_ON_CLICK = False

    def __init__(self, store: Store) -> None:
        super().__init__(store, "mix")

    def before(self) -> str:
        return f"Mix: network {1 - self.value:.0%}"

    def after(self) -> Content:
        return line(f" n-gram {self.value:<4.0%}")


class Styles(Links, can_focus=True):
    """← and → go through the presets, which the app calls styles."""

    BINDINGS = [
        Binding("left", "step(-1)", show=False),
        Binding("right", "step(1)", "Change style", key_display="←→"),
    ]

    def __init__(self, store: Store) -> None:
        super().__init__()
        self.store = store

    def redraw(self) -> None:
        now = self.store.state.preset
        names = [
            linked(
                line((f" {name} ", f"reverse {MARK}" if name == now else "")), f"preset({name!r})"
            )
            for name in PRESETS
        ]
        self.show(line(self.heading, *names))

    @property
    def heading(self) -> tuple[str, str]:
        return ("▸Style ", MARK) if self.has_focus else (" Style ", "")

    def action_step(self, direction: int) -> None:
        names, now = list(PRESETS), self.store.state.preset
        place = names.index(now) + direction if now in names else 0
        self.store.state = self.store.state.with_preset(names[place % len(names)])

    def watch_has_focus(self, focused: bool) -> None:
        super().watch_has_focus(focused)
        self.redraw()


class StyleAndSeed(Styles):
    """Beside the temperature. It leads to all the other settings."""

    FOCUS_ON_CLICK = False  # typing goes on after the dialog
    BINDINGS = [
        Binding("enter", "app.settings", "All settings"),
        Binding("number_sign", "app.seed", "Set the seed"),
    ]

    def redraw(self) -> None:
        state = self.store.state
        name = state.preset + state.mix_note
        style = linked(line(self.heading, (f"{name} ▾ ", "bold")), "settings")
        self.show(line(style, linked(line(" Seed ", (f"{state.seed:<5} ", "bold")), "seed")))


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

    def __init__(self, store: Store) -> None:
        super().__init__()
        self._store, self._styles, self._effect = store, Styles(store), Static(id="effect")
        self._sliders = [Slider(store, name) for name in SETTINGS]

    def compose(self) -> ComposeResult:
        with framed("How Generate draws each token", "↑↓ choose · ←→ change · Esc closes"):
            with Controls():
                yield self._styles
                about = "A style is a named choice of the settings below."
                yield Static(line((about, QUIET)), id="about-styles")
                for slider in self._sliders:
                    yield HorizontalGroup(slider, Static(line((slider.setting.about, QUIET))))
            with HorizontalGroup(id="outcome"):
                yield self._effect
                yield Button("Close", compact=True, action="screen.close")

    def on_mount(self) -> None:
        self._store.listeners.append(self._redraw)
        self._redraw()

    def on_unmount(self) -> None:
        self._store.listeners.remove(self._redraw)

    def _redraw(self) -> None:
        self._styles.redraw()
        for slider in self._sliders:
            slider.redraw()
        state = self._store.state
        now = state.model.predict(state.context, 1, sampling=state.sampling)
        kept = "1 token" if now.kept == 1 else f"{now.kept:,} tokens"
        share = f", with {percent(now.kept_share)} of the probability."
        self._effect.update(line("Here it keeps ", (kept, "bold"), share))
