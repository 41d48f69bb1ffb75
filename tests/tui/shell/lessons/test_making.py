"""Adding the screen to a lesson, and saving it as a picture."""

import os
from pathlib import Path
from xml.etree import ElementTree

import pytest

from nplm_tui.tui.shell.lessons.steps import FILLED, find_lesson
from nplm_tui.tui.shell.tabs import VIEWS
from tests.tui.driving import using

TEXT = 'The "cat"\\ is\n\n[[steps]]\n\t{é} 北 is'


async def add(user, title, say, file):
    await user.press("f7")
    for answer in (title, say, file):
        await user.answer(answer)


async def test_a_screen_that_is_added_comes_back_the_same(tiny):
    async with using(tiny, TEXT) as user:
        user.workspace.settings.toggle_pin("dog")
        await user.press("pageup")
        await user.open("compare", second="A dog is")
        work, texts = user.workspace.work, user.app.pages.view.result.texts
        await add(user, "Two", "It says {best}.", "mine.toml")
        assert "Added step 1 to mine.toml" in user.notices
    assert os.name == "nt" or Path("mine.toml").stat().st_mode & 0o077 == 0
    async with using(tiny, "other", lesson=find_lesson(Path("mine.toml"))) as user:
        await user.wait_until(lambda: "1/1 Two" in user.screen)
        assert user.workspace.work == work and user.app.pages.view.result.texts == texts


async def test_every_view_can_be_added_with_nothing_that_is_out_of_sight(tiny):
    Path("mine.toml").write_text("# my note\nformat_version = 1\n")
    async with using(tiny, "secret") as user:
        user.fill(files="/private/diary.txt")
        for view in VIEWS:
            await user.open(view)
            await user.press("f7")
            user.app.screen.query("Input").last().value = "mine.toml"
            await user.click_on(" Add  ")
    steps = find_lesson(Path("mine.toml")).steps
    assert [step.view for step in steps] == list(VIEWS)
    assert {name for step in steps for name in step.fields} == FILLED.keys()
    assert next(step for step in steps if step.view == "neighbors").text == ""
    written = Path("mine.toml").read_text("utf-8")
    assert written.startswith("# my note\n") and "diary" not in written


@pytest.mark.parametrize(
    ("say", "file", "cause"),
    [("Fine.", "notes.txt", "not valid TOML"), ("{bset}", "new.toml", 'Did you mean "best"?')],
)
async def test_a_refusal_loses_neither_the_file_nor_the_words(tiny, say, file, cause):
    Path("notes.txt").write_text("Dear diary")
    async with using(tiny) as user:
        await add(user, "One", say, file)
        assert cause in user.notices and say in user.screen
    assert Path("notes.txt").read_text() == "Dear diary" and not Path("new.toml").exists()


async def test_the_screen_is_saved_as_a_picture_that_fetches_nothing(tiny):
    async with using(tiny, "<cats> & dogs") as user:
        await user.press("shift+f7", "enter", "shift+f7", "enter")
    assert Path("next-word-2.svg").exists()
    picture = Path("next-word-1.svg").read_text("utf-8")
    words = "".join(ElementTree.fromstring(picture).itertext()).replace("\xa0", " ")
    assert "<cats>" in words and "Save the screen" not in words and "url(" not in words
