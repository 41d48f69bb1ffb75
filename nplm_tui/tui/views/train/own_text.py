"""Training on the user's files, watched as it happens."""

import os
from copy import copy
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from textual.app import ComposeResult
from textual.binding import Binding
from textual.message import Message
from textual.widget import Widget
from textual.widgets import Static

from nplm_tui.core.words.query import parse_list
from nplm_tui.display import fit
from nplm_tui.errors import NO_PYTORCH, MissingPartError, QueryError
from nplm_tui.files.companions import files_of, with_suffix
from nplm_tui.files.container import beside
from nplm_tui.files.paths import typed_path
from nplm_tui.tui.state.fields import Completion, Field
from nplm_tui.tui.state.snapshot import Snapshot
from nplm_tui.tui.state.workspace import Workspace
from nplm_tui.tui.views.train.dashboard import dashboard
from nplm_tui.tui.views.train.process import TrainerProcess, Training
from nplm_tui.tui.widgets.choices import Choices
from nplm_tui.tui.widgets.dialogs import choose, confirm_replacing
from nplm_tui.tui.widgets.drawing import QUIET, WARNING, line
from nplm_tui.tui.widgets.notice import as_notice
from nplm_tui.tui.widgets.painting import Painting, Viewport
from nplm_tui.tui.widgets.paths import paths_starting, typed_paths
from nplm_tui.tui.widgets.view import View

FILES = Field(
    "files",
    "Text",
    hint="a file or folder; for several, put ; between them",
    completion=Completion.PATHS,
)
OUT = Field("out", "Save as", "mine.safetensors")
WATCH = Field("watch", "Watch", hint="words whose neighbours to follow, with commas", optional=True)
INVITATION = "Name some plain text above, or choose it below. A novel takes under a minute."


@dataclass(frozen=True)
class Offer:
    """The files to choose from, before a run."""

    paths: list[str]
    refusal: str  # why the last try at this text did not start


class OwnTextView(View[Offer | Training]):
    ID = "your-text"
    TITLE = "Your text"
    ABOUT = (
        "Train a model on a file or folder of your own, watch it learn, and open the result in the"
        " other tabs."
    )
    FIELDS = (FILES, OUT, WATCH)
    BINDINGS = [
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
        self._note, self._list = Static(), Choices()

    def compose(self) -> ComposeResult:
        yield self._note
        yield self._list

    @property
    def focus_target(self) -> Widget:
        return self._list if self._list.display else self

    def allow_focus(self) -> bool:
        return not self._list.display

    @property
    def wants_focus(self) -> bool:
        """True while the panel shows a run, and not the files to choose from."""
        if self.training is None:
            return False
        return self.training.running or (
            self.training.steps > 0 and self._trained_on == self._typed(FILES)
        )

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        running = self.training is not None and self.training.running
        return super().check_action(action, parameters) and not (running and action == "start")

    def compute(self, state: Snapshot, viewport: Viewport) -> Offer | Training:
        if find_spec("torch") is None:
            raise MissingPartError(
                f"{NO_PYTORCH}\n\nThe Toy language view needs nothing more: Ctrl+O goes there."
            )
        if self.training and self.wants_focus:
            return copy(self.training)
        if self.training and self._trained_on == state[FILES]:
            return Offer(paths_starting(""), self.training.message)
        return Offer(paths_starting(state[FILES].split(";")[-1].strip()), "")

    def paint(self, result: Offer | Training, viewport: Viewport) -> Painting:
        if isinstance(result, Offer):
            return Painting("Train on your own text", caption="Enter in a field starts training")
        caption = "stopping" if result.stopping else "Esc stops and saves"
        if not result.running:
            caption = "o opens it in the other tabs" if result.saved else "no model was written"
        lines = dashboard(result, viewport.width, viewport.height)
        return Painting(f"Training {result.out.name}", lines, caption)

    def fill(self, result: Offer | Training | None) -> None:
        if isinstance(result, Offer):
            note = (result.refusal, WARNING) if result.refusal else (INVITATION, QUIET)
            if (content := line(note, "\n")) != self._note.content:
                self._note.update(content)
            self._list.show([line(fit(f"  {path}", self.size.width - 1)) for path in result.paths])
        had_focus = self.has_focus_within
        self._note.display = self._list.display = isinstance(result, Offer)
        if had_focus:
            self.screen.set_focus(self.focus_target)

    def submit(self) -> None:
        self.action_start()

    def on_option_list_option_selected(self, event: Choices.OptionSelected) -> None:
        """A path goes into the field and, if it is there already, training starts."""
        offer = self.result
        if isinstance(offer, Offer) and event.option_index < len(offer.paths):
            *earlier, last = self._typed(FILES).split(";")
            if last.strip() == (path := offer.paths[event.option_index]):
                with as_notice(self):
                    self.action_start()
            else:
                self.workspace.fields[FILES] = ";".join([*earlier, path])

    def action_start(self, fine_tune: bool = False) -> None:
        if find_spec("torch") is None:
            raise MissingPartError(NO_PYTORCH)
        if self.training and self.training.running:
            raise QueryError("A run is going already; Esc stops it.")
        if fine_tune and self.workspace.models.taught:
            raise QueryError(
                "Fine-tuning starts from a file: save the taught model and open it first."
            )
        files = [str(path) for path in typed_paths(self._typed(FILES))]
        if not files or not self._typed(OUT):
            raise QueryError("Name the text to learn from, and a file for the model.")
        out = with_suffix(typed_path(self._typed(OUT)))
        options = [f"--watch={word}" for word in parse_list(self._typed(WATCH))]
        options += [f"--init={self.workspace.model.path}"] if fine_tune else []

        def launch(flag: str) -> None:
            self._launch(out, [f"--out={out}", flag, *options, "--", *files])

        if os.path.lexists(beside(out, "resume")):
            answers = {"Resume": partial(launch, "--resume"), "Restart": partial(launch, "--force")}
            choose(self, "That model has an unfinished run.", answers)
        else:
            confirm_replacing(self, files_of(out), partial(launch, "--force"))

    def _launch(self, out: Path, arguments: list[str]) -> None:
        self.training, self._trained_on = Training(out), self._typed(FILES)
        self._process = process = TrainerProcess(arguments)

        def listen() -> None:
            for text in process.lines():
                self.post_message(self.Heard(text))
            self.post_message(self.Heard(None))

        self.run_worker(listen, group="training", thread=True)
        self.redraw()
        self.focus()
        self.refresh_bindings()

    def on_own_text_view_heard(self, heard: Heard) -> None:
        assert self.training is not None
        if heard.text is None:
            self.training.running = False
            if self.training.stopping and not self.training.steps:
                self.training.message = "Stopped before training began."
            elif self.training.event == "finished" and self.training.message.endswith("…"):
                self.training.message = ""  # the last stage is over too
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
        self.post_message(self.Switch(self.training.out, afresh=True))

    def _typed(self, field: Field) -> str:
        return self.workspace.fields[field].strip()
