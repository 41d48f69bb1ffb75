import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from textual.geometry import Size

from nplm_tui.core.network.shape import Shape
from nplm_tui.errors import Hint, Message, Option
from nplm_tui.files.model_file import Evaluation, write_model
from nplm_tui.training.origin import fingerprint
from nplm_tui.training.report import Report, Summary
from nplm_tui.tui.app import NplmApp
from nplm_tui.tui.state.state import State
from nplm_tui.tui.views.training_run import Run, dashboard, smoothed
from tests.support import story
from tests.tui.driving import User, using

HISTORY = [{"step": 20 * n, "loss": 5 - n / 4, "valid_perplexity": 300 / (n + 1)} for n in range(9)]


def write(name, lines):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text("\n".join(lines), encoding="utf-8")
    return name


def write_earlier_run(model, name, text):
    training = {"history": HISTORY, "valid_perplexity": 33.3, "vocabulary_size": 400}
    training |= {"parent": None, "text_fingerprint": fingerprint([Path(text)])}
    write_model(Path(name), replace(model.stored, training=training))


def halfway(earlier):
    history = tuple(Evaluation(20 * n, 5 - n / 3, 300 / (n + 1) ** 1.3) for n in range(5))
    summary = Summary(Shape(5, 64, 128, True, True, True), 400, None, history, 37.0)
    report = Report("evaluation", 80, 160, 3.67, 9000, 12, True, 37.0, "The cat is [b]in the barn.")
    report = replace(report, neighbors={"cat": ["dog", "fox"], "zebra": []})
    return Run(Path("book-2.safetensors"), earlier).after(summary).after(report)


async def stopped_after(user, step):
    def is_past():
        return (run := user.view.own.run) and run.is_saved and run.report.step > step

    await user.wait_until(is_past, settled=False)
    await user.press_quickly("escape")
    await user.wait_until(lambda: not user.view.own.run.is_running)
    return user.view.own.run


async def test_a_run_is_set_up_stopped_resumed_and_opened(tiny):
    pytest.importorskip("torch")
    write("book.txt", story(40))
    async with using(tiny) as user:
        await user.open("your-text", watch="cat")
        await user.press("enter", "right", "down", "down", "right", "right", "down", "right")
        await user.press("right", "down", "right", "down", "right", "right", "enter")
        first = await stopped_after(user, 0)
        assert all(each in user.words for each in ("stopped", "Near cat", "→ Resume", "can recite"))

        await user.press("escape", "enter")  # from the form, a question offers to resume
        assert "book.safetensors has an unfinished run on this text" in user.words
        await user.press("enter")
        second = await stopped_after(user, first.report.step)
        steps = [step for step, _ in second.losses]
        assert steps == sorted(steps) and steps[0] == 0 and second.summary.history[1:]

        await user.press("enter")
        await user.wait_until(lambda: user.state.model.name == "book")
        assert user.state.model.network.shape == Shape(2, 8, 0, True, True, True, memory=False)
        await user.open("your-text")
        await user.press("escape")
        assert "book.txt" in user.line_with("Text") and "8" in user.line_with("Vector size")


async def test_the_trainers_refusal_is_shown_and_nothing_can_be_opened(tiny):
    pytest.importorskip("torch")
    async with using(tiny) as user:
        await user.open("your-text", files=write("few.txt", ["uno dos tres cuatro cinco seis."]))
        await user.press("enter")
        await user.wait_until(lambda: not user.view.own.run.is_running)
        assert "too little text" in user.words and "Open the model" not in user.screen


async def test_the_start_follows_the_kind_of_text_until_the_user_picks_one(tiny):
    english = write("a/english.txt", ["It was the best part of the day, and we had all of it."])
    others = {
        "french.txt": ["Il faisait beau ce matin, et nous avions toute la journée devant nous."],
        "list.txt": ["the end", "of it", "to be"],
    }
    async with using(tiny) as user:
        for name, lines in others.items():
            await user.open("your-text", files=write(name, lines))
            assert "Random weights" in user.line_with("Start from")
        await user.open("your-text", files="a")
        assert "The English model" in user.line_with("Start from")
        await user.press("right")
        await user.open("your-text", files=english)
        assert "Random weights" in user.line_with("Start from")


async def test_a_folder_is_browsed_and_a_passage_is_shown_as_it_is_read(tiny):
    write("picture.png", ["text"])
    write("posts/a.jsonl", ['{"id": 1, "text": "A [b]cat\\u0021"}'])
    async with using(tiny) as user:
        await user.open("your-text")
        assert "picture" not in user.screen
        await user.press("enter", "enter")
        assert "A [b]cat!" in user.line_with("It reads") and "{" not in user.screen


async def test_only_runs_on_this_text_are_compared_and_none_is_replaced_unasked(tiny):
    write_earlier_run(tiny, "book.safetensors", write("book.txt", story(5)))
    write_earlier_run(tiny, "other.safetensors", write("other.txt", story(6)))
    write("book-2.resume.safetensors", ["not a run"])
    async with using(tiny) as user:
        await user.open("your-text", files="book.txt")
        assert user.line_with("1 book").split()[3:7] == ["random", "3", "16", "24"]
        assert "1 other" not in user.screen and "2 other" not in user.screen
        assert "Saves to book-3.safetensors" in user.screen
        await user.open("your-text", out="other")
        await user.press("enter")
        assert "other.safetensors exists, and will be replaced" in user.words


def test_smoothing_flattens_noise_and_keeps_the_first_loss():
    points = [(step, 9 if step == 0 else 4 + step % 2) for step in range(100)]
    values = [value for _, value in smoothed(points)]
    assert values[0] == 9 and values[30:] == pytest.approx([4.5] * 70, abs=0.1)


def test_what_the_reader_decided_is_shown_and_names_no_option():
    hint = Hint(Option("paragraphs", "lines"), "keeps them apart")
    run = Run(Path("a"), {}).after(Message("Note: a.txt: joined wrapped lines.", hint))
    shown = [each.plain for each in dashboard(run, Size(76, 20))]
    assert shown == ["a.txt: joined wrapped lines.", "Starting…"]


async def test_without_pytorch_it_says_how_to_install_it(tiny, monkeypatch):
    monkeypatch.setattr("nplm_tui.training.installing.find_spec", lambda _: None)
    async with using(tiny) as user:
        await user.open("your-text")
        assert "Training needs PyTorch" in user.words


def test_the_app_does_not_import_pytorch():
    check = "import sys, nplm_tui.cli, nplm_tui.tui.app; print('torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", check], text=True) == "False\n"


@pytest.mark.parametrize("size", [(80, 24), (160, 48)], ids=["small", "large"])
@pytest.mark.parametrize("stage", ["form", "run"])
def test_picture(snap_compare, tiny, stage, size):
    write_earlier_run(tiny, "book.safetensors", write("book.txt", story(9)))

    async def arrange(pilot):
        user = User(pilot)
        await user.settle()
        await user.open("your-text", files="book.txt")
        await user.press("right")
        if stage == "run":
            user.view.show_run(halfway(user.view.result.earlier))
            await user.settle()

    assert snap_compare(NplmApp(State.opening(tiny, 1, "")), terminal_size=size, run_before=arrange)
