"""The box that leads the tour, and puts the user's own work back afterwards."""

from dataclasses import dataclass

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.widgets import Static

from nplm_tui.core.predict.sampling import RAW
from nplm_tui.errors import NplmError
from nplm_tui.files.saved_work import Work
from nplm_tui.tui.shell.chrome import key_item
from nplm_tui.tui.shell.tour import STEPS, Step
from nplm_tui.tui.state.workspace import Workspace
from nplm_tui.tui.widgets.drawing import GAIN, MARK, line
from nplm_tui.tui.widgets.menu import Item, Menu
from nplm_tui.tui.widgets.view import View


@dataclass(frozen=True)
class SetAside:
    work: Work
    entries: dict[str, str]
    lessons: int


class Guide(Vertical):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._text, self._keys = Static(), Menu("tour-keys")
        self.set_aside: SetAside | None = None
        self.number = 0
        self.done = self.toured = False
        self.display = False

    def compose(self) -> ComposeResult:
        yield self._text
        yield self._keys

    def move(self, by: int) -> Step | None:
        """Set the workspace up for another step. Past the last, or by 0, the tour ends."""
        workspace = self._workspace
        if self.set_aside is None:
            if by <= 0:
                return None
            self.set_aside = SetAside(
                workspace.work, dict(workspace.entries), len(workspace.lessons)
            )
            self.number = -1
        self.number = max(self.number + by, 0)
        if len(workspace.lessons) > self.set_aside.lessons:
            workspace.keep_lessons(self.set_aside.lessons)

        if by == 0 or self.number == len(STEPS):
            set_aside, self.set_aside, self.display = self.set_aside, None, False
            workspace.entries |= set_aside.entries
            workspace.restore(set_aside.work)
            return None
        step = STEPS[self.number]
        workspace.entries |= step.entries
        workspace.restore(Work(step.text, RAW, workspace.seed))
        self.display, self.toured, self.done = True, True, False
        return step

    def redraw(self, view: View) -> None:
        if self.set_aside is None:
            return
        step = STEPS[self.number]
        if step.view != view.TITLE:
            text = f"This step is in the {step.view} view. Look around; F2 goes on when you like."
        else:
            self.done = self.done or bool(step.done(self._workspace, view))
            try:
                text = step.tell(self._workspace, view)
            except NplmError as error:
                text = str(error)
        self.border_title = line(f"Tour {self.number + 1} of {len(STEPS)}: {step.title}")
        self._text.update(line(text), layout=False)
        task = Item(((f"✓ {step.ask}", GAIN) if self.done else (f"▶ {step.ask}", MARK),))
        onward = "Finish" if self.number == len(STEPS) - 1 else "Next"
        self._keys.show(
            [task],
            [
                key_item("F2", onward, "tour(1)"),
                key_item("F3", "Back", "tour(-1)"),
                key_item("F4", "End", "tour(0)"),
            ],
        )
