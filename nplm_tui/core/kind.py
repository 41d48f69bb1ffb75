"""What differs from one kind of model to another, and the words in which to speak of it."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class ModelKind:
    is_letters: bool = False  # each character is a token
    is_list: bool = False  # trained on short items, a line each, and writes one at a time
    follows_counts: bool = False  # it learned one text, and writes along its text's n-grams
    has_voice: bool = False  # a large model that went on to learn a short text

    @property
    def is_of_one_text(self) -> bool:
        return self.follows_counts or self.has_voice

    @property
    def unit(self) -> Literal["word", "letter"]:
        """What most of its tokens are."""
        return "letter" if self.is_letters else "word"

    @property
    def sentence(self) -> str:
        """The shortest whole thing that it writes."""
        return "item" if self.is_list else "sentence"

    @property
    def preset(self) -> str:
        """The sampling preset that it writes with, unless another is chosen."""
        if self.is_list:
            return "varied"
        return "faithful" if self.follows_counts else "readable"
