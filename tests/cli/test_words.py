"""`neighbors` and `similarity` give what Python gives, on a model and on a file of vectors."""

from pathlib import Path

import numpy as np
import pytest

import nplm_tui

TABLE = {
    "man": [1, 1, 1],
    "king": [2, 2, -2],
    "woman": [1, -1, 1],
    "queen": [3, -3, -3],
    "Buckingham Palace": [-4, 0, -3],
    "=1+1\x1b[2J": [-1, 0, 0],
}


@pytest.fixture
def vectors():
    rows = (f"{word} {' '.join(map(str, row))}\n" for word, row in TABLE.items())
    Path("v.txt").write_text("".join(rows))
    return "--vectors", "v.txt"


def test_a_file_of_vectors_answers_by_the_plain_cosine(cli, vectors):
    found = cli("neighbors", "man is to king as woman is to", "--top", 1, "--json", *vectors).json
    assert found == {
        "query": "king - man + woman",
        "source": "composed",
        "composed_from": [],
        "neighbors": [
            {"word": "queen", "cosine": pytest.approx(1), "count": None, "source": "file"}
        ],
    }
    assert cli("similarity", "man", "king", *vectors).out == "0.333\n"
    assert nplm_tui.load_vectors("v.txt").similarity("man", "king") == pytest.approx(1 / 3)


def test_labels_can_be_in_a_file_of_their_own(cli):
    np.save("v.npy", list(TABLE.values()))
    Path("labels.txt").write_text("\n".join(TABLE))
    words = "similarity", "man", "queen"
    assert cli(*words, "--vectors", "v.npy", "--labels", "labels.txt").out == "-0.333\n"
    assert cli(*words, "--vectors", "v.npy").refuses("v.npy", "--labels FILE")
    assert cli(*words, "--labels", "labels.txt").refuses("--vectors")
    assert cli(*words, "--vectors", "v.npy", "--model", "names").refuses("not both")
    assert cli(*words, "--vectors", "v.npy", "--labels", "none.txt").refuses("none.txt")


@pytest.mark.parametrize("is_terminal", [False, True])
def test_labels_stay_text(cli, vectors, is_terminal, monkeypatch):
    monkeypatch.setattr("sys.stdout.isatty", lambda: is_terminal)
    printed = cli("neighbors", "buckingham palace", "--top", 1, *vectors).out
    assert printed.startswith("=1+1␛[2J" if is_terminal else "'=1+1␛[2J")


def test_among_lists_all_the_chosen_words_and_names_the_unknown(cli, vectors):
    arguments = "neighbors", "man - woman", "--among", "queen, blorp, king", "--top", 1, *vectors
    found = cli(*arguments, "--json").json
    assert found.keys() == {"query", "source", "composed_from", "neighbors", "unknown"}
    cosines = [(each["word"], round(each["cosine"], 3)) for each in found["neighbors"]]
    assert (cosines, found["unknown"]) == ([("king", 0.577), ("queen", -0.577)], ["blorp"])
    plain = cli(*arguments)
    assert plain.out == "king\t0.577\nqueen\t-0.577\n" and "blorp" in plain.err


@pytest.mark.parametrize("query", ["king - (cat - dog)", "2*king - cat", "cat, dog, king"])
def test_the_command_reads_a_query_as_python_does(cli, tiny, query):
    found, expected = cli("neighbors", query, "--json", "--model", tiny.path), tiny.neighbors(query)
    assert found.json["query"] == expected.query
    assert found.json["neighbors"] == [vars(each) for each in expected.neighbors]
