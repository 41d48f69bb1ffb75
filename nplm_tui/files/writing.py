"""Writes that either finish or leave the old file as it was."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import BinaryIO

from nplm_tui.errors import FileError


@contextmanager
def reporting(verb: str, path: Path | str) -> Iterator[None]:
    """Turn the system's error into a line that names the file."""
    try:
        yield
    except OSError as error:
        raise FileError(f"Cannot {verb} {path}: {error.strerror or error}.") from error


def check_writable(path: Path, *, force: bool = False) -> None:
    """Refuse now what would fail, or destroy something, after the work is done."""
    with reporting("write", path):
        if path.exists() and not path.is_file():
            raise FileError(f"{path} is a folder or a device; give the name of a file.")
        if path.exists() and not force:
            raise FileError(f"{path} already exists; choose another name, or pass --force.")
        TemporaryFile(dir=path.parent).close()


@contextmanager
def replacing(path: Path, *, private: bool = False) -> Iterator[BinaryIO]:
    """A new file that takes the place of `path` once it is whole and on the disk."""
    draft = path.parent / f".{path.name[-60:]}.draft"
    with reporting("write", path):
        mode = path.stat().st_mode & 0o777 if path.exists() else 0o666  # never wider than it was
        mode &= 0o600 if private else 0o777
        try:
            draft.unlink(missing_ok=True)  # left by a process that was killed as it wrote
            with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            with suppress(OSError):
                draft.unlink()


def write_text(path: Path, text: str) -> None:
    check_writable(path, force=True)
    with replacing(path) as file:
        file.write(text.encode(errors="replace"))
