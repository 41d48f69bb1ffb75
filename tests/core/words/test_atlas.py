from itertools import combinations

import numpy as np
import pytest

from nplm_tui.core.words import atlas as layout
from nplm_tui.core.words.atlas import COLORS, lay_out
from nplm_tui.core.words.neighbors import WordVectors
from nplm_tui.core.words.vectors import unit
from nplm_tui.files.atlas_file import atlas_path, read_atlas, write_atlas

TOPICS = "abcdefghijkl"


def topical(count=360, seed=0):
    """Each word starts with its topic's letter. Every fifth is a name."""
    rng = np.random.default_rng(seed)
    topics = np.arange(count) % len(TOPICS)
    table = rng.normal(size=(len(TOPICS), 24))[topics] + rng.normal(0, 0.4, (count, 24))
    words = [f"{TOPICS[topic]}{n}{'word' if n % 5 else 'Name'}" for n, topic in enumerate(topics)]
    return WordVectors(words, unit(table).astype(np.float32))


@pytest.fixture(scope="module")
def frames():
    return list(lay_out(topical(), max_words=300))


def nearest_on(atlas, point):
    return [atlas.words[i] for i in np.linalg.norm(atlas.points - point, axis=1).argsort()[:10]]


def test_the_commonest_words_settle_among_their_own_topic(frames):
    atlas = frames[-1]
    assert set(atlas.words) == set(topical().words[:300])
    for word, point in zip(atlas.words, atlas.points, strict=True):
        assert {each[0] for each in nearest_on(atlas, point)} == {word[0]}


def test_every_frame_can_be_drawn_and_only_the_last_is_settled(frames):
    assert [each.is_settled for each in frames] == [False] * (len(frames) - 1) + [True]
    assert [each.progress for each in frames] == sorted(each.progress for each in frames)
    assert all(np.abs(each.points).max() == 1 for each in frames)
    assert not np.allclose(frames[len(frames) // 2].points, frames[0].points)


def test_the_same_vectors_give_the_same_map(frames):
    *_, again = lay_out(topical(), max_words=300)
    assert again.words == frames[-1].words and np.array_equal(again.points, frames[-1].points)


def test_any_other_word_is_placed_by_its_neighbours(frames):
    atlas, vectors = frames[-1], topical()
    for word in vectors.words[300:]:
        assert {each[0] for each in nearest_on(atlas, atlas.locate(vectors, word))} == {word[0]}
    assert atlas.locate(vectors, atlas.words[7].upper()) == tuple(atlas.points[7])


def test_names_are_not_the_first_landmarks(frames):
    assert not any(word.endswith("Name") for word in frames[-1].words[:20])


def test_regions_that_touch_differ_in_colour():
    plane = np.random.default_rng(0).uniform(-1, 1, (4000, 2))
    regions, colors = layout._regions(plane)
    centres = np.array([plane[regions == each].mean(axis=0) for each in range(len(colors))])
    gaps = np.linalg.norm(centres[:, None] - centres, axis=2) + 9 * np.eye(len(centres))
    for region, closest in enumerate(gaps.argsort(axis=1)[:, :2]):
        assert colors[region] not in colors[closest]
    assert set(colors) == set(range(COLORS))


def test_neighbours_pull_on_each_other_equally():
    points, nearest = np.array([0, 2, 3j], np.complex64), np.array([[1, 0, 0]])
    assert layout._attraction(points, nearest) == pytest.approx([0.8 + 0.3j, -0.8, -0.3j])


def test_the_search_finds_nearly_all_the_true_neighbours(monkeypatch):
    monkeypatch.setattr(layout, "CELL_SIZE", 10)
    monkeypatch.setattr(layout, "PROBES", 8)
    table, found = topical().table, {}
    for some, nearest in layout._find_neighbors(table, 5):
        found |= dict(zip(some, nearest.T, strict=True))
    true = np.argsort(-table @ table.T, axis=1)[:, 1:6]
    assert np.mean([np.isin(true[word], found[word]) for word in range(len(table))]) > 0.95


@pytest.mark.parametrize(
    "table", [np.ones((n, 1)) for n in (0, 1, 2, 9)] + [np.eye(3), np.eye(2)[[0, 0, 1, 1]]]
)
def test_a_tiny_or_flat_vocabulary_has_a_map(table, monkeypatch):
    monkeypatch.setattr(layout, "STEPS", 50)
    *_, atlas = lay_out(WordVectors(list(TOPICS[: len(table)]), table.astype(np.float32)))
    assert atlas.is_settled and atlas.points.shape == (len(table), 2)
    assert all(np.linalg.norm(a - b) > 1e-3 for a, b in combinations(atlas.points, 2))


def test_a_stored_atlas_is_only_for_its_own_vectors(frames, tmp_path):
    path, vectors = tmp_path / "atlas", topical()
    assert read_atlas(path, vectors) is None
    write_atlas(path, frames[-1], vectors)
    stored = read_atlas(path, WordVectors(vectors.words, -vectors.table))
    assert stored.words == frames[-1].words and np.array_equal(stored.points, frames[-1].points)
    assert np.array_equal(stored.colors, frames[-1].colors) and stored.is_settled
    assert read_atlas(path, topical(seed=1)) is read_atlas(path, topical(359)) is None


def test_the_bundled_atlas_is_the_bundled_models_and_keeps_words_with_their_kind(english):
    atlas = read_atlas(atlas_path(english.path), english.vectors)
    assert len(atlas.words) == layout.MAX_WORDS
    for word, other in (("Monday", "Friday"), ("banana", "pineapple"), ("ripe papaya", "banana")):
        gaps = np.linalg.norm(atlas.points - atlas.locate(english.vectors, word), axis=1)
        assert np.sum(gaps < gaps[atlas.index[other]]) < 300
