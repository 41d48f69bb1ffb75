"""The n-gram counts: a file of their own, because they can reveal the training text."""

import zlib
from pathlib import Path

import numpy as np

from nplm_tui.core.arrays import Ints
from nplm_tui.core.ngrams import seen
from nplm_tui.core.ngrams.trigram import Trigram, key_type
from nplm_tui.errors import FileError
from nplm_tui.files.companions import belongs, has_companion, stamp
from nplm_tui.files.container import Format, Tensors, as_tensor, beside
from nplm_tui.files.model_file import StoredModel

COUNTS = Format("counts", version=2)  # version 1 has no paragraphs, and names only a tokenizer
KEYS = ("bigrams", "trigrams")
NUMBERS = (
    "unigram_counts",
    "unigram_contexts",
    "bigram_counts",
    "bigram_contexts",
    "bigram_totals",
    "trigram_counts",
)
SLICE = 1 << 17  # keys unpacked at once


def counts_path(model: Path) -> Path:
    return beside(model, "counts")


def write_counts(path: Path, trigram: Trigram, paragraphs: Ints, model: StoredModel) -> None:
    """`paragraphs` are the hashes of those that the model has read."""
    # Sorted keys are stored as the gaps between them, which are small and compress well.
    columns = {name: np.diff(getattr(trigram, name), prepend=0).astype("<i8") for name in KEYS}
    columns |= {name: getattr(trigram, name).astype("<i4") for name in NUMBERS}
    tensors: Tensors = {name: as_tensor(zlib.compress(each.data)) for name, each in columns.items()}
    header = {"min_count": trigram.min_count, "discounts": trigram.discounts.tolist()}
    COUNTS.write(path, tensors | {"paragraphs": np.sort(paragraphs)}, header | stamp(model))


def read_counts(path: Path, model: StoredModel) -> Trigram:
    with COUNTS.read(path) as (tensors, header):
        if not belongs(header, model):
            raise FileError(
                f"{path} belongs to another model; rebuild it with train --counts-only."
            )

        columns: Tensors = {
            name: np.frombuffer(zlib.decompress(tensors.pop(name).data), "<i4") for name in NUMBERS
        }
        for n, name in enumerate(KEYS, 2):
            count = len(columns[f"{name.removesuffix('s')}_counts"])
            columns[name] = np.empty(count, key_type(len(columns["unigram_counts"]), n))
            _unpack_keys(tensors.pop(name).data, into=columns[name])
        return Trigram(header["min_count"], discounts=np.array(header["discounts"]), **columns)


def _unpack_keys(packed: bytes | memoryview, into: Ints) -> None:
    """A slice at a time, so that their gaps are never held beside them."""
    unpacker, last = zlib.decompressobj(), 0
    for start in range(0, len(into), SLICE):
        gaps = np.frombuffer(unpacker.decompress(packed, 8 * SLICE), "<i8")
        into[start : start + SLICE] = last + np.cumsum(gaps)
        packed, last = unpacker.unconsumed_tail, into[start : start + SLICE].item(-1)


def read_seen(path: Path, model: StoredModel) -> Ints:
    """The sorted hashes of the paragraphs that the model at `path` has read, where known."""
    if not has_companion(path, model, "counts"):
        return seen.NOTHING
    with COUNTS.read(counts_path(path)) as (tensors, _):
        return tensors.get("paragraphs", seen.NOTHING)
