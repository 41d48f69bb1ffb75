"""What the reader decides about a file, and what it says about that."""

import errno
import gzip
import io
import json
import os
import sys
import textwrap
from pathlib import Path

import pytest

from nplm_tui.errors import FileError
from nplm_tui.files.decisions import without_options
from nplm_tui.files.text import STDIN, Reader
from tests.support import TINY, story

SAMPLES = Path(__file__).parent / "samples"
PROSE = story(20)
POSTS = ["Nice day, really", "Lost my keys at the café", 'She said "no"; he left.']
CSV = (
    'id,text,label\n1,"Nice day, really",happy\n2,Lost my keys at the café,sad\n'
    '3,"She said ""no""; he left.",sad\n'
)
ROWS = CSV.partition("\n")[2]
JSONL = "".join(json.dumps({"id": n, "text": post}) + "\n" for n, post in enumerate(POSTS))


def read(name, data=None, **options):
    if data is not None:
        Path(name).write_bytes(data.encode() if isinstance(data, str) else data)
    return list(Reader(**options).paragraphs([Path(name)]))


# Encodings


@pytest.mark.parametrize(
    "text", ["Press ⌘K to search.", "a \x1b[31mred\x1b[0m word", "~{<:Ky2;S{#,NpJ)l6HK!#~} +AGE-"]
)
def test_valid_utf8_is_always_utf8(text, caplog):
    assert read("a.txt", text) == [text] and not caplog.messages


@pytest.mark.parametrize(
    ("text", "encoding", "named"),
    [
        ((SAMPLES / "turkish.txt").read_text("cp1254"), "cp1254", "1254"),
        ("Съешь же ещё этих мягких французских булок, да выпей чаю.", "cp1251", "1251"),
        ("吾輩は猫である。名前はまだ無い。どこで生れたかとんと見当がつかぬ。", "shift_jis", "932"),
        ("emma\nolivia\nzoë\nrenée\nava\nsophia", "cp1252", "8859-1|1252"),
        ("A line of plain words.", "utf-16-le", "utf-16"),
    ],
)
def test_another_encoding_is_read_right_and_named(text, encoding, named, caplog):
    assert read("a.txt", text.encode(encoding)) == text.splitlines()
    (note,) = caplog.messages
    assert any(name in note for name in named.split("|")) and "--encoding" in note


@pytest.mark.parametrize("lines", [1, 20, 3000])
def test_a_stray_byte_is_placed_and_the_way_out_works(cli, tiny, lines):
    data = "“It is fine,” said the king in the garden.\n".encode() * lines + b"The\x92 end.\n"
    Path("a.txt").write_bytes(data)
    refusal = cli("score", "a.txt", "--model", tiny.path)
    assert refusal.refuses("0x92", f"line {lines + 1:,}", "--encoding UTF-8:ignore")
    *_, kept, mended = read("a.txt", encoding="UTF-8:ignore")
    assert (kept, mended) == ('"It is fine," said the king in the garden.', "The end.")


def test_only_xz_needs_lzma(monkeypatch):
    monkeypatch.setitem(sys.modules, "lzma", None)
    assert read("a.txt.gz", gzip.compress(b"words")) == ["words"]
    with pytest.raises(FileError, match="without lzma"):
        read("a.txt.xz", b"")


# Paragraphs


@pytest.mark.parametrize("name", ["stimuli.txt", "verse.txt", "stock-list.txt"])
@pytest.mark.parametrize("ending", ["", ".", ","])
@pytest.mark.parametrize("case", [str, str.lower])
def test_lines_stay_lines(name, ending, case, caplog):
    lines = [case(line) + ending for line in (SAMPLES / name).read_text().splitlines()]
    assert read("a.txt", "\n".join(lines)) == lines and not caplog.messages


@pytest.mark.parametrize("width", [40, 72, 120])
def test_joining_is_announced_with_its_undoing(width, caplog):
    wrapped = "\n\n".join(textwrap.fill(each, width) for each in PROSE)
    assert read("a.txt", wrapped) == PROSE
    (note,) = caplog.messages
    assert "--paragraphs lines" in note and "--" not in without_options(note)
    assert read("a.txt", layout="lines") == list(filter(None, wrapped.split("\n")))


def test_wrapped_prose_with_no_blank_lines_breaks_at_its_short_lines():
    paragraphs = [each for each in PROSE if len(textwrap.wrap(each, 70)[-1]) < 40]
    assert read("a.txt", "\n".join(textwrap.fill(each, 70) for each in paragraphs)) == paragraphs


def test_documents_are_files_blocks_or_lines():
    Path("a.txt").write_text("one\ntwo\n\n\nthree\n")

    def documents(kind):
        return [list(each) for each in Reader(document=kind).documents([Path("a.txt")] * 2)]

    assert documents("files") == [["one", "two", "three"]] * 2
    assert documents("blocks") == [["one", "two"], ["three"]] * 2
    assert documents("lines") == [["one"], ["two"], ["three"]] * 2


def test_of_gutenberg_files_only_the_books_are_read(caplog):
    book = (SAMPLES / "gutenberg.txt").read_bytes()
    long_title = book.replace(b"START OF THE", b"START OF THIS").replace(b"W KETTLE", b"W\nKETTLE")
    expected = [
        "The kettle took all morning to boil, and nobody in the house minded.",
        "By noon there was tea for everyone.",
    ]
    assert read("two.txt", book + long_title) == expected * 2
    (note,) = caplog.messages
    assert "Gutenberg" in note


# Tables

