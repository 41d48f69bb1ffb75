"""The n-gram counts: a file of their own, because they can reveal the training text."""

import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from nplm_tui.core.arrays import Ints
from nplm_tui.core.text import seen
from nplm_tui.core.trigram import NarrowCounts, Trigram, key_type
from nplm_tui.errors import FileError
from nplm_tui.files.companions import belongs, has_companion, stamp
from nplm_tui.files.container import Format, Tensors, as_tensor, beside
from nplm_tui.files.model_file import StoredModel

COUNTS = Format("counts", version=2)  # version 1 has no paragraphs, and names only a tokenizer
KEYS = ("bigrams", "trigrams")
BY_TOKEN = ("unigram_counts", "unigram_contexts", "bigram_totals")
BY_KEY = ("bigram_counts", "bigram_contexts", "trigram_counts")
SLICE = 1 << 16  # numbers unpacked at once, so that no column is ever held twice


def counts_path(model: Path) -> Path:
    return beside(model, "counts")


def write_counts(path: Path, trigram: Trigram, paragraphs: Ints, model: StoredModel) -> None:
    """`paragraphs` are the hashes of those that the model has read."""
    # Sorted keys are stored as the gaps between them, which are small and compress well.
    columns = {name: np.diff(getattr(trigram, name), prepend=0).astype("<i8") for name in KEYS}
    columns |= {name: getattr(trigram, name).astype("<i4") for name in BY_TOKEN + BY_KEY}
    tensors: Tensors = {name: as_tensor(zlib.compress(each.data)) for name, each in columns.items()}
    header = {"min_count": trigram.min_count, "discounts": trigram.discounts.tolist()}
    COUNTS.write(path, tensors | {"paragraphs": np.sort(paragraphs)}, header | stamp(model))


def read_counts(path: Path, model: StoredModel) -> Trigram:
    with COUNTS.read(path) as (tensors, header):
        if not belongs(header, model):
            raise FileError(
                f"{path} belongs to another model; rebuild it with train --counts-only."
            )

        def slices(name: str, dtype: str) -> Iterator[Ints]:
            unpacker, packed = zlib.decompressobj(), tensors.pop(name).tobytes()
            while data := unpacker.decompress(packed, SLICE * np.dtype(dtype).itemsize):
                yield np.frombuffer(data, dtype)
                packed = unpacker.unconsumed_tail

        columns: dict[str, Any] = {name: NarrowCounts(slices(name, "<i4")) for name in BY_KEY}
        columns |= {name: np.concatenate([*slices(name, "<i4")]) for name in BY_TOKEN}
        for n, name in enumerate(KEYS, 2):
            count, V = len(columns[name.removesuffix("s") + "_counts"]), len(columns[BY_TOKEN[0]])
            columns[name] = _summed(slices(name, "<i8"), into=np.empty(count, key_type(V, n)))
        return Trigram(header["min_count"], discounts=np.array(header["discounts"]), **columns)


def _summed(slices: Iterator[Ints], into: Ints) -> Ints:
    """Keys, from the gaps between them."""
    last = 0
    for start, gaps in zip(range(0, len(into), SLICE), slices, strict=True):
        into[start : start + SLICE] = keys = last + np.cumsum(gaps)
        last = keys.item(-1)
    return into


def read_seen(path: Path, model: StoredModel) -> Ints:
    """The sorted hashes of the paragraphs that the model at `path` has read, where known."""
    if not has_companion(path, model, "counts"):
        return seen.NOTHING
    with COUNTS.read(counts_path(path)) as (tensors, _):
        return tensors.get("paragraphs", seen.NOTHING)
