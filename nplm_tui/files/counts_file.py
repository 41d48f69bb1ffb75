"""The n-gram counts: a file of their own, because they can reveal the training text."""

import zlib
from pathlib import Path

import numpy as np

from nplm_tui.core.arrays import Ints
from nplm_tui.core.ngrams.trigram import Trigram
from nplm_tui.core.text.tokenizer import Tokenizer
from nplm_tui.errors import FileError
from nplm_tui.files.container import Format, as_tensor, beside

COUNTS = Format("counts", version=1, private=True)
KEYS = ("bigrams", "trigrams")
NUMBERS = (
    "unigram_counts",
    "unigram_contexts",
    "bigram_counts",
    "bigram_contexts",
    "bigram_totals",
    "trigram_counts",
)


def counts_path(model: Path) -> Path:
    return beside(model, "counts")


def write_counts(path: Path, trigram: Trigram, tokenizer: Tokenizer) -> None:
    # Sorted keys are stored as the gaps between them, which are small and compress well.
    columns = {name: np.diff(getattr(trigram, name), prepend=0).astype("<i8") for name in KEYS}
    columns |= {name: getattr(trigram, name).astype("<i4") for name in NUMBERS}
    header = {
        "min_count": trigram.min_count,
        "discounts": trigram.discounts.tolist(),
        "tokenizer": tokenizer.fingerprint,
    }
    COUNTS.write(
        path,
        {name: as_tensor(zlib.compress(column.data)) for name, column in columns.items()},
        header,
    )


def read_counts(path: Path, tokenizer: Tokenizer) -> Trigram:
    with COUNTS.read(path) as (tensors, header):
        if header["tokenizer"] != tokenizer.fingerprint:
            raise FileError(
                f"{path} belongs to another model; rebuild it with train --counts-only."
            )

        def column(name: str, dtype: str) -> Ints:
            return np.frombuffer(zlib.decompress(tensors.pop(name).data), dtype)

        columns = {name: np.cumsum(column(name, "<i8")) for name in KEYS}
        columns |= {name: column(name, "<i4") for name in NUMBERS}
        return Trigram(header["min_count"], discounts=np.array(header["discounts"]), **columns)
