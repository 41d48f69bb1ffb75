"""The text column of a table: CSV, TSV, JSON Lines or a JSON array."""

import csv
import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import Any

import regex

from nplm_tui.errors import FileError
from nplm_tui.files.decisions import Decisions
from nplm_tui.files.decoding import MOST_LINE

CSV_SUFFIXES = {".csv", ".tsv", ".tab"}
JSON_SUFFIXES = {".jsonl", ".ndjson", ".json"}
HEAD = 200  # lines or records that decide how a table is read
MOST_TITLE_ROWS = 20  # above the header
NO_DELIMITER = "\x1f"  # for a single column, whose commas belong to its text
# A single column has no other way to tell its header from its first item.
_HEADING = regex.compile(
    r"(?i)(text|name|word|sentence|line|item|title|content|body|review|comment|message|prompt)s?"
)

Record = Mapping[str, Any]


def read_column(
    lines: Iterator[str], suffix: str, column: str | None, file: Decisions
) -> tuple[Iterator[str], bool]:
    """Each record's text and True or, for a file that is no table, its lines and False."""
    head = list(islice(lines, HEAD))
    lines = chain(head, lines)
    first = next((line.strip() for line in head if line.strip()), "")
    if first and (suffix in JSON_SUFFIXES or _is_json_object(first)):
        return _texts(_json_records(lines, first, file), column, file), True
    is_even = _is_even(head)
    is_asked_for = column and (is_even or not suffix)
    if first and (suffix in CSV_SUFFIXES or is_asked_for or _names(first, column)):
        return _texts(_csv_records(lines, head, column, file), column, file), True
    if column:  # no error: it may be the validation text beside a table
        file.add(f'it is no table with a column "{column}", so all of it is read')
    elif is_even:
        file.add("it looks like a table, yet all of it is read", "--column NAME reads one column")
    elif regex.match(r"(?i)<(!doctype |html|\?xml )", first):
        file.add("its tags are read as part of the text")
    return lines, False


def _texts(records: Iterator[Record], column: str | None, file: Decisions) -> Iterator[str]:
    head = list(islice(records, HEAD))
    if not head:
        return
    name = _choose_column(head, column, file)
    missing = 0
    for number, record in enumerate(chain(head, records), 1):
        value = record.get(name)
        if isinstance(value, list | dict):
            raise FileError(f'{file.name}: "{name}" of record {number:,} is not text.')
        text = "" if value is None else str(value)
        missing += not text.strip()
        yield text
    if missing:
        file.add(f'"{name}" is empty in {missing:,} of its {number:,} records')


def _choose_column(head: Sequence[Record], column: str | None, file: Decisions) -> str:
    names = list(dict.fromkeys(chain.from_iterable(head)))
    wanted = column or "text"
    found = [wanted] if wanted in names else [name for name in names if _same(name, wanted)]
    if not found and wanted in (numbers := [str(n) for n in range(1, len(names) + 1)]):
        found = [names[numbers.index(wanted)]]
    if column and not found:
        raise FileError(f'{file.name} has no column "{column}". It has {_listed(names)}.')
    if not found:
        words = {name: sum(_words(row.get(name)) for row in head) for name in names}
        found = [name for name in names if words[name] >= 2 * len(head)] or [
            n for n in names if words[n]
        ]
    if not found:
        raise FileError(f"{file.name} has no column of text. It has {_listed(names)}.")
    if len(found) > 1:
        raise FileError(
            f"{file.name} has several columns that could be the text: {_listed(found)}."
            ' Call one of them "text". (--column NAME chooses one.)'
        )
    if not column:
        option = "--column NAME chooses another" if len(names) > 1 else ""
        file.add(f'its column "{found[0]}" is read', option)
    return found[0]


def _words(value: object) -> int:
    """Scripts with no spaces count a word for each character."""
    pattern = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]|(?<!\S)\S*?\p{L}"
    return len(regex.findall(pattern, value[:200])) if isinstance(value, str) else 0


def _same(name: str, other: str) -> bool:
    return name.strip().casefold() == other.strip().casefold()


def _listed(names: Sequence[str]) -> str:
    return ", ".join(f'"{name[:40]}"' for name in names[:20]) + ", …" * (len(names) > 20)


# JSON


def _is_json_object(line: str) -> bool:
    try:
        return line.startswith("{") and bool(json.loads(line))
    except (ValueError, RecursionError):
        return False


def _json_records(lines: Iterator[str], first: str, file: Decisions) -> Iterator[Record]:
    if first.startswith("[") or first == "{":  # one value, over many lines
        whole = _parse_json("".join(lines), 1, file)
        values = iter(whole if isinstance(whole, list) else [whole])
    else:
        values = (_parse_json(line, n, file) for n, line in enumerate(lines, 1) if line.strip())
    return (value if isinstance(value, dict) else {"text": value} for value in values)


