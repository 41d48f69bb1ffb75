"""Files of vectors as people really have them: each is read rightly, or refused by its row."""

import bz2
import gzip
import io
import lzma
import pickle
import tracemalloc
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from nplm_tui.core.words.vectors import unit
from nplm_tui.errors import FileError
from nplm_tui.files import vector_file
from nplm_tui.files.vector_file import load_vectors

WORDS = ["the", "1984", "New York", "Apollo 11", "café", "#", '"', "a\xa0b", ". . .", "[b]=1"]
TABLE = np.random.default_rng(0).normal(size=(len(WORDS), 6)).astype(np.float32)


def text(gap=" ", after_label=" ", end="\n", header=False, words=WORDS):
    rows = [gap.join(f"{value:.8g}" for value in row) for row in TABLE]
    lines = [f"{word}{after_label}{row}{end}" for word, row in zip(words, rows, strict=True)]
    return "".join([f"10 6{end}", *lines] if header else lines).encode()


def binary(end=b"", words=WORDS, table=TABLE):
    rows = zip(words, table.astype("<f4"), strict=True)
    body = b"".join(word.encode() + b" " + row.tobytes() + end for word, row in rows)
    return b"%d %d\n" % table.shape + body


def npy(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


def zipped(*members):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for number, member in enumerate(members):
            archive.writestr(f"{number}.vec", member)
    return file.getvalue()


def load(data, name="v.txt", labels=None, **options):
    Path(name).write_bytes(data)
    if labels is not None:
        Path("labels.tsv").write_bytes(labels.encode())
    return load_vectors(name, None if labels is None else "labels.tsv", **options)


TSV = text("\t", "", words=[""] * len(WORDS))
ONE_COLUMN = "\n".join(WORDS)
FORMATS = {
    "word2vec": (text(header=True),),
    "GloVe": (text(),),
    "fastText": (text(end=" \n", header=True),),
    "Windows": (b"\xef\xbb\xbf" + text(end="\r\n", header=True),),
    "PowerShell": (text(end="\r\n", header=True).decode().encode("utf-16"),),
    "blank lines": (b"\n" + text(end="\n\n").rstrip(),),
    "tabs": (text("\t", "\t"),),
    "a tab after the label": (text(" ", "\t"),),
    "wide gaps": (text("  ", "   "),),
    "quoted labels": (text(words=[f'"{word}"' for word in WORDS]),),
    "binary": (binary(),),
    "binary with line ends": (binary(b"\n"),),
    "gzip": (gzip.compress(binary()), "v.bin.gz"),
    "bzip2": (bz2.compress(text()), "v.txt.bz2"),
    "xz": (lzma.compress(text()), "v.txt.xz"),
    "zip": (zipped(text(header=True)), "v.vec.zip"),
    "Projector": (TSV, "v.tsv", ONE_COLUMN.replace("\n", " \n") + "\n\n"),
    "columns": (TSV, "v.tsv", "id\tWord\r\n\t\r\n" + "".join(f"7\t{word}\r\n" for word in WORDS)),
    "npy": (npy(TABLE), "v.npy", ONE_COLUMN),
    "npy by column": (npy(np.asfortranarray(TABLE.astype(">f8"))), "v.npy", ONE_COLUMN),
}


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_gives_the_same_vectors(name, caplog):
    shares = []
    vectors = load(*FORMATS[name], progress=shares.append)
    assert vectors.words == WORDS and vectors.table == pytest.approx(unit(TABLE), abs=1e-6)
    assert not caplog.records and shares and 0 < shares[-1] <= 1


@pytest.mark.parametrize("name", ["word2vec", "binary", "Projector", "npy"])
def test_rows_go_on_across_blocks(name, monkeypatch):
    monkeypatch.setattr(vector_file, "BLOCK", 100)
    monkeypatch.setattr(vector_file, "MAX_LABEL", 9)
    vectors = load(*FORMATS[name])
    assert vectors.words == WORDS and vectors.table == pytest.approx(unit(TABLE), abs=1e-6)


def test_a_binary_label_ends_where_its_vector_starts():
    """Some vectors start with bytes that read as a word and a space, and some labels go on."""
    table = np.random.default_rng(1).normal(size=(3000, 8)).astype(np.float32)
    words = [f"w{n}{' abcdefg'[: n % 8 + 1].rstrip()}" for n in range(len(table))]
    vectors = load(binary(words=words, table=table))
    assert vectors.words == words and np.allclose(vectors.table, unit(table), atol=1e-6)


def test_what_cannot_be_looked_up_is_left_out_with_a_note(caplog):
    vectors = load(b"<pad> 0 0\ncat 3 4\ncaf\xe9 1 0\ncat 0 1\ncaf\xe8 0 2\n 1 1\n")
    assert vectors.words == ["cat", "caf\\xe9", "caf\\xe8"]
    assert vectors.table == pytest.approx(np.array([[0.6, 0.8], [1, 0], [0, 1]]))
    notes = ["row 1: only zeros", "row 3 and 1 more: a byte", "row 4: the label", "row 6: no label"]
    assert all(each in caplog.text for each in notes)


def test_the_heading_that_pandas_writes_is_no_word(caplog):
    assert load(b"word\t0\t1\t2\t3\t4\t5\n" + text("\t", "\t")).words == WORDS
    assert "row 1: the numbers of the columns" in caplog.text


@pytest.mark.parametrize("format", ["word2vec", "projector"])
def test_what_a_model_exports_is_read_back(tiny, format):
    written = tiny.export(format, "v.txt.gz")
    vectors = load_vectors(written.path, written.labels)
    assert vectors.words == tiny.lexicon.words
    assert vectors.similarity("cat", "dog") == pytest.approx(
        tiny.similarity("cat", "dog"), abs=1e-6
    )


def test_whole_numbers_can_be_labels():
    assert load(b"7 0.5 0.25\n12 0.1 -1\n").words == ["7", "12"]


ROWS = b"a 0.1 0.2 0.3\nb 0.4 0.5 0.6\n"


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ((ROWS + b"c 0.1 0.2\n",), "row 3: it needs 3 numbers, and has 2"),
        ((b"c 0.1 0.2\n" + ROWS,), "row 1: it needs 3 numbers, and has 2"),
        ((ROWS + b"c 0.1 0.2 0.3 0.4\n",), "row 3: it needs 3 numbers, and has 4"),
        ((ROWS + b"c 0.1 0.2 0.3 d 0.4 0.5 0.6\n",), 'row 3: it needs 3 numbers, and "d" is not'),
        ((b"2 2\n" + ROWS,), "row 1 (line 2): it needs 2 numbers, and has 3"),
        ((ROWS + b"\nc\n",), "row 3 (line 4): it needs 3 numbers, and has 0"),
        ((ROWS + b"c 0,1 0,2 0,3\n",), 'row 3: it needs 3 numbers, and "0,1" is not one'),
        ((ROWS + b"c 1 nan 2\n",), "row 3: a number is NaN or infinite"),
        ((ROWS + b"c 1 1e999 2\n",), "row 3: a number is NaN or infinite"),
        ((ROWS + b"c" * 1001 + b" 1 2 3\n",), "row 3: its label is over the limit"),
        ((b"5 3\n" + ROWS,), "ends after row 2, but its header says that it has 5"),
        ((binary()[:-3],), "row 10: it is cut short"),
        ((npy(TABLE)[:-3], "v.npy", ONE_COLUMN), "ends after row 9"),
        ((b"99999999999 300\n" + ROWS,), "outside the limits"),
        ((b"a " * (1 << 20),), "line 1: it is over 1,048,576"),
        ((b"",), "has no vectors"),
        ((b"It was a dark night.\n",), "not a file of vectors"),
        ((TSV, "v.tsv"), "no labels. Name a file of them with labels="),
        ((npy(TABLE), "v.npy"), "no labels"),
        ((text(), "v.txt", ONE_COLUMN), "nothing but numbers"),
        ((TSV, "v.tsv", "word\n" + ONE_COLUMN), "11 labels, for 10 rows"),
        ((TSV, "v.tsv", "one\ntwo\n"), "2 labels, for 10 rows"),
        ((npy(TABLE[0]), "v.npy", "a"), "must hold a table of numbers"),
        ((npy(TABLE.astype(object)), "v.npy", ONE_COLUMN), "must hold a table of numbers"),
        ((pickle.dumps(TABLE), "v.kv"), "a pickle"),
        ((gzip.compress(text())[:-20], "v.gz"), "damaged or truncated"),
        ((gzip.compress(text()),), "End its name in .gz"),
        ((zipped(ROWS, ROWS), "v.zip"), "holds 2 files"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_bad_file_is_refused_with_its_cause(arguments, reason):
    with pytest.raises(FileError) as refusal:
        load(*arguments)
    assert reason in str(refusal.value)


@pytest.mark.parametrize(
    "arguments",
    [
        (b"3000000 6\n" + text(),),
        (binary().replace(b"10 6", b"3000000 6"),),
        (npy(TABLE.T).replace(b"(6, 10), }     ", b"(3000000, 10),}"), "v.npy", ONE_COLUMN),
    ],
    ids=["text", "binary", "npy"],
)
def test_a_headers_claim_takes_no_memory(arguments):
    tracemalloc.start()
    with pytest.raises(FileError, match="3,000,000 rows"):
        load(*arguments)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10e6


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=300)
@given(
    st.sampled_from(list(FORMATS)), st.integers(0, 400), st.integers(0, 9), st.binary(max_size=4)
)
def test_a_damaged_file_is_read_or_refused(name, at, cut, put):
    data, *rest = FORMATS[name]
    try:
        vectors = load(data[:at] + put + data[at + cut :], *rest)
    except FileError:
        return
    assert np.linalg.norm(vectors.table, axis=1) == pytest.approx(1, abs=1e-5)
