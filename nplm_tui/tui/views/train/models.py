"""The model picker."""

import os
from dataclasses import dataclass
from pathlib import Path

from textual.app import ComposeResult
from textual.content import Content
from textual.widget import Widget

from nplm_tui.files.model_file import BUNDLED, bundled_path, model_path, models_in
from nplm_tui.files.paths import typed_path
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
class ModelList:
    paths: list[Path]
    loaded: Path


class ModelsView(View[ModelList]):
    ID = "models"
    TITLE = "Models"
    ABOUT = (
        "Open a bundled model, a model in this folder, or any other that you name. Each has its"
        " own text and settings, which are there again when you come back. Ctrl+D goes through the"
        " bundled models and those that you have opened."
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

    def compute(self, state: Snapshot, viewport: Viewport) -> ModelList:
        nearby = [*models_in(Path()), *models_in(typed_path(state[ELSEWHERE]))]
        paths = [path.resolve() for path in (*state.known, *nearby)]
        return ModelList(list(dict.fromkeys(paths)), state.model.path.resolve())

    def paint(self, result: ModelList, viewport: Viewport) -> Painting:
        return Painting(
            self.TITLE, caption="Enter opens the chosen model. Your text waits for you."
        )

    def fill(self, result: ModelList | None) -> None:
        half = self.room.width // 2
        self._list.show(
            [_row(path, result.loaded, half) for path in result.paths] if result else []
        )

    def submit(self) -> None:
        path = typed_path(self.workspace.fields[ELSEWHERE].strip())
        if os.path.isdir(path):  # noqa: PTH112 (Path raises on a name that is too long)
            self._list.focus()
        else:
            self.post_message(self.Switch(model_path(str(path)), afresh=True))

    def on_option_list_option_selected(self, event: Choices.OptionSelected) -> None:
        if self.result and event.option_index < len(self.result.paths):
            path = self.result.paths[event.option_index]
            self.post_message(self.Switch(path, afresh=not _is_bundled(path)))


def _is_bundled(path: Path) -> bool:
    return path in map(bundled_path, BUNDLED)


def _row(path: Path, loaded: Path, name_width: int) -> Content:
    place = "this folder" if path.parent == Path.cwd() else str(path.parent)
    return line(
        label(path.name, name_width),
        f"{'● in use' * (path == loaded):<10}",
        ("bundled" if _is_bundled(path) else place.replace("\n", "¶"), "dim"),
    )
