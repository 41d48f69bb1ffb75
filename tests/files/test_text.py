import gzip
import lzma
import textwrap
from pathlib import Path

import pytest

from nplm_tui.files import text as text_files
from nplm_tui.files.text import Reader
from tests.support import TINY, story

PARAGRAPHS = story(20)
CLEAN = "\n".join(PARAGRAPHS) + "\n"
RUSSIAN = "Съешь же ещё этих мягких французских булок, да выпей чаю. " * 20
VARIANTS = {
    "bom.txt": CLEAN.encode("utf-8-sig"),
    "utf16.txt": CLEAN.encode("utf-16"),
    "utf16be.txt": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "windows.txt": CLEAN.replace("'", "’").encode("cp1252"),
    "crlf.txt": CLEAN.replace("\n", "\r\n").encode(),
    "cr.txt": CLEAN.replace("\n", "\r").encode(),
    "spaced.txt": CLEAN.replace("\n", " \n\n\n").rstrip().encode(),
    "wrapped.txt": "\n\n".join(textwrap.fill(each, 70) for each in PARAGRAPHS).encode(),
    "packed.txt.gz": gzip.compress(CLEAN.encode()),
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
    "false.xz": (b"plain text", "damaged"),
}


def read(name, data, **options):
    Path(name).write_bytes(data)
    return list(Reader(**options).paragraphs([Path(name)]))


@pytest.mark.parametrize("name", VARIANTS)
def test_a_file_as_people_save_it_reads_like_the_clean_one(name, cli, tiny):
    assert read(name, VARIANTS[name]) == read("clean.txt", CLEAN.encode()) == PARAGRAPHS
    assert cli("score", name, "--model", tiny.path, "--json").json == vars(tiny.score("clean.txt"))


def test_a_differently_saved_file_trains_the_same_model(cli):
    for name in ("utf16.txt", "wrapped.txt"):
        Path(name).write_bytes(VARIANTS[name])
        assert cli("train", name, "--out", name + ".model", "--epochs", 3, *TINY).status == 0
    assert Path("utf16.txt.model").read_bytes() == Path("wrapped.txt.model").read_bytes()


@pytest.mark.parametrize("name", [*REFUSED, "missing.txt"])
def test_what_is_not_text_is_refused_by_name_and_cause(name, cli, tiny):
    data, cause = REFUSED.get(name, (None, "No such file"))
    if data is not None:
        Path(name).write_bytes(data)
    assert cli("score", name, "--model", tiny.path).refuses(name, cause)
    assert cli("train", name, "--out", "model").refuses(name, cause)


def test_encoding_overrides_the_decoder(cli):
    assert read("russian.txt", RUSSIAN.encode("cp1251"), encoding="cp1251") == [RUSSIAN.strip()]
    assert cli("score", "russian.txt", "--encoding", "utf-8").refuses("not utf-8")
    assert cli("score", "russian.txt", "--encoding", "klingon").refuses("not a known encoding")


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


def test_lines_can_be_forced():
    assert len(read("wrapped.txt", VARIANTS["wrapped.txt"], layout="lines")) > 2 * len(PARAGRAPHS)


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


def test_a_folder_with_no_text_in_it_is_refused(cli):
    Path("books").mkdir()
    assert cli("score", "books").refuses("books", "no text files")
    Path("books/empty.txt").touch()
    assert cli("score", "books").refuses("books", "empty")
    assert cli("train", "books", "--out", "model").refuses("books", "empty")


def test_a_line_of_fifty_megabytes_is_read_whole():
    (paragraph,) = read("long.txt", b"supercalifragilistic and " * 2_000_000)
    assert len(paragraph) == 50_000_000 - 1


def test_text_past_the_limits_is_refused(cli, monkeypatch):
    with Path("huge.txt").open("wb") as file:
        file.truncate(text_files.MOST_BYTES + 1)
    assert cli("train", "huge.txt", "--out", "model").refuses("huge.txt", "limit of 2 GB")
    monkeypatch.setattr("nplm_tui.files.decoding.MOST_LINE", 10)
    Path("line.txt").write_text("more than ten characters")
    assert cli("score", "line.txt").refuses("line.txt", "limit")
