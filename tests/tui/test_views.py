import random
import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from textual.color import Color
from textual.errors import NoWidget
from textual.pilot import OutOfBounds

from nplm_tui.core.network.toy import STEPS as TOY_STEPS
from nplm_tui.display import percent
from nplm_tui.tui.shell.keys import every_action
from nplm_tui.tui.shell.tabs import VIEWS
from nplm_tui.tui.shell.tour import STEPS
from nplm_tui.tui.widgets.plots import Point, scatter
from tests.support import story
from tests.tui.driving import using

SIGNS = {
    "Next word": "all others",
    "Softmax": "Z = ",
    "Compare": "Gain most",
    "Surprise": "perplexity",
    "Neighbours": "Nearest to bank",
    "Map": "of the variance",
    "Company": "÷ Z",
    "Senses": "The nearer group",
    "In context": "is identical",
    "Guess": "Nearest to the guess",
    "Forward pass": "softmax(y)",
    "Score": "= score of",
    "Teach": "unrelated",
    "N-gram": "was seen",
    "The curse": "parameters",
    "Your text": "plain text",
    "Toy language": "withheld",
    "Models": "loaded",
}
MISSING = {
    "Company": "no company head",
    "N-gram": "no n-gram counts",
    "Score": "model has none",
    "Forward pass": "no direct path",
}


@pytest.mark.parametrize(
    ("name", "size"), [("english", (80, 24)), ("english", (160, 48)), ("bare", (80, 24))]
)
async def test_every_view_draws_or_says_what_is_missing(name, size, english, bare):
    async with using(english if name == "english" else bare, size=size) as user:
        for title in VIEWS:
            await user.open(title)
            assert (SIGNS | MISSING if name == "bare" else SIGNS)[title] in user.screen, title


async def test_the_smallest_terminal_keeps_its_figures_whole(english):
    text = "She opened the"
    best = percent(english.predict(text).candidates[0].probability)
    async with using(english, text, size=(60, 20)) as user:
        for title, pattern in {
            "Score": rf"{best} │.*sums to Wx +blanked",
            "Compare": rf"{best} → +[\d.e-]+% │",
            "Softmax": r"entropy now [\d.]+ bits.*ratio [\d.]+ ",
            "N-gram": r"last 2 │\n.*?% +\d+ │",
            "Neighbours": r"cosine │\n[^\n]* 0\.\d\d │",
            "Toy language": r"scrambled[^\n]*P [\d.e-]+%",
            "Forward pass": "7 of 8 tokens.*↓ more",
        }.items():
            await user.open(title)
            assert re.search(pattern, user.screen, re.DOTALL), title


async def test_the_forward_pass_shows_the_network_without_the_filters(tiny):
    async with using(tiny) as user:
        user.workspace.adjust(temperature=2, top_k=1)
        await user.open("Forward pass")
        expected = tiny.predict(user.text, temperature=2).candidates[0]
        assert f"{expected.token} {percent(expected.probability)}" in user.line_with("softmax(β")


async def test_quitting_in_the_tour_asks_about_earlier_teaching(english):
    async with using(english) as user:
        user.workspace.teach("walking")
        await user.press("f2", "ctrl+q")
        assert "Unsaved teaching" in user.screen


