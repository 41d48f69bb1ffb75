import io
import math
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import pandas
import pytest
from threadpoolctl import threadpool_limits

import nplm_tui
from nplm_tui.core.predict import line_scores, scoring
from tests.support import SHAPES, random_network, story

LINES = ["The cat is walking in the garden.", "“I am a king,”  said the zebra", "=1+1 -x @a\tb"]
SMALL = {"order": 3, "embedding": 8, "hidden": 8, "negatives": 64, "epochs": 2}


@pytest.fixture(scope="module")
def remembering(corpus):
    return nplm_tui.train(corpus, memory=True, out=corpus.with_name("scorer"), **SMALL)


@pytest.fixture
def score(cli, remembering):
    Path("a.txt").write_text("\n\n".join(LINES), "utf-8")
    return lambda *options: cli("score", "a.txt", "--model", remembering.path, *options)


@pytest.mark.parametrize("mix", [0, 0.3])
def test_each_word_agrees_with_predict(remembering, mix):
    for line in remembering.score_lines(LINES[:2], mix).lines:
        words = [each.word for each in line.words]
        assert words == [*line.text.split(), "¶"]
        for place, each in enumerate(line.words):
            before = " ".join(words[:place])
            (word,) = remembering.predict(before, 0, [each.word], mix=mix).words
            # `predict` leaves out the tokens that cannot be written, which hold very little.
            assert each.bits == pytest.approx(-math.log2(word.probability), rel=0.01, abs=0.02)


def test_lines_sum_to_the_total_of_lines_read_alone(score, remembering):
    by_line = score("--each", "line", "--json").json
    assert by_line == asdict(remembering.score_lines(LINES))
    assert by_line == asdict(remembering.score("a.txt", each="word"))
    lines, total = by_line.pop("lines"), score("--documents", "lines", "--json").json
    assert by_line == pytest.approx(total) and [line["text"] for line in lines] == LINES
    assert sum(line["bits"] for line in lines) == pytest.approx(
        total["bits_per_byte"] * total["bytes"]
    )


def test_a_piped_table_loads_in_pandas_and_runs_nothing_in_a_spreadsheet(score, remembering):
    lines, words = (
        pandas.read_csv(io.StringIO(score("--each", each).out), sep="\t")
        for each in ("line", "word")
    )
    assert list(lines) == ["line", "text", "tokens", "bits"]
    assert lines.text[2] == "'=1+1 -x @a b"
    assert list(words[words.line == 3].word) == ["'=1+1", "'-x", "'@a", "b", "¶"]
    expected = [line.bits for line in remembering.score_lines(LINES).lines]
    for bits in (lines.bits, words.groupby("line").bits.sum()):
        assert list(bits) == pytest.approx(expected, abs=1e-3)


def test_a_stray_quote_does_not_swallow_the_next_row(cli, tiny):
    Path("a.txt").write_text('"Open\nshut"\n')
    out = cli("score", "a.txt", "--each", "line", "--model", tiny.path).out
    assert list(pandas.read_csv(io.StringIO(out), sep="\t").text) == ['"Open', 'shut"']


def test_a_terminal_shows_each_words_bar(score, monkeypatch):
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    assert "█" in score("--each", "word").out and LINES[0] in score("--each", "line").out


def test_lines_are_scored_before_the_rest_is_read(remembering, monkeypatch):
    monkeypatch.setattr(line_scores, "PIECE", 100)
    lines = ([line_scores.Record(1, line)] for line in story(50))
    first = next(line_scores.LineScorer(remembering.predictor).stream(lines))
    assert len(list(lines)) > 40
    assert first.bits == pytest.approx(remembering.score_lines(first.text).lines[0].bits)


def test_the_total_does_not_depend_on_pieces_or_threads(remembering, corpus, monkeypatch):
    with threadpool_limits(3):
        whole = remembering.score(corpus)
    monkeypatch.setattr(scoring, "PIECE", 30)  # shorter than some paragraphs
    assert vars(remembering.score(corpus)) == pytest.approx(vars(whole))


