"""Plays a lesson on the workspace, and puts the user's own work back afterwards."""

from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass

from nplm_tui.files.lesson_file import Lesson, Step
from nplm_tui.files.saved_work import Work
from nplm_tui.language_model import LanguageModel
from nplm_tui.tui.shell.lessons.steps import FILLED, PANEL, WATCHED
from nplm_tui.tui.state.draft import Draft
from nplm_tui.tui.state.fields import Field
from nplm_tui.tui.state.models import Models
from nplm_tui.tui.state.workspace import Workspace


@dataclass(frozen=True)
class SetAside:
    """What the user had before the lesson."""

    work: Work
    draft: Draft
    typed: Mapping[Field, str]
    models: Models

    @classmethod
    def of(cls, workspace: Workspace) -> "SetAside":
        return cls(
            workspace.work, workspace.prompt.draft, workspace.fields.typed, copy(workspace.models)
        )

    def put_back(self, workspace: Workspace) -> None:
        with workspace.changes.together():
            workspace.models.return_to(self.models)
            workspace.prompt.forget_tokens()
            workspace.fields.replace(self.typed)
            workspace.restore(self.work)
            workspace.prompt.draft = self.draft  # with the marks on what the model wrote


class StepInPlay:
    """One step of a lesson, from the moment that it is set up."""

    def __init__(
        self, workspace: Workspace, lesson: Lesson, index: int, model: LanguageModel
    ) -> None:
        self.lesson, self.index, self._workspace = lesson, index, workspace
        step = self.step
        with workspace.changes.together():
            if model is not workspace.model:  # which also drops the last step's teaching
                workspace.models.switch(model)
                workspace.prompt.forget_tokens()
            workspace.fields.replace({FILLED[name]: text for name, text in step.fields.items()})
            workspace.restore(Work(step.text, step.sampling, step.seed, step.pins))
            workspace.settings.use_seed(step.seed)
        self._start = workspace.snapshot()
        self._is_done = False
        self._given = workspace.prompt.text

    @property
    def step(self) -> Step:
        return self.lesson.steps[self.index]

    @property
    def is_last(self) -> bool:
        return self.index == len(self.lesson.steps) - 1

    @property
    def left_out(self) -> list[str]:
        """What the step asks for, and this model cannot follow."""
        pins = [f'the pin "{pin}"' for pin in self.step.pins if pin not in self._start.pins]
        return pins + ["the mix"] * (self._start.sampling != self.step.sampling)

    @property
    def written(self) -> list[str]:
        """The text, once the user has changed it."""
        text = self._workspace.prompt.text
        return [text] if text != self._given and text.strip() else []

    def forget_written(self) -> None:
        self._given = self._workspace.prompt.text

    def check_task(self) -> bool:
        """Has it been done? Once it has, undoing the change does not take the tick away."""
        if watched := WATCHED.get(self.step.until):
            self._is_done |= watched(self._workspace.snapshot()) != watched(self._start)
        return self._is_done

    def note_panel_key(self) -> None:
        self._is_done |= self.step.until == PANEL
