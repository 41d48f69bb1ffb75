"""A model and the files beside it are one thing: read, replaced and copied together.

The n-gram counts have a file of their own because they can reveal the training text. The rows
fitted for words that have no token have one because most questions do not need them.
"""

import os
import zlib
from collections.abc import Collection
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path

import numpy as np

from nplm_tui.core.arrays import Ints
from nplm_tui.core.text import seen
from nplm_tui.core.trigram import Trigram
from nplm_tui.core.words.fitted import FittedWords, no_fitted_words
from nplm_tui.errors import FileError, Hint, MissingPartError, Option, QueryError, note
from nplm_tui.files.container import (
    KINDS,
    SUFFIX,
    Format,
    Tensors,
    as_tensor,
    beside,
    header_of,
    is_companion,
)
from nplm_tui.files.model_file import StoredModel, belongs, stamp, write_model
from nplm_tui.files.paths import same_file
from nplm_tui.files.safe_write import check_writable, replacing, reporting

COUNTS = Format("counts", version=2)  # version 1 has no paragraphs, and names only a tokenizer
KEYS = ("bigrams", "trigrams")
VALUES = (
    *("unigram_counts", "unigram_contexts", "bigram_totals"),  # one for each token
    *("bigram_counts", "bigram_contexts", "trigram_counts"),  # one for each key
)
WORDS = Format("words", version=1)


class Companions:
    """The files beside a model, each read on first use. Models taught from it share them."""

    def __init__(self, path: Path, model: StoredModel) -> None:
        self._path, self._model = path, model

    def has(self, kind: str) -> bool:
        """Is there a file of this kind, and is it the model's own?"""
        return belongs(header_of(beside(self._path, kind)), self._model)

    def trigram(self) -> Trigram:
        return self._trigram

    def seen_lines(self) -> Ints:
        """The hashes of the lines that a model of a list was trained on."""
        return self._paragraphs if self._model.kind.is_list else seen.NOTHING

    def fitted_words(self) -> FittedWords:
        return self._words or no_fitted_words(self._model.network.shape.embedding)

    def refuse_own_file(self, path: Path) -> None:
        if any(same_file(path, own) for own in files_of(self._path)):
            raise QueryError(f"{path} is the loaded model's own file; choose another name.")

    def save_with(self, model: StoredModel, path: Path) -> None:
        """Write a model exactly as it is, with a copy of each companion beside it."""
        kinds = [kind for kind in KINDS if self.has(kind)]
        with ExitStack() as stack:  # nothing is replaced until the disk has had room for it all
            for kind in kinds:
                with reporting("read", beside(self._path, kind)):
                    data = beside(self._path, kind).read_bytes()
                copy = stack.enter_context(replacing(beside(path, kind)))
                copy.write(data)
                copy.flush()
            write_model(path, model, exact=True)
        remove_companions(path, keep=kinds)

    @cached_property
    def _trigram(self) -> Trigram:
        if not (path := counts_path(self._path)).exists():
            raise MissingPartError(
                f"This model has no n-gram counts: {path.name} is not beside it. "
                "To build them, train on its text with ",
                Option("counts_only", True),
                ".",
            )
        return read_counts(path, self._model)

    @cached_property
    def _paragraphs(self) -> Ints:
        return read_seen(self._path, self._model)

    @cached_property
    def _words(self) -> FittedWords | None:
        return read_words(words_path(self._path), self._model)


class UnsavedCompanions(Companions):
    """Those of a model that was trained with no file, and is only in memory."""

    def __init__(
        self,
        model: StoredModel,
        trigram: Trigram | None,
        paragraphs: Ints,
        words: FittedWords | None,
    ) -> None:
        self._model, self._counts = model, trigram
        self._paragraphs, self._words = np.sort(paragraphs), words

    def has(self, kind: str) -> bool:
        return {"counts": self._counts, "words": self._words}.get(kind) is not None

    def trigram(self) -> Trigram:
        if self._counts is None:
            raise MissingPartError("This model has no n-gram counts: it was trained without them.")
        return self._counts

    def refuse_own_file(self, path: Path) -> None:
        """It has none."""

    def save_with(self, model: StoredModel, path: Path) -> None:
        write_model(path, model, exact=True)
        remove_companions(path)
        if self._counts is not None:
            write_counts(counts_path(path), self._counts, self._paragraphs, model)
        if self._words is not None:
            write_words(words_path(path), self._words, model)


def files_of(model: Path) -> list[Path]:
    """A model's file and its companions, as far as they exist."""
    return list(filter(os.path.lexists, [model, *(beside(model, kind) for kind in KINDS)]))


def with_suffix(model: Path) -> Path:
    """`mine` as `mine.safetensors`, whose companions it would otherwise take."""
    return model if model.name.endswith(SUFFIX) else model.parent / (model.name + SUFFIX)


def check_replaceable(model: Path, *, force: bool) -> None:
    """Refuse now, unless a model and each of its companions may be written here."""
    check_writable(model, force=force)
    if is_companion(model):
        raise FileError(f"{model} is named like a model's companion file; choose another name.")
    for twin in {with_suffix(model), model.parent / model.name.removesuffix(SUFFIX)} - {model}:
        if header_of(twin) and not same_file(twin, model):
            raise FileError(
                f"{model} would take the companion files of {twin}; choose another name."
            )
    for path in files_of(model):
        check_writable(path, force=force)


def remove_companions(model: Path, *, keep: Collection[str] = ()) -> None:
    """After a model is replaced, whatever was not written with it is the old one's."""
    for kind in KINDS:
        if kind not in keep:
            with reporting("remove", beside(model, kind)):
                beside(model, kind).unlink(missing_ok=True)


# The n-gram counts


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


# The fitted words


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
