"""The settings that shape a draw. Each is declared here, and nowhere else."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from numbers import Integral, Real
from typing import Any

from nplm_tui.core.kind import ModelKind
from nplm_tui.errors import SettingError


@dataclass(frozen=True)
class Setting:
    """One sampling setting. Its option, its control in the app and its check follow from this."""

    name: str  # in Python and in saved work
    off: float  # the value that changes nothing; its type is the setting's: float, int or bool
    about: str  # one plain sentence
    stops: tuple[float, ...]  # the values that an arrow key steps through
    maximum: float = math.inf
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
        if self.maximum == math.inf:
            return f"{noun} of 0 or more"
        return f"{noun} {'from 0 to' if self.takes_zero else 'above 0, up to'} {self.maximum:g}"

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
        return bool(0 < value <= min(self.maximum, 1e308) or (value == 0 and self.takes_zero))

    def _refusal(self, shown: str) -> SettingError:
        return SettingError(f"{self.label} must be {self.allowed}, not {shown}.")


def _setting(off: float, about: str, **details: Any) -> Any:
    return field(default=off, metadata={"about": about, **details})


@dataclass(frozen=True)
class Sampling:
    """With no arguments: the model's own softmax, unchanged."""

    temperature: float = _setting(
        1.0,
        "Below 1 favours the likelier words and above 1 evens them out; 0 takes the likeliest.",
        stops=(0, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9,
               1, 1.1, 1.25, 1.5, 2, 2.5, 3, 4, 5),
    )  # fmt: skip
    top_k: int = _setting(
        0,
        "Keeps only this many of the likeliest tokens; 0 is off.",
        stops=(0, 1, 2, 3, 5, 10, 20, 40, 100, 1000),
    )
    top_p: float = _setting(
        1.0,
        "Keeps the fewest tokens that together hold this much probability; 1 is off.",
        stops=(0.1, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95, 0.99, 1),
        maximum=1,
        takes_zero=False,
    )
    min_p: float = _setting(
        0.0,
        "Keeps the tokens that have at least this share of the best one's chance; 0 is off.",
        stops=(0, 0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.5),
        maximum=1,
    )
    mix: float = _setting(
        0.0,
        "Takes this share of each probability from the n-gram's counts; 0 is off.",
        stops=tuple(tenths / 10 for tenths in range(11)),
        maximum=1,
    )
    tidy: bool = _setting(
        False,
        "Removes the tokens that would invent a word, repeat a phrase or leave a quote open.",
        stops=(False, True),
    )
    attested: bool = _setting(
        False,
        "Keeps only the tokens that the training text has after the last two, or the last one.",
        stops=(False, True),
    )

    def __post_init__(self) -> None:
        for name, setting in SETTINGS.items():
            setting.check(getattr(self, name))

    @property
    def beta(self) -> float:
        return 1 / self.temperature if self.temperature else math.inf

    @property
    def truncates(self) -> bool:
        return bool(self.top_k or self.top_p < 1 or self.min_p)

    @property
    def filters(self) -> bool:
        return self.truncates or self.tidy or self.attested


SETTINGS = {
    each.name: Setting(each.name, each.default, **each.metadata)  # type: ignore[arg-type]
    for each in fields(Sampling)
}

RAW = Sampling()
DEFAULT_PRESET = ModelKind().preset  # for writing; a prediction is unfiltered unless asked
PRESETS = {
    "readable": Sampling(min_p=0.2, tidy=True),
    "raw": RAW,
    "varied": Sampling(min_p=0.02),
    "faithful": Sampling(min_p=0.02, tidy=True, attested=True),
    "prose": Sampling(temperature=0.8, top_k=40, tidy=True),
    "careful": Sampling(temperature=0.65, top_k=25, tidy=True),
    "wild": Sampling(temperature=1.25, top_k=1000, tidy=True),
    "greedy": Sampling(temperature=0),
}
DEFAULT = PRESETS[DEFAULT_PRESET]
SMALL_MODEL_MIX = 0.3  # alone, a network that has read only one text keeps to its commonest words


def default_sampling(kind: ModelKind) -> Sampling:
    """How a model writes, unless something else is chosen."""
    mix = SMALL_MODEL_MIX if kind.follows_counts and not kind.has_voice else 0.0
    return replace(PRESETS[kind.preset], mix=mix)


def sampling_from(default: Sampling, preset: str | None, changes: Mapping[str, Any]) -> Sampling:
    """A preset, or else the default, with each change that is not None laid over it."""
    if preset not in [None, *PRESETS]:
        raise SettingError(f"preset must be one of {', '.join(PRESETS)}, not {preset}.")
    given = {name: value for name, value in changes.items() if value is not None}
    return replace(PRESETS[preset] if preset else default, **given)
