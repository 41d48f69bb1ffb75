"""The model picker."""

import os
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from textual.app import ComposeResult
from textual.content import Content
from textual.widget import Widget

from nplm_tui.files.model_file import bundled_path, models_in
from nplm_tui.files.paths import typed_path
from nplm_tui.language_model import load
from nplm_tui.tui.state.fields import Completion, Field
from nplm_tui.tui.state.snapshot import Snapshot
from nplm_tui.tui.state.workspace import Workspace
from nplm_tui.tui.widgets.choices import Choices
from nplm_tui.tui.widgets.drawing import label, line
from nplm_tui.tui.widgets.painting import Painting, Viewport
from nplm_tui.tui.widgets.view import View

ELSEWHERE = Field(
    "model",
    "Elsewhere",
    hint="the path of a model, or of a folder of them",
    completion=Completion.PATHS,
    optional=True,
)


@dataclass(frozen=True)
class ModelFiles:
    paths: list[Path]
    loaded: Path


class ModelsView(View[ModelFiles]):
    ID = "models"
    TITLE = "Models"
    ABOUT = (
        "Switch between the bundled model, the models in this folder, and any other that you name."
    )
    FIELDS = (ELSEWHERE,)
    SLOW = True  # a folder may be large, or far away

    can_focus = False  # its list takes the keys

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._list = Choices()

    def compose(self) -> ComposeResult:
        yield self._list

    @property
    def focus_target(self) -> Widget:
        return self._list

    def compute(self, state: Snapshot, viewport: Viewport) -> ModelFiles:
        nearby = [*models_in(Path()), *models_in(typed_path(state[ELSEWHERE]))]
        paths = [path.resolve() for path in (bundled_path(), *state.visited, *nearby)]
        return ModelFiles(list(dict.fromkeys(paths)), state.model.path.resolve())

    def paint(self, result: ModelFiles, viewport: Viewport) -> Painting:
        return Painting(self.TITLE, caption="Enter opens one in every tab")

    def fill(self, result: ModelFiles | None) -> None:
        half = self.size.width // 2
        self._list.show(
            [_row(path, result.loaded, half) for path in result.paths] if result else []
        )

    def submit(self) -> None:
        path = typed_path(self.workspace.fields[ELSEWHERE].strip())
        if os.path.isdir(path):  # noqa: PTH112 (Path raises on a name that is too long)
            self._list.focus()
        else:
            self.post_message(self.Switch(partial(load, path)))

    def on_option_list_option_selected(self, event: Choices.OptionSelected) -> None:
        if self.result and event.option_index < len(self.result.paths):
            self.post_message(self.Switch(partial(load, self.result.paths[event.option_index])))


def _row(path: Path, loaded: Path, name_width: int) -> Content:
    place = "this folder" if path.parent == Path.cwd() else str(path.parent)
    return line(
        label(path.name, name_width),
        f"{'● loaded' * (path == loaded):<10}",
        ("bundled" if path == bundled_path() else place.replace("\n", "¶"), "dim"),
    )
