from threading import Event

import pytest

from nplm_tui.language_model import LanguageModel
from tests.tui.driving import using


@pytest.fixture
def held(monkeypatch):
    """Senses that wait to be released, with a list of the queries that were begun."""
    release, begun, senses = Event(), [], LanguageModel.senses

    def wait(model, query):
        begun.append(query)
        assert release.wait(60)
        return senses(model, query)

    monkeypatch.setattr(LanguageModel, "senses", wait)
    yield release, begun
    release.set()


async def test_typing_goes_on_and_only_the_newest_request_is_painted(tiny, held, monkeypatch):
    release, begun = held
    async with using(tiny) as user:
        await user.app.main.open("senses", typing=True)
        view, painted = user.app.pages.view, []
        paint = view.paint
        monkeypatch.setattr(view, "paint", lambda *given: painted.append(given[0]) or paint(*given))
        await user.wait_until(lambda: begun, settled=False)
        await user.press_quickly(*"dog")
        await user.wait_until(lambda: "dog" in user.line_with("  Word "), settled=False)
        assert "working…" in user.screen
        release.set()
        await user.wait_until(lambda: "Two groups near dog" in user.screen)
        assert begun == ["bank", "dog"] and [each.query for each in painted] == ["dog"]


async def test_an_error_from_the_worker_is_shown_in_the_frame(tiny, held):
    release, begun = held
    async with using(tiny) as user:
        user.fill(query="")
        await user.app.main.open("senses")
        await user.wait_until(lambda: begun, settled=False)
        release.set()
        await user.settle()
        assert "Type a word" in user.screen and "working…" not in user.screen


async def test_the_bars_are_ready_before_the_next_frame_even_in_a_wide_terminal(tiny):
    async with using(tiny, size=(160, 48)) as user:
        user.workspace.prompt.type("The cat is walking in the")
        best = tiny.predict(user.text).candidates[0].token
        assert f"▸ {best} " in user.screen and f"similar to {best}" in user.screen
        assert tiny.neighbors(best).neighbors[0].word in user.screen.split("similar to")[1]


@pytest.fixture
def held_teaching(monkeypatch):
    release, teach = Event(), LanguageModel.teach
    monkeypatch.setattr(LanguageModel, "teach", lambda *given: release.wait(60) and teach(*given))
    yield release
    release.set()


async def test_keys_work_during_a_gradient_step_and_no_step_is_lost(tiny, held_teaching):
    async with using(tiny) as user:
        await user.open("teach", taught="king")
        await user.press_quickly("enter", "enter", "enter", "u", "ctrl+l")
        await user.wait_until(lambda: user.text == "", settled=False)
        assert user.workspace.model is tiny
        held_teaching.set()
        await user.settle()
        twice = tiny.teach("The cat is", "king")[0].teach("The cat is", "king")[0]
        assert user.workspace.model.predict("The cat is") == twice.predict("The cat is")


async def test_a_step_never_lands_on_another_model(tiny, bare, held_teaching):
    async with using(tiny) as user:
        await user.open("teach", taught="king")
        user.app.pages.view.action_teach()
        user.app.pages.view.action_teach()
        user.workspace.models.switch(bare)
        held_teaching.set()
        await user.settle()
        assert user.workspace.model is bare and not user.workspace.models.taught
