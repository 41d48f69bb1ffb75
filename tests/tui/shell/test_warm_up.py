import shutil

import pytest

from nplm_tui import load, model_files
from nplm_tui.files.model_file import bundled_path
from nplm_tui.tui.shell.tabs import VIEWS
from nplm_tui.tui.widgets.page import Page
from nplm_tui.tui.widgets.view import View
from tests.tui.driving import using

STILL = [view for view in VIEWS if view != "futures"]  # which writes at its own pace


@pytest.fixture
def lull(monkeypatch):
    return lambda: monkeypatch.setattr("nplm_tui.tui.shell.warm_up.LULL", 0)


async def warmed(user):
    workers = user.app.workers
    await user.wait_until(lambda: all(w.is_finished for w in workers if w.group == "warm-up"))


async def screens(user):
    found = [user.screen]
    for view in STILL:
        await user.open(view)
        found.append(user.screen)
    return found


async def test_a_lull_builds_every_view_and_changes_nothing_on_screen(tiny, lull, monkeypatch):
    async with using(load(tiny.path)) as user:
        assert len(user.app.query(Page)) == 1
        cold = await screens(user)
    shutil.rmtree(".state", ignore_errors=True)  # so that it is a first visit again
    lull()
    async with using(load(tiny.path)) as user:
        await warmed(user)
        assert len(user.app.query(Page)) == len(VIEWS)
        assert user.app.focused is user.app.main.editor
        for reader in ("read_counts", "read_words"):
            monkeypatch.setattr(model_files, reader, lambda *_: pytest.fail("It was read late."))
        assert await screens(user) == cold


async def test_it_waits_for_as_long_as_keys_keep_coming(tiny, monkeypatch):
    clock = [0.0]
    monkeypatch.setattr("nplm_tui.tui.shell.warm_up.LULL", 0.01)
    monkeypatch.setattr("nplm_tui.tui.shell.warm_up.monotonic", lambda: clock[0])
    async with using(load(tiny.path)) as user:
        for key in "a cat":
            clock[0] += 0.008
            await user.press(key)
        assert len(user.app.query(Page)) == 1 and "trigram" not in vars(user.workspace.model._files)
        clock[0] += 0.02
        await warmed(user)
        assert len(user.app.query(Page)) == len(VIEWS)


async def test_a_model_that_is_switched_to_is_warmed_up_too(tiny, lull):
    lull()
    async with using(load(tiny.path)) as user:
        await warmed(user)
        await user.app.on_view_switch(View.Switch(bundled_path("names")))
        await user.wait_until(lambda: user.workspace.model.name == "names")
        await warmed(user)
        assert "trigram" in vars(user.workspace.model._files)


async def test_damaged_counts_are_left_for_their_view_to_report(tiny, lull, tmp_path):
    shutil.copy(tiny.path, tmp_path / "mine.safetensors")
    (tmp_path / "mine.counts.safetensors").write_text("not counts")
    lull()
    async with using(load("mine.safetensors")) as user:
        await warmed(user)
        assert not user.notices
        await user.open("n-gram")
        assert "is not an nplm-tui counts file" in user.words
