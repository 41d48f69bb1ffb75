"""The n-gram counts: a file of their own, because they can reveal the training text."""

import zlib
from pathlib import Path

import numpy as np

from nplm_tui.core.arrays import Ints
from nplm_tui.core.text import seen
from nplm_tui.core.trigram import Trigram
from nplm_tui.errors import FileError, Option
from nplm_tui.files.container import Format, Tensors, as_tensor, beside, header_of
from nplm_tui.files.model_file import StoredModel, belongs, stamp

COUNTS = Format("counts", version=2)  # version 1 has no paragraphs, and names only a tokenizer
KEYS = ("bigrams", "trigrams")
VALUES = (
    *("unigram_counts", "unigram_contexts", "bigram_totals"),  # one for each token
    *("bigram_counts", "bigram_contexts", "trigram_counts"),  # one for each key
)


def counts_path(model: Path) -> Path:
    return beside(model, "counts")


def write_counts(path: Path, trigram: Trigram, paragraphs: Ints, model: StoredModel) -> None:
    """`paragraphs` are the hashes of those that the model has read."""
    # Sorted keys are stored as the gaps between them, which are small and compress well.
    columns = {name: np.diff(getattr(trigram, name), prepend=0).astype("<i8") for name in KEYS}
    columns |= {name: getattr(trigram, name).astype("<i4") for name in VALUES}
    tensors: Tensors = {name: as_tensor(zlib.compress(each.data)) for name, each in columns.items()}
    header = {"min_count": trigram.min_count, "discounts": trigram.discounts.tolist()}
    COUNTS.write(path, tensors | {"paragraphs": np.sort(paragraphs)}, header | stamp(model))


def read_counts(path: Path, model: StoredModel) -> Trigram:
    with COUNTS.read(path) as (tensors, header):
        if not belongs(header, model):
            rebuild = Option("counts_only", True)
            raise FileError(
                f"{path} belongs to another model; train with ", rebuild, " to rebuild it."
            )

        def column(name: str, dtype: str) -> Ints:
            return np.frombuffer(zlib.decompress(tensors[name].data), dtype)

        columns = {name: np.cumsum(column(name, "<i8")) for name in KEYS}
        columns |= {name: column(name, "<i4") for name in VALUES}
        return Trigram(header["min_count"], discounts=np.array(header["discounts"]), **columns)


def read_seen(path: Path, model: StoredModel) -> Ints:
    """The sorted hashes of the paragraphs that the model at `path` has read, where known."""
    if not belongs(header_of(counts_path(path)), model):
        return seen.NOTHING
    with COUNTS.read(counts_path(path)) as (tensors, _):
        return tensors.get("paragraphs", seen.NOTHING)
