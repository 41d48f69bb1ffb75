"""The one way in for people's texts: files, then lines, then records, then paragraphs."""

import os
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from importlib import import_module
from itertools import chain, groupby, islice
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Literal, NoReturn, get_args

from nplm_tui.core.text.tokenizer import normalize
from nplm_tui.errors import FileError, SettingError
from nplm_tui.files.decisions import Decisions, Notes
from nplm_tui.files.decoding import check_encoding, decode
from nplm_tui.files.paragraphs import Layout, split_paragraphs, without_licence
from nplm_tui.files.records import CSV_SUFFIXES, JSON_SUFFIXES, read_column
from nplm_tui.files.safe_write import reporting

STDIN = Path("-")
MOST_BYTES = 2_000_000_000  # of text in one command
TEXT_SUFFIXES = {".txt", ".text", ".md", ".rst"}  # what is taken from a folder
ARCHIVES = {".gz": "gzip", ".xz": "lzma"}  # imported late: not every Python has lzma
PROGRESS_EVERY = 16_384  # characters

Documents = Literal["files", "blocks", "lines"]  # where a model's memory starts afresh


@dataclass(frozen=True)
class Reader:
    encoding: str | None = None
    layout: Layout = "auto"
    document: Documents = "files"
    column: str | None = None
    progress: Callable[[float], None] = lambda _: None  # is told the share read so far
    _notes: Notes = field(default_factory=Notes, repr=False, compare=False)

    def __post_init__(self) -> None:
        if self.encoding:
            check_encoding(self.encoding)
        for name, value, kind in (
            ("paragraphs", self.layout, Layout),
            ("documents", self.document, Documents),
        ):
            if value not in get_args(kind):
                choices = ", ".join(get_args(kind))
                raise SettingError(f"{name} must be one of {choices}, not {value!r}.")
        if not isinstance(self.column, str | None):
            raise SettingError(f"column must be a column's name, not {self.column!r}.")

    def paragraphs(self, paths: Sequence[Path]) -> Iterator[str]:
        """Every paragraph of some files and folders, as the model sees it."""
        return filter(None, self._marked(paths, self._paragraphs))

    def documents(self, paths: Sequence[Path]) -> Iterator[Iterator[str]]:
        """The same paragraphs, by document. Each must be read before the next is asked for."""
        marked = self._marked(paths, self._paragraphs)
        return (each for has_text, each in groupby(marked, bool) if has_text)

    def lines(self, paths: Sequence[Path]) -> Iterator[str]:
        """Each line, or each record of a table, as it was written. None is joined unasked."""
        return filter(None, self._marked(paths, self._lines))

    def whole(self, path: Path) -> str:
        """A short text, such as a prompt, just as it was written."""
        decisions = Decisions(_name(path))
        with _open(path) as (binary, _):
            text = "".join(decode(binary, self.encoding, decisions))
        self._notes.about(decisions)
        return text

    def _paragraphs(self, texts: Iterator[str], is_table: bool, file: Decisions) -> Iterator[str]:
        if is_table:  # each record is a block
            lines = chain.from_iterable([*text.split("\n"), ""] for text in texts)
            layout: Layout = "blocks" if self.layout == "blocks" else "lines"
            return split_paragraphs(map(normalize, lines), layout, file)
        return split_paragraphs(map(normalize, texts), self.layout, file)

    def _lines(self, texts: Iterator[str], is_table: bool, file: Decisions) -> Iterator[str]:
        if self.layout == "blocks":
            return self._paragraphs(texts, is_table, file)
        return (text.strip() for text in texts if normalize(text))

    def _marked(
        self,
        paths: Sequence[Path],
        split: Callable[[Iterator[str], bool, Decisions], Iterator[str]],
    ) -> Iterator[str]:
        """The paragraphs, with an empty one wherever a document ends."""
        # Whatever is missing or too large is refused before any reading.
        total, done, size = sum(map(_size, text_files(paths))) or 1, 0, 0
        for path in paths:
            size_before = size
            for file in text_files([path], self._notes):
                decisions, weight, reported = Decisions(_name(file)), _size(file), size
                with _open(file) as (binary, share_read):
                    paragraphs = split(*self._texts(binary, file, decisions), decisions)
                    first = list(islice(paragraphs, 1))  # by which all is decided
                    self._notes.about(decisions)
                    for paragraph in chain(first, paragraphs):
                        size += len(paragraph) + bool(paragraph)
                        if size > reported + PROGRESS_EVERY:
                            reported = size
                            _check_size(size, file)
                            self.progress((done + weight * share_read()) / total)
                        if paragraph or self.document == "blocks":
                            yield paragraph
                        if self.document == "lines":
                            yield ""
                done += weight
                self.progress(done / total)
                yield ""
                if size > size_before:
                    self._notes.about(decisions)
            if size == size_before:
                raise FileError(f"{_name(path)} is empty: there is no text in it.")
        self._notes.about_the_rest()

    def _texts(self, binary: IO[bytes], path: Path, file: Decisions) -> tuple[Iterator[str], bool]:
        lines = decode(binary, self.encoding, file)
        texts, is_table = read_column(lines, _suffix(path), self.column, file)
        return (texts if is_table else without_licence(texts, file)), is_table


