"""CSV, TSV and JSON, as their owners mean them."""

import csv
import gzip
import io
import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nplm_tui.errors import FileError
from nplm_tui.files.text import STDIN, Reader
from tests.files.reading import SAMPLES, read
from tests.support import TINY, story

PROSE = story(20)
POSTS = ["Nice day, really", "Lost my keys at the café", 'She said "no"; he left.']
CSV = (
    'id,text,label\n1,"Nice day, really",happy\n2,Lost my keys at the café,sad\n'
    '3,"She said ""no""; he left.",sad\n'
)
ROWS = CSV.partition("\n")[2]
JSONL = "".join(json.dumps({"id": n, "text": post}) + "\n" for n, post in enumerate(POSTS))
TABLES = {
    "plain.csv": CSV,
    "excel.CSV": ("sep=,\n" + CSV + ",,\n").replace("\n", "\r\n").encode("utf-8-sig"),
    "windows.csv": CSV.encode("cp1252"),
    "titled.csv": "Posts,,\nExported,2024-01-01,\n\n" + CSV,
    "capitals.csv": "ID , Text ,Label\n" + ROWS,
    "unnamed.csv": "id,post,label\n" + ROWS,
    "numbered.csv": "id,sentence,2024 label\n" + ROWS,
    "pandas.csv": ",post\n" + "".join(row.rpartition(",")[0] + "\n" for row in ROWS.splitlines()),
    "no-header.csv": ROWS,
    "semicolons.csv": 'text;n\nNice day, really;1,5\nLost my keys at the café;2,5\n"She said ""no""; he left.";3',  # noqa: E501
    "unquoted.tsv": "label\ttext\n" + "".join(f"x\t{post}\n" for post in POSTS),
    "one-column.csv": "text\n" + "\n".join(POSTS),
    "list.csv": "\n".join(POSTS),
    "spaced.csv": CSV.replace(",", ", ").replace(",  ", ", "),
    "spaced-unnamed.csv": ROWS.replace(",", ", ").replace(",  ", ", "),
    "fenced.csv": "```csv\ntext\n" + "\n".join(POSTS) + "\n```\n",
    "no-suffix": CSV,
    "packed.csv.gz": gzip.compress(CSV.encode()),
    "plain.jsonl": JSONL,
    "lines.txt": JSONL,
    "strings.jsonl": "\n\n".join(map(json.dumps, POSTS)),
    "array.json": json.dumps([{"post": post, "tag": "a"} for post in POSTS], indent=2),
}


@pytest.mark.parametrize("name", TABLES)
def test_the_text_column_is_found(name):
    assert read(name, TABLES[name]) == POSTS


def test_a_table_scores_like_its_text(cli, tiny):
    Path("a.txt").write_text("\n".join(PROSE), encoding="utf-8")
    Path("a.jsonl").write_text("\n".join(json.dumps({"id": 1, "body": each}) for each in PROSE))
    scored = cli("score", "a.jsonl", "--model", tiny.path, "--json")
    assert scored.json == vars(tiny.score("a.txt")) and '"body"' in scored.err
    assert cli("train", "a.jsonl", "--out", "table", "--epochs", 1, *TINY).err.count('"body"') == 1


def test_several_columns_of_text_are_listed(cli):
    Path("qa.csv").write_text("id,question,answer\n1,Who is there?,Only the cat\n")
    assert cli("score", "qa.csv").refuses('"question", "answer"', "--column")
    assert cli("score", "qa.csv", "--column", "body").refuses('no column "body"', '"answer"')
    assert read("qa.csv", column="Answer") == ["Only the cat"]


def test_a_piped_table_is_read_by_its_column(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(ROWS.encode())))
    assert list(Reader(column="3").paragraphs([STDIN])) == ["happy", "sad", "sad"]
    assert read("a.csv", "2,first row\n1,second row\n", column="2") == ["first row", "second row"]


@pytest.mark.parametrize("separator", "\t,;")
def test_a_text_file_that_looks_like_a_table_is_pointed_out(separator, caplog):
    table = 'id|Post body\n1|"Nice day, really"\n2|Lost my keys\n'.replace("|", separator)
    assert len(read("a.txt", table.encode("utf-16"))) == 3 and "column=" in caplog.text
    assert read("a.txt", column="2") == read("a.txt", column="post body")
    assert read("a.txt", column="2") == ["Nice day, really", "Lost my keys"]


