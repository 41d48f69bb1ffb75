"""From paragraphs to streams of tokens on disk, so that memory does not grow with the text."""

import weakref
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryFile

import numpy as np

from nplm_tui.core.arrays import Ints
from nplm_tui.core.text.tokenizer import PAD, PARAGRAPH, UNSPACED, Tokenizer
from nplm_tui.errors import TrainingError
from nplm_tui.files.safe_write import reporting
from nplm_tui.files.text import STDIN, passage_of, text_files

DOCUMENT_END = "\f"
ENDS = {"\n": PARAGRAPH, DOCUMENT_END: PAD}
FULL_STOPS = tuple(".!?…。！？؟।")
MAX_ITEM_WORDS, MAX_ITEM_CHARACTERS = 3.5, 30  # on average, in a line of a list
SAMPLED_CHARACTERS = 100_000
BLOCK = 1 << 20  # characters read back at once
MAX_CHUNKS = 3_000_000  # distinct ones held in memory while counting
MAX_HELD_OUT = 200_000  # tokens
PASSAGE = 2048  # tokens; a fraction of a text is made of passages from all over it


class SpooledText:
    """Documents, read once into a nameless file that goes when this object does."""

    def __init__(self, documents: Iterable[Iterable[str]], folder: Path | None) -> None:
        self._folder = folder
        self.paragraphs = self.words = self.characters = self.full_stops = 0
        with _reporting(folder):
            self._file = TemporaryFile("w+", encoding="utf-8", newline="\n", dir=folder)  # noqa: SIM115
            weakref.finalize(self, self._file.close)
            for document in documents:
                self._write(document)
            self._file.flush()

    def _write(self, document: Iterable[str]) -> None:
        for number, paragraph in enumerate(document):
            self._file.write("\n" + paragraph if number else paragraph)
            self.paragraphs += 1
            self.full_stops += paragraph.rstrip("\"')”」").endswith(FULL_STOPS)
            self.words += paragraph.count(" ") + 1
            self.characters += len(paragraph) + 1
        self._file.write(DOCUMENT_END)

    def passage(self) -> str:
        """One typical paragraph from near the start."""
        return passage_of(next(self.blocks()).splitlines())

    def is_unspaced(self) -> bool:
        """Is it mostly in a script that puts no spaces between words, and written without them?"""
        start = next(self.blocks())[:SAMPLED_CHARACTERS]
        unspaced = len(UNSPACED.findall(start))
        return unspaced > len(start) / 3 and unspaced > 4 * start.count(" ")

    def chunk_counts(self) -> Counter[str]:
        """How often each run of characters between spaces occurs."""
        counts: Counter[str] = Counter()
        for block in self.blocks():
            counts.update(block.split())
            if len(counts) > MAX_CHUNKS:
                counts = Counter(dict(counts.most_common(MAX_CHUNKS // 2)))
        return counts

    def encode(self, tokenizer: Tokenizer) -> Ints:
        """The text as a stream of tokens: see `core/text/stream.py`."""

        def tokens(block: str) -> Iterator[int]:
            for line in block.splitlines(keepends=True):
                yield from tokenizer.encode_plain(line.rstrip("\n" + DOCUMENT_END))
                if line[-1] in ENDS:
                    yield ENDS[line[-1]]

        dtype = np.min_scalar_type(max(len(tokenizer), 256))
        return on_disk((np.fromiter(tokens(block), dtype) for block in self.blocks()), self._folder)

    def blocks(self) -> Iterator[str]:
        """The text in pieces that end between words."""
        self._file.seek(0)
        rest = ""
        while block := self._file.read(BLOCK):
            block = rest + block
            cut = max(map(block.rfind, [" ", *ENDS])) + 1 or len(block)
            yield block[:cut]
            rest = block[cut:]


def is_list(texts: Collection[SpooledText]) -> bool:
    """Are the lines short items, such as names, rather than sentences or verse?"""
    lines = sum(text.paragraphs for text in texts)
    return (
        sum(text.words for text in texts) <= MAX_ITEM_WORDS * lines
        and sum(text.characters for text in texts) <= MAX_ITEM_CHARACTERS * lines
        and sum(text.full_stops for text in texts) < lines / 2
    )


def on_disk(parts: Iterable[Ints], folder: Path | None) -> Ints:
    """Concatenate arrays in a nameless file, and map it into memory."""
    with _reporting(folder), TemporaryFile(dir=folder) as file:
        for part in parts:
            file.write(part.data)
        file.flush()
        return np.asarray(np.memmap(file, part.dtype, mode="r"))


def _reporting(folder: Path | None) -> AbstractContextManager[None]:
    return reporting("write in", folder or "the temporary folder")


def hold_out(stream: Ints, folder: Path | None) -> tuple[Ints, Ints]:
    """Training and validation tokens: a twentieth is held out, in passages from all over."""
    passages = int(np.clip(len(stream) // 4000, 2, 50))
    length = min(len(stream) // 20, MAX_HELD_OUT) // passages

    def paragraph_start(position: int) -> int:
        ends = np.flatnonzero(stream[position : position + length // 2] <= PARAGRAPH)
        return position + int(ends[0]) + 1 if len(ends) else position

    middles = (np.arange(passages) * 2 + 1) * len(stream) // (2 * passages)
    starts = [paragraph_start(middle) for middle in middles.tolist()]
    parts = np.split(stream, [cut for at in starts for cut in (at, paragraph_start(at + length))])
    return on_disk(parts[::2], folder), np.concatenate(parts[1::2])


@dataclass(frozen=True, eq=False)
class Source:
    """Files that are read as one, and how many times an epoch goes through them."""

    files: Sequence[Path]
    weight: float = 1
    order: int = 0  # of its weight, among those that were given


def weighted_sources(paths: Sequence[Path], weights: Sequence[tuple[Path, float]]) -> list[Source]:
    """The texts in their order, with the files of each weight apart from the others."""
    if not weights:
        return [Source(paths)]
    files = text_files(paths)
    known = {file.resolve() for file in files}
    given: dict[Path, tuple[float, int]] = {}
    for order, (path, weight) in enumerate(weights):
        for file in text_files([path]):
            if file == STDIN or file.resolve() not in known:
                raise TrainingError(f"Only the texts can be given a weight, and {file} is not one.")
            if file.resolve() in given:
                raise TrainingError(f"{file} is given two weights; give it one.")
            given[file.resolve()] = weight, order
    groups = groupby(files, lambda file: given.get(file.resolve(), (1, -1)))
    return [Source(list(group), *key) for key, group in groups]


def weighted_epoch(streams: dict[Source, Ints]) -> Iterator[Ints]:
    """An epoch's tokens: each text up to once, and then the extra passes."""
    for source, stream in streams.items():
        yield from _repeated(stream, min(source.weight, 1))
    for source in sorted(streams, key=lambda source: source.order):
        yield from _repeated(streams[source], max(source.weight - 1, 0))


def _repeated(stream: Ints, times: float) -> Iterator[Ints]:
    whole, fraction = divmod(times, 1)
    yield from [stream] * int(whole)
    if fraction:
        passages = np.array_split(stream, max(len(stream) // PASSAGE, 20))
        yield from (each for i, each in enumerate(passages) if i * fraction % 1 < fraction)
