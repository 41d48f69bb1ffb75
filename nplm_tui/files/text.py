"""Reading people's text files, folders and archives as paragraphs."""

import gzip
import io
import lzma
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from itertools import chain, groupby, islice, pairwise
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any, Literal

import regex

from nplm_tui.core.text.tokenizer import normalize
from nplm_tui.errors import FileError, SettingError
from nplm_tui.files.writing import reporting

STDIN = Path("-")
MOST_BYTES = 2_000_000_000  # of text in one command
MOST_LINE = 100_000_000  # characters
MOST_TO_DETECT = 64_000_000  # bytes; a larger file is UTF-8 unless it is said not to be
TEXT_SUFFIXES = {".txt", ".text", ".md", ".rst"}  # what is taken from a folder
ARCHIVES: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".xz": lzma.open}
DOCUMENTS = {
    b"%PDF-": "a PDF",
    b"PK\x03\x04": "a Word document or another zip archive",
    b"{\\rtf": "an RTF document",
}
SENTENCE_ENDS = tuple('.!?"。！？')

Layout = Literal["auto", "lines", "blocks"]
Documents = Literal["files", "blocks", "lines"]  # where a model's memory starts afresh


@dataclass(frozen=True)
class Reader:
    encoding: str | None = None
    layout: Layout = "auto"
    document: Documents = "files"

    def __post_init__(self) -> None:
        try:
            "".encode(self.encoding or "utf-8")
        except (LookupError, ValueError) as error:
            raise SettingError(
                f"--encoding {self.encoding} is not a known encoding; try utf-8 or cp1251."
            ) from error

    def paragraphs(self, paths: Sequence[Path]) -> Iterator[str]:
        """Every paragraph of some files and folders, as the model sees it."""
        return filter(None, self._marked(paths))

    def documents(self, paths: Sequence[Path]) -> Iterator[Iterator[str]]:
        """The same paragraphs, by document. Each must be read before the next is asked for."""
        return (each for has_text, each in groupby(self._marked(paths), bool) if has_text)

    def _marked(self, paths: Sequence[Path]) -> Iterator[str]:
        """The paragraphs, with an empty one wherever a document ends."""
        text_files(paths)  # whatever is missing or too large is refused before any reading
        size = 0
        for path in paths:
            size_before = size
            for file in text_files([path]):
                for paragraph in self._paragraphs_of(file):
                    size += len(paragraph) + bool(paragraph)
                    _check_size(size, file)
                    if paragraph or self.document == "blocks":
                        yield paragraph
                    if self.document == "lines":
                        yield ""
                yield ""
            if size == size_before:
                raise FileError(f"{_name(path)} is empty: there is no text in it.")

    def _paragraphs_of(self, path: Path) -> Iterator[str]:
        try:
            with reporting("read", path), _open(path) as binary:
                text = io.TextIOWrapper(binary, self._encoding_of(binary, path))
                yield from split_paragraphs(_lines(text, path), self.layout)
        except UnicodeError as error:
            raise FileError(
                f"{_name(path)} is not {self.encoding or 'UTF-8'} text; name its encoding with"
                " --encoding."
            ) from error
        except (EOFError, lzma.LZMAError, zlib.error) as error:
            raise FileError(f"{path} is a damaged or truncated archive.") from error

    def _encoding_of(self, binary: IO[bytes], path: Path) -> str:
        data = binary.read(MOST_TO_DETECT)
        binary.seek(0)
        for signature, kind in DOCUMENTS.items():
            if data.startswith(signature):
                raise FileError(f"{_name(path)} is {kind}; save it as plain text first.")
        if self.encoding or len(data) == MOST_TO_DETECT:
            return self.encoding or "utf-8"
        import charset_normalizer  # here, so that the app starts without it

        match = charset_normalizer.from_bytes(
            data, cp_isolation=["utf_8", "utf_16", "cp1252"]
        ).best()
        if match is None:
            raise FileError(
                f"{_name(path)} is not text in UTF-8, UTF-16 or Windows-1252; "
                "if it is text, name its encoding with --encoding."
            )
        return match.encoding


def text_files(paths: Sequence[Path]) -> list[Path]:
    """The files that some paths stand for, checked before any of them is read."""
    files, size = [], 0
    for path in paths:
        with reporting("read", path):
            found = sorted(_texts_in(path)) if path.is_dir() else [path]
            size += sum(file.stat().st_size for file in found if file != STDIN)
        if not found:
            raise FileError(f"{path} has no text files (.txt, .md or .rst, plain, .gz or .xz).")
        _check_size(size, path)
        files += found
    return files


def split_paragraphs(lines: Iterable[str], layout: Layout = "auto") -> Iterator[str]:
    """With an empty one for each gap between blocks."""
    lines = map(normalize, lines)
    head = list(islice(lines, 5000))
    lines = chain(head, lines)
    if layout == "blocks" or (layout == "auto" and _is_hard_wrapped(head)):
        return (_unwrap(block) if has_text else "" for has_text, block in groupby(lines, bool))
    return lines


def _unwrap(lines: Iterable[str]) -> str:
    """A line that broke at the hyphen of `well-known` goes on with no space."""
    return regex.sub(r"(?<=\w-)\n", "", "\n".join(lines)).replace("\n", " ")


def _is_hard_wrapped(lines: list[str]) -> bool:
    """Are nearly all lines short, and do most end only because the next word would not fit?"""
    lengths = sorted(len(line) for line in lines if line)
    width = lengths[int(0.95 * len(lengths))] if lengths else 0
    full = [
        len(a) + 1 + len(b.partition(" ")[0]) > 0.9 * width for a, b in pairwise(lines) if a and b
    ]
    # Short sentences of like length, a line each, are a list: wrapping cuts mid-sentence.
    ended = [a.endswith(SENTENCE_ENDS) for a, b in pairwise(lines) if a and b]
    return 30 <= width <= 100 and sum(full) > 0.7 * len(full) and sum(ended) < 0.9 * len(ended)


def _texts_in(folder: Path) -> Iterator[Path]:
    for path in folder.rglob("*"):
        plain = path.with_suffix("") if path.suffix.lower() in ARCHIVES else path
        hidden = any(part.startswith(".") for part in path.relative_to(folder).parts)
        if plain.suffix.lower() in TEXT_SUFFIXES and not hidden and path.is_file():
            yield path


@contextmanager
def _open(path: Path) -> Iterator[IO[bytes]]:
    if path != STDIN and path.is_file():
        with ARCHIVES.get(path.suffix.lower(), open)(path, "rb") as file:
            yield file
        return
    # A pipe cannot be read twice, once for its encoding and once for its text.
    with (
        TemporaryFile() as copy,
        nullcontext(sys.stdin.buffer) if path == STDIN else path.open("rb") as pipe,
    ):
        while block := pipe.read(1 << 20):
            copy.write(block)
            _check_size(copy.tell(), path)
        copy.seek(0)
        yield copy


def _lines(text: IO[str], path: Path) -> Iterator[str]:
    while line := text.readline(MOST_LINE + 1):
        if len(line) > MOST_LINE:
            raise FileError(
                f"{_name(path)} has a line of over {MOST_LINE:,} characters, the limit."
            )
        if "\0" in line:
            raise FileError(f"{_name(path)} is not text, or needs --encoding: it has NUL bytes.")
        yield line


def _check_size(size: int, path: Path) -> None:
    if size > MOST_BYTES:
        raise FileError(f"{_name(path)} takes the text past the limit of {MOST_BYTES / 1e9:g} GB.")


def _name(path: Path) -> str:
    return "Standard input" if path == STDIN else str(path)
