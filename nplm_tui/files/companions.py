"""A model and the files beside it are one thing: asked about, replaced and copied together."""

import os
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from nplm_tui.errors import FileError
from nplm_tui.files.container import SUFFIX, beside, is_container
from nplm_tui.files.writing import check_writable, reporting

KINDS = (
    "counts",  # the n-grams of its text
    "words",  # vectors for words that have no token
    "resume",  # its unfinished run
)


def files_of(model: Path) -> list[Path]:
    """Those that exist of a model and its companions: what writing one there replaces."""
    return list(filter(os.path.lexists, [model, *(beside(model, kind) for kind in KINDS)]))


def is_companion(path: Path) -> bool:
    return path.name.endswith(tuple(f".{kind}{SUFFIX}" for kind in KINDS))


def with_suffix(model: Path) -> Path:
    """`mine` as `mine.safetensors`, whose companions it would otherwise take."""
    return model if model.name.endswith(SUFFIX) else model.parent / (model.name + SUFFIX)


def check_replaceable(model: Path, *, force: bool) -> None:
    """Refuse now, unless a model and each of its companions may be written here."""
    check_writable(model, force=force)
    if is_companion(model):
        raise FileError(f"{model} is named like a model's companion file; choose another name.")
    for twin in {with_suffix(model), model.parent / model.name.removesuffix(SUFFIX)} - {model}:
        with suppress(OSError):
            if is_container(twin) and not (model.exists() and twin.samefile(model)):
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
