"""Toy language and Teach."""

import gc
import weakref

import pytest

import nplm_tui
from nplm_tui.core.words.substitutes import substitutes, swappable
from nplm_tui.display import factor, percent
from nplm_tui.tui.state.state import State
from tests.tui.driving import using


def chance(model, text="The cat is", word="king"):
    return model.predict(text, 0, word).words[0].probability


async def test_the_toy_learns_one_sentence_and_then_runs_on(tiny, monkeypatch):
    monkeypatch.setattr("nplm_tui.tui.views.toy.FRAMES_PER_SECOND", 500)
    async with using(tiny) as user:
        await user.open("toy")
        await user.press("right")
        for guess in user.view.own.toy.last.guesses[:-1]:
            assert f"{1 - guess.chance:.2f}" in user.line_with(f"│ {guess.best:8}{guess.word:8}")
        await user.press("enter")
        await user.wait_until(lambda: user.view.own.toy.steps > 10)
        await user.press("enter")
        assert f"step {user.view.own.toy.steps} of" in user.screen and not user.view.is_playing


async def test_a_burst_of_steps_is_all_taken_and_shown_beside_similar_texts(tiny):
    context, (king,) = tiny.reader.read("The cat is"), tiny.predictor.tokens_of("king")
    expected = tiny
    for _ in range(3):
        expected, _ = expected.teach(context, king)
    async with using(tiny) as user:
        await user.open("teach", taught="king")
        await user.press_quickly("enter", "enter", "enter")
        await user.settle()
        assert chance(user.state.model) == chance(expected) and "(taught)" in user.screen
        for swapped in swappable(tiny.predictor, context)[:2]:
            found = substitutes(tiny.predictor, expected.network, context, swapped, king, 3)
            nearest = found.listed[1]
            assert factor(nearest.change.gain) in user.line_with(f"   {nearest.cosine:.2f} ")
            assert factor(found.median_gain) in user.line_with("the median word")
            await user.press("/")
        await user.open("teach", other="by the")
        assert percent(chance(expected, "by the"), 7) in user.line_with("│ by the")


async def test_teaching_is_undone_and_saved(tiny, tmp_path):
    async with using(tiny) as user:
        await user.open("teach", taught="king")
        await user.press("enter", "enter", "ctrl+z", "ctrl+s")
        once = chance(tiny.teach("The cat is", "king")[0])
        await user.answer(str(tmp_path / "taught"))
        saved = nplm_tui.load(tmp_path / "taught.safetensors")
        assert chance(saved) == pytest.approx(once, rel=1e-4)
        assert saved.info().training["taught_steps"] == 1 and not user.state.has_unsaved_teaching
        await user.press("-")
        assert user.state.model is tiny


def test_a_step_that_ends_after_a_switch_goes_to_the_parked_model(tiny, bare):
    before = State.opening(tiny, 1, "The cat is")
    after = before.teaching(before.context, 5)
    state = before.switched_to(State.opening(bare)).with_teaching(before, after)
    back = state.switched_to(state.by_model[before.path])
    assert state.model is bare and back.model is after.model and back.has_unsaved_teaching


def test_only_the_latest_steps_keep_what_undoes_them_and_none_keeps_a_model(tiny, monkeypatch):
    monkeypatch.setattr("nplm_tui.tui.state.state.QUICK_UNDO", 2)
    state, chances, models = State.opening(tiny, 1, "The cat is"), [], []
    (king,) = tiny.predictor.tokens_of("king")
    for _ in range(5):
        chances.append(chance(state.model))
        state = state.teaching(state.context, king)
        models.append(weakref.ref(state.model.network))
    gc.collect()
    assert [each() is not None for each in models] == [False] * 4 + [True]
    assert [each.outcome is not None for each in state.taught] == [False] * 3 + [True] * 2
    for expected in reversed(chances):
        state = state.without_last_step()
        assert chance(state.model) == pytest.approx(expected, rel=1e-4)
    assert state.model is tiny
