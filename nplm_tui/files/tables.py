"""Tables: the records of a CSV, TSV, JSON Lines or JSON file, and the column that is the text."""

import csv
import json
from collections import Counter
from collections.abc import Collection, Iterator
from itertools import islice
from statistics import median_low
from typing import Any

import regex

from nplm_tui.core.text.tokenizer import normalize
from nplm_tui.errors import FileError, Hint, Option
from nplm_tui.files.decoding import HEAD, MAX_LINE, TextFile, peek

TSV_SUFFIXES = {".tsv", ".tab"}
CSV_SUFFIXES = {".csv", *TSV_SUFFIXES}
JSON_SUFFIXES = {".jsonl", ".ndjson", ".json"}
MAX_TITLE_ROWS = 20  # above the header
NO_DELIMITER = "\x1f"  # for a single column, whose commas belong to its text
COLUMN = Option("column", metavar="NAME")
_HEADING = regex.compile(r"(?i)(text|name|word|sentence|line|item|title|content|review|prompt)s?")
_WORD = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]|(?<!\S)\S*?\p{L}")
_STARTS_JSON = regex.compile(r'\s*(\[\s*\{?|\{)\s*"')
_JSON_LINE = regex.compile(r'\s*\{\s*"[^"]*"\s*:.*\}\s*')
_NOT_SPACE = regex.compile(r"\S")

Row = list[str]
Fields = dict[str, Any]
Table = Iterator[tuple[str, dict[str, str]]]  # each record's text, and its other columns


def read_table(file: TextFile, column: str | None, header: bool | None) -> Table | None:
    """The file as a table, or None if it is plain text.

    Its name decides. Under any other name, such as a pipe's, a table must show itself in its
    first line, unless a `column` is asked for.
    """
    if not (head := peek(filter(str.strip, file.lines()))[0]):
        return None
    is_json_lines = bool(_JSON_LINE.fullmatch(head[0]))
    if (
        file.suffix in JSON_SUFFIXES
        or is_json_lines
        or (column and _STARTS_JSON.match("".join(head)))
    ):
        return _texts(_json_records(file, is_json_lines), column, file)
    cells = regex.split(r"[,;\t]", head[0].replace('"', ""))
    is_announced = _names_text(cells, column) and bool(column or cells[1:]) and " " not in head[0]
    if file.suffix in CSV_SUFFIXES or is_announced or column:
        delimiter = _choose_delimiter(file, head, column)
        if file.suffix in CSV_SUFFIXES or is_announced or delimiter != NO_DELIMITER:
            return _texts(_csv_records(file, delimiter, column, header), column, file)
        # No error: it may be the validation text beside a table.
        file.remark(f'it is no table with a column "{column}", so all of it is read')
    return None


def find_column(names: Collection[str], wanted: str, file: TextFile) -> str:
    """A column by its name, in any case."""
    found = [wanted] if wanted in names else [name for name in names if _same(name, wanted)]
    if not found:
        has = f"It has {_listed(names)}." if names else "It holds nothing but text."
        raise FileError(f'{file.name} has no column "{wanted}". {has}')
    return found[0]


def _texts(records: Iterator[Fields], column: str | None, file: TextFile) -> Table:
    """A field inside others is a column too, under a name such as `messages.text`."""
    head, records = peek(records)
    samples: dict[str, list[Any]] = {}
    for record in head:
        for name, value in _flatten(record, through_lists=True):
            samples.setdefault(name, []).append(value)
    if not samples:
        return
    if column and column not in samples:  # it may be a number
        column = {str(number): name for number, name in enumerate(samples, 1)}.get(column, column)
    column = find_column(samples, column, file) if column else _choose_column(samples, file)
    head, rows = peek(row for record in records for row in _explode(record, column, file))
    blank = {name: "" for row in head for name in row}
    total = empty = 0
    for row in rows:
        others = blank | row
        text = others.pop(column, "").strip()
        total += 1
        if not normalize(text):
            text = ""
            empty += 1
        yield text, others
    if empty:
        file.remark(f'"{column}" is empty in {empty:,} of its {total:,} records')


