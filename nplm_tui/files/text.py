"""The one way in for people's texts: from files and folders to paragraphs or records."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from glob import glob
from itertools import count, groupby, islice
from pathlib import Path
from typing import Literal, get_args

import regex

from nplm_tui.core.predict.line_scores import Record
from nplm_tui.core.text.tokenizer import normalize
from nplm_tui.errors import FileError, Hint, Option, SettingError, note
from nplm_tui.files import prose
from nplm_tui.files.decoding import STDIN as STDIN
from nplm_tui.files.decoding import Item, TextFile, check_size, name_of, open_text, peek, suffix_of
from nplm_tui.files.prose import Layout as Layout
from nplm_tui.files.safe_write import reporting
from nplm_tui.files.tables import CSV_SUFFIXES, JSON_SUFFIXES, find_column, read_table

TEXT_SUFFIXES = {".txt", ".text", ".md", ".rst"}  # what is taken from a folder
MAX_NOTES = 5  # of one kind
MAX_PASSAGE = 200  # characters
OPENING_PARAGRAPHS = 200  # enough to get past a table of contents
PROGRESS_EVERY = 64  # paragraphs or records
_FRAGMENT = regex.compile(r"\S+|\p{Ll}\S*( \S+){1,4}")  # a word, or a few from mid-sentence

Documents = Literal["files", "blocks", "lines"]  # where a model's memory starts afresh


@dataclass(frozen=True)
class Reader:
    encoding: str | None = None
    layout: Layout = "auto"
    document: Documents = "files"
    column: str | None = None
    header: bool | None = None  # does a table's first row name its columns?
    trim: bool = True  # leave out front matter, and Project Gutenberg's header and licence?
    for_scoring: bool = False  # point out what would spoil a score?
    quiet: bool = False  # make no notes?
    progress: Callable[[float], None] = lambda _: None  # is told the share read so far
    _said: dict[object, list[str]] = field(default_factory=dict, repr=False, compare=False)

    def __post_init__(self) -> None:
        try:
            "".encode(str.removesuffix(self.encoding or "utf-8", ":ignore"))
        except (LookupError, ValueError, TypeError) as error:
            unknown = Option("encoding", self.encoding)
            raise SettingError(unknown, " is not a known encoding; try utf-8 or cp1251.") from error
        for name, value, choices in (
            ("paragraphs", self.layout, get_args(Layout)),
            ("documents", self.document, get_args(Documents)),
            ("header", self.header, (True, False, None)),
            ("trim", self.trim, (True, False)),
        ):
            if value not in choices:
                raise SettingError(Option(name), f" must be one of {choices}, not {value!r}.")
        if not isinstance(self.column, str | None):
            raise SettingError(Option("column"), f" must be a name, not {self.column!r}.")

    def paragraphs(self, paths: Sequence[Path]) -> Iterator[str]:
        """Every paragraph of some files and folders, as the model sees it."""
        return filter(None, self._read(paths, self._paragraphs))

    def documents(self, paths: Sequence[Path]) -> Iterator[Iterator[str]]:
        """The same paragraphs, by document. Each must be read before the next is asked for."""
        runs = groupby(self._read(paths, self._paragraphs), bool)
        return (run for has_text, run in runs if has_text)

    def records(
        self, paths: Sequence[Path], by: str | Sequence[str] = ()
    ) -> Iterator[list[Record]]:
        """Each line or record as it was written, alone or with those that agree with it in `by`."""
        by = by.split(",") if isinstance(by, str) else by
        return self._read(paths, partial(self._records, by=by, numbers=count(1)))

    def whole(self, path: Path) -> str:
        """A short text, such as a prompt, just as it was written."""
        with open_text(path, self.encoding, partial(self._remark, path)) as file:
            return "".join(file.blocks())

    def _remark(self, path: Path, decision: str, hint: Hint | None = None) -> None:
        """Say each thing once, however often a file is read, and only a few of a kind."""
        if self.quiet:
            return
        said = self._said.setdefault(hint or decision.split()[0], [])
        if len(said) < MAX_NOTES and (text := f"{name_of(path)}: {decision}.") not in said:
            said.append(text)
            last = " More notes of this kind are not shown." if len(said) == MAX_NOTES else ""
            note(text, last, hint or "")

    def _read(
        self, paths: Sequence[Path], split: Callable[[TextFile], Iterator[Item]]
    ) -> Iterator[Item]:
        """What `split` makes of each file. Missing files are refused before any is read."""
        total, done, unpacked = sum(map(_size, text_files(paths))), 0, 0
        check_size(total, ", ".join(map(name_of, paths[:3])))
        for path in paths:
            files, others = _contents(path)
            if others:
                self._remark(path, f"all but text is left out, such as {others[0].name}")
            has_text = False
            for each in files:
                with open_text(each, self.encoding, partial(self._remark, each)) as file:
                    unpacked, weight = unpacked + file.size, _size(each)
                    check_size(unpacked, file.name)
                    for number, item in enumerate(split(file)):
                        yield item
                        has_text = has_text or bool(item)
                        if number % PROGRESS_EVERY == 0:
                            share = file.stream.buffer.tell() / max(file.size, 1)
                            self.progress((done + weight * share) / total)
                done += weight
                self.progress(done / total)
            if not has_text:
                raise FileError(f"{name_of(path)} is empty: there is no text in it.")

    def _paragraphs(self, file: TextFile) -> Iterator[str]:
        """A file's paragraphs, with an empty one wherever a document ends."""
        layout = self.layout
        if table := read_table(file, self.column, self.header):  # each record is a block
            lines: Iterator[str] = (line for text, _ in table for line in [*text.split("\n"), ""])
            layout = "lines" if layout == "auto" else layout
        else:
            lines = prose.text_lines(file, self.trim)
        head, paragraphs = peek(prose.paragraphs(lines, layout, file))
        if self.for_scoring:
            _check_for_scoring(head, file, could_join=bool(table))
        for paragraph in paragraphs:
            if paragraph or self.document == "blocks":
                yield paragraph
            if self.document == "lines":
                yield ""
        yield ""

    def _records(
        self, file: TextFile, by: Sequence[str], numbers: Iterator[int]
    ) -> Iterator[list[Record]]:
        rows = table = read_table(file, self.column, self.header)
        if rows is None:
            lines = prose.text_lines(file, self.trim)
            if self.layout == "blocks":
                lines = prose.paragraphs(lines, "blocks", file)
            rows = ((line.strip(), {}) for line in lines if normalize(line))
        # A record with no text is not scored, but it takes its number.
        first, records = peek(Record(next(numbers), *row) for row in rows)
        keys = [find_column(first[0].columns, name, file) for name in by if first]
        runs = groupby(records, lambda record: [*map(record.columns.get, keys)] or record.line)
        head, texts = peek(filter(None, ([each for each in run if each.text] for _, run in runs)))
        joined = [" ".join(record.text for record in text) for text in head]
        _check_for_scoring(joined, file, could_join=bool(table) and not by)
        return texts


