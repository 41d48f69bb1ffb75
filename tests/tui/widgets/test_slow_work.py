from threading import Event

import pytest

from nplm_tui.tui.views.softmax import SCORES, SoftmaxView
from tests.tui.driving import using


@pytest.fixture
def held(monkeypatch):
    """A Softmax that waits to be released, with a list of the scores that it began to draw."""
    release, begun, draw = Event(), [], SoftmaxView.draw

    def wait(state, own, room):
        begun.append(state[SCORES])
        assert release.wait(60)
        return draw(state, own, room)

    monkeypatch.setattr(SoftmaxView, "draw", staticmethod(wait))
    yield release, begun
    release.set()


async def test_typing_goes_on_and_only_the_newest_request_waits(tiny, held):
    release, begun = held
    async with using(tiny) as user:
        await user.app.main.open("softmax")
        await user.wait_until(lambda: begun, settled=False)
        await user.press_quickly("shift+tab", *"2 1 0")
        await user.wait_until(lambda: "2 1 0" in user.screen, settled=False)
        await user.wait_until(lambda: "working…" in user.screen, settled=False)
        release.set()
        await user.wait_until(lambda: "Softmax of your scores" in user.screen)
        assert begun == ["", "2 1 0"] and "working…" not in user.screen


async def test_an_error_from_the_worker_is_shown_in_the_frame(tiny):
    async with using(tiny) as user:
        await user.open("softmax", scores="1")
        assert "Type 2 to" in user.screen


async def test_a_key_of_the_views_waits_for_the_picture_that_it_acts_on(tiny):
    async with using(tiny, "The cat is king in the barn") as user:
        await user.open("surprise")
        for key in ("left", "left", "left", "enter"):
            user.app.simulate_key(key)
        await user.settle()
        assert user.text == f"The cat is {tiny.predict('The cat is').candidates[0].token}"