def _choose_column(samples: dict[str, list[Any]], file: TextFile) -> str:
    """The one called `text`, or else the only one that holds sentences, or else words."""
    texts = {
        name: [str(v)[:200] for v in values[:HEAD] if isinstance(v, str)]
        for name, values in samples.items()
    }
    words = {name: len(_WORD.findall(" ".join(texts[name]))) for name in texts}
    records = max(map(len, texts.values())) or 1
    found = (
        [name for name in samples if _same(name, "text")]
        or [name for name in samples if name.endswith(".text")]
        or [name for name in samples if words[name] >= 2 * records]
        or [name for name in samples if words[name]]
    )
    if not found:
        raise FileError(f"{file.name} has no column of text. It has {_listed(samples)}.")
    if found[1:]:
        doubt = f"{file.name} has several columns that could be the text: {_listed(found)}."
        raise FileError(doubt, ' Call one of them "text".', Hint(COLUMN, "chooses one"))
    if len(samples) > 1:
        file.remark(f'its column "{found[0]}" is read', Hint(COLUMN, "chooses another"))
    return found[0]


def _same(name: str, other: str) -> bool:
    return name.strip().casefold() == other.strip().casefold()


def _listed(names: Collection[str]) -> str:
    listed = ", ".join(f'"{name[:40]}"' for name in islice(names, 20))
    return f"{listed}, …" if len(names) > 20 else listed


# JSON


def _json_records(file: TextFile, by_line: bool) -> Iterator[Fields]:
    """The values one after another or, where a value is a list, its items."""
    decoder = json.JSONDecoder(strict=False)
    for lines_before, text in enumerate(file.lines() if by_line else ["".join(file.blocks())]):
        end = 0
        while start := _NOT_SPACE.search(text, end):
            try:
                value, end = decoder.raw_decode(text, start.start())
            except ValueError as error:
                line = lines_before + getattr(error, "lineno", 1)
                cause = getattr(error, "msg", "A number is too long")
                raise FileError(
                    f"{file.name} is not valid JSON at line {line:,}: {cause}."
                ) from error
            for item in value if isinstance(value, list) else [value]:
                yield item if isinstance(item, dict) else {"text": item}


def _flatten(record: Fields, through_lists: bool = False) -> Iterator[tuple[str, Any]]:
    """Each value inside a record, with its dotted name."""
    for name, value in record.items():
        for item in value if through_lists and isinstance(value, list) else [value]:
            if isinstance(item, dict):
                yield from ((f"{name}.{key}", each) for key, each in _flatten(item, through_lists))
            else:
                yield name, item


def _explode(record: Fields, column: str, file: TextFile) -> Iterator[dict[str, str]]:
    """A record as a row of text or, if `column` is inside a list, as a row for each item."""
    row = dict(_flatten(record))
    for name, value in row.items():
        if isinstance(value, list) and f"{column}.".startswith(f"{name}."):
            file.remark(f'each item in its list "{name}" is a record')
            shared = {key: each for key, each in row.items() if not isinstance(each, list)}
            for item in value:
                yield from _explode(shared | {name: item}, column, file)
            return
    yield {
        name: value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        for name, value in row.items()
        if value is not None
    }


# CSV and TSV


def _csv_records(
    file: TextFile, delimiter: str, column: str | None, header: bool | None
) -> Iterator[Fields]:
    numbered, rows = peek(_rows(file, delimiter))
    head = [row for _, row in numbered]
    if not any(map(_count_filled, head)):
        return
    start, has_header = _find_start(head, column, header, file)
    names: list[str] = []
    for number, cell in enumerate(map(str.strip, head[start]), 1):
        names.append(cell if has_header and cell and cell not in names else str(number))
    for line, row in islice(rows, start + 1 if has_header else start, None):
        if _count_filled(row[len(names) :]):
            raise FileError(
                f"{file.name} has {len(row)} cells in line {line:,}, and {len(names)} in its first"
                " row. A cell that holds the separator needs double quotes around it."
            )
        yield dict.fromkeys(names, "") | dict(zip(names, row, strict=False))


def _choose_delimiter(file: TextFile, head: list[str], column: str | None) -> str:
    """The one that cuts most rows alike. `csv.Sniffer` is misled by titles and by prose."""
    csv.field_size_limit(MAX_LINE)
    text, single = "\n".join(head), "\t" if file.suffix in TSV_SUFFIXES else NO_DELIMITER
    if single in text or _names_text(head[:1], column):
        return single

    def cut(delimiter: str) -> list[Row]:
        """The rows that it cuts, if they are most."""
        rows = list(csv.reader(head, delimiter=delimiter, skipinitialspace=True))
        wide = [row for row in rows if row[1:]]
        return wide if 2 * len(wide) > len(rows) else []

    def fitness(delimiter: str) -> tuple[bool, int, int]:
        rows = cut(delimiter)
        width, count = Counter(map(len, rows)).most_common(1)[0] if rows else (0, 0)
        return any(_names_text(row, column) for row in rows[:1]), count, width

    delimiter = max([single, "\t", ";", ",", "|"], key=fitness)
    if delimiter not in ",;" or 2 * text.count(f"{delimiter} ") < text.count(delimiter):
        return delimiter
    # Prose has a space after its commas. A table that has one too needs some other sign.
    rows, is_csv = cut(delimiter), file.suffix in CSV_SUFFIXES
    has_numbers = 2 * sum(any(map(str.isdigit, row)) for row in rows) >= len(rows)
    has_names = any(_names_text(row, column) and _could_be_header(row) for row in rows)
    if has_numbers or has_names or (is_csv and column not in (None, "1")):
        return delimiter
    if is_csv:
        doubt = f'its "{delimiter}" could part columns or belong to the text; whole lines are read'
        file.remark(doubt, Hint(Option("column", "2"), "reads a second column"))
    return single


