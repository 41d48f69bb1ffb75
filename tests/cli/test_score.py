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
    lines, tally = iter(story(50)), scoring.Tally()
    first = next(line_scores.stream_lines(remembering.predictor, lines, 0, tally))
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
