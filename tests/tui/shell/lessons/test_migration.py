"""Lessons in format 1 open whole, each step in the view that absorbed its own."""

import shutil
from pathlib import Path

import pytest

from nplm_tui.files.lesson_file import Step, append_step
from nplm_tui.tui.shell.lessons.figures import UNANSWERED, figures_in
from nplm_tui.tui.shell.lessons.steps import check_step, find_lesson
from tests.tui.driving import using

RELEASED = Path(__file__).parents[3] / "released" / "0bb0360" / "lesson.toml"
# For each of its steps, the view and some words that are on its screen.
SCREENS = {
    "Next word": ("next-word", "She opened the", "◆ front door", "Temperature 0.70", "Seed 12345"),
    "Futures": ("futures", "She opened the", "from the seed 1."),
    "Softmax": ("softmax", "Z = 11.11", "▶ Push a score."),
    "Compare": ("compare", "She opened the", "He closed the"),
    "Surprise": ("surprise", "The café is"),
    "Neighbours": ("neighbors", "▸ queen"),
    "Map": ("neighbors", "Odd one out: spoon"),
    "Company": ("softmax", "found around “river”"),
    "Senses": ("neighbors", "Near “bank”", "Two groups"),
    "In context": ("compare", "cheque into the bank", "She swam to the bank", "end in “bank”"),
    "Guess": ("neighbors", "A guess at “blorp”", "She poured the milk into a blorp"),
    "Forward pass": ("network", "She opened the", "Hidden unit 3"),
    "Why that word": ("score", "Why “door”?"),
    "Teach": ("teach", "Teach “walking”", "the dog is", "cosine"),
    "N-gram": ("n-gram", "“opened the” was seen"),
    "Your text": ("your-text", "{Braces} stay."),
    "Toy language": ("toy", "embedding is a point"),
    "Models": ("next-word", "Models: each keeps its own"),
    "Letters": ("next-word", "Next letter"),
}


def old_step(lines):
    Path("old.toml").write_text(f'format_version = 1\n[[steps]]\ntitle = "A"\n{lines}', "utf-8")
    return find_lesson(Path("old.toml"))


async def test_every_step_of_a_released_lesson_shows_what_it_did(english):
    lesson = find_lesson(RELEASED)
    assert [step.title for step in lesson.steps] == list(SCREENS)
    async with using(english, lesson=lesson) as user:
        for number, step in enumerate(lesson.steps, 1):
            await user.wait_until(lambda: user.state.playing)
            view, *words = SCREENS[step.title]
            assert (user.state.playing.index + 1, user.view.ID) == (number, view)
            assert [each for each in words if each not in user.words] == []
            assert UNANSWERED not in figures_in(step.say, user.state).values() and not user.notices
            await user.press("f2")


@pytest.mark.parametrize(
    ("lines", "text", "fields"),
    [
        ('view = "senses"', "", {"query": "bank"}),
        ('view = "company"', "", {"scores": "bank"}),
        ('view = "teach"', "", {"taught": "river"}),
        (
            'view = "guess"',
            "",
            {"query": "snarfle", "sentence": "He poured himself a glass of snarfle"},
        ),
        (
            'view = "in-context"\nfields = { left = "A bat flew by." , right = "His bat broke" }',
            "A bat",
            {"second": "His bat"},
        ),
        (
            'view = "in-context"\nfields = { left = "The bank is shut" , right = "A bank is wet" }',
            "The bank",
            {"second": "A bank"},
        ),
        ('text = "Hi"\nfields = { left = "out of sight", unit = "x" }', "Hi", {}),
    ],
)
def test_a_step_keeps_the_words_that_it_left_unsaid(lines, text, fields):
    (step,) = old_step(lines).steps
    assert (step.text, step.fields) == (text, fields)


@pytest.mark.parametrize("view", ["map", "company", "guess", "in-context"])
async def test_typing_still_ticks_a_task_that_waits_for_a_field(tiny, view):
    lesson = old_step(f'view = "{view}"\ntask = "Type."\nuntil = "fields"')
    async with using(tiny, lesson=lesson) as user:
        await user.wait_until(lambda: "▶ Type." in user.screen)
        await user.press("s")
        assert "✓ Type." in user.screen


def test_a_new_step_leaves_the_old_ones_as_they_were_written():
    path = Path(shutil.copy(RELEASED, "mine.toml"))
    step = Step("New", view="teach", choices={"stage": "error"})
    append_step(path, step, check_step)
    assert find_lesson(path).steps == (*find_lesson(RELEASED).steps, step)
    assert path.read_text("utf-8").startswith(RELEASED.read_text("utf-8"))
