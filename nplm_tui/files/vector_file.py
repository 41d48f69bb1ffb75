"""Other people's word vectors: word2vec, GloVe, fastText, the Embedding Projector and NumPy.

Each reader yields a block of rows at a time, and the table grows only as rows arrive. So a
header's claim never takes any memory.
"""

import io
import math
import re
import zipfile
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import chain, islice
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np

from nplm_tui.core.arrays import Floats
from nplm_tui.core.words.neighbors import WordVectors
from nplm_tui.errors import FileError, Option, note
from nplm_tui.files.decoding import packer_of
from nplm_tui.files.paths import PathName, user_path
from nplm_tui.files.safe_write import reporting

MAX_ROWS = 5_000_000
MAX_DIMENSIONS = 20_000
MAX_NUMBERS = 1_000_000_000  # 4 GB
MAX_LABEL = 1000  # characters
BLOCK = 1 << 20  # bytes read at once; no line may be longer
SAMPLE = 200  # lines that show how a file is laid out

LABELS = Option("labels", metavar="FILE")
LABEL_COLUMNS = ("label", "word", "token", "name", "text")
OTHER_FORMATS = {
    rb"\x80[\x02-\x05]": "a pickle, which could run any code. Use gensim's save_word2vec_format",
    rb"\xba\x16\x4f\x2f": "a whole fastText model. Give its .vec file",
    rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ": "packed. End its name in .gz, .bz2 or .xz, to say how",
    rb"PK\x03\x04": "an archive or a checkpoint. Save the table alone, as .npy",
    rb'(?s).{4}\0{4}\{"': "a safetensors file. Save the table alone, as .npy",
}

_NUMBER = re.compile(r"[-+]?(?:(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|nan|inf)", re.IGNORECASE)
_VALUE = r" (?:-[\d.]|0?\.\d|\d+\.\d{3})[-+\d.eE]*"  # like a vector's, and unlike `Web 2.0`
_VALUES_IN_LABEL = re.compile(rf"{_VALUE}(?:{_VALUE}|$)")
_HEADER = re.compile(r"\s*(\d{1,30})[ \t]+(\d{1,30})[ \t]*(?:\r?\n|\r|$)")

Rows = tuple[list[str], Floats]  # some labels, if the file has any, and their vectors


def load_vectors(
    path: PathName,
    labels: PathName | None = None,
    progress: Callable[[float], object] | None = None,
) -> WordVectors:
    """Read a file of word vectors, which may be packed. `progress` hears the share that is read.

    A `.npy`, or the Embedding Projector's TSV, needs a file of `labels`, with one on each line.
    """
    path = user_path(path)
    table = _Table(path)
    with _open(path) as (stream, share_read):
        blocks = _read(stream, path, has_labels=labels is None)
        if labels is not None:
            blocks = _with_labels(blocks, user_path(labels))
        for words, vectors in blocks:
            table.add(words, vectors)
            if progress:
                progress(share_read())
    return table.finish()


class _Table:
    """Collects vectors at length 1, and leaves out those that could never be looked up."""

    def __init__(self, path: Path) -> None:
        self._path, self._count = path, 0
        self._words: dict[str, None] = {}  # a set that keeps its order
        self._data = bytearray()  # which grows in place, as an array would not
        self._odd_rows: dict[str, list[int]] = defaultdict(list)  # by what is odd about them

    def add(self, words: list[str], vectors: Floats) -> None:
        _check_size(self._path, self._count + len(words), vectors.shape[1])
        with np.errstate(over="ignore", invalid="ignore"):
            vectors = vectors.astype(float, copy=False)
            lengths = np.sqrt(np.vecdot(vectors, vectors))
        kept = []
        for place, (word, length) in enumerate(zip(words, lengths.tolist(), strict=True)):
            self._count += 1
            if not length < np.inf:
                raise FileError(f"{self._path}, row {self._count:,}: a number is NaN or infinite.")
            if len(word) > MAX_LABEL:
                raise FileError(
                    f"{self._path}, row {self._count:,}: its label is over the limit of"
                    f" {MAX_LABEL:,} characters."
                )
            if not word.isascii() and re.search("[\udc80-\udcff]", word):
                word = word.encode(errors="surrogateescape").decode(errors="backslashreplace")
                self._note("a byte that is not UTF-8 in the label, shown like \\xe9")
            if not word:
                self._note("no label, left out")
            elif self._count == 1 and _is_heading(vectors[0]):
                self._note("the numbers of the columns, left out")
            elif not length:
                self._note("only zeros, left out")
            elif word in self._words:
                self._note("the label of an earlier row, left out")
            else:
                self._words[word] = None
                kept.append(place)
        self._data += (vectors[kept] / lengths[kept, None]).astype(np.float32).tobytes()

    def finish(self) -> WordVectors:
        if not self._words:
            cause = ": each row lacks a label or is all zeros" if self._count else ""
            raise FileError(f"{self._path} has no vectors{cause}.")
        for oddity, rows in self._odd_rows.items():
            others = f" and {len(rows) - 1:,} more" if len(rows) > 1 else ""
            note(f"{self._path}, row {rows[0]:,}{others}: {oddity}.")
        table = np.frombuffer(self._data, np.float32).reshape(len(self._words), -1)
        words = list(self._words)
        if all(re.fullmatch('".+"', word) for word in words):  # as R writes them
            words = [word[1:-1] for word in words]
        return WordVectors(words, table, self._path.name)

    def _note(self, oddity: str) -> None:
        self._odd_rows[oddity].append(self._count)


