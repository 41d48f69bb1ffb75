"""What the names in a step mean to the app, and the step that shows the present screen."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nplm_tui.errors import FileError
from nplm_tui.files import model_file
from nplm_tui.files.lesson_file import (
    BUNDLED,
    Lesson,
    Step,
    bundled_lesson,
    check_name,
    read_lesson,
)
from nplm_tui.tui.shell.lessons.choices import check_choices, choices_in
from nplm_tui.tui.shell.lessons.figures import check_figures
from nplm_tui.tui.state.state import MAX_PINS, State
from nplm_tui.tui.views import FIELDS, HOME, VIEWS, AnyView
from nplm_tui.tui.views.your_text import YourTextView
from nplm_tui.tui.widgets.inputs import FieldRow

# The form for training names files, and nothing in a lesson may be used as a path.
FILLED = {name: field for name, field in FIELDS.items() if field not in YourTextView.FIELDS}
PANEL, TYPING = "panel", "typing"
PICKER = "models"  # in place of a view: the list of models, over the first screen


@dataclass(frozen=True)
class Goal:
    """What a task waits for: a change in the `watched` part of the state."""

    meaning: str
    watched: Callable[[State], Any]


def _fields(state: State) -> list[str]:
    return [state[field] for field in FILLED.values()]


def _cursors(state: State) -> dict[str, int]:
    return {view: own.cursor for view, own in state.views.items() if own.cursor}


GOALS = {
    "text": Goal("changes the text", lambda state: state.text.strip()),
    "fields": Goal("changes a field", _fields),
    TYPING: Goal("changes either", lambda state: (state.text.strip(), _fields(state))),
    "writing": Goal("has the model write", lambda state: state.draft.generated),
    "settings": Goal("changes a setting", lambda state: state.sampling),
    "pins": Goal("pins or unpins a word", lambda state: state.pins),
    "cursor": Goal("moves the cursor in a list", _cursors),
    "teaching": Goal("takes a step in Teach", lambda state: len(state.taught)),
    PANEL: Goal("uses a key of the view", lambda _: None),  # the player is told of each key
}


def view_of(step: Step) -> type[AnyView]:
    return VIEWS[HOME if step.view in ("", PICKER) else step.view]


def find_lesson(name: Path) -> Lesson:
    """A file or, if there is none of that name, a bundled lesson."""
    if not name.is_file() and name.name == str(name) and not name.suffix:
        check_name("lesson", name.name, BUNDLED)
        return bundled_lesson(name.name, check_step)
    return read_lesson(name, check_step)


def check_step(step: Step) -> None:
    check_name("view", step.view or HOME, (*VIEWS, PICKER))
    view = view_of(step)
    check_name("focus", step.focus or TYPING, (TYPING, PANEL, *_filled(view)))
    check_name("change to wait for", step.until or PANEL, GOALS)
    check_choices(view, step.choices)
    if step.model:
        check_name("bundled model", step.model, model_file.BUNDLED)
    for name in step.fields:
        check_name("field that a lesson can fill", name, FILLED)
    if len(step.pins) > MAX_PINS:
        raise FileError(f"There is room for {MAX_PINS} pins, and it has {len(step.pins)}.")
    if step.then and not step.until:
        raise FileError('then needs an until to wait for, such as until = "text".')
    if step.until and not step.task:
        raise FileError("until needs a task, which tells the student what to do.")
    for sentences in (step.say, step.then):
        check_figures(sentences)


def step_showing(view: AnyView) -> Step:
    """It holds only what can be seen, since a lesson is made to be handed out."""
    state = view.state
    in_sight = [field for field in view.fields_in_use(state) if field.id in FILLED]
    bundled = {model_file.bundled_path(name): name for name in model_file.BUNDLED}
    return Step(
        state.worded(view.TITLE),
        view=view.ID,
        focus=_focus(view),
        text=state.text if view.SHARED else "",
        fields={field.id: state[field] for field in in_sight},
        choices=choices_in(type(view), state),
        pins=state.pins if view.SHARED else (),
        sampling=state.sampling,
        seed=state.seed,
        model=bundled.get(state.path, ""),
    )


def _filled(view: type[AnyView]) -> list[str]:
    return [field.id for field in view.FIELDS if field.id in FILLED]


def _focus(view: AnyView) -> str:
    if view.has_focus_within:
        return PANEL
    rows = [row for row in view.screen.query(FieldRow) if row.has_focus_within]
    return next((row.field.id for row in rows if row.field.id in FILLED), "")
