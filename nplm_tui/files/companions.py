"""A model and the files beside it are one thing: read, replaced and copied together."""

import os
from collections.abc import Collection
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path

import numpy as np

from nplm_tui.core.arrays import Ints
from nplm_tui.core.text import seen
from nplm_tui.core.trigram import Trigram
from nplm_tui.core.words.fitted import FittedWords, no_fitted_words
from nplm_tui.errors import FileError, MissingPartError, Option, QueryError
from nplm_tui.files.container import KINDS, SUFFIX, beside, header_of, is_companion
from nplm_tui.files.counts_file import counts_path, read_counts, read_seen, write_counts
from nplm_tui.files.model_file import StoredModel, belongs, write_model
from nplm_tui.files.paths import same_file
from nplm_tui.files.safe_write import check_writable, replacing, reporting
from nplm_tui.files.words_file import read_words, words_path, write_words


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
