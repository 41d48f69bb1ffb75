"""How words are drawn, the seed that draws them, and the words that are pinned to the bars."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from nplm_tui.core.predict.generation import next_seed
from nplm_tui.core.predict.sampling import PRESETS, Sampling, Setting
from nplm_tui.errors import NplmError
from nplm_tui.tui.state.changes import Changes
from nplm_tui.tui.state.models import Models

MOST_PINS = 5


class Settings:
    def __init__(self, sampling: Sampling, seed: int, models: Models, changes: Changes) -> None:
        self._models, self._changes = models, changes
        self.seed = seed
        self._spent_seed: int | None = None
        self.pins: tuple[str, ...] = ()
        self.use_sampling(sampling)

    # Sampling

    def use_sampling(self, sampling: Sampling) -> None:
        if sampling.mix:
            self._models.current.predictor.trigram()
        self.sampling = sampling
        self._changes.announce()

    def set(self, setting: Setting, value: Any) -> None:
        self.use_sampling(replace(self.sampling, **{setting.name: value}))

    def step(self, setting: Setting, direction: int) -> None:
        self.set(setting, setting.step(getattr(self.sampling, setting.name), direction))

    def use_preset(self, name: str) -> None:
        self.use_sampling(replace(PRESETS[name], mix=self.sampling.mix))

    @property
    def preset(self) -> str:
        """Its name stays when only the temperature has moved, as that has its own control."""
        own = replace(self.sampling, mix=0)
        names = [name for name, each in PRESETS.items() if each == own]
        names += [
            name
            for name, each in PRESETS.items()
            if replace(each, temperature=own.temperature) == own
        ]
        return names[0] if names else "custom"

    # The seed

    def use_seed(self, seed: int) -> None:
        self.seed, self._spent_seed = seed, None
        self._changes.announce()

    def spend_seed(self, *, again: bool = False) -> int:
        """The seed on screen or, if it has been used and is not wanted `again`, the next."""
        if self.seed == self._spent_seed and not again:
            self.seed = next_seed(self.seed)
            self._changes.announce()
        self._spent_seed = self.seed
        return self.seed

    # Pins

    def toggle_pin(self, word: str) -> None:
        if word in self.pins:
            self.pins = tuple(pin for pin in self.pins if pin != word)
        else:
            self._models.current.predictor.tokens_of(word)  # refuses what cannot be followed
            self.pins = (*self.pins, word)[-MOST_PINS:]
        self._changes.announce()

    def adopt(self, sampling: Sampling, pins: tuple[str, ...]) -> None:
        """Take up settings from elsewhere, as far as the model in use can follow them."""
        with self._changes.together():
            self.pins, self.sampling = (), replace(sampling, mix=0)
            for pin in pins:
                with suppress(NplmError):
                    self.toggle_pin(pin)
            with suppress(NplmError):
                self.use_sampling(sampling)
