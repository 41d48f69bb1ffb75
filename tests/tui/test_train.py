import subprocess
import sys
from pathlib import Path

from nplm_tui.tui.views.train.dashboard import dashboard
from nplm_tui.tui.views.train.process import Training
from tests.support import story
from tests.tui.driving import using


async def test_training_in_the_app_and_opening_the_result(tiny):
    Path("book.txt").write_text("\n".join(story(60)), encoding="utf-8")
    async with using(tiny) as user:
        await user.open("your-text", watch="cat")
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
        await user.open("your-text", files="absent.txt")
        await user.press("s")
        await user.wait_until(lambda: not user.app.pages.view.training.running)
        await user.press("o")
        assert "Cannot read absent.txt" in user.screen and "no trained model" in user.notices


async def test_without_pytorch_the_tab_gives_the_install_command(tiny, monkeypatch):
    monkeypatch.setattr("nplm_tui.tui.views.train.own_text.find_spec", lambda _: None)
    async with using(tiny) as user:
        await user.open("your-text")
        assert "make train-setup" in user.screen


def test_the_app_does_not_import_pytorch():
    check = "import sys, nplm_tui.cli, nplm_tui.tui.app; print('torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", check], text=True) == "False\n"


def test_what_the_reader_decided_stays_in_sight_and_names_no_option():
    training = Training(Path("mine.safetensors"))
    training.hear("Note: a.txt: joined wrapped lines. (--paragraphs lines.)\n")
    training.hear('{"event": "step", "step": 1}')
    shown = [each.plain for each in dashboard(training, 76, 20)]
    assert shown == ["Note: a.txt: joined wrapped lines."]
