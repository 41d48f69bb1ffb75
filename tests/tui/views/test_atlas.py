from contextlib import asynccontextmanager
from itertools import pairwise
from threading import Semaphore

import numpy as np
import pytest
from textual import events
from textual.geometry import Offset, Region, Size

from nplm_tui.core.words.atlas import Atlas, lay_out
from nplm_tui.core.words.neighbors import WordVectors
from nplm_tui.core.words.vectors import unit
from nplm_tui.files.saved_work import work_path
from nplm_tui.tui.app import NplmApp
from nplm_tui.tui.state.state import State
from nplm_tui.tui.views.atlas import AtlasView, Camera
from nplm_tui.tui.widgets.street_map import deepest_zoom, sheet_at
from tests.tui.driving import User, using

TOPICS = "river", "New York", "[/]", "公园", "\x1b[1m", "money"


@pytest.fixture(scope="module")
def vectors():
    rng = np.random.default_rng(0)
    topics = np.arange(240) % len(TOPICS)
    table = rng.normal(size=(len(TOPICS), 12))[topics] + rng.normal(0, 0.3, (len(topics), 12))
    words = [f"{TOPICS[topic]} {number}" for number, topic in enumerate(topics)]
    return WordVectors(words, unit(table.astype(np.float32)), "mine.vec")


@pytest.fixture(scope="module")
def settled(tiny, vectors):
    state = State.opening(tiny).with_vectors(vectors)
    state.layout.latest(vectors, None)
    list(state.layout.settling())
    return state


@asynccontextmanager
async def exploring(state):
    async with NplmApp(state).run_test(size=(80, 24)) as pilot:
        user = User(pilot)
        await user.settle()
        await user.press("ctrl+o")
        yield user


def place_of(user, word):
    return user.view.content_region.offset + user.view.result.labels[word].offset


def test_each_zoom_keeps_its_labels_and_adds_more_and_none_overlap():
    rng = np.random.default_rng(0)
    words = [f"{TOPICS[n % 4]}{n}" for n in range(2000)]
    points = rng.uniform(-0.9, 0.9, (40, 2)).repeat(50, axis=0) + rng.normal(0, 0.01, (2000, 2))
    atlas, room = Atlas(words, points, *np.zeros((2, 2000), int)), Size(76, 19)
    sheets = [sheet_at(atlas, room, zoom) for zoom in range(deepest_zoom(atlas, room) + 1)]
    assert all(set(far.words) < set(near.words) for far, near in pairwise(sheets))
    assert len(sheets[0].words) < 50 and len(sheets[-1].words) == len(words)
    for sheet in sheets:
        cover = np.zeros((sheet.size.height, sheet.size.width + 1), int)
        for word, (x, y, width, _) in sheet.labels_in(sheet.size.region):
            assert width == len(words[word]) + 2 * ("公园" in words[word])
            cover[y, x : x + width + 1] += 1
        assert cover.max() == 1


async def test_labels_stay_put_as_keys_and_a_drag_move_the_map(settled):
    def on_sheet():
        sight = user.view.result
        return {word: at.translate(sight.window.offset) for word, at in sight.labels.items()}

    async with exploring(settled) as user:
        await user.press("plus", "plus")
        before, window = on_sheet(), user.view.result.window
        key = "left" if window.x > 20 else "right"
        await user.press(key)
        after, moved = on_sheet(), user.view.result.window
        assert abs(moved.x - window.x) in range(1, 9) and moved.y == window.y
        shared = before.keys() & after.keys()
        assert shared and all(before[word] == after[word] for word in shared)

        by = 5 if key == "right" else -5
        await user.pilot.mouse_down(offset=(40, 10))
        await user.pilot.hover(offset=(40 + by, 10))
        await user.pilot.mouse_up(offset=(40 + by, 10))
        await user.settle()
        assert user.view.result.window == moved.translate((-by, 0))
        assert not user.app.screen.selections


async def test_the_wheel_zooms_at_the_pointer_and_a_click_opens_a_word(settled):
    async with exploring(settled) as user:
        word = next(each for each in user.view.result.labels if "New York" in each)
        x, y = place_of(user, word) + Offset(5, 0)
        user.app.post_message(events.MouseScrollUp(None, x, y, 0, 0, 0, False, False, False))
        await user.wait_until(lambda: "Zoom 1 of" in user.screen)
        assert Region(x - 16, y - 3, 32, 7).contains_point(place_of(user, word))
        await user.pilot.click(offset=place_of(user, word))
        await user.settle()
        assert f"Near “{word}”" in user.screen


async def test_typing_flies_to_a_word_and_marks_its_true_neighbours(settled, vectors):
    async with exploring(settled) as user:
        await user.press(*"money 11", "enter")
        assert "◆ money 11 " in user.screen and user.view.result.sheet.zoom > 0
        assert all(
            f" {each.word}" in user.screen for each in vectors.neighbors("money 11").neighbors
        )
        await user.press("escape")
        assert "Zoom 0 of" in user.screen and "◆" not in user.screen
        await user.press(*"river 6", "enter", "enter")
        assert "Near “river 6”" in user.screen


def test_a_neighbour_out_of_sight_has_a_signpost(english):
    state = State.opening(english).with_field("place", "bank")
    picture = AtlasView.draw(state, Camera(), Size(76, 19))
    screen = "\n".join(line.plain for line in picture.lines)
    assert picture.result.is_settled and "● banking" in screen
    assert any(f"{arrow} river" in screen for arrow in "→↘↓↙←↖↑↗")


async def test_a_layout_is_seen_settling_and_goes_on_where_it_was_left(tiny, vectors, monkeypatch):
    frames, allowed, begun = list(lay_out(vectors)), Semaphore(2), []

    def slowly(_):
        begun.append(True)
        for frame in frames[0], frames[-2], frames[-1]:
            allowed.acquire(timeout=30)
            yield frame

    monkeypatch.setattr("nplm_tui.tui.state.layout.lay_out", slowly)
    monkeypatch.setattr("nplm_tui.tui.state.layout.FRAME", 0)
    async with exploring(State.opening(tiny).with_vectors(vectors)) as user:
        await user.wait_until(lambda: "Settling, 99% done" in user.screen)
        await user.press("plus")
        assert user.view.result.sheet.zoom == 1
        await user.press("ctrl+o", "ctrl+o")
        allowed.release()
        await user.wait_until(lambda: "Zoom 1 of" in user.screen)
        assert len(begun) == 1


async def test_a_file_of_vectors_shows_nothing_of_the_model_and_saves_nothing(settled):
    async with exploring(settled) as user:
        await user.press("ctrl+t", "ctrl+d", "f2", "f4", "ctrl+o")
        assert "mine.vec: 240 vectors" in user.screen and "Near “river 60”" in user.screen
        assert not any(each in user.screen for each in ("tiny", "Predict", "Often", "Lessons"))
        await user.paste("zzyzx")
        assert "mine.vec has no vector" in user.screen and "Sentence" not in user.screen
        await user.press("ctrl+q")
    assert not work_path().exists()


async def test_a_model_with_no_stored_atlas_lays_one_out(tiny):
    async with using(tiny) as user:
        await user.open("atlas")
        await user.watch()
        assert set(user.view.result.labels) <= set(tiny.vectors.words)
        assert user.view.result.is_settled and "Only short distances" in user.screen