def test_unknown_words_are_counted_and_pay_for_their_spelling(cli, corpus, tiny):
    model = nplm_tui.train(corpus, whole_words=True, out="whole", **SMALL)
    english, gibberish = (model.score_lines(text) for text in (LINES[0], "xqzv wkrp jjjj"))
    assert (english.unknown, gibberish.unknown, tiny.score_lines("xqzv").unknown) == (0, 3, 0)
    assert gibberish.bits_per_byte > 8 > english.bits_per_byte
    assert gibberish.lines[0].bits == pytest.approx(gibberish.bits_per_byte * gibberish.bytes)
    Path("a.txt").write_text("xqzv wkrp jjjj")
    outcome = cli("score", "a.txt", "--model", model.path)
    assert "unknown\t3" in outcome.out and f"{gibberish.bits_per_byte:.4f}" in outcome.out


@pytest.mark.parametrize("shift", [0, 200, -200])
def test_scores_far_from_zero_give_the_same_probabilities(shift):
    network, histories = random_network(SHAPES[0]), np.arange(2, 11).reshape(3, 3)
    logits = network.logits(histories).astype(float)
    expected = logits[:, 5] - np.logaddexp.reduce(logits, axis=1)
    shifted = replace(network, b=network.b + shift)
    actual = shifted.log_probabilities(shifted.x(histories), np.full(3, 5))
    assert actual == pytest.approx(expected, abs=1e-4)


# A surprisal study

SAMPLES = Path(__file__).parents[1] / "files" / "samples"
AS_TEXT = {"dtype": str, "keep_default_na": False}


@pytest.fixture
def table(cli, remembering):
    def scored(*arguments):
        outcome = cli("score", *arguments, "--model", remembering.path)
        assert outcome.status == 0, outcome.err
        return pandas.read_csv(io.StringIO(outcome.out), sep="\t", **AS_TEXT)

    return scored


@pytest.mark.parametrize("each", ["line", "word", "token"])
@pytest.mark.parametrize("name", ["a.csv", "a.jsonl"])
def test_the_inputs_cells_come_back_as_they_were(table, cli, remembering, each, name):
    cells = ["007", "NA", "-1.5", "+2", "-", "", 'say "no"', "a\tb", "a\nb", "a  b", "1e5", "é"]
    given = pandas.DataFrame({"cell": cells, "sentence": "The cat is walking.", "n": "1"})
    given.to_csv("a.csv", index=False)
    given.to_json("a.jsonl", orient="records", lines=True)
    rows = table(name, "--each", each).drop_duplicates("line")
    assert list(rows)[-2:] == ["cell", "n"] and list(rows.cell) == cells
    result = cli("score", name, "--each", each, "--json", "--model", remembering.path).json
    assert result == asdict(remembering.score(name, each=each))
    assert [(line["line"], line["columns"]["cell"]) for line in result["lines"]] == [
        *enumerate(cells, 1)
    ]


def test_no_cell_or_name_of_the_input_becomes_a_formula_or_an_escape(table):
    Path("a.csv").write_text("text,=name\nOne,=1+1\nTwo,-2+A1\nThree,@x\nFour,\x1b[31m\n")
    assert list(table("a.csv", "--each", "line")["'=name"]) == ["'=1+1", "'-2+A1", "'@x", "␛[31m"]


def test_a_column_with_one_of_our_names_survives(table):
    Path("a.csv").write_text("line,bits,input_line,word,sentence\n7,8,9,cat,The cat is\n")
    first = table("a.csv", "--each", "word").iloc[0].drop("bits")
    assert dict(first) == {
        **{"line": "1", "word": "The", "position": "1"},
        **{"input_input_line": "7", "input_bits": "8", "input_line": "9", "input_word": "cat"},
    }


def test_a_column_that_comes_too_late_for_the_header_is_named(cli, tiny):
    Path("a.csv").write_text("text,a\nOne,1\n")
    Path("b.csv").write_text("b,text,a\n2,Two,3\n")
    outcome = cli("score", "a.csv", "b.csv", "--each", "line", "--model", tiny.path)
    assert outcome.out.endswith("\t3\n") and '"b" first comes in record 2' in outcome.err


def test_a_record_keeps_its_number_after_an_empty_one(table):
    rows = table(SAMPLES / "empty-cell.csv", "--each", "line")
    assert list(rows.line) == list(rows["item"]) == ["1", "3", "4"]


