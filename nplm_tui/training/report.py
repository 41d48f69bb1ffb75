"""What a run tells whoever is watching it."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

PRIVACY = (
    "The model holds words of your text and can recite parts of it"
    + (", so only you can read its files" if os.name == "posix" else "")
    + ". Share it only as you would share the text."
)

EventName = Literal["step", "evaluation", "finished", "stopped"]


@dataclass(frozen=True)
class Stage:
    """Work before or after the steps, such as reading the text."""

    label: str
    done: float | None = None  # as a share, where that is known


@dataclass(frozen=True)
class Passage:
    """One paragraph of the text, as it was read."""

    text: str


@dataclass(frozen=True)
class Report:
    event: EventName
    step: int
    steps: int
    loss: float  # of the next word, in nats, under the sampled softmax
    tokens_per_second: float
    seconds_left: float
    saved: bool  # has this run written its model file yet?
    valid_perplexity: float | None = None  # under the exact softmax
    sample: str | None = None  # what the model writes
    neighbors: dict[str, list[str]] | None = None  # of each watched word


Event = Stage | Passage | Report
Listener = Callable[[Event], None]