def test_records_with_no_text_are_counted(caplog):
    assert read("a.jsonl", JSONL + '{"text": null}\n{"body": "lost"}\n') == POSTS
    assert "empty in 2 of its 5 records" in caplog.text


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.csv", CSV + "4,Hello, you,sad\n", "4 cells in line 5"),
        ("a.csv", CSV + '4,"Hello, and\n', "quote in line 5"),
        ("a.csv", "a,b\n1,2\n", "no column of text"),
        ("a.csv", "id,text\n", "empty"),
        ("a.jsonl", JSONL + '{"text": "cut', "JSON at line 4"),
        ("a.json", "[]", "empty"),
        ("a.json", "[" * 100_000, "too deep"),
    ],
    ids=range(7),
)
def test_a_broken_table_is_refused_by_line_and_cause(name, data, cause):
    with pytest.raises(FileError, match=cause):
        read(name, data)


def records(path, **options):
    return [record for text in Reader(**options).records([Path(path)]) for record in text]


# Quotation marks


@pytest.mark.parametrize("name", ["open-quote.tsv", "inches.tsv"])
@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("gap", ["\n", "\n\n"])
def test_a_quotation_mark_joins_no_rows_of_a_tsv(name, order, gap):
    rows = [line.split("\t") for line in (SAMPLES / name).read_text().splitlines()]
    expected = [text for _, text in rows[1:]]
    assert len(expected) == 4
    assert read("a.tsv", gap.join("\t".join(row[::order]) for row in rows)) == expected
    assert read("a.tsv", gap.join("\t".join(row[::order]) for row in rows[1:])) == expected
    assert read("a.tsv", gap.join(["text", *expected])) == expected


def test_a_quotation_mark_joins_no_cells_of_a_tsv():
    table = 'text\tsize\n"Go," he said.\t4\n"A nail\t5"\n"Never closed\t6\n'
    assert read("a.tsv", table) == ['"Go," he said.', '"A nail', '"Never closed']


@pytest.mark.parametrize("last", ["", "\tnote"])
def test_a_quotation_mark_joins_no_rows_of_a_ragged_tsv(last):
    table = f'id\ttext\tnote\n1\t"We go.{last}\n2\tRain.\n3\tNo coat."{last}\n4\tYes.{last}\n'
    assert read("a.tsv", table) == ['"We go.', "Rain.", 'No coat."', "Yes."]


def test_in_a_csv_a_quotation_mark_that_may_join_rows_is_pointed_out(caplog):
    table = (SAMPLES / "open-quote.tsv").read_text().replace("\t", ",")
    Path("a.csv").write_text(table)
    assert len(records("a.csv")) == 2 and "one record of lines 2 to 4" in caplog.text
    caplog.clear()
    assert read("a.csv", 'text,n\n"Well,\nyes, fine.",1') and "one record" not in caplog.text


