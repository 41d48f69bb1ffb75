import re
from pathlib import Path

from rich.cells import cell_len

from nplm_tui.display import percent
from nplm_tui.tui.views import FIELDS, VIEWS
from tests.tui.driving import using


def best(model, text, **settings):
    return model.predict(text, **settings).candidates[0]


async def test_the_bars_follow_the_keys(tiny):
    async with using(tiny, "The cat") as user:
        await user.press(*" is")
        top = best(tiny, "The cat is")
        assert percent(top.probability) in user.line_with(f"▸ {top.token} ")
        assert "Context window: The cat is " in user.screen


async def test_the_text_box_grows_to_hold_its_text_and_shrinks_again(tiny):
    async with using(tiny, "First " + "the cat is walking " * 20 + "last") as user:
        assert all(each in user.screen for each in ("First the", "walking last", "all others"))
        await user.press("ctrl+l")
        assert user.app.main.editor.size.height == 1


async def test_picking_a_bar_and_undoing(tiny):
    first, second = tiny.predict("The cat is").candidates[:2]
    async with using(tiny, "The cat is ") as user:
        await user.press("tab", "down", "enter")
        assert user.text == f"The cat is {second.token}"
        await user.press("ctrl+z")
        await user.click_on(first.token)
        assert user.text == f"The cat is {first.token}"


async def test_a_half_typed_word_is_completed(tiny):
    async with using(tiny, "the cat is walki") as user:
        assert "completions of “walki”" in user.screen and "▸ walking" in user.screen
        await user.press("ctrl+n")
        assert user.text == "the cat is walking"
        await user.press("ctrl+z", "ctrl+g", "escape")
        assert user.text.startswith("the cat is walking")


async def test_a_paragraph_is_the_commands_and_replays_and_undoes_in_one_step(tiny):
    async with using(tiny) as user:
        for key in ("ctrl+g", "ctrl+r"):
            await user.press(key)
            await user.watch()
            assert (
                user.text == "The cat is" + tiny.generate("The cat is", seed=1, preset="raw").text
            )
            assert "Seed 1 " in user.screen
        assert user.state.draft.generated == ((10, len(user.text)),)
        await user.press("ctrl+z")
        assert user.text == "The cat is"


async def test_escape_stops_and_a_resize_does_not(tiny, monkeypatch):
    monkeypatch.setattr("nplm_tui.tui.shell.streamer.TOKENS_PER_SECOND", 2)
    async with using(tiny) as user:
        await user.press("ctrl+g")
        await user.pilot.resize_terminal(40, 12)
        await user.wait_until(lambda: user.text != "The cat is")
        assert "60×20" in user.screen and user.app.streamer.is_streaming
        await user.pilot.resize_terminal(160, 48)
        await user.wait_until(lambda: "60×20" not in user.screen)
        await user.press("escape")
        assert not user.app.streamer.is_streaming and "all others" in user.screen


async def test_any_text_is_shown_as_text(tiny):
    text = "[/] [bold]x $x a\x1b[2Jb\x00c\x9b café 人生 🙂"
    async with using(tiny, "") as user:
        await user.paste(text)
        assert user.text == text
        for view_id in VIEWS:
            await user.open(view_id, **dict.fromkeys(FIELDS, text))
            assert all(
                cell_len(line) == 80 and line.isprintable() for line in user.screen.splitlines()
            )
        await user.open("next-word")
        assert text.replace("\x1b", "␛").replace("\x00", "␀").replace("\x9b", "␦") in user.screen


async def test_a_long_paste_is_kept_and_can_be_copied_and_saved(tiny, system_clipboard):
    text = "The dog is sleeping.\r" * 5_000
    async with using(tiny, "") as user:
        await user.paste(text)
        await user.press("T", "ctrl+y", "ctrl+s")
        await user.answer("saved.txt")
        assert user.app.clipboard == user.text == text.replace("\r", "\n") + "T"
        assert system_clipboard == [user.text]
        assert Path("saved.txt").read_text() == user.text + "\n"
        assert user.app.main.editor.text == user.text
        await user.press("ctrl+l", "ctrl+s")
        await user.answer("saved.txt")
        assert "exists" in user.screen
        await user.press("escape", "ctrl+z")
        assert len(user.text) < Path("saved.txt").stat().st_size == len(text) + 2


async def test_pins_follow_probability_and_rank(tiny):
    async with using(tiny, "the cat is") as user:
        await user.press("tab", "*")
        await user.answer("river")
        (river,) = tiny.predict("the cat is", words=["river"]).words
        assert re.search(
            f"{percent(river.probability)} +rank {river.rank:,}", user.line_with("◆ river")
        )


async def test_choosing_another_word_leaves_a_branch(tiny):
    async with using(tiny, "The cat is king in the barn") as user:
        await user.open("surprise")
        await user.press("left", "left", "left")
        assert "[king]" in user.screen and "Perplexity" in user.screen
        await user.press("enter")
        chosen = f"The cat is {best(tiny, 'The cat is').token}"
        assert user.text == chosen
        await user.press("/")
        assert user.text == "The cat is king in the barn"
        await user.press("/")
        assert user.text == chosen


async def test_softmax_steps_on_typed_scores(tiny):
    async with using(tiny) as user:
        await user.open("softmax", scores="2 1 0")
        assert "Z = 11.11" in user.screen and "66.5%" in user.line_with("7.39")
        assert "e^1.00 ≈ 2.72 times" in user.screen
        await user.press("right", "right")
        assert "Esc resets" in user.screen and "+17.9" in user.line_with("▸")
        await user.press("escape")
        assert "Z = 11.11" in user.screen and "Esc resets" not in user.screen


async def test_softmax_keeps_its_figures_in_line_and_hides_no_small_one(tiny):
    async with using(tiny) as user:
        await user.open("softmax", scores="4.84 4.3 -20")
        rows = [user.line_with(f"word {n} ") for n in (1, 2, 3)]
        ends = {
            row.index(exp) + len(exp)
            for row, exp in zip(rows, ["126.5", "73.7", "2.06e-9"], strict=True)
        }
        assert len(ends) == 1 and not re.search(r"[\d%][█▏▎▍▌▋▊▉]", user.screen)


async def test_softmax_takes_a_centre_word(tiny):
    best = tiny.company("cat").candidates[0]
    async with using(tiny) as user:
        await user.open("softmax", scores="cat")
        assert "found around “cat”" in user.screen
        assert percent(best.probability) in user.line_with(f"▸ {best.token} ")


async def test_compare_says_when_both_texts_end_in_one_word(tiny):
    async with using(tiny) as user:
        await user.open("compare", second="Now the hen is")
        assert "Both end in “is”" in user.screen
        await user.open("compare", second="I am a")
        top = best(tiny, "I am a")
        assert re.search(rf"│ +{top.token} .* {percent(top.probability)}", user.screen)
        assert "Both end" not in user.screen


async def test_a_question_or_another_language_gets_one_quiet_line(english):
    hints = {
        "What is the capital of France": "cannot answer questions",
        "Can you help me?": "cannot answer questions",
        "Je suis allé au marché hier ": "only continues English text",
        "我想去公园": "only continues English text",
        "When we reached the top of the hill, ": "New here?",
        '"Who is there?" asked the giraffe ': "New here?",
    }
    async with using(english) as user:
        for text, hint in hints.items():
            await user.press("ctrl+a")
            await user.paste(text)
            assert user.text == text and hint in user.screen.splitlines()[-2]
