"""Many words in little memory: as strings, each would take six times its letters."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

import numpy as np

SLICE = 4096  # words decoded at once


class WordList(Sequence[str]):
    def __init__(self, lines: bytes) -> None:
        """`lines` is UTF-8, with a line break between each two words."""
        self._lines = lines
        breaks = np.flatnonzero(np.frombuffer(lines, np.uint8) == ord("\n"))
        self._starts = np.concatenate([[0], breaks + 1, [len(lines) + 1]], dtype=np.int32)

    def __len__(self) -> int:
        return len(self._starts) - 1

    def __getitem__(self, place: Any) -> Any:
        chosen = range(len(self))[place]
        if isinstance(chosen, range):
            return [self[each] for each in chosen]
        return self._text(chosen, chosen + 1)

    def __iter__(self) -> Iterator[str]:
        firsts = range(0, len(self), SLICE)
        texts = (self._text(first, min(first + SLICE, len(self))) for first in firsts)
        return chain.from_iterable(text.split("\n") for text in texts)

    def _text(self, first: int, end: int) -> str:
        return self._lines[self._starts.item(first) : self._starts.item(end) - 1].decode()
