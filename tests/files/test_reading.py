"""Plain text, as people save it: what the reader decides, and what it says about that."""

import bz2
import errno
import gzip
import lzma
import os
import sys
import textwrap
import tracemalloc
from pathlib import Path

import pytest

from nplm_tui.core.text.tokenizer import normalize
from nplm_tui.errors import FileError
from nplm_tui.files import decoding
from nplm_tui.files.text import Reader, passage_of
from tests.files.reading import SAMPLES, read
from tests.support import TINY, story

PROSE = story(20)
CLEAN = "\n".join(PROSE) + "\n"
RUSSIAN = "Съешь же ещё этих мягких французских булок, да выпей чаю. " * 20
VARIANTS = {
    "bom.txt": CLEAN.encode("utf-8-sig"),
    "utf16.txt": CLEAN.encode("utf-16"),
    "utf16be.txt": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "windows.txt": CLEAN.replace("'", "’").encode("cp1252"),
    "crlf.txt": CLEAN.replace("\n", "\r\n").encode(),
    "cr.txt": CLEAN.replace("\n", "\r").encode(),
    "spaced.txt": CLEAN.replace("\n", " \n\n\n").rstrip().encode(),
    "wrapped.txt": "\n\n".join(textwrap.fill(each, 70) for each in PROSE).encode(),
    "packed.txt.gz": gzip.compress(CLEAN.encode()),
    "packed.txt.bz2": bz2.compress(CLEAN.encode()),
    "packed.txt.xz": lzma.compress(CLEAN.encode()),
}
REFUSED = {
    "empty.txt": (b"", "empty"),
    "blank.txt": (b" \n\n", "empty"),
    "paper.pdf": (b"%PDF-1.4\n1 0 obj", "PDF"),
    "letter.docx": (b"PK\x03\x04\x14\x00", "Word"),
    "picture.png": (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not text"),
    "zeros.bin": (b"abc\0\0\0" * 99, "not text"),
    "cut.gz": (gzip.compress(CLEAN.encode())[:-20], "truncated"),
    "false.bz2": (b"plain text", "damaged"),
    "misnamed.txt": (gzip.compress(b"words"), "packed"),
    "false.xz": (b"plain text", "damaged"),
}


@pytest.mark.parametrize("name", VARIANTS)
def test_a_file_as_people_save_it_reads_like_the_clean_one(name, cli, tiny):
    assert read(name, VARIANTS[name]) == read("clean.txt", CLEAN.encode()) == PROSE
    assert cli("score", name, "--model", tiny.path, "--json").json == vars(tiny.score("clean.txt"))


def test_a_differently_saved_file_trains_the_same_model(cli):
    scores = []
    for name in ("utf16.txt", "wrapped.txt"):
        Path(name).write_bytes(VARIANTS[name])
        assert cli("train", name, "--out", name + ".model", "--epochs", 3, *TINY).status == 0
        scores.append(cli("score", "utf16.txt", "--model", name + ".model", "--json").json)
    assert scores[0] == scores[1]


@pytest.mark.parametrize("name", [*REFUSED, "missing.txt"])
def test_what_is_not_text_is_refused_by_name_and_cause(name, cli, tiny):
    data, cause = REFUSED.get(name, (None, "Cannot read"))
    if data is not None:
        Path(name).write_bytes(data)
    assert cli("score", name, "--model", tiny.path).refuses(name, cause)
    assert cli("train", name, "--out", "model").refuses(name, cause)


# Encodings


def test_encoding_overrides_the_decoder(cli):
    assert read("russian.txt", RUSSIAN.encode("cp1251"), encoding="cp1251") == [RUSSIAN.strip()]
    assert cli("score", "russian.txt", "--encoding", "utf-8").refuses("not utf-8")
    assert cli("score", "russian.txt", "--encoding", "klingon").refuses("not a known encoding")


@pytest.mark.parametrize(
    "text", ["Press ⌘K to search.", "a \x1b[31mred\x1b[0m word", "~{<:Ky2;S{#,NpJ)l6HK!#~} +AGE-"]
)
def test_valid_utf8_is_always_utf8(text, caplog):
    assert read("a.txt", text) == [text] and "seems to be" not in caplog.text


@pytest.mark.parametrize(
    ("text", "encoding", "named"),
    [
        ((SAMPLES / "turkish.txt").read_text("cp1254"), "cp1254", "1254"),
        ("Съешь же ещё этих мягких французских булок, да выпей чаю.", "cp1251", "1251"),
        ("吾輩は猫である。名前はまだ無い。どこで生れたかとんと見当がつかぬ。", "shift_jis", "932"),
        ("emma\nolivia\nzoë\nrenée\nava\nsophia", "cp1252", "8859-1|1252"),
        ((SAMPLES / "iso2022jp.txt").read_text("iso2022_jp"), "iso2022_jp", "2022-JP"),
        ((SAMPLES / "polish-latin2.txt").read_text("iso8859-2"), "iso8859-2", "8859-2"),
        ((SAMPLES / "mac-roman.txt").read_text("mac-roman"), "mac-roman", "MacRoman"),
        ("It’s fine.", "cp1252", "1252"),
        ("A line of plain words.", "utf-16-le", "utf-16"),
    ],
)
def test_another_encoding_is_read_right_and_named(text, encoding, named, caplog):
    assert read("a.txt", text.encode(encoding)) == list(map(normalize, text.splitlines()))
    (note,) = caplog.messages
    assert any(name in note for name in named.split("|")) and "encoding=" in note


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
    assert "paragraphs='lines'" in note
    assert read("a.txt", layout="lines") == list(filter(None, wrapped.split("\n")))


def test_wrapped_prose_with_no_blank_lines_breaks_at_its_short_lines():
    paragraphs = [each for each in PROSE if len(textwrap.wrap(each, 70)[-1]) < 40]
    assert read("a.txt", "\n".join(textwrap.fill(each, 70) for each in paragraphs)) == paragraphs


@pytest.mark.parametrize(
    "lines",
    [
        ["emma", "olivia", "ava", "sophia"] * 9,
        [f"The cat number {n} is walking in the garden." for n in range(50)],
    ],
)
def test_lists_are_not_taken_for_wrapped_text(lines):
    data = "\n".join(lines).encode()
    assert read("list.txt", data) == lines
    assert read("list.txt", data, layout="blocks") == [" ".join(lines)]


def test_documents_are_files_blocks_or_lines():
    Path("a.txt").write_text("one\ntwo\n\n\nthree\n")

    def documents(kind):
        return [list(each) for each in Reader(document=kind).documents([Path("a.txt")] * 2)]

    assert documents("files") == [["one", "two", "three"]] * 2
    assert documents("blocks") == [["one", "two"], ["three"]] * 2
    assert documents("lines") == [["one"], ["two"], ["three"]] * 2


# What is not the text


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


@pytest.mark.parametrize("before", [0, 6000, 60_000])
def test_what_is_outside_a_book_is_counted_wherever_the_book_starts(before, caplog):
    text = "My own line.\n" * before + (SAMPLES / "book-then-diary.txt").read_text()
    assert read("a.txt", text) == ["Book line."]
    assert f"{before + 52:,} in all, are left out. (trim=False keeps them.)" in caplog.text
    assert read("a.txt", trim=False) == text.splitlines()


@pytest.mark.parametrize(
    "front", ["---\ntags:\n  - a\n---", '+++\ntitle = "A"\n+++', "---\n# mine\na: b\n\nc: d\n..."]
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_front_matter_is_skipped(front, encoding):
    text = f"{front}\nOne.\n---\nTwo.\n".replace("\n", "\r\n")
    assert read("a.md", text.encode(encoding)) == ["One.", "---", "Two."]
    assert read("a.md", trim=False)[0] == front[:3]


def test_text_between_two_rules_is_no_front_matter():
    assert read("a.md", "---\nWe walked.\n---\nIt rained.") == [
        "---",
        "We walked.",
        "---",
        "It rained.",
    ]


@pytest.mark.parametrize(
    "text",
    [
        *(
            (SAMPLES / name).read_text()
            for name in ["film.srt", "chat.txt", "tweets.js", "pipes.txt"]
        ),
        "<!DOCTYPE html>\n<p>Hello</p>",
        "Fox [9:41 AM]\nWe are late.\nOwl [9:42 AM]\nI know.",
        "Jan 2 16:31:45 kettle started\nJan 2 16:35:02 kettle stopped",
        "FOX: We are late.\nOWL: I know.",
        '[{"text":"One fine day."},{"text":"Two fine days."}]',
    ],
    ids=range(9),
)
def test_lines_that_are_more_than_prose_are_shown(text, caplog):
    assert read("a.txt", text)
    (note,) = caplog.messages
    assert note.partition("“")[2].partition("”")[0] in text and "For just the text" in note


def test_prose_gets_no_note(caplog):
    lines = [*PROSE, "We met at 10:30, by the gate.", "Note: it cost 1,000 pounds.", "2"]
    assert read("a.txt", "\n".join(lines)) == lines and not caplog.messages


def test_a_passage_is_a_typical_paragraph():
    passage = passage_of(["Title", *PROSE]).removesuffix("…")
    assert any(each.startswith(passage) for each in PROSE) and len(passage) > 50


# Folders


def test_a_folder_gives_its_texts_in_order():
    Path("books/.git").mkdir(parents=True)
    for name, data in {
        "b.md": b"second",
        "a.txt": b"first",
        "c.png": b"\x89PNG",
        "d.txt": b"",
        ".git/x.txt": b"no",
    }.items():
        Path("books", name).write_bytes(data)
    assert list(Reader().paragraphs([Path("books")])) == ["first", "second"]


def test_a_wildcard_that_the_shell_left_is_expanded():
    for name in ("b [1].txt", "a [1].txt", "c [1].md"):
        Path(name).write_text(name[0])
    assert read("* [1].txt") == ["a", "b"]
    with pytest.raises(FileError, match="No file matches"):
        read("?.csv")


def test_a_folder_with_no_text_in_it_is_refused(cli):
    Path("books").mkdir()
    assert cli("score", "books").refuses("books", "no text files")
    Path("books/empty.txt").touch()
    assert cli("score", "books").refuses("books", "empty")
    assert cli("train", "books", "--out", "model").refuses("books", "empty")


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
    assert "left out, such as paper.pdf" in caplog.messages[0] and len(caplog.messages) == 6
    assert "More notes of this kind" in caplog.messages[-1]


def test_progress_rises_to_the_whole():
    shares = []
    read("a.txt", "\n".join(story(2000)), layout="lines", progress=shares.append)
    assert len(shares) > 2 and shares == sorted(shares) and shares[-1] == 1


# Limits


def test_a_line_of_ten_megabytes_is_read_whole():
    (paragraph,) = read("long.txt", b"supercalifragilistic and " * 400_000)
    assert len(paragraph) == 10_000_000 - 1


def test_text_past_the_limits_is_refused(cli, monkeypatch):
    with Path("huge.txt").open("wb") as file:
        file.truncate(decoding.MAX_BYTES + 1)
    assert cli("train", "huge.txt", "--out", "model").refuses("huge.txt", "limit of 2 GB")
    monkeypatch.setattr(decoding, "MAX_LINE", 10)
    with pytest.raises(FileError, match="line over the limit"):
        read("line.txt", "more than ten characters")


@pytest.mark.parametrize("name", ["a.txt.gz", "a.csv.gz", "a.json.gz"])
def test_blank_lines_count_towards_the_limit_before_any_is_read(name, monkeypatch):
    monkeypatch.setattr(decoding, "MAX_BYTES", 100_000)
    Path(name).write_bytes(gzip.compress(b"words" + b"\n" * 100_000))
    with pytest.raises(FileError, match="past the limit"):
        next(Reader().paragraphs([Path(name)]))


@pytest.mark.parametrize(
    ("name", "line"), [("a.txt.gz", "{}"), ("a.csv.gz", "1,{}"), ("a.jsonl.gz", '{{"text": "{}"}}')]
)
def test_long_lines_are_not_all_held_at_once(name, line, monkeypatch):
    monkeypatch.setattr(decoding, "MAX_DETECTED", 1000)
    monkeypatch.setattr(decoding, "MAX_PEEKED", 1000)
    text = (line.format("supercalifragilistic " * 2000) + "\n") * 200
    Path(name).write_bytes(gzip.compress(text.encode(), 1))
    tracemalloc.start()
    count = sum(1 for _ in Reader().paragraphs([Path(name)]))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert count == 200 and peak < len(text) / 3
