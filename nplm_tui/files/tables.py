"""Tables: the records of a CSV, TSV, JSON Lines or JSON file, and the column that is the text."""

import csv
import json
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from itertools import islice
from statistics import median_low, mode
from typing import Any

import regex

from nplm_tui.core.text.tokenizer import normalize
from nplm_tui.errors import FileError, Hint, Option
from nplm_tui.files.decoding import HEAD, MAX_LINE, TextFile, peek

CSV_SUFFIXES = {".csv", ".tsv", ".tab"}
JSON_SUFFIXES = {".jsonl", ".ndjson", ".json"}
MAX_JSON = 500_000_000  # bytes of a JSON document, which is read whole
MAX_TITLE_ROWS = 20  # above the header
ONE_COLUMN = "\x1f"  # a delimiter that no text has
COLUMN = Option("column", metavar="NAME")
_HEADING = regex.compile(
    r"(?i)(text|name|word|sentence|line|item|title|content|body|review|comment|message|prompt)s?"
)
_WORD = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]|(?<!\S)\S*?\p{L}")
_JSON_LINE = regex.compile(r'\{\s*"[^"]*"\s*:.*\}')
_HEADER_LINE = regex.compile(r'(?i)(?=[^ ]*$)(?=.*[,;\t])(.*[,;\t])?"?text"?([,;\t].*)?')
_NO_ROW = regex.compile(r"(```\w*|sep=.?)\s*")  # a code fence, or a hint for Excel

Row = list[str]
Fields = dict[str, Any]
Table = Iterator[tuple[str, dict[str, str]]]  # each record's text, and its other columns


def read_table(file: TextFile, column: str | None, header: bool | None) -> Table | None:
    """None for plain text. The name decides, or a `column`, or a first line past all doubt."""
    if not (head := peek(filter(str.strip, file.lines()))[0]):
        return None
    first, starts_json = head[0].strip(), regex.match(r'\s*(\[\s*\{?|\{)\s*"', "".join(head))
    if file.suffix in JSON_SUFFIXES or _JSON_LINE.fullmatch(first) or (column and starts_json):
        return _texts(_json_records(file, first), column, file)
    if (is_csv := file.suffix in CSV_SUFFIXES or _HEADER_LINE.fullmatch(first)) or column:
        delimiter = _choose_delimiter(file, head, column)
        if is_csv or delimiter != ONE_COLUMN or _names_text([first], column):
            return _texts(_csv_records(file, delimiter, column, header), column, file)
        # No error: it may be the validation text beside a table.
        file.remark(f'it is no table with a column "{column}", so all of it is read')
    return None


def find_column(names: Collection[str], wanted: str, file: TextFile) -> str:
    """A column by its name, in any case."""
    found = [wanted] if wanted in names else [name for name in names if _same(name, wanted)]
    if not found:
        has = _listed(names) or "only its text"
        raise FileError(f'{file.name} has no column "{wanted}". It has {has}.')
    return found[0]


def _texts(records: Iterator[Fields], column: str | None, file: TextFile) -> Table:
    """A field inside others is a column too, under a name such as `messages.text`."""
    head, records = peek(records)
    samples = defaultdict(list)
    for name, value in (field for each in head for field in _flatten(each, through_lists=True)):
        samples[name].append(value[:200] if isinstance(value, str) else "")
    if not samples:
        return
    if column and column not in samples:  # it may be a number
        column = {str(number): name for number, name in enumerate(samples, 1)}.get(column, column)
    column = find_column(samples, column, file) if column else _choose_column(samples, file)
    head, rows = peek(row for record in records for row in _explode(record, column, file))
    blank, total, empty = {name: "" for row in head for name in row}, 0, 0
    for row in rows:
        others, total = blank | row, total + 1
        if not normalize(text := others.pop(column, "")):
            text, empty = "", empty + 1
        yield text.strip(), others
    if empty:
        file.remark(f'"{column}" is empty in {empty:,} of its {total:,} records')


def _choose_column(samples: dict[str, list[str]], file: TextFile) -> str:
    """The one called `text`, or else the only one that holds sentences, or else words."""
    words = {name: len(_WORD.findall(" ".join(samples[name][:HEAD]))) for name in samples}
    records = max(_count_filled(samples[name][:HEAD]) for name in samples) or 1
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


def _json_records(file: TextFile, first: str) -> Iterator[Fields]:
    """The value on each line, or the one value of the file. A list gives its items."""
    by_line = first[0] + first[-1] in ("{}", "[]", '""')
    if not by_line and file.size > MAX_JSON:
        raise FileError(f"{file.name} is over {MAX_JSON / 1e6:g} MB; save it as JSON Lines.")
    for before, text in enumerate(file.lines() if by_line else ["".join(file.blocks())]):
        try:
            value = json.loads(text, strict=False) if text.strip() else []
        except ValueError as error:
            line, cause = before + getattr(error, "lineno", 1), getattr(error, "msg", "Too long")
            raise FileError(f"{file.name} is not valid JSON at line {line:,}: {cause}.") from error
        for item in value if isinstance(value, list) else [value]:
            yield item if isinstance(item, dict) else {"text": item}