def text_files(paths: Sequence[Path], notes: Notes | None = None) -> list[Path]:
    """The files that some paths stand for, checked before any of them is read."""
    files, size = [], 0
    for path in paths:
        with reporting("read", path):
            found, others = _texts_in(path) if path != STDIN and path.is_dir() else ([path], [])
            size += sum(map(_size, found))
        if not found:
            tables = any(_suffix(other) in CSV_SUFFIXES | JSON_SUFFIXES for other in others)
            raise FileError(
                f"{path} has no text files (.txt, .md or .rst, plain, .gz or .xz)."
                + " Name its tables one by one." * tables
            )
        if others and notes:
            folder = Decisions(str(path))
            more = f" and {len(others) - 1:,} more are" if others[1:] else " is"
            folder.add(f"only its text files are read, so {others[0].name}{more} left out")
            notes.about(folder)
        _check_size(size, path)
        files += found
    return files


def can_read(path: Path) -> bool:
    """Is this named like a text or a table?"""
    return _suffix(path) in TEXT_SUFFIXES | CSV_SUFFIXES | JSON_SUFFIXES


def is_named_like_text(path: Path) -> bool:
    """Would it be taken from a folder?"""
    return _suffix(path) in TEXT_SUFFIXES


def _texts_in(folder: Path) -> tuple[list[Path], list[Path]]:
    """Its text files, and what else it holds that is not hidden."""

    def refuse(error: OSError) -> NoReturn:
        raise FileError(f"Cannot read {error.filename}: {error.strerror}.") from error

    def shown(root: str, names: Iterable[str]) -> list[Path]:
        return [Path(root, name) for name in names if not name.startswith(".")]

    found = []
    for root, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = [each.name for each in shown(root, folders)]
        found += shown(root, names) + [each for each in shown(root, folders) if each.is_symlink()]
    texts = {path for path in found if is_named_like_text(path) and path.is_file()}
    return sorted(texts), sorted(set(found) - texts)


@contextmanager
def _open(path: Path) -> Iterator[tuple[IO[bytes], Callable[[], float]]]:
    """A file's bytes, unpacked, and a way to ask what share of it has been read."""
    with reporting("read", _name(path)), ExitStack() as stack:
        if path == STDIN and sys.stdin is None:
            raise FileError("Standard input is closed.")
        file: IO[bytes] = (
            sys.stdin.buffer if path == STDIN else stack.enter_context(path.open("rb"))
        )
        if path == STDIN or not path.is_file():  # a pipe cannot be read again for its encoding
            file, pipe = stack.enter_context(TemporaryFile()), file
            while block := pipe.read(1 << 20):
                file.write(block)
                _check_size(file.tell(), path)
        size = file.seek(0, os.SEEK_END)
        file.seek(0)
        binary = stack.enter_context(_unpacked(file, path))
        yield binary, lambda: 1.0 if file.closed else file.tell() / max(size, 1)


@contextmanager
def _unpacked(file: IO[bytes], path: Path) -> Iterator[IO[bytes]]:
    if not (module := ARCHIVES.get(path.suffix.lower())):
        yield file
        return
    try:
        archive = import_module(module)
    except ImportError as error:
        raise FileError(f"This Python was built without {module}; unpack {path} first.") from error
    try:
        with archive.open(file) as binary:
            yield binary
    except (EOFError, getattr(archive, "LZMAError", zlib.error)) as error:
        raise FileError(f"{path} is a damaged or truncated archive.") from error


def _suffix(path: Path) -> str:
    """`.csv` for both `A.CSV` and `a.csv.gz`."""
    return Path(path.stem if path.suffix.lower() in ARCHIVES else path.name).suffix.lower()


def _size(path: Path) -> int:
    """Never 0, so that a pipe too has its share of the progress."""
    with reporting("read", path):
        return 1 if path == STDIN else path.stat().st_size or 1


def _check_size(size: int, path: Path) -> None:
    if size > MOST_BYTES:
        raise FileError(f"{_name(path)} takes the text past the limit of {MOST_BYTES / 1e9:g} GB.")


def _name(path: Path) -> str:
    return "Standard input" if path == STDIN else str(path)