TABLES = {
    "plain.csv": CSV,
    "excel.CSV": ("sep=,\n" + CSV + ",,\n").replace("\n", "\r\n").encode("utf-8-sig"),
    "windows.csv": CSV.encode("cp1252"),
    "titled.csv": "Posts,,\nExported,2024-01-01,\n\n" + CSV,
    "capitals.csv": "ID , Text ,Label\n" + ROWS,
    "unnamed.csv": "id,post,label\n" + ROWS,
    "pandas.csv": ",post\n" + "".join(row.rpartition(",")[0] + "\n" for row in ROWS.splitlines()),
    "no-header.csv": ROWS,
    "semicolons.csv": 'text;n\nNice day, really;1,5\nLost my keys at the café;2,5\n"She said ""no""; he left.";3',  # noqa: E501
    "unquoted.tsv": "label\ttext\n" + "".join(f"x\t{post}\n" for post in POSTS),
    "one-column.csv": "text\n" + "\n".join(POSTS),
    "list.csv": "\n".join(POSTS),
    "no-suffix": CSV,
    "packed.csv.gz": gzip.compress(CSV.encode()),
    "plain.jsonl": JSONL,
    "lines.txt": JSONL,
    "strings.jsonl": "\n\n".join(map(json.dumps, POSTS)),
    "array.json": json.dumps([{"post": post, "tag": "a"} for post in POSTS], indent=2),
}


@pytest.mark.parametrize("name", TABLES)
def test_the_text_column_is_used_and_named(name, caplog):
    assert read(name, TABLES[name]) == POSTS
    (note,) = caplog.messages
    assert "column" in note


def test_a_table_scores_and_trains_like_its_text(cli, tiny):
    Path("a.txt").write_text("\n".join(PROSE), encoding="utf-8")
    Path("a.jsonl").write_text("\n".join(json.dumps({"body": each}) for each in PROSE))
    scored = cli("score", "a.jsonl", "--model", tiny.path, "--json")
    assert scored.json == vars(tiny.score("a.txt")) and '"body"' in scored.err
    assert cli("train", "a.txt", "--out", "text", "--epochs", 2, *TINY).status == 0
    assert cli("train", "a.jsonl", "--out", "table", "--epochs", 2, *TINY).err.count('"body"') == 1
    assert Path("text").read_bytes() == Path("table").read_bytes()


def test_several_columns_of_text_are_listed(cli, caplog):
    Path("qa.csv").write_text("id,question,answer\n1,Who is there?,Only the cat\n")
    assert cli("score", "qa.csv").refuses('"question", "answer"', "--column")
    assert cli("score", "qa.csv", "--column", "body").refuses('no column "body"', '"answer"')
    assert read("qa.csv", column="Answer") == ["Only the cat"] and not caplog.messages


def test_a_piped_table_is_read_by_its_column(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(ROWS.encode())))
    assert list(Reader(column="3").paragraphs([STDIN])) == ["happy", "sad", "sad"]
    assert read("a.csv", "2,first row\n1,second row\n", column="2") == ["first row", "second row"]


@pytest.mark.parametrize("separator", "\t,;")
def test_a_text_file_that_looks_like_a_table_is_pointed_out(separator, caplog):
    table = 'id|Post body\n1|"Nice day, really"\n2|Lost my keys\n'.replace("|", separator)
    assert len(read("a.txt", table.encode("utf-16"))) == 3 and "--column" in caplog.text
    assert read("a.txt", column="2") == read("a.txt", column="post body")
    assert read("a.txt", column="2") == ["Nice day, really", "Lost my keys"]


def test_a_web_page_is_pointed_out(caplog):
    assert read("a.html", "<!DOCTYPE html>\n<p>Hello</p>") and "tags" in caplog.text


def test_records_with_no_text_are_counted(caplog):
    assert read("a.jsonl", JSONL + '{"text": null}\n{"body": "lost"}\n') == POSTS
    assert "empty in 2 of its 5 records" in caplog.text


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.csv", CSV + "4,Hello, you,sad\n", "4 cells in line 5"),
        ("a.csv", CSV + '4,"Hello,sad\n5,more,sad\n', "quote in the row at line 5"),
        ("a.csv", "a,b\n1,2\n", "no column of text"),
        ("a.csv", "id,text\n", "empty"),
        ("a.jsonl", JSONL + '{"text": "cut', "JSON at line 4"),
        ("a.jsonl", '{"text": {"en": "Hello"}}', "not text"),
        ("a.json", "[" * 100_000, "too deep"),
    ],
    ids=range(7),
)
def test_a_broken_table_is_refused_by_line_and_cause(name, data, cause):
    with pytest.raises(FileError, match=cause):
        read(name, data)


# Folders


def test_an_unreadable_subfolder_is_named(monkeypatch):
    def scandir(path, real=os.scandir):
        if Path(path).name == "locked":
            raise PermissionError(errno.EACCES, "Permission denied", path)
        return real(path)

    Path("books/locked").mkdir(parents=True)
    Path("books/a.txt").write_text("words")
    monkeypatch.setattr("os.scandir", scandir)  # root could read it whatever its mode
    with pytest.raises(FileError, match=r"locked: Permission denied"):
        read("books")


def test_a_folder_says_what_it_left_out_in_a_few_lines(caplog):
    Path("books").mkdir()
    Path("books/paper.pdf").touch()
    for number in range(30):
        Path(f"books/{number}.txt").write_text("Some words.", "utf-16")
    assert len(read("books")) == 30
    assert "paper.pdf is left out" in caplog.messages[0] and len(caplog.messages) == 6
    assert "and 25 more: it seems to be in UTF-16" in caplog.messages[-1]


def test_progress_rises_to_the_whole():
    shares = []
    read("a.txt", "\n".join(story(600)), layout="lines", progress=shares.append)
    assert len(shares) > 2 and shares == sorted(shares) and shares[-1] == 1
