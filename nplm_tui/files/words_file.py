"""The rows fitted for words that have no token: a file of their own, read on first use."""

import zlib
from pathlib import Path

import numpy as np

from nplm_tui.core.words.fitted import FittedWords
from nplm_tui.errors import Hint, Option, note
from nplm_tui.files.container import Format, Tensors, as_tensor, beside
from nplm_tui.files.model_file import StoredModel, belongs, stamp

WORDS = Format("words", version=1)


def words_path(model: Path) -> Path:
    return beside(model, "words")


def write_words(path: Path, words: FittedWords, model: StoredModel) -> None:
    tensors: Tensors = {
        "spellings": as_tensor(zlib.compress("\n".join(words.spellings).encode())),
        "counts": as_tensor(zlib.compress(words.counts.astype("<i4").data)),
        "familiar": words.familiar,
        "codes": words.codes,
        "origin": words.origin,
        "basis": words.basis,
        "landmarks": words.fingerprint,
    }
    WORDS.write(path, tensors, stamp(model))


def read_words(path: Path, model: StoredModel) -> FittedWords | None:
    """None if there is no such file, or it is not this model's: the tokens need no file."""
    if not path.exists():
        return None
    with WORDS.read(path) as (tensors, header):
        spellings = zlib.decompress(tensors["spellings"].data).decode().split("\n")
        counts = np.frombuffer(zlib.decompress(tensors["counts"].data), "<i4")
        arrays = (tensors[name] for name in ("familiar", "codes", "origin", "basis", "landmarks"))
        words = FittedWords(spellings, counts.reshape(len(spellings)), *arrays)
        if belongs(header, model) and words.matches(model.network.C):
            return words
    rebuild = Hint(Option("words_only", True), "in training rebuilds it")
    note(f"{path} belongs to another model, and is not used.", rebuild)
    return None
