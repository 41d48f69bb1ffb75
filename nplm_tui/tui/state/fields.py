"""The one-line fields above the views, and what is typed in them."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto

from nplm_tui.tui.state.changes import Changes


class Completion(Enum):
    NONE = auto()
    WORDS = auto()
    PATHS = auto()


@dataclass(frozen=True)
class Field:
    """A view declares its fields. Two views that declare the same one share its text."""

    id: str
    label: str
    default: str = ""
    hint: str = ""
    completion: Completion = Completion.NONE
    optional: bool = False
    hint_for_letters: str = ""  # where it takes more than to say "letter" for "word"


class Fields:
    def __init__(self, changes: Changes) -> None:
        self._changes = changes
        self.typed: Mapping[Field, str] = {}  # replaced, never changed, so a snapshot can keep it

    def __getitem__(self, field: Field) -> str:
        return self.typed.get(field, field.default)

    def __setitem__(self, field: Field, text: str) -> None:
        self.replace({**self.typed, field: text})

    def replace(self, typed: Mapping[Field, str]) -> None:
        """A field that is left out goes back to its default."""
        self.typed = typed
        self._changes.announce()
