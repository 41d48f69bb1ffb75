"""Train a model on the user's own files: choose a text, set a few things, and watch it learn."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import count, islice
from pathlib import Path
from typing import Any

import regex
from textual.binding import Binding
from textual.content import Content
from textual.geometry import Size
from textual.message import Message

from nplm_tui import errors
from nplm_tui.core.words.query import parse_list
from nplm_tui.display import fit
from nplm_tui.files.companions import files_of, with_suffix
from nplm_tui.files.container import SUFFIX
from nplm_tui.files.model_file import bundled_path, models_in
from nplm_tui.files.paths import typed_path
from nplm_tui.files.text import OPENING_PARAGRAPHS, Reader, can_read, is_named_like_text, passage_of
from nplm_tui.training.config import TrainingConfig
from nplm_tui.training.installing import require_pytorch
from nplm_tui.training.origin import Origin, fingerprint, runs_on, unfinished_run
from nplm_tui.training.process import TrainingProcess
from nplm_tui.training.report import PRIVACY, Event, Summary
from nplm_tui.tui.state.state import Field, State, Store, ViewState
from nplm_tui.tui.views.training_run import (
    MIN_GRAPH_ROWS,
    Run,
    dashboard,
    entries,
    excerpt,
    graphs,
    table,
)
from nplm_tui.tui.widgets.dialogs import choose, confirm_replacing, tell
from nplm_tui.tui.widgets.drawing import (
    BLANK,
    HEADING,
    MARK,
    QUIET,
    clickable,
    columns,
    halves,
    is_large,
    label,
    line,
    prose,
)
from nplm_tui.tui.widgets.inputs import paths_starting, typed_paths
from nplm_tui.tui.widgets.view import Page, Picture, View

FILES = Field("files", "Text", hint="a file or a folder, or several with ;", completes="paths")
OUT = Field("out", "Save as", hint="a name for the model's file", optional=True)
WATCH = Field("watch", "Watch", hint="words whose neighbours you want to follow", optional=True)

MAX_FOLDERS = 30  # that are looked into before a run, so that typing / stays quick
# These are a fifth or more of English prose, and rare in other languages.
ENGLISH = regex.compile(
    r"\b(the|of|and|to|that|it|for|with|you|she|his|her|not|this|have|be|at|but|they|my|is|was)\b"
)
MIN_ENGLISH_SHARE, MIN_PARAGRAPH_WORDS = 0.12, 4
AUTO = "To suit the text"
FORM_TITLE = "Train a model on your own text"
INDENT = 18  # cells before a setting's value


@dataclass(frozen=True)
class Row:
    """One row of the form. Each of its choices stands for some options of `TrainingConfig`."""

    label: str
    about: str
    choices: Mapping[str, Mapping[str, Any]]  # the first is the default


LENGTH = Row(
    "How long",
    "Left to itself, a run ends early if the model starts only to memorise the text.",
    {AUTO: {}, "One pass": {"epochs": 1}}
    | {f"About {minutes} min": {"minutes": minutes} for minutes in (1, 5, 30)},
)
SHAPE = (
    Row(
        "Window",
        "How many tokens the network sees in order: the paper's n − 1.",
        {AUTO: {}} | {f"{k}": {"order": k + 1} for k in (1, 2, 3, 5, 8, 12, 16)},
    ),
    Row(
        "Vector size",
        "How many numbers stand for each token: the paper's m.",
        {AUTO: {}} | {f"{m}": {"embedding": m} for m in (2, 8, 16, 32, 64, 128, 256)},
    ),
    Row(
        "Hidden units",
        "The width of the hidden layer: the paper's h. With 0, only the direct path is left.",
        {AUTO: {}, "0": {"hidden": 0, "direct": True}}
        | {f"{h}": {"hidden": h} for h in (16, 64, 128, 256, 512, 1024)},
    ),
    Row(
        "Memory",
        "Fading sums of the words before the window, which the paper's network does not have.",
        {AUTO: {}, "Yes": {"memory": True}, "No": {"memory": False}},
    ),
)


@dataclass(frozen=True)
class Form:
    """A run as it is set up on screen."""

    files: Sequence[Path]
    out: Path
    rows: Sequence[Row]
    picks: Sequence[str]  # the choice in each row
    earlier: Mapping[Path, Summary]  # the runs on this text
    unfinished: Origin | None  # of the run at `out`, if that was on this text

    @property
    def options(self) -> dict[str, Any]:
        chosen = (row.choices[pick] for row, pick in zip(self.rows, self.picks, strict=True))
        return {name: value for options in chosen for name, value in options.items()}


@dataclass(frozen=True)
class YourText(ViewState):
    picks: Mapping[str, str] = field(default_factory=dict)  # by row, where the user has chosen
    run: Run | None = None

    def for_subject(self, subject: object) -> "YourText":
        return replace(self, subject=subject, cursor=0)


class YourTextView(View[YourText, Form | list[str]]):
    ID = "your-text"
    TITLE = "Your text"
    ABOUT = (
        "Train a model on a text or a list of your own, and watch it learn. English prose starts"
        " from the bundled model, and anything else from random weights. The loss is how surprised"
        " the model is by the text that it learns from. The perplexity is measured on a part that"
        " is held out, so it shows what the model has really learned. For both, lower is better."
        " Earlier runs on the same text are drawn beside this one, so you can compare sizes."
    )
    FIELDS = (FILES, OUT, WATCH)
    OWN = YourText
    SLOW = True  # it looks into files and folders
    BINDINGS = [
        Binding("enter", "choose", "Choose", tooltip="Choose this text to train on"),
        Binding("enter", "start", "Start training"),
        Binding("enter", "use", "Open the model", tooltip="Open the model that was trained"),
        Binding("left", "adjust(-1)", show=False),
        Binding("right", "adjust(1)", "Change", key_display="←→", tooltip="Change this setting"),
        Binding("right", "resume", "Resume", tooltip="Resume the run that was stopped"),
        Binding("escape", "halt", "Stop and save", tooltip="Stop training, and save the run"),
        Binding("escape", "back", "Back to the form"),
    ]

    @dataclass
    class Heard(Message):
        event: Event | errors.Message | None  # None once the trainer has gone

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        # A run goes on whichever model is open, so it is kept here and copied into the state.
        self._run: Run | None = None
        self._process: TrainingProcess | None = None
        self._config = TrainingConfig(())
        self._as_set_up: tuple[str, Mapping[str, str]] = "", {}

    # Drawing

    @classmethod
    def subject(cls, state: State) -> object:
        return state[FILES]

    @classmethod
    def fields_in_use(cls, state: State) -> Sequence[Field]:
        return () if cls.own_in(state).run else cls.FIELDS

    @classmethod
    def draw(cls, state: State, own: YourText, room: Size) -> Picture[Form | list[str]]:
        if run := own.run:
            caption = "Stopping and saving…" if run.is_stopping else ""
            if not run.is_running:
                caption = f"Saved as {run.out}" if run.is_saved else "No model was written."
            return Picture(f"Training {run.out.name}", dashboard(run, room), caption)
        require_pytorch()
        paths = [] if state[FILES].endswith(("/", os.sep)) else typed_paths(state[FILES])
        texts = [_texts_in(path) for path in paths]
        if not (state[FILES] and texts and all(texts)):
            return _browser(state[FILES].split(";")[-1].strip(), own.cursor, room)
        files = [file for each in texts for file in each]
        opening = list(islice(Reader(quiet=True).paragraphs(files), OPENING_PARAGRAPHS))
        form = _form(state, own.picks, paths, fingerprint(files), is_english_prose(opening))
        return _form_picture(form, opening, own.cursor, room)

    def redraw(self) -> None:
        if self.own.run is self._run:
            super().redraw()
        else:
            self.change(run=self._run)

    def drawn(self) -> None:
        self.refresh_bindings()

    @property
    def wants_focus(self) -> bool:
        return self._run is not None

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if run := self._run:
            applies = {
                "use": run.is_saved,
                "halt": run.is_running,
                "back": not run.is_running,
                "resume": run.can_resume,
            }
        elif isinstance(self.result, Form):
            applies = {"start": True, "adjust": True, "point": True}
        else:
            applies = {"choose": bool(self.result)}
        return applies.get(action, action == "move")

    # The form

    def submit(self) -> None:
        if isinstance(self.result, Form):
            self.action_start()
        else:
            self.action_choose()

    def action_choose(self, row: int | None = None) -> None:
        if isinstance(self.result, list) and self.result and (page := self.picture.page):
            path = self.result[page.cursor if row is None else row]
            typed = [*self.state[FILES].split(";")[:-1], path]
            self.state = self.state.with_field(FILES.id, ";".join(typed))
            self.focus()

    def action_adjust(self, by: int, row: int | None = None) -> None:
        if isinstance(form := self.result, Form):
            place = min(self.own.cursor, len(form.rows) - 1) if row is None else row
            name, choices = form.rows[place].label, list(form.rows[place].choices)
            pick = self.own.picks.get(name)
            at = choices.index(pick) if pick in choices else 0
            picks = {**self.own.picks, name: choices[(at + by) % len(choices)]}
            self.change(cursor=place, picks=picks)

    def action_start(self) -> None:
        if not isinstance(form := self.result, Form):
            return
        start_anew = partial(self._start, form, force=True, **form.options)
        if origin := form.unfinished:
            init = origin.init if origin.init and os.path.lexists(origin.init) else None
            resume = partial(self._start, form, resume=True, init=init)
            question = (
                f"{form.out.name} has an unfinished run on this text. Resume goes on with it, as"
                " it was set up then. Start again replaces it."
            )
            choose(self, question, {"Resume": resume, "Start again": start_anew})
        else:
            confirm_replacing(self, files_of(form.out), start_anew)

    def _start(self, form: Form, **options: Any) -> None:
        files = [each.absolute() if str(each) == "-" else each for each in form.files]  # not stdin
        watch = parse_list(self.state[WATCH])
        self._config = TrainingConfig.parse(files=files, out=form.out, watch=watch, **options)
        self._as_set_up = self.state[FILES], self.own.picks
        earlier = {path: run for path, run in form.earlier.items() if path != form.out.absolute()}
        self._launch(self._config, Run(form.out, earlier))

    # The run

    def _launch(self, config: TrainingConfig, run: Run) -> None:
        self._process = process = TrainingProcess(config)

        def listen() -> None:
            for event in process.events():
                self.post_message(self.Heard(event))
            self.post_message(self.Heard(None))

        self.run_worker(listen, group="training", thread=True)
        self.show_run(run)
        self.focus()

    def on_your_text_view_heard(self, heard: Heard) -> None:
        if run := self._run:
            self.show_run(run.after(heard.event) if heard.event else run.ended())

    def show_run(self, run: Run | None) -> None:
        self._run = run
        if self.is_on_screen:  # or the open view would be drawn again for nothing
            self.redraw()

    def action_halt(self) -> None:
        if self._process and self._run:
            self._process.stop()
            self.show_run(replace(self._run, is_stopping=True))

    def action_resume(self) -> None:
        if run := self._run:
            self._launch(replace(self._config, resume=True, force=False), Run(run.out, run.earlier))

    def action_use(self) -> None:
        if run := self._run:
            self.post_message(self.Switch(run.out))

    def action_back(self) -> None:
        if self._run and self._run.is_saved:
            tell(self, f"To open {self._run.out.name} later, click the model's name at the top.")
        typed, picks = self._as_set_up
        self.state = self.changed(self.state.with_field(FILES.id, typed), picks=picks)
        self.show_run(None)

    def on_unmount(self) -> None:
        if self._process:
            self._process.stop()


def is_english_prose(paragraphs: Sequence[str]) -> bool:
    text = " ".join(each[:1000] for each in paragraphs).lower()
    words = len(text.split())
    is_prose = words >= MIN_PARAGRAPH_WORDS * len(paragraphs)
    return is_prose and len(ENGLISH.findall(text)) >= MIN_ENGLISH_SHARE * words


def _texts_in(path: Path) -> list[Path]:
    """A file, or a folder's texts. Never a pipe or a device, which would keep the app waiting."""
    found = [path]
    for root, folders, names in islice(os.walk(path), MAX_FOLDERS):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        shown = (Path(root, name) for name in names if not name.startswith("."))
        found += filter(is_named_like_text, shown)
    # Path.is_file raises on a name that is too long.
    return sorted(file.absolute() for file in found if os.path.isfile(file))  # noqa: PTH113