def _is_heading(row: Floats) -> bool:
    """pandas writes 0, 1, 2 and so on above a table."""
    return len(row) > 3 and np.array_equal(row, np.arange(len(row)))


@contextmanager
def _open(path: Path) -> Iterator[tuple[io.BufferedReader, Callable[[], float]]]:
    """Open a file to be read once, unpacked, with a way to ask what share has been read."""
    with reporting("read", path), path.open("rb") as raw, ExitStack() as stack:
        size = path.stat().st_size if path.is_file() else 0
        packer = packer_of(path)
        source: Any = raw

        def share_read() -> float:
            if raw.closed:
                return 1
            return min(raw.tell() / size, 1) if size else 0  # a pipe has no size

        try:
            if packer:
                source = stack.enter_context(packer.open(raw))
            elif path.suffix.lower() == ".zip":
                source = stack.enter_context(_open_only_member(zipfile.ZipFile(raw), path))
            stream = stack.enter_context(io.BufferedReader(source, BLOCK))
            yield stream, share_read
        except (EOFError, zipfile.BadZipFile, getattr(packer, "LZMAError", zlib.error)) as error:
            raise FileError(f"{path} is a damaged or truncated archive.") from error
        except UnicodeError as error:
            raise FileError(f"{path} is damaged: it is only partly UTF-16.") from error


def _open_only_member(archive: zipfile.ZipFile, path: Path) -> Any:
    names = [name for name in archive.namelist() if not re.search("/$|^__MACOSX/", name)]
    if len(names) != 1:
        raise FileError(f"{path} holds {len(names):,} files. Unpack it, and name one of them.")
    try:
        return archive.open(names[0])
    except RuntimeError as error:  # a password, or a method that Python lacks
        raise FileError(f"{path} cannot be unpacked here. Unpack it first.") from error


def _read(stream: io.BufferedReader, path: Path, has_labels: bool) -> Iterator[Rows]:
    """Choose a reader by the file's first bytes."""
    start = stream.peek(BLOCK)
    for signature, kind in OTHER_FORMATS.items():
        if re.match(signature, start):
            raise FileError(f"{path} is {kind}.")
    if start.startswith(np.lib.format.MAGIC_PREFIX):
        if has_labels:
            raise _needs_labels(path)
        return _read_npy(stream, path)
    if has_labels and _is_binary(start):
        return _read_binary(stream, path)
    return _read_text(stream, path, has_labels)


# Text: word2vec's and fastText's with a header, GloVe's without, and the Projector's TSV


def _read_text(stream: io.BufferedReader, path: Path, has_labels: bool) -> Iterator[Rows]:
    numbered = ((n, line.rstrip(" \t")) for n, line in enumerate(_lines(stream, path), 1))
    lines: Iterator[tuple[int, str]] = ((number, line) for number, line in numbered if line)
    sample = _take_block(lines)
    if not sample:
        return
    claimed = None
    if has_labels and (header := _HEADER.fullmatch(sample[0][1])):
        claimed, width, sample = int(header[1]), int(header[2]), sample[1:]
        _check_size(path, claimed, width)
    else:
        width = _width([line for _, line in sample[:SAMPLE]], path, has_labels)

    lines, count = chain(sample, lines), 0
    while block := _take_block(lines):
        try:
            rows = _parse([line for _, line in block], width, has_labels)
        except ValueError:
            for row, (number, line) in enumerate(block, count + 1):
                if fault := _fault(line, width, has_labels):
                    place = f"row {row:,}" if row == number else f"row {row:,} (line {number:,})"
                    raise FileError(f"{path}, {place}: {fault}.") from None
            raise
        count += len(block)
        yield rows
    _check_count(path, count, claimed)


def _take_block(lines: Iterator[tuple[int, str]]) -> list[tuple[int, str]]:
    block, size = [], 0
    while size < BLOCK and (numbered := next(lines, None)):
        block.append(numbered)
        size += len(numbered[1])
    return block


