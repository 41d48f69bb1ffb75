"""The box that leads the tour, and puts the user's own work back afterwards."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.widgets import Static

from nplm_tui.core.predict.sampling import RAW
from nplm_tui.errors import NplmError
from nplm_tui.files.saved_work import Work
from nplm_tui.tui.shell.menus import key_item
from nplm_tui.tui.shell.tour import STEPS, TourStep
from nplm_tui.tui.state.fields import Field
from nplm_tui.tui.state.workspace import Workspace
from nplm_tui.tui.widgets.drawing import GAIN, MARK, line
from nplm_tui.tui.widgets.menu import Menu, MenuItem
from nplm_tui.tui.widgets.view import View


@dataclass(frozen=True)
class SetAside:
    """What the user had before the tour."""

    work: Work
    typed: Mapping[Field, str]
    taught_steps: int


class TourBox(Vertical):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._text, self._keys = Static(), Menu("tour-keys")
        self.set_aside: SetAside | None = None
        self.number = 0
        self.done = self.was_started = False
        self.display = False

    def compose(self) -> ComposeResult:
        yield self._text
        yield self._keys

    def move(self, by: int) -> TourStep | None:
        """Set the workspace up for another step. Past the last, or by 0, the tour ends."""
        workspace = self._workspace
        if self.set_aside is None:
            if by <= 0:
                return None
            taught_steps = len(workspace.models.taught)
            self.set_aside = SetAside(workspace.work, workspace.fields.typed, taught_steps)
            self.number = -1
        self.number = max(self.number + by, 0)
        if len(workspace.models.taught) > self.set_aside.taught_steps:
            workspace.models.keep_steps(self.set_aside.taught_steps)

        if by == 0 or self.number == len(STEPS):
            set_aside, self.set_aside, self.display = self.set_aside, None, False
            workspace.fields.replace(set_aside.typed)
            workspace.restore(set_aside.work)
            return None
        step = STEPS[self.number]
        with workspace.changes.together():
            workspace.fields.replace({**workspace.fields.typed, **step.fields})
            workspace.restore(Work(step.text, RAW, workspace.settings.seed))
        self.display, self.was_started, self.done = True, True, False
        return step

    def redraw(self, view: View[Any]) -> None:
        if self.set_aside is None:
            return
        step, state = STEPS[self.number], self._workspace.snapshot()
        if not isinstance(view, step.view):
            where = step.view.TITLE
            text = f"This step is in the {where} view. Look around; F2 goes on when you like."
        else:
            self.done = self.done or bool(step.done(state, view))
            try:
                text = step.tell(state, view)
            except NplmError as error:
                text = str(error)
        self.border_title = line(f"Tour {self.number + 1} of {len(STEPS)}: {step.title}")
        self._text.update(line(text), layout=False)
        task = MenuItem(((f"✓ {step.ask}", GAIN) if self.done else (f"▶ {step.ask}", MARK),))
        onward = "Finish" if self.number == len(STEPS) - 1 else "Next"
        self._keys.show(
            [task],
            [
                key_item("F2", onward, "tour(1)"),
                key_item("F3", "Back", "tour(-1)"),
                key_item("F4", "End", "tour(0)"),
            ],
        )
