"""The state at one moment. A view computes from this, so it can do so in another thread."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from nplm_tui.core.predict.sampling import Sampling
from nplm_tui.core.text.context import Context
from nplm_tui.language_model import LanguageModel
from nplm_tui.tui.state.draft import Draft
from nplm_tui.tui.state.fields import Field
from nplm_tui.tui.state.models import TaughtStep
from nplm_tui.tui.state.prompt import context_of


@dataclass(frozen=True, eq=False)
class Snapshot:
    model: LanguageModel
    loaded: LanguageModel  # the same model, before any teaching
    taught: tuple[TaughtStep, ...]
    known: tuple[Path, ...]  # the bundled models, and those opened so far
    draft: Draft
    branches: tuple[str, ...]
    sampling: Sampling
    seed: int
    pins: tuple[str, ...]
    typed: Mapping[Field, str]

    @property
    def context(self) -> Context:
        """Its last word may be half typed."""
        return context_of(self.draft, self.model.reader, typing=True)

    @property
    def complete_context(self) -> Context:
        """For views that have no use for a half-typed word."""
        return context_of(self.draft, self.model.reader, typing=False)

    def __getitem__(self, field: Field) -> str:
        """What is in a field, with no spaces around it."""
        return self.typed.get(field, field.default).strip()
