import errno
import gc
import os
import shutil
import weakref
from pathlib import Path
from threading import Event

import pytest

from nplm_tui.core.predict.sampling import DEFAULT, RAW
from nplm_tui.files.saved_work import read_visits, work_path
from nplm_tui.tui.shell import models
from tests.tui.driving import using


@pytest.fixture(autouse=True)
def two_models(monkeypatch, tiny, bare):
    monkeypatch.setattr(models, "bundled_path", {"english": tiny.path, "names": bare.path}.get)


def saved_texts():
    return {visit.work.text for visit in read_visits(work_path())}


async def open_file(user, name):
    await user.click_on(f"{user.state.model.name} ▾")
    await user.press("tab")
    await user.answer(name)


async def test_a_model_opens_on_its_own_examples_and_the_last_one_waits(tiny, bare):
    async with using(tiny) as user:
        user.fill(second="hen")
        user.state = user.state.with_pin_toggled("dog")
        await user.press("x", "ctrl+d")
        state = user.state
        assert (state.text, state.pins, state.fields) == (bare.examples.text, (), {})
        assert state.sampling == DEFAULT

        await user.press("ctrl+z", "y")
        await user.click_on("^d Switch")
        state = user.state
        assert (state.text, state.pins, state.sampling) == ("The cat isx", ("dog",), RAW)
        assert state.fields == {"second": "hen"}
        await user.press("ctrl+z")
        assert user.text == "The cat is"
        await user.press("ctrl+d")
        assert user.text == "y"


async def test_each_models_text_is_saved_once_and_an_example_is_not(tiny):
    async with using(tiny) as user:
        await user.press("x", "ctrl+d", "ctrl+d", "y", "ctrl+d")
        user.app.autosave.save(closing=True)
        assert saved_texts() == {"The cat isxy"}
        await user.press("z", "ctrl+d")
        user.app.autosave.save(closing=True)
        assert saved_texts() == {"The cat isxy", "z"}


@pytest.mark.parametrize("is_space_freed", [False, True])
async def test_on_a_full_disk_every_models_text_is_saved_or_it_asks(
    tiny, monkeypatch, is_space_freed
):
    def refuse(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", refuse)
    async with using(tiny) as user:
        await user.press("x", "ctrl+d")
        await user.wait_until(lambda: "No space left" in user.notices)
        if not is_space_freed:
            await user.press("f1", "ctrl+q")
            assert user.app.return_code is None and "could not be saved" in user.screen
        monkeypatch.setattr(os, "fsync", lambda _: None)
        await user.press("ctrl+q")
        assert user.app.return_code == 0 and saved_texts() == {"The cat isx"}


async def test_typing_goes_on_while_a_model_is_read(tiny, bare, monkeypatch):
    may_finish = Event()
    monkeypatch.setattr(models, "load", lambda _: may_finish.wait(10) and bare)
    async with using(tiny) as user:
        await user.press_quickly("ctrl+d", "x")
        assert user.text == "The cat isx"
        may_finish.set()
        await user.wait_until(lambda: user.state.model is bare)
        await user.press("ctrl+d")
        assert user.text == "The cat isx"


async def test_a_model_that_has_gone_does_not_block_the_next(tiny, bare, monkeypatch):
    monkeypatch.setattr(models, "bundled_path", {"english": Path("gone"), "names": bare.path}.get)
    async with using(tiny) as user:
        await user.press("ctrl+d")
        assert "gone" in user.notices and user.text == "The cat is"
        await user.press("ctrl+d")
        assert user.state.path == bare.path


async def test_a_path_that_does_not_open_leaves_the_next_model_as_it_was(tiny, bare):
    Path("broken.safetensors").write_text("no model")
    async with using(tiny) as user:
        await open_file(user, "broken.safetensors")
        await user.press("ctrl+d")
        assert "broken" in user.notices and user.state.path == bare.path


async def test_the_picker_lists_this_folder_and_opens_a_dropped_path(tiny):
    for name in ("[b]mine", "my model"):
        shutil.copy(tiny.path, f"{name}.safetensors")
    async with using(tiny) as user:
        await user.click_on("tiny ▾")
        assert "this folder" in user.line_with("[b]mine") and "● tiny" in user.screen
        await user.click_on("[b]mine")
        assert user.state.model.name == "[b]mine"
        await open_file(user, "'my model.safetensors' ")
        assert user.state.model.name == "my model"


async def test_a_file_that_is_opened_again_keeps_its_text_and_frees_the_old_model(tiny):
    shutil.copy(tiny.path, "mine.safetensors")
    async with using(tiny) as user:
        await open_file(user, "mine.safetensors")
        await user.press("x", "ctrl+o", "ctrl+o", "ctrl+o", "ctrl+o")
        first = weakref.ref(user.state.model)
        for _ in range(2):
            await open_file(user, "mine.safetensors")
        gc.collect()
        assert first() is None and user.text == "x"