async def test_without_colour_the_choice_and_the_changes_still_show(tiny, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    async with using(tiny) as user:
        await user.press("tab", "s", "right")
        assert "▸" in user.line_with("*") and re.search(r"\+\d.*\n.* -\d", user.screen)


async def test_text_stands_out_from_a_light_background(tiny):
    async with using(tiny) as user:
        user.app.theme = "textual-light"
        for title in ("Next word", "Softmax", "Surprise", "Score", "N-gram", "Toy language"):
            await user.open(title, scores="2 1 0")
            for strip in user.app.screen._compositor.render_strips():
                for text, style, _ in strip:
                    if any(map(str.isalnum, text)):
                        ink, paper = (
                            Color.from_rich_color(each).brightness
                            for each in (style.color, style.bgcolor)
                        )
                        assert abs(ink - paper) > 0.3, text


async def test_keys_are_harmless_in_a_terminal_that_starts_too_small(tiny):
    async with using(tiny, size=(40, 12)) as user:
        await user.press("tab", "enter", "n", "p", "t", "ctrl+t", "enter", "enter")
        assert "60×20" in user.screen and user.text == "The cat is"


async def test_from_a_bar_to_its_neighbours_and_a_walk_back(tiny):
    word = tiny.predict("The cat is").candidates[0].token
    nearest = tiny.neighbors(word).neighbors[0]
    async with using(tiny) as user:
        await user.press("tab", "n")
        assert re.search(
            f"{nearest.cosine:.2f} +{nearest.count}", user.line_with(f"▸ {nearest.word}")
        )
        await user.press("enter")
        assert f"Nearest to {nearest.word}" in user.screen
        await user.press("left")
        assert f"Nearest to {word}" in user.screen


async def test_autocomplete_typos_phrases_and_pairs(english):
    async with using(english) as user:
        await user.press("ctrl+t", *"elepha", "right")
        assert "Nearest to elephant" in user.screen
        await user.press("ctrl+l", *"humman")
        assert "Did you mean human?" in user.screen
        await user.press("enter")
        assert "Nearest to human" in user.screen
        await user.open("Neighbours", query="human, Homo sapiens")
        assert f"{english.similarity('human', 'Homo sapiens'):.2f}" in user.line_with("(composed)")


def test_labels_on_one_spot_do_not_overlap():
    lines = scatter([Point(f"word{n}", 0, 0) for n in range(20)], 40, 6)
    assert sorted(" ".join(line.plain for line in lines).split()) == sorted(
        f"•word{n}" for n in range(20)
    )


async def test_switching_a_path_off_stays_in_its_view(tiny):
    top = tiny.predict("The cat is").candidates[0]
    async with using(tiny) as user:
        await user.press("tab", "e")
        assert f"{top.logit:+.2f}" in user.line_with("= score of")
        await user.press("2")
        assert "switched off" in user.screen and percent(top.probability) not in user.line_with("▸")
        await user.open("Next word")
        assert percent(top.probability) in user.line_with("▸")


async def test_teaching_reaches_every_tab_and_undoes_exactly(tiny):
    async with using(tiny) as user:
        await user.open("Teach", taught="king")
        await user.press("enter")
        once = user.workspace.model.network
        await user.press(*["enter"] * 12)
        await user.open("Next word")
        assert "modified" in user.screen and "▸ king" in user.screen
        await user.press("ctrl+q")
        assert "Unsaved teaching" in user.screen
        await user.press("escape")
        await user.open("Teach")
        await user.press("s")
        await user.answer("taught.safetensors")
        await user.press(*"u" * 12)
        assert all(
            np.array_equal(weight, once.weights[name])
            for name, weight in user.workspace.model.network.weights.items()
        )
        await user.press("ctrl+z")
        assert user.workspace.model is tiny and "modified" not in user.screen
        await user.open("Models")
        await user.click_on("taught.safetensors")
        await user.wait_until(lambda: "▸ king" in user.screen)


async def test_pruned_counts_never_say_never_and_the_mix_drives_the_bars(english, tiny):
    async with using(english, "I am a purple sapiens") as user:
        await user.open("N-gram")
        assert "fewer than" in user.line_with("“purple sapiens”")
        assert "never" not in user.screen and "falls back" in user.screen
        await user.press(*["right"] * 10)
        await user.open("Next word")
        assert percent(
            english.predict(user.text, mix=1).candidates[0].probability
        ) in user.line_with("▸")
    async with using(tiny, "cat cat") as user:
        await user.open("N-gram")
        assert "“cat cat” was never seen" in user.screen


async def test_training_in_the_app_and_opening_the_result(tiny):
    Path("book.txt").write_text("\n".join(story(60)), encoding="utf-8")
    async with using(tiny) as user:
        await user.open("Your text", watch="cat")
        await user.click_on("book.txt")
        await user.press("s")
        training = user.app.pages.view.training
        await user.wait_until(lambda: len(training.perplexities) > 3)
        assert all(
            sign in user.screen
            for sign in ("Validation perplexity", "tokens/s", "It writes", "cat ")
        )
        await user.press("escape")
        await user.wait_until(lambda: not training.running)
        await user.press("s", "enter")  # the question offers to resume
        resumed = user.app.pages.view.training
        await user.wait_until(lambda: not resumed.running)
        assert resumed.perplexities[0][0] == training.step and "finished" in user.screen
        await user.press("o")
        await user.wait_until(lambda: "mine · " in user.screen and "all others" in user.screen)


async def test_the_trainers_refusal_is_shown_and_nothing_can_be_opened(tiny):
    async with using(tiny) as user:
        await user.open("Your text", files="absent.txt")
        await user.press("s")
        await user.wait_until(lambda: not user.app.pages.view.training.running)
        await user.press("o")
        assert "Cannot read absent.txt" in user.screen and "no trained model" in user.notices


async def test_without_pytorch_the_tab_gives_the_install_command(tiny, monkeypatch):
    monkeypatch.setattr("nplm_tui.tui.views.train.own_text.find_spec", lambda _: None)
    async with using(tiny) as user:
        await user.open("Your text")
        assert "make train-setup" in user.screen


def test_the_app_does_not_import_pytorch():
    check = "import sys, nplm_tui.cli, nplm_tui.tui.app; print('torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", check], text=True) == "False\n"


