"""The parts of a view's own state that a step can keep, such as where its cursor is."""

from collections.abc import Mapping
from typing import Any

from nplm_tui.errors import FileError
from nplm_tui.files.lesson_file import check_name
from nplm_tui.tui.state.state import State
from nplm_tui.tui.views import AnyView

SWITCH, COUNT, INDEX = (False, True), (0, 100_000), (-1, 1_000_000)
# By view, the least and the greatest value of each, or its names. These are in users' files.
CHOICES: dict[str, dict[str, tuple[Any, ...]]] = {
    "softmax": {"stretch": (0.0, 4.0)},
    "surprise": {"from_end": COUNT},
    "atlas": {"zoom": (-100, 100), "east": (-2.0, 2.0), "south": (-2.0, 2.0)},
    "network": {
        "stage": ("embedding", "memory", "x", "hidden", "direct", "output", "softmax"),
        "unit": INDEX,
    },
    "score": {"back": COUNT, "is_on_text": SWITCH, "held": INDEX}
    | dict.fromkeys(("bias", "direct", "hidden", "tanh"), SWITCH),
    "n-gram": {"shows_curse": SWITCH},
    "toy": {"seed": COUNT},
    "teach": {"stage": ("guess", "error", "weights", "rows", "transfer"), "swaps": COUNT},
}
TYPES: dict[type, list[type]] = {bool: [bool], int: [int], float: [int, float]}
WANTED = {
    bool: "true or false",
    int: "a whole number from {} to {}",
    float: "a number from {} to {}",
}


def limits(view: type[AnyView]) -> dict[str, tuple[Any, ...]]:
    return {"cursor": COUNT} | CHOICES.get(view.ID, {})


def choices_in(view: type[AnyView], state: State) -> dict[str, Any]:
    """Those that are not as the view opens."""
    own, fresh = vars(view.own_in(state)), vars(view.OWN())
    return {name: own[name] for name in limits(view) if own[name] != fresh[name]}


def check_choices(view: type[AnyView], choices: Mapping[str, Any]) -> None:
    for name, value in choices.items():
        check_name("choice in this view", name, limits(view))
        allowed = limits(view)[name]
        least, greatest = allowed[0], allowed[-1]
        if isinstance(least, str):
            check_name(name, str(value), allowed)
        elif type(value) not in TYPES[type(least)] or not least <= value <= greatest:
            raise FileError(f"{name} must be {WANTED[type(least)].format(least, greatest)}.")
