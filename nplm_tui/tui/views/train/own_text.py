"""Training on the user's files, watched as it happens."""

import os
from importlib.util import find_spec
from pathlib import Path

from textual.binding import Binding
from textual.content import Content
from textual.message import Message

from nplm_tui.core.words.query import parse_list
from nplm_tui.errors import NO_PYTORCH, MissingPartError, QueryError
from nplm_tui.files.container import beside
from nplm_tui.language_model import load
from nplm_tui.tui.state.workspace import Workspace
from nplm_tui.tui.views.train.dashboard import dashboard
from nplm_tui.tui.views.train.process import TrainerProcess, Training
from nplm_tui.tui.widgets.dialogs import ask, confirm_replacing, typed_path
from nplm_tui.tui.widgets.drawing import BLANK, QUIET, WARNING, label, prose
from nplm_tui.tui.widgets.field import Entry, paths_starting
from nplm_tui.tui.widgets.view import ListView


class OwnTextView(ListView):
    TITLE = "Your text"
    ABOUT = (
        "Train a model on a file or folder of your own, watch it learn, and open the result in the"
        " other tabs."
    )
    ENTRIES = (
        Entry(
            "files",
            "Text",
            hint="a file or folder; for several, put ; between them",
            completes="paths",
        ),
        Entry("out", "Save as", "mine.safetensors"),
        Entry(
            "watch", "Watch", hint="words whose neighbours to follow, with commas", optional=True
        ),
    )
    BINDINGS = [
        Binding("enter", "choose", "Choose", tooltip="Choose the highlighted file or folder"),
        Binding("s", "start", "Start", tooltip="Start training"),
        Binding(
            "f", "start(True)", "Fine-tune", tooltip="Train the loaded model further on this text"
        ),
        Binding(
            "o", "open_result", "Open result", tooltip="Open the trained model in the other tabs"
        ),
    ]

    class Heard(Message):
        def __init__(self, text: str | None) -> None:
            super().__init__()
            self.text = text  # None once the trainer has gone

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.training: Training | None = None
        self._process: TrainerProcess | None = None
        self._trained_on = ""
        self._paths: list[str] = []

    @property
    def wants_focus(self) -> bool:
        """True while the panel shows a run, and not the files to choose from."""
        if self.training is None:
            return False
        return self.training.running or (
            self.training.steps > 0 and self._trained_on == self.entry("files")
        )

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        running = self.training is not None and self.training.running
        idle = {"choose": self.wants_focus, "start": running}.get(action, False)
        return super().check_action(action, parameters) and not idle

    def draw(self, width: int, height: int) -> list[Content]:
        self._paths = []
        if find_spec("torch") is None:
            raise MissingPartError(
                f"{NO_PYTORCH}\n\nThe Toy language view needs nothing more: Ctrl+O goes there."
            )
        if self.training and self.wants_focus:
            return self._progress(self.training, width, height)

        typed = self.entry("files").split(";")[-1].strip()
        self.about(typed)
        self.frame("Train on your own text", "Enter in a field starts training")
        lines = [
            *prose(
                "Name some plain text above, or choose it below. A novel takes under a minute.",
                width,
                QUIET,
            ),
            BLANK,
        ]
        if self.training and self._trained_on == self.entry("files"):  # it was refused
            lines, typed = [*prose(self.training.message, width, WARNING), BLANK], ""
        self._paths = paths_starting(typed)
        rows = self.rows(len(self._paths), height - len(lines), len(lines))
        return lines + [label(self._paths[i], width, i == self.cursor) for i in rows]

    def _progress(self, training: Training, width: int, height: int) -> list[Content]:
        self.rows(0, 1)
        state = "stopping" if training.stopping else "Esc stops and saves"
        if not training.running:
            state = "o opens it in the other tabs" if training.saved else "no model was written"
        self.frame(f"Training {training.out.name}", state)
        return dashboard(training, width, height)

    def submit(self) -> None:
        self.action_start()

    def clicked(self) -> None:
        self.action_choose()

    def action_choose(self) -> None:
        if self._paths:
            *earlier, last = self.entry("files").split(";")
            if last.strip() == self._paths[self.cursor]:
                self.action_start()
            else:
                self.workspace.enter(files=";".join([*earlier, self._paths[self.cursor]]))

    def action_start(self, fine_tune: bool = False) -> None:
        if find_spec("torch") is None:
            raise MissingPartError(NO_PYTORCH)
        if self.training and self.training.running:
            raise QueryError("A run is going already; Esc stops it.")
        if fine_tune and self.workspace.lessons:
            raise QueryError(
                "Fine-tuning starts from a file: save the taught model and open it first."
            )
        files = [
            str(typed_path(name.strip())) for name in self.entry("files").split(";") if name.strip()
        ]
        if not files or not self.entry("out"):
            raise QueryError("Name the text to learn from, and a file for the model.")
        out = typed_path(self.entry("out"))
        options = [f"--watch={word}" for word in parse_list(self.entry("watch"))]
        options += [f"--init={self.model.path}"] if fine_tune else []

        def launch(flag: str) -> None:
            self._launch(out, [f"--out={out}", flag, *options, "--", *files])

        def go_on(answer: str) -> None:
            if answer not in ("resume", "restart"):
                raise QueryError("Nothing was started: the answer was not resume or restart.")
            launch("--resume" if answer == "resume" else "--force")

        if os.path.lexists(beside(out, "resume")):
            ask(self, "That model has an unfinished run. Type resume or restart", "resume", go_on)
        else:
            confirm_replacing(self, out, lambda _: launch("--force"))

    def _launch(self, out: Path, arguments: list[str]) -> None:
        self.training, self._trained_on = Training(out), self.entry("files")
        self._process = process = TrainerProcess(arguments)

        def listen() -> None:
            for text in process.lines():
                self.post_message(self.Heard(text))
            self.post_message(self.Heard(None))

        self.run_worker(listen, group="training", thread=True)
        self.focus()
        self.redraw()
        self.refresh_bindings()

    def on_own_text_view_heard(self, heard: Heard) -> None:
        assert self.training is not None
        if heard.text is None:
            self.training.running = False
            if self.training.stopping and not self.training.steps:
                self.training.message = "Stopped before training began."
        else:
            self.training.hear(heard.text)
        self.redraw()
        self.refresh_bindings()

    def stop(self) -> bool:
        if not (self._process and self.training and self.training.running):
            return False
        self.training.stopping = True
        self._process.stop()
        self.redraw()
        return True

    def on_unmount(self) -> None:
        if self._process:
            self._process.stop()

    def action_open_result(self) -> None:
        if self.training is None or not self.training.saved:
            raise QueryError("There is no trained model to open yet.")
        if self.training.running:
            self.notify("This is the best model so far. Training goes on in the Train tab.")
        self.post_message(self.Switch(load(self.training.out)))
