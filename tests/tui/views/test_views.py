import re

import numpy as np
import pytest
from rich.cells import cell_len
from textual.color import Color

from nplm_tui.core.predict.sampling import Sampling
from nplm_tui.display import percent
from nplm_tui.tui.shell.tabs import VIEWS
from nplm_tui.tui.widgets.plots import Point, scatter
from tests.conftest import trained
from tests.support import story
from tests.tui.driving import using


@pytest.fixture
def pruned(corpus):
    return trained(corpus, "pruned", "--epochs", "1", "--most-counts", "500")


SIGNS = {
    "next-word": "all others",
    "futures": "ways to go on",
    "softmax": "Z = ",
    "compare": "More likely",
    "surprise": "Perplexity",
    "neighbors": "Nearest to bank",
    "map": "of the variance",
    "company": "÷ Z",
    "senses": "The nearer group",
    "in-context": "is identical",
    "guess": "Nearest to the guess",
    "forward-pass": "softmax(y)",
    "score": "= its score",
    "teach": "at first",
    "n-gram": "was seen",
    "your-text": "Start training",
    "toy": "withheld",
    "models": "in use",
}
MISSING = {
    "company": "no company head",
    "n-gram": "no n-gram counts",
    "score": "direct Wx none",
    "forward-pass": "no direct path",
}


@pytest.mark.parametrize(
    ("name", "size"), [("tiny", (80, 24)), ("tiny", (160, 48)), ("bare", (80, 24))]
)
async def test_every_view_draws_or_says_what_is_missing(name, size, tiny, bare):
    async with using(tiny if name == "tiny" else bare, size=size) as user:
        user.fill(left="The cat is in the bank", right="Now the hen is by the bank")
        for title in VIEWS:
            await user.open(title)
            assert (SIGNS | MISSING if name == "bare" else SIGNS)[title] in user.screen, title


async def test_the_smallest_terminal_keeps_its_figures_whole(tiny):
    text = "The cat is"
    best = percent(tiny.predict(text).candidates[0].probability)
    async with using(tiny, text, size=(60, 20)) as user:
        for title, pattern in {
            "score": rf"{best} │.*= its score +[-+][\d.]+ .*hidden [-+][\d.]+ ",
            "compare": rf"{best} → +[\d.<]+% +│",
            "softmax": r"entropy is [\d.]+ bits.*ratio of .* = [\d.]+",
            "n-gram": r"last 2 +│\n.*?% +\d+ +│",
            "neighbors": r"cosine │\n[^\n]* 0\.\d\d │",
            "toy": r"scrambled[^\n]*P ([\d.]+%|1 in \d)",
            "forward-pass": r"window.*softmax",
        }.items():
            await user.open(title)
            assert re.search(pattern, user.screen, re.DOTALL), title


async def test_the_forward_pass_shows_the_network_without_the_filters(tiny):
    async with using(tiny) as user:
        user.workspace.settings.use_sampling(Sampling(temperature=2, top_k=1))
        await user.open("forward-pass")
        expected = tiny.predict(user.text, temperature=2).candidates[0]
        assert f"{expected.token} {percent(expected.probability)}" in user.line_with("softmax(β")


async def test_without_colour_the_choice_and_the_changes_still_show(tiny, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    async with using(tiny) as user:
        await user.press("tab", "s", "right")
        assert "▸" in user.line_with("*") and re.search(r"\+\d.*\n.* -\d", user.screen)


async def test_text_stands_out_from_a_light_background(tiny):
    async with using(tiny) as user:
        user.app.theme = "textual-light"
        for title in ("next-word", "softmax", "surprise", "score", "n-gram", "toy"):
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


async def test_autocomplete_typos_phrases_and_pairs(tiny):
    async with using(tiny) as user:
        await user.press("ctrl+t", *"gard", "right")
        assert "Nearest to garden" in user.screen
        await user.press("ctrl+l", *"humman")
        assert "Did you mean human?" in user.screen
        await user.press("enter")
        assert "Nearest to human" in user.screen
        await user.open("neighbors", query="human, garden mouse")
        assert f"{tiny.similarity('human', 'garden mouse'):.2f}" in user.line_with("(composed)")


def test_labels_on_one_spot_do_not_overlap():
    lines = scatter([Point(f"word{n}", 0, 0) for n in range(20)], 40, 6)
    assert sorted(" ".join(line.plain for line in lines).split()) == sorted(
        f"•word{n}" for n in range(20)
    )


async def test_switching_a_path_off_stays_in_its_view(tiny):
    top = tiny.predict("The cat is").candidates[0]
    async with using(tiny) as user:
        await user.press("tab", "e")
        assert f"{top.logit:+.2f}" in user.line_with("= its score")
        await user.press("2")
        assert "direct Wx off" in user.screen and percent(top.probability) not in user.line_with(
            "▸"
        )
        await user.open("next-word")
        assert percent(top.probability) in user.line_with("▸")


async def test_teaching_reaches_every_tab_and_undoes_exactly(tiny):
    async with using(tiny) as user:
        await user.open("teach", taught="king")
        await user.press("enter")
        once = user.workspace.model.network
        await user.press(*["enter"] * 12)
        await user.open("next-word")
        assert "modified" in user.screen and "▸ king" in user.screen
        await user.press("ctrl+q")
        assert "Unsaved teaching" in user.screen
        await user.press("escape")
        await user.open("teach")
        await user.press("s")
        await user.answer("taught.safetensors")
        await user.press(*"u" * 12)
        assert all(
            np.array_equal(weight, once.weights[name])
            for name, weight in user.workspace.model.network.weights.items()
        )
        await user.press("ctrl+z")
        assert user.workspace.model is tiny and "modified" not in user.screen
        await user.open("models")
        await user.click_on("taught.safetensors")
        await user.wait_until(lambda: "▸ king" in user.screen)


async def test_pruned_counts_never_say_never_and_the_mix_drives_the_bars(tiny, pruned):
    async with using(pruned, "I am a cat cat") as user:
        await user.open("n-gram")
        assert "fewer than" in user.line_with("“cat cat”")
        assert "never" not in user.screen and "falls back" in user.screen
        await user.press(*["right"] * 10)
        await user.open("next-word")
        assert percent(
            pruned.predict(user.text, mix=1).candidates[0].probability
        ) in user.line_with("▸")
    async with using(tiny, "cat cat") as user:
        await user.open("n-gram")
        assert "never seen" in user.line_with("“cat cat”")


async def test_the_views_of_the_text_take_a_memory_of_several_paragraphs(remembering):
    async with using(remembering, "\n".join(story(8))) as user:
        for view in (
            "next-word",
            "softmax",
            "compare",
            "surprise",
            "forward-pass",
            "score",
            "teach",
        ):
            await user.open(view)
            assert SIGNS[view] in user.screen, view
            assert [cell_len(line) for line in user.screen.splitlines()] == [80] * 24, view
