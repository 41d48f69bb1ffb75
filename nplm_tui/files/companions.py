"""A model and the files beside it are one thing: asked about, replaced and copied together."""

import os
import zlib
from collections.abc import Collection, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np

from nplm_tui.errors import FileError
from nplm_tui.files.container import KINDS, SUFFIX, beside, header_of, is_companion
from nplm_tui.files.model_file import StoredModel, write_model
from nplm_tui.files.paths import same_file
from nplm_tui.files.safe_write import check_writable, replacing, reporting


def files_of(model: Path) -> list[Path]:
    """Those that exist of a model and its companions: what writing one there replaces."""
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


def stamp(model: StoredModel) -> dict[str, int]:
    """What a companion's header says of its model.

    Each save of a run, and a model taught since, has the same tokens counted in the same text.
    """
    text = zlib.crc32(np.ascontiguousarray(model.token_counts, "<i8").data)
    return {"tokenizer": model.tokenizer.fingerprint, "token_counts": text}


def belongs(header: Mapping[str, Any], model: StoredModel) -> bool:
    """Version 1 counts name only their tokenizer."""
    return "tokenizer" in header and all(header.get(k, v) == v for k, v in stamp(model).items())


def has_companion(path: Path, model: StoredModel, kind: str) -> bool:
    """Is there one beside the model at `path`, and is it that model's own?"""
    return belongs(header_of(beside(path, kind)), model)


def write_with_companions(path: Path, model: StoredModel, *, source: Path) -> None:
    """Write a model, with copies of the companions that it has at `source`."""
    kinds = [kind for kind in KINDS if has_companion(source, model, kind)]
    with ExitStack() as stack:  # nothing is replaced until the disk has had room for it all
        for kind in kinds:
            with reporting("read", beside(source, kind)):
                data = beside(source, kind).read_bytes()
            copy = stack.enter_context(replacing(beside(path, kind)))
            copy.write(data)
            copy.flush()
        write_model(path, model)
    remove_companions(path, keep=kinds)
