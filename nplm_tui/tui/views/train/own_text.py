"""Training on the user's files, watched as it happens."""

import os
from copy import copy
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import HorizontalGroup
from textual.message import Message
from textual.widget import Widget
from textual.widgets import Button

from nplm_tui import errors
from nplm_tui.errors import NO_PYTORCH, MissingPartError, QueryError
from nplm_tui.files.companions import files_of
from nplm_tui.training.checkpoint import unfinished_run
from nplm_tui.training.config import TrainingConfig
from nplm_tui.training.process import TrainingProcess
from nplm_tui.training.report import Event
from nplm_tui.tui.state.fields import Completion, Field
from nplm_tui.tui.state.snapshot import Snapshot
from nplm_tui.tui.state.workspace import Workspace
from nplm_tui.tui.views.train.dashboard import Training, dashboard
from nplm_tui.tui.views.train.survey import is_english_prose, passage, readable_paths
from nplm_tui.tui.widgets.choices import Choices
from nplm_tui.tui.widgets.dialogs import choose, confirm_replacing
from nplm_tui.tui.widgets.drawing import QUIET, WARNING, line
from nplm_tui.tui.widgets.painting import Painting, Viewport
from nplm_tui.tui.widgets.paths import typed_paths
from nplm_tui.tui.widgets.view import View

FILES = Field(
    "files",
    "Text",
    hint="a file or a folder; for several, put ; between them",
    completion=Completion.PATHS,
)
CHOOSE = "Type the name of a text above, or choose one here."
NO_MATCH = "No text here has such a name. Try a .txt, .md, .csv or .jsonl file."
NONE_HERE = "This folder has no texts. Type the path of one above."


@dataclass(frozen=True)
class Offer:
    """What the form shows, before a run."""

    paths: list[str]  # to choose from
    is_english: bool | None  # None until there is a text
    models: tuple[Path, ...]  # to start from
    note: tuple[str, str]  # with its style
    passage: str  # of the text, as it is read


