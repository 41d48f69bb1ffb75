"""What there is to know about one setting. Its option, its control and its check follow."""

import math
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

from nplm_tui.errors import SettingError


@dataclass(frozen=True)
class Setting:
    name: str  # in Python and in saved work
    off: float  # the value that changes nothing; its type is the setting's: float, int or bool
    about: str  # one plain sentence
    stops: tuple[float, ...]  # the values that an arrow key steps through
    most: float = math.inf
    takes_zero: bool = True  # none is ever negative

    @property
    def label(self) -> str:
        """On screen and, after two hyphens, on the command line."""
        return self.name.replace("_", "-")

    @property
    def is_switch(self) -> bool:
        return isinstance(self.off, bool)

    @property
    def allowed(self) -> str:
        if self.is_switch:
            return "on or off"
        noun = "a whole number" if isinstance(self.off, int) else "a number"
        if self.most == math.inf:
            return f"{noun} of 0 or more"
        return f"{noun} {'from 0 to' if self.takes_zero else 'above 0, up to'} {self.most:g}"

    def check(self, value: object) -> None:
        if not self._allows(value):
            raise self._refusal(f"{value:g}" if isinstance(value, float) else repr(value))

    def parse(self, text: str) -> float:
        """What a person typed, such as `0.8`, `0,8` or `off`."""
        word = text.strip().lower()
        if word == "off" or (word == "on" and self.is_switch):
            return self.off if word == "off" else True
        try:
            value = int(word) if isinstance(self.off, int) else float(word.replace(",", "."))
        except ValueError:
            raise self._refusal(text) from None
        if not self._allows(value):
            raise self._refusal(text)
        return type(self.off)(value)

    def show(self, value: float) -> str:
        """A filter that does nothing reads `off`. A temperature of 1 is still a temperature."""
        if self.is_switch:
            return "on" if value else "off"
        is_off = value == self.off and self.off in (self.stops[0], self.stops[-1])
        return "off" if is_off else f"{value:g}"

    def step(self, value: float, direction: int) -> float:
        """The next stop up or down. A switch flips either way."""
        if self.is_switch:
            return not value
        beyond = [stop for stop in self.stops if (stop - value) * direction > 0]
        return min(beyond, key=lambda stop: abs(stop - value), default=value)

    def _allows(self, value: Any) -> bool:
        if self.is_switch:
            return value in (True, False)
        kind: Any = Integral if isinstance(self.off, int) else Real
        if not isinstance(value, kind):
            return False
        return bool(0 < value <= min(self.most, 1e308) or (value == 0 and self.takes_zero))

    def _refusal(self, shown: str) -> SettingError:
        return SettingError(f"{self.label} must be {self.allowed}, not {shown}.")
