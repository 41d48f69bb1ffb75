"""The model of names that ships is small, is found by its name, and spells like its list."""

from pathlib import Path

import pytest

import nplm_tui
from nplm_tui.files.companions import files_of


@pytest.fixture(scope="module")
def names():
    return nplm_tui.load("names")


def test_it_fits_in_a_megabyte_with_its_counts(names):
    assert names.info().counts and sum(path.stat().st_size for path in files_of(names.path)) <= 1e6


def test_a_name_finds_a_bundled_model_unless_a_file_has_it(cli, tiny):
    Path("english").mkdir()
    assert nplm_tui.load("english").path == nplm_tui.load().path
    assert cli("info", "--model", "names", "--json").json["letters"]
    tiny.save("names")
    assert not cli("info", "--model", "names", "--json").json["letters"]


def test_the_vowels_gather(names):
    assert {each.word for each in names.neighbors("e", 5).neighbors} == set("aiouy")
    places = {
        place.word: place.x + place.y * 1j
        for place in names.map(", ".join(names.examples.words)).places
    }
    assert set(sorted(places, key=lambda each: abs(places[each] - places["a"]))[:6]) == set(
        "aeiouy"
    )


def test_with_no_settings_it_writes_varied_names_and_most_are_new(names):
    samples = names.generate(samples=200, seed=0).samples
    assert all(each.text.isalpha() and len(each.text) < 16 for each in samples)
    assert len({each.text for each in samples}) > 190
    assert len({each.text[0] for each in samples}) > 20
    assert 20 < sum(each.seen for each in samples) < 100


def test_twenty_new_names_come_at_once(names, cli):
    lines = cli("generate", "--model", "names", "--sentences", 20, "--new", "--seed", 1).out.split()
    assert len(lines) == 20
    assert not any(names.generate(line, tokens=0).samples[0].seen for line in lines)
