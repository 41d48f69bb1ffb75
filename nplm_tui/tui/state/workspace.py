"""The four things that the tabs share, and the few changes that touch several of them."""

from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass
from pathlib import Path

from nplm_tui.core.predict.sampling import PRESETS, Sampling
from nplm_tui.files.saved_work import Work
from nplm_tui.language_model import LanguageModel
from nplm_tui.tui.state.changes import Changes
from nplm_tui.tui.state.fields import Completion, Field, Fields
from nplm_tui.tui.state.models import Models
from nplm_tui.tui.state.opening import Opening
from nplm_tui.tui.state.prompt import Prompt
from nplm_tui.tui.state.settings import Settings
from nplm_tui.tui.state.snapshot import Snapshot


@dataclass(frozen=True)
class Left:
    """What the user had with a model, on leaving it for another."""

    models: Models
    prompt: Prompt
    work: Work
    typed: Mapping[Field, str]


class Workspace:
    """Every change is announced, and the screen is then drawn from this alone."""

    def __init__(self, model: LanguageModel, text: str, sampling: Sampling, seed: int) -> None:
        self.changes = Changes()
        self.models = Models(model, self.changes)
        self.prompt = Prompt(text, self.models, self.changes)
        self.settings = Settings(sampling, seed, self.models, self.changes)
        self.fields = Fields(self.changes)
        self._left: dict[Path, Left] = {}

    @property
    def model(self) -> LanguageModel:
        return self.models.current

    def snapshot(self) -> Snapshot:
        models, prompt, settings = self.models, self.prompt, self.settings
        return Snapshot(
            model=models.current,
            loaded=models.loaded,
            taught=models.taught,
            known=models.known,
            draft=prompt.draft,
            branches=prompt.branches,
            sampling=settings.sampling,
            seed=settings.seed,
            pins=settings.pins,
            typed=self.fields.typed,
        )

    # Other models

    def switch_model(self, model: LanguageModel, opening: Opening) -> None:
        """Each model has its own text, fields, settings and teaching, which wait for a return."""
        self._left[self.models.path] = Left(
            copy(self.models), copy(self.prompt), self.work, self.fields.typed
        )
        left = self._left.pop(model.path.resolve(), None)
        with self.changes.together():
            self.show_model(model, opening)
            if left is None:
                return
            self.prompt.return_to(left.prompt)
            if model is left.models.loaded:
                self.models.return_to(left.models)
            else:  # its file was read again, and may hold another vocabulary
                self.prompt.forget_tokens()
            self.settings.use_seed(left.work.seed)
            self.settings.adopt(left.work.sampling, left.work.pins)
            self._fill(left.typed)

    def show_model(self, model: LanguageModel, opening: Opening) -> None:
        """As it first opens, with nothing kept of what is on screen."""
        with self.changes.together():
            self.models.switch(model)
            self.prompt.start_afresh(opening.text)
            self.settings.adopt(PRESETS[model.kind.preset], ())
            self._fill(opening.fields)

    def loaded_from(self, path: Path) -> LanguageModel | None:
        models = self._models_from(path.resolve())
        return models.loaded if models else None

    def would_lose_teaching(self, model: LanguageModel) -> bool:
        models = self._models_from(model.path.resolve())
        return models is not None and models.has_unsaved_teaching and models.loaded is not model

    @property
    def left_unsaved_teaching(self) -> bool:
        return any(left.models.has_unsaved_teaching for left in self._left.values())

    def _models_from(self, path: Path) -> Models | None:
        if path == self.models.path:
            return self.models
        return self._left[path].models if path in self._left else None

    def _fill(self, typed: Mapping[Field, str]) -> None:
        """The names of files belong to no model, so they stay."""

        def of(fields: Mapping[Field, str], *, paths: bool) -> dict[Field, str]:
            return {f: t for f, t in fields.items() if (f.completion is Completion.PATHS) == paths}

        self.fields.replace(of(typed, paths=False) | of(self.fields.typed, paths=True))

    # Saved work

    @property
    def work(self) -> Work:
        """What is kept between visits."""
        prompt, settings = self.prompt, self.settings
        return Work(prompt.text, settings.sampling, settings.seed, settings.pins, prompt.branches)

    def restore(self, work: Work) -> None:
        with self.changes.together():
            self.settings.seed = work.seed
            self.settings.adopt(work.sampling, work.pins)
            self.prompt.branches = work.branches
            self.prompt.replace(work.text)
