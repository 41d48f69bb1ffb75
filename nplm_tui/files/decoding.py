"""From a file's bytes to its lines: unpacking, decoding and the limits on size."""

import io
import os
import re
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from importlib import import_module
from itertools import chain
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any, TextIO, TypeVar

from nplm_tui.errors import FileError, Hint, Option
from nplm_tui.files.safe_write import reporting

STDIN = Path("-")
MAX_BYTES = 2_000_000_000  # of text in one command
MAX_LINE = 100_000_000  # characters
MAX_DETECTED = 64_000_000  # bytes at the start of a file
BLOCK = 1 << 16  # characters read at once
HEAD = 200  # lines or records that decide how a file is read
MAX_PEEKED = 1_000_000  # characters
PACKINGS = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma"}
NOT_TEXT = {
    b"%PDF-": "a PDF",
    b"PK\x03\x04": "a Word document, a spreadsheet or another zip archive",
    b"{\\rtf": "an RTF document",
    b"\x1f\x8b": "packed, but not named .gz",
}
WESTERN = ("Windows-1252", "ISO-8859-1")
SET_ENCODING = Hint(Option("encoding", metavar="NAME"), "sets another encoding")

Item = TypeVar("Item")
Remark = Callable[..., None]  # tells the user a decision about a file, with a Hint to undo it


@dataclass(frozen=True)
class TextFile:
    """An open file, which can be read more than once."""

    name: str
    suffix: str
    size: int  # in bytes, unpacked
    stream: TextIO
    remark: Remark

    def blocks(self) -> Iterator[str]:
        """The text from its start, many whole lines at a time."""
        self.stream.seek(0)
        lines_before = 0
        while block := self.stream.read(BLOCK):
            block += self.stream.readline(MAX_LINE + 1)
            if len(block) - block.rfind("\n", 0, -1) > MAX_LINE + 2:
                raise FileError(
                    f"{self.name} has a line over the limit of {MAX_LINE:,} characters."
                )
            if "\0" in block:
                line = lines_before + block.count("\n", 0, block.index("\0")) + 1
                raise FileError(f"{self.name} is not text: line {line:,} has a NUL byte.")
            # The decoder leaves a surrogate in the place of each byte that it cannot read.
            if not block.isascii() and (stray := re.search("[\udc80-\udcff]", block)):
                line = lines_before + block.count("\n", 0, stray.start()) + 1
                raise FileError(
                    f"{self.name} has a byte (0x{ord(stray[0]) & 0xFF:02X}) that is not"
                    f" {self.stream.encoding} in line {line:,}. Retype that line.",
                    Hint(Option("encoding", f"{self.stream.encoding}:ignore"), "drops such bytes"),
                    SET_ENCODING,
                )
            lines_before += block.count("\n")
            yield block.replace("\ufeff", "")

    def lines(self) -> Iterator[str]:
        """Each line without its end. A whole block of blank lines gives only one."""
        return chain.from_iterable(
            [""] if block.isspace() else block.removesuffix("\n").split("\n")
            for block in self.blocks()
        )


@contextmanager
def open_text(path: Path, encoding: str | None, remark: Remark) -> Iterator[TextFile]:
    """Open a file or a pipe. An encoding may end in `:ignore`, as in PYTHONIOENCODING."""
    name = name_of(path)
    with reporting("read", name), ExitStack() as stack:
        binary = _open_seekable(path, stack)
        if packer := packer_of(path):
            binary = stack.enter_context(packer.open(binary))
        try:
            size = binary.seek(MAX_BYTES + 1) if packer else binary.seek(0, os.SEEK_END)
        except (EOFError, OSError, getattr(packer, "LZMAError", zlib.error)) as error:
            raise FileError(f"{name} is a damaged or truncated archive.") from error
        check_size(size, name)
        binary.seek(0)
        encoding = _choose_encoding(binary.read(MAX_DETECTED), encoding, name, remark)
        encoding, _, errors = encoding.partition(":")
        stream = io.TextIOWrapper(binary, encoding, errors or "surrogateescape")
        try:
            yield TextFile(name, suffix_of(path), size, stream, remark)
        except UnicodeError as error:
            raise FileError(f"{name} is not text in {encoding}.", SET_ENCODING) from error
        except RecursionError as error:
            raise FileError(f"{name} has JSON that is nested too deep.") from error


def peek(items: Iterator[Item], count: int = HEAD) -> tuple[list[Item], Iterator[Item]]:
    """The first `count` items, or fewer if they are long, and then all the items again."""
    head: list[Item] = []
    size = 0
    while len(head) < count and size < MAX_PEEKED and (item := next(items, None)) is not None:
        head.append(item)
        size += len(str(item))
    return head, chain(head, items)


def packer_of(path: Path) -> Any:
    """The module that packs a file of this name, or None. Not every Python has them all."""
    module = PACKINGS.get(path.suffix.lower())
    try:
        return import_module(module) if module else None
    except ImportError as error:
        raise FileError(f"This Python was built without {module}, which {path} needs.") from error


def suffix_of(path: Path) -> str:
    """`.csv` for both `A.CSV` and `a.csv.gz`."""
    return Path(path.stem if path.suffix.lower() in PACKINGS else path.name).suffix.lower()


def name_of(path: Path) -> str:
    return "Standard input" if path == STDIN else str(path)


def check_size(size: int, name: str) -> None:
    if size > MAX_BYTES:
        raise FileError(f"{name} takes the text past the limit of {MAX_BYTES / 1e9:g} GB.")


def _open_seekable(path: Path, stack: ExitStack) -> IO[bytes]:
    """The file itself, or a temporary copy of what comes through a pipe."""
    if path == STDIN and sys.stdin is None:
        raise FileError("Standard input is closed.")
    source = sys.stdin.buffer if path == STDIN else stack.enter_context(path.open("rb"))
    if path != STDIN and path.is_file():
        return source
    copy = stack.enter_context(TemporaryFile())  # noqa: SIM115
    while block := source.read(BLOCK):
        copy.write(block)
        check_size(copy.tell(), name_of(path))
    copy.seek(0)
    return copy


def _choose_encoding(start: bytes, given: str | None, name: str, remark: Remark) -> str:
    for signature, kind in NOT_TEXT.items():
        if start.startswith(signature):
            raise FileError(f"{name} is {kind}; save it as plain text first.")
    if given or _is_utf8(start):
        return given or "UTF-8"

    import chardet  # here, so that UTF-8 is read without it

    guesses = chardet.detect_all(start, max_bytes=MAX_DETECTED, ignore_threshold=True)
    # A few accents fit many code pages about equally well, and the commonest should win then.
    best = max(guesses, key=lambda g: g["confidence"] + (0.03 if g["encoding"] in WESTERN else 0))
    if (encoding := best["encoding"] or "utf-8").lower() in ("ascii", "utf-8", "utf-8-sig"):
        return "UTF-8"
    remark(f"it seems to be in {encoding}", SET_ENCODING)
    return encoding


def _is_utf8(data: bytes) -> bool:
    """True with a stray byte too, since an old encoding would garble all the rest."""
    if b"\0" in data or b"\x1b$" in data:  # UTF-16 and ISO-2022 can pass for ASCII
        return False
    valid = data.decode(errors="ignore")
    stray_bytes = len(data) - len(valid.encode())
    return not stray_bytes or stray_bytes <= len(valid) - len(data.decode("ascii", "ignore"))
