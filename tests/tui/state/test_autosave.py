import errno
import os
from dataclasses import replace

import pytest

from nplm_tui.core.predict.sampling import RAW
from nplm_tui.files.saved_work import Work, read_visits, work_path
from nplm_tui.tui.state.autosave import MAX_VISITS, Autosave
from nplm_tui.tui.state.state import State, Store
from tests.tui.driving import using

OPENING = Work("It was", RAW, 1)
COOLER = replace(RAW, temperature=0.5)


def typed(text, **more):
    return replace(OPENING, text=text, **more)


def saved():
    return [visit.work for visit in read_visits(work_path())]


def texts():
    return [work.text for work in saved()]


class Visit:
    """An open app, without its screen."""

    def __init__(self, model):
        state = State.opening(model, 1, sampling=RAW)
        examples = replace(state.examples, text=OPENING.text)
        self.store = Store(replace(state, examples=examples).with_work(OPENING))
        self.autosave = Autosave(self.store)

    def type(self, work, closing=False):
        self.store.state = self.store.state.with_work(work)
        self.autosave.save(closing=closing)

    def close(self, work):
        self.type(work, closing=True)

    def recall(self):
        return self.autosave.recall(self.store.state)


@pytest.fixture
def full_disk(monkeypatch):
    def refuse(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", refuse)


def test_each_open_app_keeps_one_place_up_to_date(tiny):
    first, second = Visit(tiny), Visit(tiny)
    for visit, text in [(first, "a"), (second, "x"), (first, "ab"), (second, "xy")]:
        visit.type(typed(text))
    assert texts() == ["xy", "ab"]
    first.type(typed(""))
    assert texts() == ["xy"]


def test_restoring_keeps_what_was_typed_and_comes_round_to_it(tiny):
    for text in ("oldest", "older"):
        Visit(tiny).close(typed(text))
    visit, work, seen = Visit(tiny), typed("today"), []
    visit.type(work)
    for _ in range(4):
        work = visit.recall()
        visit.type(work)
        seen.append(work.text)
    visit.close(work)
    assert seen == ["older", "oldest", "today", "older"]
    assert sorted(texts()) == ["older", "oldest", "today"]


def test_editing_restored_work_leaves_the_earlier_visit_as_it_was(tiny):
    Visit(tiny).close(typed("old"))
    visit = Visit(tiny)
    visit.type(visit.recall())
    visit.close(typed("changed"))
    assert saved() == [typed("changed"), typed("old")]


@pytest.mark.parametrize("text", [OPENING.text, "my own"])
def test_a_visit_that_changes_one_setting_changes_only_that(tiny, text):
    earlier = typed(text, pins=("cat",), seed=9, sampling=replace(RAW, top_k=7))
    Visit(tiny).close(earlier)
    Visit(tiny).close(replace(OPENING, sampling=COOLER))
    assert saved() == [replace(earlier, sampling=replace(COOLER, top_k=7))]


def test_a_setting_changed_before_typing_does_not_reach_the_earlier_visit(tiny):
    Visit(tiny).close(typed("old"))
    visit = Visit(tiny)
    visit.type(replace(OPENING, sampling=COOLER))
    visit.close(typed("new", sampling=COOLER))
    assert saved() == [typed("new", sampling=COOLER), typed("old")]


def test_only_a_visit_that_keeps_something_pushes_the_oldest_out(tiny):
    for number in range(MAX_VISITS + 1):
        Visit(tiny).close(typed(str(number)))
    visit = Visit(tiny)
    visit.type(typed("a passing thought"))
    visit.close(typed(""))
    assert texts() == [str(number) for number in range(MAX_VISITS, 0, -1)]


async def test_work_is_offered_but_shown_only_when_asked_for(tiny):
    async with using(tiny, None) as user:
        assert "New here?" in user.screen and "last time" not in user.screen
        await user.press("ctrl+l", *"secret", "pageup", "ctrl+q")
    async with using(tiny, None) as user:
        assert "F5" in user.line_with("last time")
        assert "secret" not in user.screen and "New here?" not in user.screen
        await user.press("ctrl+l", *"today", "f5")
        assert user.text == "secret" and "Temperature 1.10" in user.screen
        assert "last time" not in user.screen
        await user.press("ctrl+q")
    assert texts() == ["secret", "today"]


async def test_one_action_forgets_and_quitting_does_not_save_it_again(tiny):
    Visit(tiny).close(typed("secret"))
    async with using(tiny, None) as user:
        await user.press("f5")
        await user.app.run_action("forget")
        await user.settle()
        await user.click_on("Delete")
        await user.press("pagedown", "ctrl+q")
    assert "secret" not in work_path().read_text()


async def test_quitting_on_a_full_disk_stays_open_and_says_so(tiny, full_disk):
    async with using(tiny, "unsaved") as user:
        await user.press("ctrl+q")
        assert user.app.return_code is None
        assert "No space left" in user.notices and "could not be saved" in user.screen
        await user.press("ctrl+q")
        assert user.app.return_code == 0


async def test_a_failing_save_is_reported_once_and_tried_again(tiny, full_disk, monkeypatch):
    monkeypatch.setattr("nplm_tui.tui.app.SAVE_EVERY", 0.05)
    async with using(tiny, "a") as user:
        await user.wait_until(lambda: user.notices, settled=False)
        await user.pilot.pause(0.2)
        assert user.notices.count("No space left") == 1
        monkeypatch.setattr(os, "fsync", lambda _: None)
        await user.wait_until(lambda: texts() == ["a"], settled=False)
