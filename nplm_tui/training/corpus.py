"""From paragraphs to streams of tokens on disk, so that memory does not grow with the text."""

import weakref
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryFile

import numpy as np

from nplm_tui.core.arrays import Ints
from nplm_tui.core.text.tokenizer import PAD, PARAGRAPH, Tokenizer

DOCUMENT_END = "\f"
ENDS = {"\n": PARAGRAPH, DOCUMENT_END: PAD}
FULL_STOPS = tuple(".!?…。！？؟।")
ITEM_WORDS, ITEM_CHARACTERS = 3.5, 30  # at most, on average, in a line of a list
BLOCK = 1 << 20  # characters read back at once
MOST_CHUNKS = 3_000_000  # distinct ones held in memory while counting
MOST_HELD_OUT = 200_000  # tokens


class SpooledText:
    """Documents, read once into a nameless file that goes when this object does."""

    def __init__(self, documents: Iterable[Iterable[str]], folder: Path) -> None:
        self._folder = folder
        self._file = TemporaryFile("w+", encoding="utf-8", newline="\n", dir=folder)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self.paragraphs = self.words = self.characters = self.full_stops = 0
        for document in documents:
            for number, paragraph in enumerate(document):
                self._file.write("\n" + paragraph if number else paragraph)
                self.paragraphs += 1
                self.full_stops += paragraph.rstrip("\"')”」").endswith(FULL_STOPS)
                self.words += paragraph.count(" ") + 1
                self.characters += len(paragraph) + 1
            self._file.write(DOCUMENT_END)

    def chunk_counts(self) -> Counter[str]:
        """How often each run of characters between spaces occurs."""
        counts: Counter[str] = Counter()
        for block in self.blocks():
            counts.update(block.split())
            if len(counts) > MOST_CHUNKS:
                counts = Counter(dict(counts.most_common(MOST_CHUNKS // 2)))
        return counts

    def encode(self, tokenizer: Tokenizer) -> Ints:
        """As a stream: see `core/text/stream.py`."""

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
        sum(text.words for text in texts) <= ITEM_WORDS * lines
        and sum(text.characters for text in texts) <= ITEM_CHARACTERS * lines
        and sum(text.full_stops for text in texts) < lines / 2
    )


def on_disk(parts: Iterable[Ints], folder: Path) -> Ints:
    with TemporaryFile(dir=folder) as file:
        for part in parts:
            file.write(part.data)
        file.flush()
        return np.asarray(np.memmap(file, part.dtype, mode="r"))


def hold_out(stream: Ints, folder: Path) -> tuple[Ints, Ints]:
    """Training and validation tokens: a twentieth is held out, in passages from all over."""
    passages = int(np.clip(len(stream) // 4000, 2, 50))
    length = min(len(stream) // 20, MOST_HELD_OUT) // passages

    def paragraph_start(position: int) -> int:
        ends = np.flatnonzero(stream[position : position + length // 2] <= PARAGRAPH)
        return position + int(ends[0]) + 1 if len(ends) else position

    middles = (np.arange(passages) * 2 + 1) * len(stream) // (2 * passages)
    starts = [paragraph_start(middle) for middle in middles.tolist()]
    parts = np.split(stream, [cut for at in starts for cut in (at, paragraph_start(at + length))])
    return on_disk(parts[::2], folder), np.concatenate(parts[1::2])
