"""Paths as people give them: in an option, from Python, or typed into the app."""

import os
from os import PathLike
from pathlib import Path

import regex

from nplm_tui.errors import FileError

PathName = str | PathLike[str]


def user_path(name: PathName) -> Path:
    """With `~` expanded, which a shell does not do in `--out=~/a.txt`."""
    text = os.fspath(name) if isinstance(name, str | PathLike) else None
    # Surrogates in this range stand for the bytes of a name that is not UTF-8.
    if not isinstance(text, str) or regex.search(r"[\0\ud800-\udc7f\udd00-\udfff]", text):
        raise FileError(f"{name!r} is not the name of a file.")
    return Path(os.path.expanduser(text))  # noqa: PTH111 (Path's raises on ~nobody)


def typed_path(text: str) -> Path:
    """A path as people type it, or as a terminal quotes one that was dropped on it."""
    if os.path.lexists(literal := user_path(text)):
        return literal
    text = text.strip()
    if os.name == "nt":  # where a backslash parts folders
        return user_path(text.strip("'\""))
    if text.startswith(("'", '"')):
        return user_path(text.replace("'\\''", "'").strip("'\""))
    return user_path(regex.sub(r"\\(.)", r"\1", text))


def same_file(first: Path, second: Path) -> bool:
    """Through links, and whatever the case of the letters where the disk ignores it."""
    try:
        return first.samefile(second)
    except OSError:
        return os.path.realpath(first) == os.path.realpath(second)
