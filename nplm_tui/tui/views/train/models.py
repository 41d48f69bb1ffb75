"""The model picker."""

import os
from pathlib import Path

from textual.binding import Binding
from textual.content import Content

from nplm_tui.display import fit
from nplm_tui.files.model_file import bundled_path, models_in
from nplm_tui.language_model import load
from nplm_tui.tui.state.workspace import Workspace
from nplm_tui.tui.widgets.dialogs import typed_path
from nplm_tui.tui.widgets.drawing import QUIET, label, line
from nplm_tui.tui.widgets.field import Entry
from nplm_tui.tui.widgets.view import ListView


class ModelsView(ListView):
    TITLE = "Models"
    ABOUT = (
        "Switch between the bundled model, the models in this folder, and any other that you name."
    )
    ENTRIES = (
        Entry(
            "model",
            "Elsewhere",
            hint="the path of a model, or of a folder of them",
            optional=True,
            completes="paths",
        ),
    )
    BINDINGS = [Binding("enter", "choose", "Open", tooltip="Open the chosen model")]

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._paths: list[Path] = []

    def draw(self, width: int, height: int) -> list[Content]:
        known = [
            bundled_path(),
            *self.workspace.visited,
            *models_in(Path()),
            *models_in(typed_path(self.entry("model"))),
        ]
        self._paths = list(dict.fromkeys(path.resolve() for path in known))
        self.frame("Models", "Enter opens one in every tab")

        def row(index: int) -> Content:
            path = self._paths[index]
            place = (
                "bundled"
                if path == bundled_path()
                else "this folder"
                if path.parent == Path.cwd()
                else str(path.parent)
            )
            loaded = "● loaded" if path == self.model.path.resolve() else ""
            return line(
                label(path.name, width // 2, index == self.cursor),
                f"{loaded:<10}",
                (fit(place, width - width // 2 - 10), QUIET),
            )

        return [row(index) for index in self.rows(len(self._paths), height)]

    def submit(self) -> None:
        path = typed_path(self.entry("model"))
        if os.path.isdir(path):  # noqa: PTH112 (Path raises on a name that is too long)
            self.focus()
        else:
            self.post_message(self.Switch(load(path)))

    def clicked(self) -> None:
        self.action_choose()

    def action_choose(self) -> None:
        if self._paths:
            self.post_message(self.Switch(load(self._paths[self.cursor])))
