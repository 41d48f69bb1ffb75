"""Every choice that shapes a run, and sensible ones for a given amount of text."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from nplm_tui.core.model import Shape


@dataclass(frozen=True)
class Recipe:
    context: int = 8
    embedding: int = 256
    hidden: int = 1024
    direct: bool = True
    tied: bool = True
    company: bool = True

    vocabulary: int = 32768  # at most
    min_count: int = 3  # for a word to have a token of its own
    whole_words: bool = False  # the text is already split, and rare words are merged

    epochs: float = 1.0
    batch: int = 16384
    negatives: int = 1024
    rate: float = 3e-3  # Muon's, for the matrices
    table_rate: float = 1e-2  # AdamW's, for the word vectors and biases
    decay: float = 0.05
    table_decay: float = 0.05
    dropout: float = 0.0  # of x
    hidden_dropout: float = 0.0
    fragments: float = 0.12  # share of examples whose window is cut short
    company_weight: float = 1.0
    seed: int = 0

    @property
    def shape(self) -> Shape:
        return Shape(
            self.context, self.embedding, self.hidden, self.direct, self.tied, self.company
        )


SHAPES: dict[str, dict[str, Any]] = {"auto": {}}


def choose_recipe(tokens: int, shape: str, choices: Mapping[str, Any]) -> Recipe:
    return Recipe(**SHAPES[shape] | dict(choices))