def _lines(stream: io.BufferedReader, path: Path) -> Iterator[str]:
    is_utf16 = stream.peek(2).startswith((b"\xff\xfe", b"\xfe\xff"))  # as PowerShell saves text
    with io.TextIOWrapper(stream, "utf-16" if is_utf16 else "utf-8-sig", "surrogateescape") as text:
        for number, line in enumerate(iter(lambda: text.readline(BLOCK), ""), 1):
            if len(line) == BLOCK:
                raise FileError(f"{path}, line {number:,}: it is over {BLOCK:,} characters long.")
            _check_size(path, number - 1, 1)
            yield line.removesuffix("\n")


def _width(lines: list[str], path: Path, has_labels: bool) -> int:
    """How many numbers most lines end in. A label may end in one too, as `Apollo 11` does."""
    fields = [re.split("[ \t]+", line.lstrip(" \t")) for line in lines]
    starts_with_number = [bool(_NUMBER.fullmatch(each[0])) for each in fields]
    if not has_labels and not all(starts_with_number[:2]) and not any(starts_with_number[2:5]):
        raise FileError(f"{path}, row 1: with ", LABELS, ", it must hold nothing but numbers.")
    # Whole numbers can be labels, as a graph's nodes are, but not in the Projector's TSV.
    could_be_ids = "\t" not in lines[0] and all(each[0].isdigit() for each in fields)
    if has_labels and all(starts_with_number) and not could_be_ids:
        raise _needs_labels(path)

    def trailing_numbers(line: str) -> int:
        values = (line.partition("\t" if "\t" in line else " ")[2] if has_labels else line).split()
        return next(
            (n for n, v in enumerate(values[::-1]) if not _NUMBER.fullmatch(v)), len(values)
        )

    counts = [*filter(None, map(trailing_numbers, lines))]
    if not counts:
        raise FileError(
            f"{path}, row 1: this is not a file of vectors. Each row needs a label and its"
            " numbers, with spaces or tabs between them and no commas, as in: cat 0.12 -0.5"
        )
    width = Counter(counts).most_common(1)[0][0]
    _check_size(path, 1, width)
    return width


def _parse(lines: list[str], width: int, has_labels: bool) -> Rows:
    pairs = [_split_label(line, width) if has_labels else ("", line) for line in lines]
    if not all(numbers.strip() for _, numbers in pairs):
        raise ValueError
    vectors = np.loadtxt([numbers for _, numbers in pairs], comments=None, ndmin=2)
    if vectors.shape != (len(lines), width):
        raise ValueError
    return [label for label, _ in pairs], vectors


def _split_label(line: str, width: int) -> tuple[str, str]:
    """A label ends at the first tab or, if there is none, before the last `width` fields."""
    label, _, numbers = line.partition("\t" if "\t" in line else " ")
    if "\t" in line or numbers.count(" ") < width:
        return label, numbers
    longer = re.split(" +", line[::-1], maxsplit=width)[-1][::-1]
    if _VALUES_IN_LABEL.search(longer):  # not a label with spaces, but too many numbers
        return label, numbers
    return longer, line[len(longer) :]


def _fault(line: str, width: int, has_labels: bool) -> str | None:
    """Say what is wrong with one line."""
    with suppress(ValueError):
        _parse([line], width, has_labels)
        return None
    values = (_split_label(line, width)[1] if has_labels else line).split()
    needs = "it needs a number" if width == 1 else f"it needs {width:,} numbers"
    if wrong := [value for value in values if not _NUMBER.fullmatch(value)]:
        shown = wrong[0][:30].encode(errors="backslashreplace").decode()
        return f'{needs}, and "{shown}" is not one'
    return f"{needs}, and has {len(values):,}"


# word2vec's binary format: a header as in text, and then each label, a space and 32-bit floats


def _is_binary(start: bytes) -> bool:
    if not (header := re.match(_HEADER.pattern.encode(), start)):
        return False
    body = start[header.end() :]
    if re.match(rb"[^\r\n]*(?:[ \t][-+.\deE]+){2}[ \t]*[\r\n]", body[: 40 * MAX_DIMENSIONS]):
        return False
    first_vector = body.partition(b" ")[2][: 4 * int(header[2])]
    return bool(re.search(rb"[^\t\r\n -~]", first_vector))


