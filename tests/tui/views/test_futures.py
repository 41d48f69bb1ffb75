import pytest

from nplm_tui.display import percent
from nplm_tui.tui.views.predict.continuations import SENTENCES, TOKENS
from tests.tui.driving import using

TEXT = "The cat is"


def samples(model, text=TEXT, seed=1, **settings):
    ending = {"sentences": SENTENCES, "preset": "raw"}
    return model.generate(text, TOKENS, seed, samples=5, **ending, **settings).samples


async def finished(user):
    await user.wait_until(lambda: user.app.pages.view.result.is_complete)
    return user.app.pages.view.result.futures


async def test_the_futures_are_the_commands_samples_with_their_chances(tiny):
    async with using(tiny) as user:
        await user.click_on("Futures")
        for future, sample in zip(await finished(user), samples(tiny), strict=True):
            assert future.text == sample.text
            assert future.probability == pytest.approx(sample.probability, rel=1e-3)
            count, heading = len(future.tokens), user.line_with(f"seed {sample.seed} ")
            assert f"{percent(future.probability ** (1 / count))} per token" in heading
            assert f"{percent(future.probability)} for all {count} " in heading
            assert sample.text.replace("\n", " ¶ ").strip() in user.words


async def test_enter_or_a_click_adopts_one_and_undo_takes_it_back(tiny):
    second, third = samples(tiny)[1:3]
    async with using(tiny) as user:
        await user.press("ctrl+o")
        await finished(user)
        await user.press("down", "enter")
        assert user.text == TEXT + second.text
        assert user.workspace.prompt.draft.generated == ((len(TEXT), len(user.text)),)
        await user.press("ctrl+z")
        await finished(user)
        await user.click_on(f"seed {third.seed} ")
        await user.press(" ", "n")
        assert user.text == f"{TEXT}{third.text} n"


async def test_they_start_again_when_the_text_the_temperature_or_the_seed_changes(tiny):
    async with using(tiny, "The cat") as user:
        await user.open("futures")
        await user.press(*" isx", "backspace", "pageup")
        before = await finished(user)
        assert [each.text for each in before] == [s.text for s in samples(tiny, temperature=1.1)]
        await user.press("right")
        after = await finished(user)
        assert not {each.seed for each in before} & {each.seed for each in after}


async def test_writing_waits_while_another_view_is_open(tiny, monkeypatch):
    monkeypatch.setattr("nplm_tui.tui.views.predict.futures.STEPS_PER_SECOND", 10)
    async with using(tiny) as user:
        await user.open("futures")
        view = user.app.pages.view
        await user.open("next-word")
        await user.pilot.pause(0.5)
        written = view.result
        await user.pilot.pause(0.3)
        assert view.result is written and not written.is_complete
        monkeypatch.setattr("nplm_tui.tui.views.predict.futures.STEPS_PER_SECOND", 500)
        await user.open("futures")
        assert (await finished(user))[0].text == samples(tiny)[0].text


async def test_all_five_are_in_sight_in_the_smallest_terminal(tiny):
    async with using(tiny, "the dog is sleeping, " * 3 + TEXT, size=(60, 20)) as user:
        await user.open("futures")
        assert all(f"seed {each.seed} " in user.screen for each in await finished(user))
