"""What a run tells whoever is watching it."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from nplm_tui.core.network.shape import Shape
from nplm_tui.files.model_file import Evaluation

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


@dataclass(frozen=True)
class Summary:
    """What it takes to compare one run with another."""

    shape: Shape
    vocabulary: int
    parent: str | None  # the name of the model that it went on from
    history: tuple[Evaluation, ...]
    valid_perplexity: float  # of the best weights

    @classmethod
    def of(cls, shape: Shape, training: Mapping[str, Any]) -> "Summary":
        """From what a model's file says of its training."""
        history = tuple(Evaluation(**row) for row in training["history"])
        vocabulary, parent = training["vocabulary_size"], training["parent"]
        return cls(shape, vocabulary, parent, history, training["valid_perplexity"])


Event = Stage | Passage | Report | Summary
Listener = Callable[[Event], None]
