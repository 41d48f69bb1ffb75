"""The model in use, the steps that it was taught, and the models to switch to."""

from dataclasses import dataclass
from pathlib import Path

from nplm_tui.core.network.teaching import GradientStep
from nplm_tui.core.text.context import Context
from nplm_tui.files.model_file import BUNDLED, bundled_path
from nplm_tui.language_model import LanguageModel
from nplm_tui.tui.state.changes import Changes


@dataclass(frozen=True)
class TaughtStep:
    context: Context
    token: int
    outcome: GradientStep


class Models:
    def __init__(self, model: LanguageModel, changes: Changes) -> None:
        self._changes = changes
        self.current = self.loaded = model  # they differ once the model has been taught
        self.taught: tuple[TaughtStep, ...] = ()
        self.known = tuple(dict.fromkeys([*map(bundled_path, BUNDLED), model.path.resolve()]))
        self.path = model.path.resolve()
        self._saved: LanguageModel | None = None

    @property
    def has_unsaved_teaching(self) -> bool:
        return bool(self.taught) and self.current is not self._saved

    def after(self, path: Path | None = None) -> Path:
        """The next of the known models, from this one or from the model in use."""
        known = self.known
        place = known.index(path or self.path) if (path or self.path) in known else -1
        return known[(place + 1) % len(known)]

    def pass_over(self, path: Path) -> None:
        """A model that cannot be read must not block the way to the next."""
        self.known = tuple(each for each in self.known if each != path or each == self.path)
        self._changes.announce()

    def adopt_teaching(self, model: LanguageModel, steps: tuple[TaughtStep, ...]) -> None:
        """`model` is what these steps make of the loaded one."""
        self.current, self.taught = model, steps
        self._changes.announce()

    def mark_saved(self) -> None:
        self._saved = self.current

    def return_to(self, earlier: "Models") -> None:
        """Take up a copy that was made before a lesson or a switch, with all of its teaching."""
        self.current, self.loaded = earlier.current, earlier.loaded
        self.path = earlier.path
        self.taught, self._saved = earlier.taught, earlier._saved
        self._changes.announce()

    def switch(self, model: LanguageModel) -> None:
        self.current = self.loaded = model
        self.taught, self.path = (), model.path.resolve()
        self.known = tuple(dict.fromkeys([*self.known, self.path]))
        self._changes.announce()
