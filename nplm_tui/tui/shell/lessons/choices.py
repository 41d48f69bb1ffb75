"""The parts of a view's own state that a step can keep, such as where its cursor is."""

from collections.abc import Mapping
from typing import Any

from nplm_tui.errors import FileError
from nplm_tui.files.lesson_file import check_name
from nplm_tui.tui.state.state import State
from nplm_tui.tui.views import AnyView

SWITCH = False, True
# By view, the least and the greatest value of each. These names are part of the file's format.
CHOICES: dict[str, dict[str, tuple[float, float]]] = {
    "softmax": {"stretch": (0.0, 4.0)},
    "surprise": {"from_end": (0, 100_000)},
}


def limits(view: type[AnyView]) -> dict[str, tuple[float, float]]:
    return {"cursor": (0, 100_000)} | CHOICES.get(view.ID, {})


def choices_in(view: type[AnyView], state: State) -> dict[str, Any]:
    """Those that are not as the view opens."""
    own, fresh = vars(view.own_in(state)), vars(view.OWN())
    return {name: own[name] for name in limits(view) if own[name] != fresh[name]}


def check_choices(view: type[AnyView], choices: Mapping[str, Any]) -> None:
    for name, value in choices.items():
        check_name("choice in this view", name, limits(view))
        least, greatest = limits(view)[name]
        kinds = (int, float) if isinstance(least, float) else (type(least),)
        if type(value) not in kinds or not least <= value <= greatest:
            kind = "a number" if isinstance(least, float) else "a whole number"
            wanted = "true or false" if greatest is True else f"{kind} from {least} to {greatest}"
            raise FileError(f"{name} must be {wanted}.")