def _flatten(record: Fields, through_lists: bool = False) -> Iterator[tuple[str, Any]]:
    """Each value inside a record, with its dotted name."""
    for name, value in record.items():
        for item in value if through_lists and isinstance(value, list) else [value]:
            if isinstance(item, dict):
                yield from ((f"{name}.{key}", each) for key, each in _flatten(item, through_lists))
            elif item is not None:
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
        k: v if isinstance(v, str) else json.dumps(v, ensure_ascii=False) for k, v in row.items()
    }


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
    text, single = "\n".join(head), "\t" if file.suffix in (".tsv", ".tab") else ONE_COLUMN
    if single in text or _names_text(head[:1], column):
        return single
    cuts = {d: [*csv.reader(head, delimiter=d, skipinitialspace=True)] for d in f"{single}\t;,|"}

    def fitness(delimiter: str) -> tuple[bool, int, int]:
        wide = [row for row in cuts[delimiter] if row[1:]]
        if 2 * len(wide) <= len(cuts[delimiter]):
            return False, 0, 0
        width, count = Counter(map(len, wide)).most_common(1)[0]
        return _names_text(wide[0], column), count, width

    delimiter = max(cuts, key=fitness)
    if delimiter not in ",;" or 2 * text.count(f"{delimiter} ") < text.count(delimiter):
        return delimiter
    # Prose has a space after its commas. A table that has one too needs some other sign.
    rows, is_csv = [row for row in cuts[delimiter] if row[1:]], file.suffix in CSV_SUFFIXES
    has_numbers = 2 * sum(any(map(str.isdigit, row)) for row in rows) >= len(rows)
    has_names = fitness(delimiter)[0] or any(_has_heading(r) and _are_names(r) for r in rows)
    if has_numbers or has_names or (is_csv and column not in (None, "1")):
        return delimiter
    if is_csv:
        doubt = f'its "{delimiter}" could part columns or belong to the text; whole lines are read'
        file.remark(doubt, Hint(Option("column", "2"), "reads a second column"))
    return single


def _reader(file: TextFile, delimiter: str, quote: str | None) -> Any:
    lines = (line + "\n" if line.strip() else "\n" for line in file.lines())
    return csv.reader(
        lines, delimiter=delimiter, quotechar=quote, skipinitialspace=True, strict=True
    )


def _is_quoted(file: TextFile, delimiter: str) -> bool:
    """A TSV or a single column is often written with no quoting, and its quotes are text."""
    if delimiter not in ("\t", ONE_COLUMN):
        return True
    try:
        quoted = Counter(map(len, filter(None, _reader(file, delimiter, '"'))))
    except csv.Error:
        return False
    plain = Counter(map(len, _reader(file, delimiter, None)))
    widths = max(quoted), mode(quoted.elements())  # of whole rows, which quoting must not lose
    return delimiter == ONE_COLUMN or all(quoted[width] >= plain[width] for width in widths)


def _rows(file: TextFile, delimiter: str) -> Iterator[tuple[int, Row]]:
    """Each row with the number of its first line. Blank lines are no rows, as in pandas."""
    reader, line = _reader(file, delimiter, '"' if _is_quoted(file, delimiter) else None), 1
    inner_row = regex.compile(rf"\n.*{regex.escape(delimiter)}\S")
    try:
        for row in reader:
            if reader.line_num > line and (not row[1:] or any(map(inner_row.search, row))):
                file.remark(f"quotes make one record of lines {line:,} to {reader.line_num:,}")
            if row and not _NO_ROW.fullmatch(delimiter.join(row)):
                yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        raise FileError(f"{file.name} has a stray or unclosed quote in line {line:,}.") from error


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
        if _names_text(row, column) and (n == 0 or (len(row) >= usual > 1 and _are_names(row)))
    ]
    # pandas leaves the cell above its index empty, so the first cell is not counted.
    full = (n for n, row in enumerate(rows) if any(row) and _count_filled(row[1:]) + 1 >= usual)
    start = named[0] if named else next(full)
    first, keep = rows[start], Hint(Option("header", False), "reads every row")
    if start:
        file.remark(f"its table is taken to start at the row {_listed(first)}", keep)
    has_names = len(first) > 1 and _are_names(first)
    if named or header or (has_names and _has_heading(first)):
        return start, True
    if has_names or _has_heading(first):
        file.remark(f"its first row, {_listed(first)}, is taken as the header", keep)
        return start, True
    file.remark("its first row is taken as text", Hint(Option("header", True), "leaves it out"))
    return start, False


def _names_text(row: Row, column: str | None) -> bool:
    return any(_same(cell, column if column and not column.isdigit() else "text") for cell in row)


def _has_heading(row: Row) -> bool:
    return any(_HEADING.fullmatch(cell.strip()) for cell in row)


def _are_names(row: Row) -> bool:
    """None is a number or ends as a sentence does, and one at least is short."""
    cells = [cell.strip() for cell in row if cell.strip()]
    is_data = any(regex.search(r"^[-+]?\d|[.!]$", cell) for cell in cells)
    return not is_data and any(cell.count(" ") < 2 for cell in cells)


def _count_filled(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _same(name: str, other: str) -> bool:
    return name.strip().casefold() == other.strip().casefold()


def _listed(names: Collection[str]) -> str:
    listed = ", ".join(f'"{name[:40]}"' for name in islice(names, 20))
    return f"{listed}, …" if len(names) > 20 else listed