def test_tokens_part_a_word_from_its_punctuation(remembering, table):
    Path("a.txt").write_text("The cat is in the garden.")
    rows = table("a.txt", "--each", "token")
    assert list(rows.token[-3:]) == ["garden", ".", "¶"]
    assert list(rows.word[-3:]) == ["garden.", "garden.", "¶"]
    assert list(rows.position) == [str(n) for n in range(1, len(rows) + 1)]
    bare, stopped = remembering.score_lines(
        ["The cat is in the garden", "The cat is in the garden."]
    ).lines
    garden, stop, _ = rows.bits[-3:].astype(float)
    assert (garden, garden + stop) == pytest.approx(
        (bare.words[-2].bits, stopped.words[-2].bits), abs=1e-3
    )


@pytest.mark.parametrize("kind", [{}, {"whole_words": True}, {"letters": True}])
def test_records_that_agree_are_read_as_one_text(corpus, kind):
    model = nplm_tui.train(corpus, **kind, **SMALL | {"epochs": 1})
    sentences = ["The cat is walking ж.", "The cat is walking ж.", "A king"]
    Path("a.csv").write_text(
        "item,set,text\n1,a,The cat\n1,a,\n1,a,is\n1,a,walking ж.\n"
        "1,b,The\n1,b,cat is walking ж.\n1,a,A king\n",
        "utf-8",
    )
    whole = [word.bits for line in model.score_lines(sentences).lines for word in line.words[:-1]]
    for by in ("item,set", ["Item", "set"]):
        result = model.score("a.csv", by=by)
        assert [line.line for line in result.lines] == [1, 3, 4, 5, 6, 7]
        bits = [word.bits for line in result.lines for word in line.words]
        assert bits == pytest.approx(whole, abs=1e-4)
    assert (result.paragraphs, result.bytes) == (3, len("".join(sentences).encode()))
    assert result.bits_per_byte * result.bytes == pytest.approx(sum(whole))
    by_token = model.score("a.csv", by="item,set", each="token").lines
    assert [line.bits for line in by_token] == pytest.approx([line.bits for line in result.lines])


def test_records_in_a_script_with_no_spaces_are_joined_with_none():
    Path("a.txt").write_text("我想去公园。\n他想去学校。\n" * 200, "utf-8")
    model = nplm_tui.train("a.txt", letters=True, **SMALL | {"epochs": 1})
    Path("a.csv").write_text("item,text\n1,我想\n1,去\n1,公园。\n", "utf-8")
    joined, (whole,) = model.score("a.csv", by="item"), model.score_lines("我想去公园。").lines
    assert (joined.tokens, joined.bytes) == (6, 18)
    assert sum(line.bits for line in joined.lines) == pytest.approx(whole.words[0].bits)


def test_rows_of_one_word_get_a_note_that_names_by(cli, tiny, table):
    rows = SAMPLES / "word-rows.tsv"
    for options in ([], ["--each", "line"], ["--each", "word"]):
        assert "--by COLUMNS" in cli("score", rows, "--model", tiny.path, *options).err
    twice = cli("score", rows, "--model", tiny.path, "--by", "zone", "--by", "item").err
    assert "--by" not in twice and "paragraphs 6" in twice
    sentences = SAMPLES / "no-header.tsv"
    assert "--by" not in cli("score", sentences, "--column", 1, "--model", tiny.path).err
    assert list(table(rows, "--by", "item").zone) == list("123456")
    assert cli("score", rows, "--model", tiny.path, "--by", "set").refuses(
        'no column "set"', "zone"
    )
    assert cli("score", SAMPLES / "verse.txt", "--model", tiny.path, "--by", "a").refuses(
        "no column"
    )


def test_text_that_is_tokenized_already_gets_a_note(cli, tiny, corpus):
    for options in ([], ["--each", "word"]):
        spaced = cli("score", SAMPLES / "spaced-marks.txt", "--model", tiny.path, *options)
        assert "looks tokenized already, as in “stirred ,”" in spaced.err
    assert "Note" not in cli("score", corpus, "--model", tiny.path).err