def _browser(start: str, cursor: int, room: Size) -> Picture[Form | list[str]]:
    """The texts whose paths start so, and then the folders."""
    paths = paths_starting(start)
    names = {path: path for path in paths if can_read(Path(path)) and not path.endswith("/")}
    if start.endswith(("/", os.sep)) and any(is_named_like_text(Path(each)) for each in names):
        names[start[:-1]] = f"All the texts in {start}"
    names |= {path: path for path in paths if path.endswith("/")}
    paths, page = list(names), Page.of(len(names), cursor, room.height - 2)
    advice = "Name a novel, a diary or a list of names above, or choose one here."
    if not paths:
        advice = "No text was found. Name a .txt, .md, .csv or .jsonl file, or drop one."
    lines = [*prose(advice, room.width, QUIET), BLANK]
    for row in page.rows:
        name = label(names[paths[row]], min(room.width, 100), row == page.cursor)
        lines.append(clickable(name, f"choose({row})"))
    return Picture(FORM_TITLE, lines, page=page, result=paths)


def _form(
    state: State, picks: Mapping[str, str], paths: Sequence[Path], texts: int, is_english: bool
) -> Form:
    def pick(row: Row) -> str:
        return picks[row.label] if picks.get(row.label) in row.choices else next(iter(row.choices))

    start = _start_row(state, is_english)
    rows = [start, LENGTH] if start.choices[pick(start)] else [start, LENGTH, *SHAPE]
    out = with_suffix(typed_path(state[OUT])) if state[OUT] else _free_name(paths[0], texts)
    models = sorted(models_in(out.absolute().parent), key=lambda path: path.lstat().st_mtime)
    earlier, unfinished = runs_on(texts, models), unfinished_run(out, texts)
    return Form(paths, out, rows, [*map(pick, rows)], earlier, unfinished)