@settings(max_examples=40)
@given(
    st.lists(st.text('ab ,;"\n', min_size=1).map(lambda text: f"x{text}y"), min_size=1, max_size=6),
    st.sampled_from([(",", "a.csv"), (";", "a.csv"), ("\t", "a.tsv"), ("|", "a.csv")]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.permutations(["id", "text", "label"]),
)
def test_what_the_csv_module_writes_is_read_back(texts, form, quoting, names):
    delimiter, name = form
    with Path(name).open("w", newline="") as file:
        writer = csv.DictWriter(file, names, delimiter=delimiter, quoting=quoting)
        writer.writeheader()
        writer.writerows({"id": n, "text": text, "label": "z"} for n, text in enumerate(texts))
    assert [(each.columns["id"], each.text.split()) for each in records(name)] == [
        (str(n), text.split()) for n, text in enumerate(texts)
    ]


# Headers and commas


def test_a_first_row_is_never_dropped_unsaid(caplog):
    assert read(SAMPLES / "no-header.tsv", column="1")[0] == "The dog barks"
    assert read(SAMPLES / "no-header.csv", column="1") == ["Olivia", "Noah"]
    assert '"Emma", "F", is taken as the header. (header=False' in caplog.messages[-1]
    assert read(SAMPLES / "no-header.csv", column="1", header=False) == ["Emma", "Olivia", "Noah"]
    assert read("a.csv", "What did you think of it all.\nFine.", header=True) == ["Fine."]


def test_a_first_row_with_an_empty_cell_can_be_kept(caplog):
    assert len(read("a.csv", "1,The first one.,\n" + ROWS)) == 3 and "header=False" in caplog.text
    assert read("a.csv", header=False) == ["The first one.", *POSTS]


@pytest.mark.parametrize("header", ["", "text\n", "sentence\n"])
@pytest.mark.parametrize("column", [None, "1"])
@pytest.mark.parametrize("mark", ",;")
def test_the_commas_of_one_column_belong_to_its_sentences(header, column, mark):
    text = (SAMPLES / "one-column.csv").read_text().replace(",", mark)
    assert read("a.csv", header + text, column=column) == text.splitlines()


def test_the_doubt_about_commas_is_named_and_can_be_settled(caplog):
    assert read("a.csv", "Fox, we are late.\nOwl, I know that.")[0] == "Fox, we are late."
    assert "could part columns" in caplog.text
    assert read("a.csv", column="2") == ["we are late.", "I know that."]


def test_records_are_numbered_as_pandas_counts_them():
    assert [each.line for each in records(SAMPLES / "empty-cell.csv")] == [1, 3, 4]
    Path("a.csv").write_text('Title\nid,text\n1,"One\ntwo"\n\n,\n3,Three\n')
    assert [(each.line, each.columns) for each in records("a.csv")] == [
        (1, {"id": "1"}),
        (3, {"id": "3"}),
    ]
    Path("a.csv").write_text('sep=,\ntext\nOne\n""\n  \nThree\n')
    assert [each.line for each in records("a.csv")] == [1, 3]


# Nested JSON

MESSAGES = [
    "the beans are finally up",
    "who has the key to the shed",
    "I left it under the blue pot",
]


@pytest.mark.parametrize("field", ["text", "content"])
@pytest.mark.parametrize("indent", [None, 1])
def test_a_list_of_records_inside_json_is_read(field, indent):
    chat = json.loads((SAMPLES / "nested.json").read_text().replace('"text"', f'"{field}"'))
    assert read("a.json", json.dumps(chat, indent=indent)) == MESSAGES
    assert read("a.json", column=f"messages.{field}") == MESSAGES
    assert read("a.json", column="name") == ["Garden club"]
    second = records("a.json")[1]
    assert (second.line, second.columns["messages.id"], second.columns["id"]) == (2, "2", "4")


@pytest.mark.parametrize(
    "values",
    [
        [{"tweet": {"id": "1", "full_text": each}} for each in MESSAGES],
        [{"lines": MESSAGES}],
        [{"chats": {"list": [{"turns": [{"said": each}]} for each in MESSAGES]}}],
    ],
)
@pytest.mark.parametrize("indent", [None, 1])
def test_text_is_found_at_any_depth(values, indent):
    assert read("a.json", json.dumps(values, indent=indent)) == MESSAGES
    assert read("a.jsonl", "\n".join(map(json.dumps, values))) == MESSAGES


def test_only_json_that_must_be_read_whole_has_a_lower_limit(monkeypatch):
    monkeypatch.setattr("nplm_tui.files.tables.MAX_JSON", 10)
    assert read("a.jsonl", TABLES["strings.jsonl"]) == POSTS
    with pytest.raises(FileError, match="save it as JSON Lines"):
        read("a.json", TABLES["array.json"])


def test_a_piped_json_array_is_pointed_out_and_then_read(monkeypatch, caplog):
    def piped(**options):
        data = io.BytesIO((SAMPLES / "array.json").read_bytes())
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(data))
        return read(STDIN, **options)

    assert piped()[0] == "[" and "One fine day" in caplog.text and "column=" in caplog.text
    assert piped(column="text") == ["One fine day.", "Two fine days."]
