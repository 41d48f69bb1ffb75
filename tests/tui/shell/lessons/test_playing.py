"""Any lesson, played on a tiny model."""

from pathlib import Path

import pytest

from nplm_tui.core.predict.sampling import Sampling
from nplm_tui.display import percent, short, times
from nplm_tui.files.lesson_file import BUNDLED
from nplm_tui.files.saved_work import read_visits, work_path
from nplm_tui.tui.shell.lessons.figures import FIGURES, FIGURES_OF_A_WORD, with_figures
from nplm_tui.tui.shell.lessons.steps import find_lesson
from nplm_tui.tui.state.workspace import Workspace
from tests.tui.driving import using

LESSON = """
format_version = 1
title = "Cats"

[[steps]]
title = "Bars"
say = "[/] {{First}} is {best}, at {best_chance}."
task = "Change the heat."
until = "settings"
then = "Now {temperature}."
text = "The dog is"
pins = ["cat", "cat"]
settings = { preset = "raw", temperature = 0.5, top-k = 3 }
seed = 7

[[steps]]
title = "Push"
task = "Push a score."
until = "panel"
view = "softmax"
focus = "panel"
fields = { scores = "2 1 0" }

[[steps]]
title = "Teach"
task = "Teach it."
until = "teaching"
view = "teach"
focus = "panel"
text = "The dog is"
"""


def lesson(text=LESSON):
    Path("cats.toml").write_text(text, "utf-8")
    return find_lesson(Path("cats.toml"))


async def test_a_step_sets_the_screen_up_and_quotes_the_bars(tiny):
    best = tiny.predict("The dog is", temperature=0.5).candidates[0]
    async with using(tiny, lesson=lesson()) as user:
        await user.wait_until(lambda: "1/3 Bars" in user.screen)
        settings = user.workspace.settings
        assert (user.text, settings.pins, settings.seed) == ("The dog is", ("cat",), 7)
        assert settings.sampling == Sampling(temperature=0.5, top_k=3)
        assert f"[/] {{First}} is {best.token}, at {percent(best.probability)}." in user.words
        assert "▶ Change the heat." in user.screen
        await user.press("pageup")
        assert "Now 0.6. ✓ Change the heat." in user.words


async def test_a_panel_task_waits_for_the_panels_own_key_and_starts_afresh(tiny):
    async with using(tiny, lesson=lesson()) as user:
        await user.press("f2")
        await user.press("down")
        assert "▶ Push a score." in user.screen
        await user.press("right")
        assert "✓ Push a score." in user.screen and "You pushed" in user.screen
        await user.click_on("F3 Back")
        await user.click_on("F2 Next")
        assert "▶ Push a score." in user.screen and "You pushed" not in user.screen
        await user.press("ctrl+t")
        assert "This step is in the Softmax view." in user.screen


@pytest.mark.parametrize("ending", [["f4"], ["f2", "enter"]], ids=["ended", "finished"])
async def test_the_users_work_and_teaching_come_back(tiny, ending):
    async with using(tiny, "my own words") as user:
        await user.open("teach", query="mine")
        await user.press("enter")
        work, taught = user.workspace.work, user.workspace.model
        await user.app.lessons.play(lesson(), 2)
        await user.settle()
        assert user.workspace.model is tiny
        await user.press("enter", "ctrl+q")
        assert "Unsaved teaching" in user.screen
        await user.press("escape", *ending)
        assert user.workspace.work == work and user.workspace.model is taught
        assert "mine" in user.workspace.fields.typed.values() and "3/3" not in user.screen


async def test_a_lessons_text_is_not_saved_as_the_users(tiny):
    async with using(tiny, "my own words", lesson=lesson()) as user:
        await user.press("f2", "f2", "enter", "ctrl+q")
        assert user.app.return_code == 0
    async with using(tiny) as user:
        await user.press("f5")
        assert user.text == "my own words"