def _check_for_scoring(texts: list[str], file: TextFile, could_join: bool) -> None:
    """Point out, from a file's first texts, what would spoil its scores."""
    sample = "\n".join(text[:1000] for text in texts)
    spaced = regex.findall(r"\p{L}{1,20} [,.](?!\S| \.)", sample)
    if spaced and 4 * len(spaced) >= len(regex.findall(r"\p{L}[,.]", sample)):
        file.remark(
            f"it looks tokenized already, as in “{spaced[0]}”. A mark after a space costs a model"
            " of ordinary text many bits, so join each mark to its word"
        )
    fragments = [bool(_FRAGMENT.fullmatch(text)) for text in texts if text]
    if could_join and 2 * sum(fragments) >= len(fragments) > 1:
        file.remark(
            "its records hold only a word or a few, and each is scored apart from the others",
            Hint(Option("by", metavar="COLUMNS"), "joins those that agree in some columns"),
        )


def passage_of(paragraphs: Iterable[str]) -> str:
    """The start of a paragraph of middling length among the first, so seldom a title."""
    first = sorted(islice(paragraphs, OPENING_PARAGRAPHS), key=len)
    passage = first[len(first) // 2] if first else ""
    return passage if len(passage) <= MAX_PASSAGE else passage[: MAX_PASSAGE - 1] + "…"


def text_files(paths: Sequence[Path]) -> list[Path]:
    """The files that some paths stand for."""
    return [file for path in paths for file in _contents(path)[0]]


def can_read(path: Path) -> bool:
    """Is this named like a text or a table?"""
    return suffix_of(path) in TEXT_SUFFIXES | CSV_SUFFIXES | JSON_SUFFIXES


def is_named_like_text(path: Path) -> bool:
    """Would it be taken from a folder?"""
    return suffix_of(path) in TEXT_SUFFIXES


def _contents(path: Path) -> tuple[list[Path], list[Path]]:
    """A folder's text files, and what else it holds. A wildcard holds what it matches."""
    with reporting("read", path):
        if set("*?") & set(str(path)) and not os.path.lexists(path):  # Windows' shells leave these
            if not (matches := sorted(glob(str(path).replace("[", "[[]")))):  # noqa: PTH207
                raise FileError(f"No file matches {path}.")
            return text_files([*map(Path, matches)]), []
        if path == STDIN or not path.is_dir():
            return [path], []
        found = list(_walk(path))
        texts = {each for each in found if is_named_like_text(each) and each.is_file()}
    if not texts:
        raise FileError(f"{path} has no text files (.txt, .md or .rst). Name a table by itself.")
    return sorted(texts), sorted(set(found) - texts)


def _walk(folder: Path) -> Iterator[Path]:
    """All that is not hidden. Unlike `rglob`, this names a folder that cannot be read."""
    with reporting("read", folder), os.scandir(folder) as entries:
        for each in (Path(entry) for entry in entries if not entry.name.startswith(".")):
            yield from _walk(each) if each.is_dir() and not each.is_symlink() else [each]


def _size(path: Path) -> int:
    """Never 0, so that a pipe too has its share of the progress."""
    with reporting("read", path):
        return 1 if path == STDIN else path.stat().st_size or 1
