"""Making some of the texts count for more in an epoch, or for less."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import numpy as np

from nplm_tui.core.arrays import Ints
from nplm_tui.errors import TrainingError
from nplm_tui.files.text import STDIN, text_files

PASSAGE = 2048  # tokens; a fraction of a text is made of passages from all over it


@dataclass(frozen=True, eq=False)
class WeightedFiles:
    """Files that are read as one."""

    files: Sequence[Path]
    extra: Sequence[tuple[int, float]] = ()  # passes to add, by the place of the option that asks

    @property
    def weight(self) -> float:
        return 1 + sum(passes for _, passes in self.extra)


def weigh(paths: Sequence[Path], weights: Sequence[tuple[Path, float]]) -> list[WeightedFiles]:
    """The texts in their order, with each file that has a weight apart from the others."""
    if not weights:
        return [WeightedFiles(paths)]
    files = text_files(paths)
    extra: dict[Path, list[tuple[int, float]]] = {file.resolve(): [] for file in files}
    for place, (path, weight) in enumerate(weights):
        for file in text_files([path]):
            if file == STDIN or file.resolve() not in extra:
                raise TrainingError(f"Only the texts can be given a weight, and {file} is not one.")
            own = extra[file.resolve()]
            own.append((place, weight - 1))
            if len(own) > 1 and any(passes < 0 for _, passes in own):
                raise TrainingError(f"{file} is given two weights; give it one.")
    grouped = groupby(files, lambda file: extra[file.resolve()])
    return [WeightedFiles(list(group), passes) for passes, group in grouped]


def mix(sources: Sequence[WeightedFiles], streams: Sequence[Ints]) -> Iterator[Ints]:
    """An epoch's tokens: each text up to once, and then the extra passes."""
    pairs = list(zip(sources, streams, strict=True))
    for source, stream in pairs:
        yield from _repeated(stream, min(source.weight, 1))
    again = [(place, passes, stream) for source, stream in pairs for place, passes in source.extra]
    for _, passes, stream in sorted(again, key=lambda each: each[0]):
        yield from _repeated(stream, max(passes, 0))


def _repeated(stream: Ints, times: float) -> Iterator[Ints]:
    whole, fraction = divmod(times, 1)
    yield from [stream] * int(whole)
    if fraction:
        passages = np.array_split(stream, max(len(stream) // PASSAGE, 20))
        yield from (each for i, each in enumerate(passages) if i * fraction % 1 < fraction)