async def test_what_is_written_in_a_lesson_is_saved_beside_the_users_own_text(tiny):
    def saved():
        return [visit.work.text for visit in read_visits(work_path())]

    async with using(tiny, "mine", lesson=lesson()) as user:
        await user.wait_until(lambda: "1/3 Bars" in user.screen)
        await user.press(*" up", "f2", "f3", *" in")
        await user.wait_until(lambda: "The dog is up\nThe dog is in" in saved())
        await user.press("f4", "ctrl+q")
    assert saved() == ["mine", "The dog is up\nThe dog is in"]


async def test_forgetting_takes_what_was_written_in_a_lesson_too(tiny):
    async with using(tiny, lesson=lesson()) as user:
        await user.wait_until(lambda: "1/3 Bars" in user.screen)
        await user.press(*" up", "f2", "f3", *" in")
        await user.app.run_action("forget")
        await user.settle()
        await user.click_on("Delete")
        await user.press("f4", "ctrl+q")
    assert read_visits(work_path()) == []


async def test_the_menu_opens_a_file_and_a_bad_one_changes_nothing(tiny):
    lesson()
    Path("bad.toml").write_text(LESSON.replace('"softmax"', '"softmacs"'))
    async with using(tiny, "mine") as user:
        for name in ("bad.toml", "cats.toml"):
            assert user.text == "mine"
            await user.press("f4")
            await user.pilot.click("LessonMenu OptionList", offset=(2, 2 * len(BUNDLED)))
            await user.settle()
            await user.answer(name)
        await user.wait_until(lambda: "1/3 Bars" in user.screen)
        assert 'bad.toml, step 2 ("Push")' in user.notices


async def test_what_a_model_cannot_follow_is_said(bare):
    text = LESSON.replace("top-k = 3", "mix = 0.5").replace("{best}", "{counted:cat}")
    async with using(bare, lesson=lesson(text)) as user:
        await user.wait_until(lambda: "is ?, at" in user.screen)
        assert "cannot follow the mix" in user.notices


async def test_the_longest_step_leaves_room_for_the_view(tiny):
    text = f'format_version = 1\n[[steps]]\ntitle = "{"t" * 80}"\nsay = "{"word " * 99}end"'
    async with using(tiny, size=(60, 20), lesson=lesson(text)) as user:
        await user.wait_until(lambda: "word end" in user.screen)
        assert "1/1 ttt" in user.screen and "F2 Finish" in user.screen


def test_each_live_number_is_the_models_own(tiny):
    text, info = "The cat is", tiny.info()
    prediction, why = tiny.predict(text, words=["walking"]), tiny.explain(text, "walking")
    counts = tiny.counts(text, "walking")
    expected = {
        "vocabulary": f"{info.vocabulary:,}",
        "window": str(info.context),
        "memory": "0",
        "embedding": str(info.embedding),
        "hidden": str(info.hidden),
        "parameters": short(info.parameters),
        "training_tokens": short(info.training_tokens),
        "temperature": "1",
        "seed": "5",
        "best": prediction.candidates[0].token,
        "best_chance": percent(prediction.candidates[0].probability),
        "entropy": f"{prediction.entropy_bits:.1f}",
        "chance:walking": percent(prediction.words[0].probability),
        "counted:walking": percent(counts.probability),
        "score:walking": f"{why.logit:.2f}",
        "bias:walking": f"{why.bias:+.2f}",
        "seen:cat is walking": times(counts.orders[2].count),
        "nearest:cat": tiny.neighbors("cat").neighbors[0].word,
        "similarity:cat, dog": f"{tiny.similarity('cat', 'dog'):.2f}",
    }
    assert {name.partition(":")[0] for name in expected} == {*FIGURES, *FIGURES_OF_A_WORD}
    state = Workspace(tiny, text + " ", Sampling(top_k=1), 5).snapshot()
    assert {name: with_figures(f"{{{name}}}", state)[0][1] for name in expected} == expected
