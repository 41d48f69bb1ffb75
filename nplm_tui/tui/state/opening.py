"""What the app shows of a model before the user has typed anything."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from nplm_tui.tui.state.fields import Field


@dataclass(frozen=True)
class Opening:
    text: str
    fields: Mapping[Field, str] = field(default_factory=dict)  # where they differ from the default


ENGLISH = Opening("After dinner, my sister and I went to the")