def _start_row(state: State, is_english: bool) -> Row:
    paths = [bundled_path("names"), *state.by_model]
    models = {f"The {path.stem} model": {"init": path} for path in paths if path != bundled_path()}
    english = {"The English model": {"init": bundled_path()}}
    choices: dict[str, Any]
    if is_english:
        choices = english | {"Random weights": {}} | models
        why = "This is English prose, so it learns most by going on from the English model."
    else:
        choices = {"Random weights": {}} | english | models
        why = "This does not look like English prose, so it gets a vocabulary of its own."
    return Row("Start from", f"{why} From random weights, you can choose its size.", choices)


def _free_name(text: Path, texts: int) -> Path:
    """Named after the text, and numbered so that no run replaces another."""
    stem = text.absolute().name.partition(".")[0] or "mine"
    names = (Path(f"{stem}-{n}{SUFFIX}" if n > 1 else stem + SUFFIX) for n in count(1))
    return next(name for name in names if not files_of(name) or unfinished_run(name, texts))


def _form_picture(
    form: Form, opening: Sequence[str], cursor: int, room: Size
) -> Picture[Form | list[str]]:
    page = Page.of(len(form.rows), cursor, len(form.rows))
    lay_out = _wide_form if is_large(room) else _narrow_form
    caption = f"{form.out} has an unfinished run" if form.unfinished else f"Saves to {form.out}"
    return Picture(FORM_TITLE, lay_out(form, opening, page.cursor, room), caption, page, form)


