"""Any lesson, played on a tiny model."""

from pathlib import Path
from threading import Event

import pytest

from nplm_tui.core.predict.sampling import Sampling
from nplm_tui.display import percent, short, times
from nplm_tui.files.lesson_file import BUNDLED
from nplm_tui.files.saved_work import read_visits, work_path
from nplm_tui.tui.shell.lessons.figures import FIGURES, FIGURES_OF_A_WORD, figures_in
from nplm_tui.tui.shell.lessons.steps import find_lesson
from nplm_tui.tui.state.state import State
from tests.tui.driving import using

LESSON = """
format_version = 2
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
        settings = user.state
        assert (user.text, settings.pins, settings.seed) == ("The dog is", ("cat",), 7)
        assert settings.sampling == Sampling(temperature=0.5, top_k=3)
        assert f"[/] {{First}} is {best.token}, at {percent(best.probability)}." in user.words
        assert "▶ Change the heat." in user.screen
        await user.press("shift+right")
        assert "Now 0.6. ✓ Change the heat." in user.words


async def test_a_panel_task_waits_for_the_panels_own_key_and_starts_afresh(tiny):
    async with using(tiny, lesson=lesson()) as user:
        await user.press("f2")
        await user.press("down")
        assert "▶ Push a score." in user.screen
        await user.press("right")
        assert "✓ Push a score." in user.screen and "Your own changes" in user.screen
        await user.click_on("F2 Back")
        await user.click_on("F2 Next")
        assert "▶ Push a score." in user.screen and "Your own changes" not in user.screen
        await user.press("ctrl+o")
        assert "This step is in Softmax." in user.screen


async def test_the_next_step_shows_while_the_last_is_still_working(tiny, monkeypatch):
    release = Event()
    async with using(
        tiny, lesson=lesson(LESSON.replace('"Push"', '"Push"\nsay = "{seed} up"'))
    ) as user:
        monkeypatch.setitem(FIGURES, "temperature", lambda _: str(release.wait(30)))
        try:
            await user.press_quickly("shift+right")
            assert "Now …. ✓ Change the heat." in user.words
            await user.press_quickly("f2")
            await user.wait_until(lambda: "2/3 Push" in user.screen, settled=False)
            assert "… up ▶ Push a score." in user.words
            assert "✓" not in user.screen and "Now" not in user.screen
        finally:
            release.set()
        await user.settle()
        assert "1 up ▶ Push a score." in user.words


@pytest.mark.parametrize("ending", [["f4"], ["f2", "enter"]], ids=["ended", "finished"])
async def test_the_users_work_and_teaching_come_back(tiny, ending):
    async with using(tiny, "my own words") as user:
        await user.open("teach", query="mine", taught="cat")
        await user.press("enter")
        own = user.state
        await user.app.lessons.play(lesson(), 2)
        await user.settle()
        assert user.state.model is tiny is not own.model
        await user.press("enter", "ctrl+q")
        assert "Unsaved teaching" in user.screen
        await user.press("escape", *ending)
        assert user.state is own and user.view.ID == "teach" and "3/3" not in user.screen


@pytest.mark.parametrize("key", ["f4", "shift+f2"])
async def test_teaching_that_is_cut_short_reaches_no_other_state(tiny, monkeypatch, key):
    release, teach = Event(), type(tiny).teach
    monkeypatch.setattr(type(tiny), "teach", lambda *given: release.wait(30) and teach(*given))
    async with using(tiny) as user:
        await user.app.lessons.play(lesson(), 2)
        await user.settle()
        try:
            await user.press_quickly("enter", key)
            await user.wait_until(lambda: "3/3" not in user.screen, settled=False)
        finally:
            release.set()
        await user.settle()
        assert user.state.model is tiny and "New here?" not in user.screen


async def test_a_switch_of_model_ends_the_lesson_and_loses_nothing(tiny, bare):
    async with using(tiny, "my own words", seed=9) as user:
        await user.press("shift+left", *" too")
        work = user.state.work
        await user.app.lessons.play(lesson())
        user.view.post_message(user.view.Switch(bare.path))
        await user.wait_until(lambda: user.state.path == bare.path)
        assert "1/3" not in user.screen and user.state.pins == ()
        assert user.state.by_model[tiny.path].work == work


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
    text = f'format_version = 2\n[[steps]]\ntitle = "{"t" * 80}"\nsay = "{"word " * 99}end"'
    async with using(tiny, size=(60, 20), lesson=lesson(text)) as user:
        await user.wait_until(lambda: "word end" in user.screen)
        assert "1/1 ttt" in user.screen and "F2 Finish" in user.screen


async def test_keys_go_on_working_when_a_step_crowds_the_view_out(tiny):
    text = f"""format_version = 2
        [[steps]]
        title = "Full"
        say = "{"word " * 99}end"
        task = "{"task " * 15}"
        view = "softmax"
        focus = "panel"
        text = "{"The cat is walking. " * 30}"
    """
    async with using(tiny, size=(60, 20), lesson=lesson(text)) as user:
        await user.press("]", "f4")
        assert user.state.playing is None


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
    state = State.opening(tiny, 5, text + " ", Sampling(top_k=1))
    figures = figures_in("".join(f"{{{name}}}" for name in expected), state)
    assert {":".join(filter(None, key)): each for key, each in figures.items()} == expected
