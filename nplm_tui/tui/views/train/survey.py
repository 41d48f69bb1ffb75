"""A quick look at the user's files: which can be read, and whether they are English prose."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import islice
from pathlib import Path

import regex

from nplm_tui.errors import NplmError
from nplm_tui.files.model_file import bundled_path
from nplm_tui.files.paths import typed_path
from nplm_tui.files.text import Reader, can_read, is_named_like_text
from nplm_tui.language_model import LanguageModel, load
from nplm_tui.tui.widgets.paths import paths_starting

MAX_FOLDERS = 30  # that are opened, under any one
SAMPLED_FILES, SAMPLED_PARAGRAPHS, SAMPLED_CHARACTERS = 5, 200, 1000
COMMONEST = 100  # words, which make up nearly half of English prose
MIN_COMMON_SHARE = 0.25  # their share, below which a text is taken for another language
MIN_PARAGRAPH_WORDS = 4  # words on average; shorter ones make a list


def readable_paths(start: str) -> list[str]:
    """The texts and tables whose paths start so, and then the folders that may hold some."""
    paths = [each for each in paths_starting(start) if os.access(typed_path(each), os.R_OK)]
    files = [each for each in paths if _is_readable_file(typed_path(each))]
    return files + [each for each in paths if each.endswith("/") and _may_hold_text(each)]


def is_english_prose(paths: Sequence[Path], loaded: LanguageModel) -> bool | None:
    """By the start of the first few files. None if there is nothing to read there."""
    files = islice((file for path in paths for file in _texts_of(path)), SAMPLED_FILES)
    paragraphs: list[str] = []
    for file in files:
        with suppress(NplmError):  # the trainer will say what is wrong with it
            paragraphs += islice(Reader().paragraphs([file]), SAMPLED_PARAGRAPHS)
    sample = " ".join(each[:SAMPLED_CHARACTERS] for each in paragraphs)
    if not (words := regex.findall(r"\w+", sample.lower())):
        return None
    if len(words) < MIN_PARAGRAPH_WORDS * len(paragraphs):
        return False
    english = (
        _commonest(loaded) if loaded.path.resolve() == bundled_path() else _commonest_english()
    )
    return sum(word in english for word in words) >= MIN_COMMON_SHARE * len(words)


def passage(paths: Sequence[Path]) -> str:
    """One paragraph of the first file as it is read, or why it cannot be. Empty with no file."""
    first = list(islice((file for path in paths for file in _texts_of(path)), 1))
    try:
        return next(Reader().paragraphs(first))[:200] if first else ""
    except NplmError as error:
        return error.spell()


@cache
def _commonest_english() -> frozenset[str]:
    return _commonest(load())


def _commonest(model: LanguageModel) -> frozenset[str]:
    return frozenset(word.lower() for word in model.lexicon.words[:COMMONEST])


def _is_readable_file(path: Path) -> bool:
    return can_read(path) and os.path.isfile(path) and os.path.getsize(path) > 0  # noqa: PTH113, PTH202 (Path raises on a name that is too long)


def _may_hold_text(folder: str) -> bool:
    """One too large to look through is given the benefit of the doubt."""
    seen = list(_folders(typed_path(folder)))
    return len(seen) == MAX_FOLDERS or any(can_read(file) for files in seen for file in files)


def _texts_of(path: Path) -> Iterator[Path]:
    """Never a pipe or a device, which would keep the app waiting."""
    inside = (file for files in _folders(path) for file in files if is_named_like_text(file))
    return (file.absolute() for file in (path, *inside) if os.path.isfile(file))  # noqa: PTH113


def _folders(top: Path) -> Iterator[list[Path]]:
    for root, folders, names in islice(os.walk(top), MAX_FOLDERS):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        yield [Path(root, name) for name in sorted(names) if not name.startswith(".")]
