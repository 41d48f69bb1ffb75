"""Adding the screen to a lesson, and saving it as a picture."""

import os
from pathlib import Path
from xml.etree import ElementTree

import pytest

from nplm_tui.files.lesson_file import append_step
from nplm_tui.tui.shell.lessons.steps import check_step, find_lesson, step_showing
from nplm_tui.tui.views import VIEWS
from tests.tui.driving import using

TEXT = 'The "cat"\\ is\n\n[[steps]]\n\t{é} 北 is'
CHOOSING = {  # keys that choose something in a view
    "softmax": ["down", "]"],
    "surprise": ["left", "down"],
    "atlas": ["right"],
    "network": ["right", "enter"],
    "score": ["down", "down", "3"],
    "n-gram": ["question_mark"],
    "teach": ["left"],
    "toy": ["asterisk"],
}


async def add(user, title, say, file):
    await user.press("f7")
    await user.answer(title)
    await user.answer(say)
    await user.press("enter", "enter")
    await user.answer(file)


def above_the_lesson(user):
    return user.view.picture.title, [each.plain for each in user.view.picture.lines[:3]]


async def test_a_screen_that_is_added_comes_back_the_same(tiny):
    async with using(tiny, TEXT) as user:
        user.state = user.state.with_pin_toggled("dog")
        await user.press("shift+right")
        await user.open("compare", second="A dog is")
        await user.click_on("A dog is")
        work, picture = user.state.work, above_the_lesson(user)
        await add(user, "Two", "It says {best}.", "mine.toml")
        assert "Added step 1 to mine.toml" in user.notices
    assert os.name == "nt" or Path("mine.toml").stat().st_mode & 0o077 == 0
    assert find_lesson(Path("mine.toml")).steps[0].focus == "second"
    async with using(tiny, "other", lesson=find_lesson(Path("mine.toml"))) as user:
        await user.wait_until(lambda: "1/1 Two" in user.screen)
        assert user.state.work == work and above_the_lesson(user) == picture


async def test_a_task_and_the_lessons_title_can_be_set(tiny):
    async with using(tiny, size=(60, 20)) as user:
        await user.press("f7", "enter", "enter")
        await user.answer("Type on.")
        await user.press("enter", "down", "enter", "tab")
        await user.answer("Cats")
        await user.press("enter")
        await add(user, "Two", "More.", "lesson.toml")
    lesson = find_lesson(Path("lesson.toml"))
    assert lesson.title == "Cats"
    assert [(e.task, e.until) for e in lesson.steps] == [("Type on.", "text"), ("", "")]


async def test_every_view_keeps_its_choices_and_nothing_that_is_out_of_sight(tiny):
    def choices():
        return {name: each for name, each in vars(user.view.own).items() if name != "written"}

    path = Path("mine.toml")
    path.write_text("# my note\nformat_version = 2\n")
    async with using(tiny, "The cat is") as user:
        user.fill(files="/private/diary.txt", out="diary")
        own = user.state
        for number, view in enumerate(VIEWS):
            user.state = own
            await user.open(view)
            await user.press(*CHOOSING.get(view, ()))
            chosen, lesson = choices(), append_step(path, step_showing(user.view), check_step)
            step = lesson.steps[-1]
            assert (step.view, bool(step.text)) == (view, bool(user.view.SHARED))
            if view in CHOOSING:
                await user.app.lessons.play(lesson, number)
                assert step.choices and choices() == chosen
    written = path.read_text("utf-8")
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


async def test_the_screen_is_saved_as_a_clean_picture_that_fetches_nothing(tiny):
    async with using(tiny, "<cats> & dogs", notifications=True) as user:
        await add(user, "One", "Look.", "mine.toml")
        assert "Added step" in user.screen
        await user.press("f6", "enter", "f6", "enter")
    assert Path("next-word-2.svg").exists()
    picture = Path("next-word-1.svg").read_text("utf-8")
    words = "".join(ElementTree.fromstring(picture).itertext()).replace("\xa0", " ")
    assert "<cats>" in words and "url(" not in words
    assert "Save the screen" not in words and "Added step" not in words
