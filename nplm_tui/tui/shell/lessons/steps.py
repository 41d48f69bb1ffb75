"""What the names in a step mean to the app, and the step that shows the present screen."""

from collections.abc import Callable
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
from nplm_tui.tui.shell.lessons.figures import check_figures
from nplm_tui.tui.state.state import MAX_PINS, State
from nplm_tui.tui.views import FIELDS, HOME, VIEWS, AnyView

# Nothing in a lesson may be used as a path.
FILLED = {name: field for name, field in FIELDS.items() if field.completes != "paths"}
# What a task can wait for: a change in one of these, or the use of one of the panel's own keys.
WATCHED: dict[str, Callable[[State], Any]] = {
    "text": lambda state: state.text.strip(),
    "writing": lambda state: state.draft.generated,
    "settings": lambda state: state.sampling,
    "pins": lambda state: state.pins,
    "fields": lambda state: [state[field] for field in FILLED.values()],
    "teaching": lambda state: len(state.taught),
}
PANEL, TYPING = "panel", "typing"


def find_lesson(name: Path) -> Lesson:
    """A file or, if there is none of that name, a bundled lesson."""
    if not name.is_file() and name.name == str(name) and not name.suffix:
        check_name("lesson", name.name, BUNDLED)
        return bundled_lesson(name.name, check_step)
    return read_lesson(name, check_step)


def check_step(step: Step) -> None:
    check_name("view", step.view or HOME, VIEWS)
    check_name("focus", step.focus or TYPING, (TYPING, PANEL))
    check_name("change to wait for", step.until or PANEL, (*WATCHED, PANEL))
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
    in_sight = [field for field in view.FIELDS if field.id in FILLED]
    bundled = {model_file.bundled_path(name): name for name in model_file.BUNDLED}
    return Step(
        state.worded(view.TITLE),
        view=view.ID,
        focus=PANEL if view.has_focus_within else "",
        text=state.text if view.SHARED else "",
        fields={field.id: state[field] for field in in_sight},
        pins=state.pins if view.SHARED else (),
        sampling=state.sampling,
        seed=state.seed,
        model=bundled.get(state.path, ""),
    )
