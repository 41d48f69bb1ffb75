"""Writes that either finish or leave the old file as it was."""

import glob
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from nplm_tui.errors import FileError, Hint, Option

ABANDONED_SECONDS = 600  # a draft untouched for so long was left by a writer that was killed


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
            replace = Hint(Option("force", True), "replaces it")
            raise FileError(f"{path} already exists; choose another name.", replace)
        # Not `tempfile`: on Windows it retries for hours in a folder that cannot be written.
        with _draft(_target(path), 0o600):
            pass


@contextmanager
def replacing(path: Path, *, private: bool = True) -> Iterator[BinaryIO]:
    """A new file that takes the place of `path` once it is whole and on the disk.

    Nearly all that is written comes from someone's text, so only its owner may read it
    unless the caller knows better. A link stays, and the file that it names is replaced.
    """
    with reporting("write", path):
        target = _target(path)
        mode = target.stat().st_mode if target.exists() else 0o666  # never wider than it was
        for draft in drafts_of(target):
            with suppress(OSError):
                if draft.stat().st_mtime < time.time() - ABANDONED_SECONDS:
                    draft.unlink()
        with _draft(target, mode & (0o600 if private else 0o777)) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
            file.close()  # Windows cannot rename an open file
            Path(file.name).replace(target)


def write_text(path: Path, text: str) -> None:
    check_writable(path, force=True)
    with replacing(path) as file:
        file.write(text.encode(errors="replace"))


def drafts_of(path: Path) -> list[Path]:
    """The unfinished copies of a file: those being written, and any that a crash left."""
    return list(path.parent.glob(f"{glob.escape(_draft_prefix(path))}.*.draft"))


@contextmanager
def _draft(path: Path, mode: int) -> Iterator[BinaryIO]:
    """A new file beside `path`, under a name that no other writer has."""
    draft = path.parent / f"{_draft_prefix(path)}.{os.urandom(6).hex()}.draft"
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            yield file
    finally:
        with suppress(OSError):
            draft.unlink()


def _draft_prefix(path: Path) -> str:
    return f".{path.name[-55:]}"  # the whole name stays under 255 bytes


def _target(path: Path) -> Path:
    return Path(os.path.realpath(path))  # Path.resolve raises a RuntimeError at a loop of links
