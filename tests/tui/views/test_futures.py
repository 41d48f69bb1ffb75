from nplm_tui.display import percent
from nplm_tui.tui.state.state import State
from nplm_tui.tui.views.futures import STORY, FuturesView
from tests.tui.driving import using

TEXT = "The cat is"


def samples(model, text=TEXT, seed=1, **settings):
    ending = {"sentences": STORY.sentences, "preset": "raw"}
    return model.generate(text, STORY.tokens, seed, samples=5, **ending, **settings).samples


async def finished(user):
    await user.wait_until(lambda: user.view.own.is_complete)
    return user.view.own.futures


async def test_the_futures_are_the_commands_samples_with_their_chances(tiny):
    async with using(tiny) as user:
        await user.click_on("Futures")
        for future, sample in zip(await finished(user), samples(tiny), strict=True):
            assert future.text == sample.text
            typical = percent(sample.probability ** (1 / len(future.tokens)))
            assert typical in user.line_with(f"Seed {sample.seed}:")
            await user.press("down")
            assert sample.text.replace("\n", " ¶ ").strip() in user.words


async def test_enter_or_a_click_adopts_one_and_undo_takes_it_back(tiny):
    second, third = samples(tiny)[1:3]
    async with using(tiny) as user:
        await user.press("ctrl+o")
        await finished(user)
        await user.press("down", "enter")
        assert user.text == TEXT + second.text
        assert user.state.draft.generated == ((len(TEXT), len(user.text)),)
        await user.press("ctrl+z")
        await finished(user)
        await user.pilot.click(user.view, offset=(5, 7))
        await user.settle()
        await user.press(" ", "n")
        assert user.text == f"{TEXT}{third.text} n"


async def test_they_start_again_when_the_text_the_temperature_or_the_seed_changes(tiny):
    async with using(tiny, "The cat") as user:
        await user.open("futures")
        await user.press(*" isx", "backspace", "pageup")
        before = await finished(user)
        assert [each.text for each in before] == [s.text for s in samples(tiny, temperature=1.1)]
        await user.press("tab", "right")
        after = await finished(user)
        assert not {each.seed for each in before} & {each.seed for each in after}


async def test_writing_stops_while_another_view_is_open(tiny, monkeypatch):
    monkeypatch.setattr("nplm_tui.tui.views.futures.STEPS_PER_SECOND", 2)
    async with using(tiny) as user:
        await user.open("futures")
        view = user.view
        assert view.is_playing
        await user.open("next-word")
        assert not view.is_playing and not view.own.is_complete
        monkeypatch.setattr("nplm_tui.tui.views.futures.STEPS_PER_SECOND", 500)
        await user.open("futures")
        assert (await finished(user))[0].text == samples(tiny)[0].text


def test_they_start_again_when_something_else_has_been_taught(tiny):
    state = State.opening(tiny, 1, TEXT)
    first = FuturesView.changed(state.teaching(state.context, 5), is_complete=True)
    second = first.without_last_step().teaching(state.context, 6)
    assert FuturesView.own_in(first).is_complete and not FuturesView.own_in(second).is_complete