def _read_binary(stream: io.BufferedReader, path: Path) -> Iterator[Rows]:
    claimed, width = map(int, stream.readline().split())
    _check_size(path, claimed, width)
    size, data, count = 4 * width, b"", 0
    while True:
        more = stream.read(BLOCK)
        data, start = data + more, 0
        labels, vectors = [], []
        # Until the file ends, stop where a whole row might not be there yet.
        while len(data) - start > (size + 8 * MAX_LABEL if more else size):
            space = _end_of_label(data, start, size)
            if space < 0 or space + size >= len(data):
                raise FileError(f"{path}, row {count + 1:,}: it is cut short or damaged.")
            labels.append(data[start:space].lstrip(b"\r\n").decode(errors="surrogateescape"))
            vectors.append(data[space + 1 : space + 1 + size])
            start, count = space + 1 + size, count + 1
        yield labels, np.frombuffer(b"".join(vectors), "<f4").reshape(-1, width)
        data = data[start:]
        if not more:
            break
    if data.strip():
        raise FileError(f"{path}, row {count + 1:,}: it is cut short or damaged.")
    _check_count(path, count, claimed)


def _end_of_label(data: bytes, start: int, size: int) -> int:
    """The first space, unless what follows reads as more words and not as a vector."""
    space = data.find(b" ", start, start + 4 * MAX_LABEL)
    while space >= 0 and (word := re.match(rb"[^\0- ]+ ", data[space + 1 : space + 60])):
        with np.errstate(invalid="ignore"):
            sizes = np.abs(np.frombuffer(data[space + 1 : space + 1 + size].ljust(size), "<f4"))
            if np.all((sizes == 0) | ((sizes > 1e-18) & (sizes < 1e9))):
                break
        space += word.end()
    return space


# NumPy's .npy, and the file of labels that goes with it or with a TSV


def _read_npy(stream: io.BufferedReader, path: Path) -> Iterator[Rows]:
    npy = np.lib.format
    try:
        is_old = npy.read_magic(stream) == (1, 0)
        read_header = npy.read_array_header_1_0 if is_old else npy.read_array_header_2_0
        shape, is_by_column, dtype = read_header(stream)
    except (ValueError, SyntaxError, TokenError) as error:
        raise FileError(f"{path} is a damaged .npy file.") from error
    if dtype.kind not in "fiu" or len(shape) != 2 or min(shape) < 0:
        raise FileError(f"{path} must hold a table of numbers, not {dtype} of shape {shape}.")
    claimed, width = shape
    _check_size(path, claimed, width)
    row_size = width * dtype.itemsize
    step = max(claimed if is_by_column else BLOCK // row_size, 1)
    for first in range(0, claimed, step):
        size, data = min(step, claimed - first) * row_size, bytearray()
        while more := stream.read(min(size - len(data), BLOCK)):
            data += more
        if len(data) < size:
            _check_count(path, first + len(data) // row_size, claimed)
        rows = np.frombuffer(data, dtype).reshape(-1, width, order="F" if is_by_column else "C")
        for block in np.array_split(rows, math.ceil(size / BLOCK)):
            yield [], block


def _with_labels(blocks: Iterator[Rows], path: Path) -> Iterator[Rows]:
    labels, label_count, row_count = _read_labels(path), 0, 0
    for _, vectors in blocks:
        words = list(islice(labels, len(vectors)))
        label_count, row_count = label_count + len(words), row_count + len(vectors)
        if label_count == row_count:
            yield words, vectors
    label_count += sum(1 for label in labels if label.strip())
    if label_count != row_count:
        raise FileError(
            f"{path} has {label_count:,} labels, for {row_count:,} rows of numbers. It must start"
            " with a heading if it has several columns, and with no heading if it has one."
        )


def _read_labels(path: Path) -> Iterator[str]:
    """As in the Projector, a file of one column has no heading, and one of several has."""
    with _open(path) as (stream, _):
        column = None
        for number, line in enumerate(_lines(stream, path)):
            if number == 0 and "\t" in line.strip("\t"):
                names = [name.strip('" ').lower() for name in line.split("\t")]
                column = next((names.index(name) for name in LABEL_COLUMNS if name in names), 0)
            elif column is None or line.strip():
                label = line if column is None else "".join(line.split("\t")[column : column + 1])
                yield (label.rstrip(" ") or label)[: MAX_LABEL + 1]  # enough to be refused


def _needs_labels(path: Path) -> FileError:
    return FileError(f"{path} has numbers but no labels. Name a file of them with ", LABELS, ".")


def _check_size(path: Path, rows: int, width: int) -> None:
    if rows > MAX_ROWS or not 0 < width <= MAX_DIMENSIONS or rows * width > MAX_NUMBERS:
        raise FileError(
            f"{path} is outside the limits: {MAX_ROWS:,} rows, 1 to {MAX_DIMENSIONS:,} numbers in"
            f" a row, and {MAX_NUMBERS:,} in all."
        )


def _check_count(path: Path, count: int, claimed: int | None) -> None:
    if claimed is not None and count != claimed:
        raise FileError(
            f"{path} ends after row {count:,}, but its header says that it has {claimed:,} rows."
            " Copy it again or, if you changed it on purpose, correct the header."
        )
