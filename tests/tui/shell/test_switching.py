from pathlib import Path
from threading import Event

import pytest

from nplm_tui.core.predict.sampling import RAW
from nplm_tui.files.saved_work import read_visits, work_path
from nplm_tui.tui.shell import switcher
from nplm_tui.tui.shell.tabs import FIELDS
from nplm_tui.tui.state.opening import ENGLISH
from tests.tui.driving import using


@pytest.fixture(autouse=True)
def two_models(monkeypatch, tiny, bare):
    paths = {"english": tiny.path, "names": bare.path}
    monkeypatch.setattr("nplm_tui.tui.state.models.bundled_path", paths.get)


def saved_texts():
    return {visit.work.text for visit in read_visits(work_path())}


async def test_a_model_opens_on_its_own_examples_and_the_last_one_waits(tiny, bare):
    async with using(tiny) as user:
        user.fill(query="hen", files="book.txt")
        user.workspace.settings.toggle_pin("dog")
        await user.press("x", "ctrl+d")
        fields, settings = user.workspace.fields, user.workspace.settings
        assert (user.text, settings.pins) == (bare.examples.text, ())
        assert settings.sampling == bare.default_sampling
        assert (fields[FIELDS["query"]], fields[FIELDS["files"]]) == (
            bare.examples.word,
            "book.txt",
        )

        await user.press("ctrl+z", "y")
        await user.click_on("^d tiny")
        assert (user.text, settings.pins, settings.sampling) == ("The cat isx", ("dog",), RAW)
        assert fields[FIELDS["query"]] == "hen"
        await user.press("ctrl+z")
        assert user.text == "The cat is"
        await user.press("ctrl+d")
        assert user.text == bare.examples.text + "y"


async def test_each_models_text_is_saved_once_and_an_example_is_not(tiny, bare):
    async with using(tiny) as user:
        await user.press("x", "ctrl+d", "ctrl+d", "y", "ctrl+d")
        user.app.save_work()
        assert saved_texts() == {"The cat isxy"}
        await user.press("z", "ctrl+d")
        user.app.save_work()
        assert saved_texts() == {"The cat isxy", bare.examples.text + "z"}


async def test_teaching_waits_too_and_quitting_asks_about_it(tiny):
    async with using(tiny) as user:
        await user.open("teach", taught="king")
        await user.press("enter")
        taught = user.workspace.model
        await user.press("ctrl+d", "ctrl+q")
        assert "Unsaved teaching" in user.screen
        await user.press("escape", "ctrl+d")
        assert user.workspace.model is taught


async def test_typing_goes_on_while_a_model_is_read(tiny, bare, monkeypatch):
    may_finish = Event()
    monkeypatch.setattr(switcher, "load", lambda _: may_finish.wait(10) and bare)
    async with using(tiny) as user:
        await user.press_quickly("ctrl+d", "x")
        assert user.text == "The cat isx"
        may_finish.set()
        await user.wait_until(lambda: user.workspace.model is bare)
        await user.press("ctrl+d")
        assert user.text == "The cat isx"


async def test_a_model_that_has_gone_does_not_block_the_next(tiny, bare):
    async with using(tiny) as user:
        user.workspace.models.known = tiny.path, Path("gone.safetensors").resolve(), bare.path
        await user.press("ctrl+d")
        assert "gone.safetensors" in user.notices and user.text == "The cat is"
        await user.press("ctrl+d")
        assert user.workspace.model.path == bare.path


def test_the_bundled_english_model_keeps_the_examples_chosen_for_it(english):
    assert switcher.opening_of(english) is ENGLISH


async def test_switching_ends_a_lesson_and_keeps_the_text_from_before_it(tiny):
    async with using(tiny) as user:
        await user.press("x", "f2", "ctrl+d")
        assert user.text == "The cat isx" and not user.app.main.lesson_box.display