def _narrow_form(form: Form, opening: Sequence[str], cursor: int, room: Size) -> list[Content]:
    """One passage, the settings with a word on the chosen one, and the latest runs."""
    lines = [BLANK, *(_setting(form, row, row == cursor) for row in range(len(form.rows)))]
    lines += [BLANK, *prose(form.rows[cursor].about, room.width, QUIET)]
    if form.earlier:
        lines += table(entries(form.earlier, 2), room.width)
    rows, width = min(max(room.height - len(lines), 1), 4), room.width - INDENT
    heading, passage = line(("  It reads", HEADING)), excerpt(passage_of(opening), width, rows)
    return [*columns(([heading], INDENT), (passage, width), gap=""), *lines]


def _wide_form(form: Form, opening: Sequence[str], cursor: int, room: Size) -> list[Content]:
    """Every setting explained, beside the start of the text, over the earlier runs' curves."""
    width, runs = halves(room.width), entries(form.earlier, 4)
    left = [line(("Settings", HEADING))]
    for place, row in enumerate(form.rows):
        about = (line(" " * INDENT, each) for each in prose(row.about, width - INDENT, QUIET))
        left += [*([] if runs else [BLANK]), _setting(form, place, place == cursor), *about]
    left += [BLANK, *(table(runs, width) if runs else prose(PRIVACY, width, QUIET))]
    right = [line(("It reads", HEADING))]
    right += [each for text in opening[:20] for each in (BLANK, *prose(text[:3000], width))]
    lines = columns((left, width), (right[: len(left) if runs else room.height], width))
    if runs and (rows := room.height - len(lines) - 1) >= MIN_GRAPH_ROWS:
        lines += [BLANK, *graphs(runs, room.width, rows)]
    return lines


def _setting(form: Form, row: int, is_chosen: bool) -> Content:
    name, pick = label(form.rows[row].label, INDENT - 2, is_chosen), fit(form.picks[row], 22)
    if not is_chosen:
        return clickable(line(name, "  ", pick), f"point({row})")
    less, more = line(("◂ ", MARK)), line((pick, MARK), ("▸", MARK))
    return line(name, clickable(less, f"adjust(-1, {row})"), clickable(more, f"adjust(1, {row})"))