def _parse_json(text: str, line: int, file: Decisions) -> Any:
    try:
        return json.loads(text.rstrip(), strict=False)
    except json.JSONDecodeError as error:
        where = f"line {line + error.lineno - 1:,}, column {error.colno:,}"
        raise FileError(f"{file.name} is not valid JSON at {where}: {error.msg}.") from error
    except (ValueError, RecursionError) as error:
        raise FileError(f"{file.name} has JSON too deep or large in line {line:,}.") from error


# CSV


def _names(line: str, column: str | None) -> bool:
    """Is this a header with the text's column in it? A pipe has no suffix to go by."""
    cells = regex.split(r"[,;\t]", line.replace('"', ""))
    if column:
        return any(_same(cell, column) for cell in cells)
    return len(cells) > 1 and " " not in line and "text" in map(str.casefold, cells)


def _is_even(head: list[str]) -> bool:
    """Has every line as many tabs, or as many commas or semicolons with no space after them?"""
    lines = [regex.sub(r'"[^"]*"', "x", line[:10_000].strip()) for line in head if line.strip()]
    for separator in (r"\t", r",(?=\S)", r";(?=\S)"):
        counts = {len(regex.findall(separator, line)) for line in lines}
        if len(lines) > 1 and len(counts) == 1 and counts != {0}:
            return True
    return False


def _csv_records(
    lines: Iterator[str], head: list[str], column: str | None, file: Decisions
) -> Iterator[Record]:
    csv.field_size_limit(MOST_LINE)
    rows = _rows(lines, _dialect(head), file)
    start = list(islice(rows, HEAD))
    if not start:
        return
    at, is_header = _first_row([row for _, row in start], column)
    line, first = start[at]
    if at:
        file.add(f"its table is taken to start at line {line:,}")
    if not is_header:
        file.add("its first row is taken as text, not as a header")
    names: list[str] = []
    for number, cell in enumerate(first, 1):
        name = cell.strip() if is_header else ""
        names.append(name if name and name not in names else str(number))
    for line, row in chain(start[at + is_header :], rows):
        if _filled(row[len(names) :]):
            raise FileError(
                f"{file.name} has {len(row)} cells in line {line:,}, and {len(names)} in its first"
                " row. A cell that holds the separator needs double quotes around it."
            )
        yield dict(zip(names, row, strict=False))


def _dialect(head: list[str]) -> dict[str, Any]:
    """The delimiter that cuts most rows alike. `csv.Sniffer` is misled by titles and prose."""

    def evenness(delimiter: str) -> tuple[int, int]:
        rows = [row for row in csv.reader(head, **dialect(delimiter)) if _filled(row)]
        widths = Counter(len(row) for row in rows if len(row) > 1)
        if widths.total() * 2 <= len(rows):
            return 0, 0
        return max((count, width) for width, count in widths.items())

    def dialect(delimiter: str) -> dict[str, Any]:
        return {"delimiter": delimiter, "skipinitialspace": True}

    chosen = dialect(max([NO_DELIMITER, "\t", ";", ",", "|"], key=evenness))
    if chosen["delimiter"] in (NO_DELIMITER, "\t"):  # these are often written with no quoting
        trial = csv.reader(head, strict=True, **chosen)
        try:
            list(trial)
        except csv.Error as error:
            if len(head) < HEAD or "end of data" not in str(error):
                chosen["quoting"] = csv.QUOTE_NONE
    return chosen


def _rows(
    lines: Iterator[str], dialect: dict[str, Any], file: Decisions
) -> Iterator[tuple[int, list[str]]]:
    """The rows that hold something, each with the line at which it starts."""
    reader, line = csv.reader(lines, strict=True, **dialect), 1
    try:
        for row in reader:
            if _filled(row) and not (len(row) == 1 and regex.fullmatch(r"```\w*\s*", row[0])):
                yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        raise FileError(
            f"{file.name} has a stray or unclosed double quote in the row at line {line:,}."
        ) from error


def _first_row(rows: list[list[str]], column: str | None) -> tuple[int, bool]:
    """Where the table starts, below any title, and whether that row names its columns."""
    usual = sorted(map(_filled, rows))[(len(rows) - 1) // 2]
    name = column if column and not column.isdigit() else "text"
    for at, row in enumerate(rows[:MOST_TITLE_ROWS]):
        is_named = any(_same(cell, name) for cell in row)
        if is_named and (at == 0 or (len(row) >= usual > 1 and _could_be_header(row))):
            return at, True
    # pandas leaves the cell above its index empty.
    at = next(n for n, row in enumerate(rows) if _filled(row) + (not row[0].strip()) >= usual)
    if len(rows[at]) == 1:
        return at, bool(_HEADING.fullmatch(rows[at][0].strip()))
    return at, _could_be_header(rows[at])


def _could_be_header(row: list[str]) -> bool:
    """Names are short, are not numbers, and do not end as a sentence does."""
    cells = filter(None, map(str.strip, row))
    return all(regex.fullmatch(r"(?![-+]?\d)\S+( \S+){0,2}(?<![.!])", cell) for cell in cells)


def _filled(row: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)