class OwnTextView(View[Offer | Training]):
    ID = "your-text"
    TITLE = "Your text"
    ABOUT = (
        "Train a model on a text or a list of your own, and watch it learn. English prose starts"
        " from the bundled model, and anything else from random weights. The loss is how surprised"
        " the model is by the text that it learns from. The perplexity is measured on a part that"
        " is held back, so it shows what the model has really learned. For both, lower is better."
    )
    FIELDS = (FILES,)
    SLOW = True  # it looks into files and folders
    BINDINGS = [
        Binding("s", "start", "Start", tooltip="Start training"),
        Binding("h", "shape", "Shape", tooltip="Show or hide the network's shape"),
        Binding("o", "open_result", "Open the trained model in the other tabs", show=False),
        Binding("b", "back", "Back to the form", tooltip="Go back to the form after a run"),
    ]

    can_focus = False  # the form and the buttons take the keys

    class Heard(Message):
        def __init__(self, event: Event | errors.Message | None) -> None:
            super().__init__()
            self.event = event  # None once the trainer has gone

    def __init__(self, workspace: Workspace) -> None:
        from nplm_tui.tui.views.train.form import TrainingForm  # its widgets would slow the start

        super().__init__(workspace)
        self.training: Training | None = None
        self._process: TrainingProcess | None = None
        self._trained_on: str | None = None  # None once the user has gone back to the form
        self._form = TrainingForm()
        self._stop = Button("Stop and save", compact=True, name="app.escape")
        self._open = Button("Open the model", compact=True, name="open_result")
        self._back = Button("Back to the form", compact=True, name="back")
        self._buttons = HorizontalGroup(self._stop, self._open, self._back, id="run-buttons")
        self._buttons.display = False

    def compose(self) -> ComposeResult:
        yield self._form
        yield self._buttons

    @property
    def focus_target(self) -> Widget:
        if self._form.display:
            return self._form.files if self._form.files.can_focus else self._form.button
        return self._open if self._open.display and not self._is_running else self._way_out

    @property
    def _way_out(self) -> Button:
        return self._stop if self._is_running else self._back

    @property
    def _is_running(self) -> bool:
        return self.training is not None and self.training.running

    @property
    def wants_focus(self) -> bool:
        """True while the panel shows a run, and not the form."""
        has_begun = self.training is not None and self.training.report is not None
        return self._is_running or (has_begun and self._trained_on == self._typed)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        applies = {
            "start": not self._is_running,
            "shape": not self.wants_focus,
            "back": self.wants_focus and not self._is_running,
        }
        return super().check_action(action, parameters) and applies.get(action, True)

    # Drawing

    def compute(self, state: Snapshot, viewport: Viewport) -> Offer | Training:
        if find_spec("torch") is None:
            raise MissingPartError(
                f"{NO_PYTORCH}\n\nThe Toy language view needs nothing more: Ctrl+O goes there."
            )
        if self.training and self.wants_focus:
            return copy(self.training)
        start = state[FILES].split(";")[-1].strip()
        files = typed_paths(state[FILES]) if state[FILES] else []
        is_english = is_english_prose(files, state.loaded)
        paths = readable_paths(start)
        if is_english is not None and not start.endswith("/"):  # its neighbours are one key away
            paths = readable_paths(start.removesuffix(os.path.basename(start)))  # noqa: PTH119
        note = CHOOSE if paths or is_english is not None else NO_MATCH if start else NONE_HERE
        if self.training and self._trained_on == state[FILES]:
            return Offer(
                paths, is_english, state.known, (self.training.message, WARNING), passage(files)
            )
        return Offer(paths, is_english, state.known, (note, QUIET), passage(files))

    def paint(self, result: Offer | Training, viewport: Viewport) -> Painting:
        if isinstance(result, Offer):
            return Painting("Train a model on your own text")
        caption = "Stopping and saving…" if result.stopping else "Esc stops and saves."
        if not result.running:
            caption = f"Saved as {result.out}" if result.saved else "No model was written."
        lines = dashboard(result, viewport.width, viewport.height - 1)
        return Painting(f"Training {result.out.name}", lines, caption)

    def fill(self, result: Offer | Training | None) -> None:
        focused = self.screen.focused if self.has_focus_within else None
        self._form.display = isinstance(result, Offer)
        self._buttons.display = isinstance(result, Training)
        if isinstance(result, Offer):
            files = [line(f"  {path}") for path in result.paths]
            self._form.show(line(result.note), files, result.is_english, result.models)
            self._form.show_passage(result.passage)
        elif result:
            self._stop.display, self._back.display = result.running, not result.running
            self._open.display = result.saved
        if focused and not all(each.display for each in focused.ancestors_with_self):
            self.screen.set_focus(self.focus_target)

    async def on_button_pressed(self, event: Button.Pressed) -> None:
        """A button's name is its action."""
        await self.app.run_action(str(event.button.name), self)

    # The form

    def submit(self) -> None:
        self.action_start()

    def on_option_list_option_selected(self, event: Choices.OptionSelected) -> None:
        """A folder opens, to choose in it. A file leads on to the button."""
        offer = self.result
        is_ours = event.option_list is self._form.files
        if is_ours and isinstance(offer, Offer) and event.option_index < len(offer.paths):
            path = offer.paths[event.option_index]
            self.workspace.fields[FILES] = ";".join([*self._typed.split(";")[:-1], path])
            if not path.endswith("/"):
                self._form.button.focus()

    def action_shape(self) -> None:
        self._form.toggle_shape()

    def action_back(self) -> None:
        self._trained_on = None
        self.redraw()
        self.refresh_bindings()

    def action_start(self) -> None:
        if find_spec("torch") is None:
            raise MissingPartError(NO_PYTORCH)
        if self._is_running:
            raise QueryError("A run is going already. Esc stops it.")
        if not (files := typed_paths(self._typed)):
            raise QueryError("Name the text to learn from, or choose it in the list.")
        if self.result is None:  # waiting for it lets the starting point follow the text
            return
        form, models = self._form, self.workspace.models
        if models.taught and form.start == models.path:
            self.notify("Training starts from the model's file, without your teaching.")
        launch = partial(self._launch, form.out, files)
        anew = partial(launch, force=True, **form.options)
        if origin := unfinished_run(form.out, files):
            has_init = origin.init is not None and os.path.lexists(origin.init)
            resume = partial(launch, resume=True, init=origin.init if has_init else None)
            question = (
                f"{form.out.name} has an unfinished run on this text. Resume goes on with it, as"
                " it was set up then. Start again replaces it."
            )
            choose(self, question, {"Resume": resume, "Start again": anew})
        else:
            confirm_replacing(self, files_of(form.out), anew)

    # The run

    def _launch(self, out: Path, files: list[Path], **options: Any) -> None:
        # A file called - is not standard input here.
        files = [each.absolute() if str(each) == "-" else each for each in files]
        config = TrainingConfig.parse(files=files, out=out, watch=self._form.watched, **options)
        self.training, self._trained_on = Training(out), self._typed
        self._process = process = TrainingProcess(config)

        def listen() -> None:
            for event in process.events():
                self.post_message(self.Heard(event))
            self.post_message(self.Heard(None))

        self.run_worker(listen, group="training", thread=True)
        self.redraw()
        if self.result:
            self._stop.focus()
        self.refresh_bindings()

    def on_own_text_view_heard(self, heard: Heard) -> None:
        assert self.training is not None
        if heard.event is None:
            self.training.end()
        else:
            self.training.update(heard.event)
        self.redraw()
        self.refresh_bindings()

    def stop(self) -> bool:
        if not (self._process and self.training and self.training.running):
            return self._form.close_lists()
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

    @property
    def _typed(self) -> str:
        return self.workspace.fields[FILES].strip()