def _rows(file: TextFile, delimiter: str) -> Iterator[tuple[int, Row]]:
    """Each row with the number of its first line. Blank lines are no rows, as in pandas.

    Many tables, and most with tabs, are written with no quoting. A quotation mark in them is
    text, and must not join lines that are whole rows without it.
    """
    taken: list[str] = []  # the lines of the row that is being read
    number, width = 1, 1

    def lines() -> Iterator[str]:
        for line in file.lines():
            taken.append(line)
            yield line + "\n"

    def is_whole(line: str) -> bool:
        in_prose = 0 if delimiter == "\t" else line.count(f"{delimiter} ")
        return line.count(delimiter) - in_prose + 1 >= width

    reader = csv.reader(lines(), delimiter=delimiter, skipinitialspace=True, strict=True)
    while True:
        try:
            rows = [next(reader)]
        except StopIteration:
            return
        except csv.Error as error:
            if delimiter != "\t" and not all(map(is_whole, filter(str.strip, taken))):
                where = f"in the row at line {number:,}"
                raise FileError(f"{file.name} has a stray or unclosed quote {where}.") from error
            rows = [line.split(delimiter) for line in taken]
        width = max(width, len(rows[0]))
        joins_lines, joins_cells = len(taken) > len(rows), len(rows[0]) < width
        if (
            delimiter == "\t"
            and (joins_lines or joins_cells)
            and is_whole(taken[0])
            and is_whole(taken[-1])
        ):
            rows = [line.split(delimiter) for line in taken]
        elif joins_lines and all(map(is_whole, taken)):
            file.remark(
                f"quotation marks make one record of {len(taken):,} lines from line {number:,}"
            )
        for offset, row in enumerate(rows):
            if row[1:] or not regex.fullmatch(r"\s*(```\w*\s*)?", taken[offset]):
                yield number + offset, row
        number += len(taken)
        taken.clear()


def _find_start(
    rows: list[Row], column: str | None, header: bool | None, file: TextFile
) -> tuple[int, bool]:
    """Which row starts the table, below any title, and whether it names the columns."""
    usual = median_low(filter(None, map(_count_filled, rows)))
    if header is False:
        return next(n for n, row in enumerate(rows) if len(row) >= usual), False
    named = [
        n
        for n, row in enumerate(rows[:MAX_TITLE_ROWS])
        if _names_text(row, column)
        and (n == 0 or (len(row) >= usual > 1 and _could_be_header(row)))
    ]
    # pandas leaves the cell above its index empty, so the first cell is not counted.
    full = (n for n, row in enumerate(rows) if any(row) and _count_filled(row[1:]) + 1 >= usual)
    start = named[0] if named else next(full)
    first, keep = rows[start], Hint(Option("header", False), "reads every row")
    if start:
        file.remark(f"its table is taken to start at the row {_listed(first)}", keep)
    is_header = _could_be_header(first) if first[1:] else _HEADING.fullmatch(first[0].strip())
    if named or header or (is_header and first[1:] and any(map(_HEADING.fullmatch, first))):
        return start, True
    if is_header:
        file.remark(f"its first row, {_listed(first)}, is taken as the header", keep)
        return start, True
    file.remark(
        "its first row is taken as text", Hint(Option("header", True), "makes it the header")
    )
    return start, False


def _names_text(row: Row, column: str | None) -> bool:
    return any(_same(cell, column if column and not column.isdigit() else "text") for cell in row)


def _could_be_header(row: Row) -> bool:
    """No name is a number or ends as a sentence does, and some name is short."""
    cells = [cell.strip() for cell in row if cell.strip()]
    is_data = any(regex.search(r"^[-+]?\d|[.!]$", cell) for cell in cells)
    return not is_data and any(cell.count(" ") < 2 for cell in cells)


def _count_filled(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row)