async def test_the_whole_tour(english, monkeypatch):
    monkeypatch.setattr("nplm_tui.tui.views.train.toy.SECONDS", 1)
    typing = [" ", "w"]
    answers = [
        typing,
        ["pageup"],
        ["right"],
        ["ctrl+g"],
        ["right"],
        ["enter"],
        typing,
        ["3"],
        ["enter"],
        [*"rock"],
        ["enter"],
    ]
    async with using(english, "my own words") as user:
        for number, (step, keys) in enumerate(zip(STEPS, answers, strict=True), 1):
            await user.press("f2")
            assert (
                f"Tour {number} of {len(STEPS)}" in user.screen and f"▶ {step.ask}" in user.screen
            )
            assert step.tell(user.workspace, user.app.pages.view).split()[-1] in "".join(
                user.screen.splitlines()[-4:-2]
            )
            await user.press(*keys)
            await user.wait_until(lambda step=step: f"✓ {step.ask}" in user.screen)
        await user.wait_until(lambda: user.app.pages.view.toy.step == TOY_STEPS)
        await user.press("f2")
        assert (
            "Tour" not in user.screen
            and user.text == "my own words"
            and user.workspace.model is english
        )


async def test_help_and_the_palette(tiny):
    async with using(tiny) as user:
        await user.press("f1")
        assert "Pin or unpin" in user.screen and "Ctrl+G" in user.screen
        await user.press("escape", "ctrl+p", *"prose preset")
        await user.wait_until(lambda: "Use the prose preset" in user.screen)
        await user.press("enter")
        await user.wait_until(lambda: "preset prose" in user.screen)


async def test_every_action_in_the_palette_runs(bare):
    async with using(bare) as user:
        for each in every_action():
            if each.action != "quit":
                assert await user.app.run_action(each.action), each.title
                await user.pilot.pause()
                while len(user.app.screen_stack) > 1:
                    await user.app.pop_screen()


@pytest.mark.parametrize("name", ["tiny", "bare"])
async def test_random_keys_clicks_and_resizes(name, tiny, bare, monkeypatch):
    monkeypatch.setattr("nplm_tui.tui.views.train.own_text.find_spec", lambda _: None)
    monkeypatch.setattr("textual._wait.SLEEP_GRANULARITY", 0)
    rng = random.Random(name)
    keys = [
        *"snepcutrblmo1234[]+-, é人",
        "cat ",
        "tab",
        "tab",
        "enter",
        "enter",
        "escape",
        "up",
        "down",
        "down",
        "left",
        "right",
        "backspace",
        "pageup",
        "pagedown",
    ]
    keys += ["f2", "f4", "f5", *(f"ctrl+{letter}" for letter in "ttooognzrl")]
    async with using(tiny if name == "tiny" else bare) as user:
        for turn in range(50 * len(VIEWS)):
            if turn % 50 == 0:
                await user.pilot.resize_terminal(80, 24)
                await user.press("escape")
                await user.app.frame.open(list(VIEWS)[turn // 50])
                await user.pilot.pause(0.05)
            roll, key = rng.random(), rng.choice(keys)
            if roll < 0.02:
                await user.pilot.resize_terminal(rng.randrange(50, 130), rng.randrange(17, 40))
                await user.pilot.pause(0.05)
            elif roll < 0.12:
                width, height = user.app.size
                with suppress(NoWidget, OutOfBounds):  # the Pilot's own, just after a resize
                    await user.pilot.click(offset=(rng.randrange(width), rng.randrange(height - 2)))
            else:
                await (user.paste(key) if key == "cat " else user.pilot.press(key))
            assert user.app.is_running and user.app.return_code is None
