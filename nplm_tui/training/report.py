"""What a run tells whoever is watching it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from nplm_tui.files.model_file import StoredModel

Occasion = Literal["step", "evaluation", "finished", "stopped"]


@dataclass(frozen=True)
class Report:
    event: Occasion
    step: int
    steps: int
    loss: float  # of the next word, in nats, under the sampled softmax
    tokens_per_second: float
    seconds_left: float
    saved: bool  # is there a model of this run's at --out?
    valid_perplexity: float | None = None  # under the exact softmax


# An evaluation comes with the model as it stands, for samples and neighbours.
Listener = Callable[[Report, StoredModel | None], None]
