import subprocess
import sys
from pathlib import Path

from nplm_tui.errors import Hint, Message, Option
from nplm_tui.training.checkpoint import unfinished_run
from nplm_tui.tui.views.train.dashboard import Training, dashboard
from nplm_tui.tui.views.train.survey import is_english_prose, readable_paths
from nplm_tui.tui.widgets.plots import graph
from tests.support import story
from tests.tui.driving import using


def write(name, lines):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text("\n".join(lines), encoding="utf-8")
    return name


async def test_training_in_the_app_and_opening_the_result(tiny):
    write("book.txt", story(40))
    async with using(tiny) as user:
        await user.open("your-text")
        await user.click_on("book.txt")
        await user.click_on("The bundled English model")
        await user.click_on("Nothing")
        await user.press("h", "down", "2", "down", "8", "down", "8", "down", "down")
        await user.paste("cat")
        await user.click_on("Start training")
        training = user.app.pages.view.training
        await user.wait_until(lambda: len(training.perplexities) > 1)
        assert all(sign in user.screen for sign in ("perplexity", "It writes", "Near cat", "┤"))
        await user.press("escape")
        await user.wait_until(lambda: not training.running)

        user.fill(files=write("other.txt", story(61)))
        await user.press("s")
        assert "will be replaced" in user.words and "Resume" not in user.screen
        await user.press("escape")
        user.fill(files="book.txt")
        await user.press("s", "enter")  # the question offers to resume
        resumed = user.app.pages.view.training
        await user.wait_until(lambda: not resumed.running)
        assert resumed.perplexities[0][0] == training.report.step and "finished" in user.screen
        assert "holds words of your text and can recite" in user.words
        await user.press("enter")
        await user.wait_until(lambda: "mine · " in user.screen and "all others" in user.screen)
        assert (
            user.workspace.model.network.shape.context,
            user.workspace.model.network.shape.embedding,
        ) == (2, 8)


async def test_the_trainers_refusal_is_shown_and_nothing_can_be_opened(tiny):
    async with using(tiny) as user:
        await user.open("your-text", files="absent.txt")
        await user.press("s")
        await user.wait_until(lambda: not user.app.pages.view.training.running)
        await user.press("o")
        assert "Cannot read absent.txt" in user.screen and "no trained model" in user.notices


async def test_the_starting_point_follows_the_kind_of_text(tiny):
    texts = {
        "The bundled English": ["It was the best part of the day, and we had all of it to come."],
        "Nothing": ["Il faisait beau ce matin, et nous avions toute la journée devant nous."],
    }
    async with using(tiny) as user:
        for start, lines in [*texts.items(), *texts.items()]:
            await user.open("your-text", files=write(f"{len(start)}.txt", lines))
            assert start in user.line_with("Start from")


async def test_a_starting_point_picked_before_the_text_stays(tiny):
    async with using(tiny) as user:
        await user.open("your-text")
        await user.click_on("The bundled English model")
        await user.press("down", "enter")
        await user.open("your-text", files=write("a.txt", ["It was the best of all of them."]))
        assert "Nothing" in user.line_with("Start from") and "writes far better" in user.words


def test_a_list_of_english_words_is_not_prose_and_a_folder_is_looked_into(tiny):
    assert (
        is_english_prose([Path(write("a/b/list.txt", ["the end", "of it", "to be"]))], tiny)
        is False
    )
    assert is_english_prose([Path("a")], tiny) is False
    assert is_english_prose([Path("absent.txt"), Path("-")], tiny) is None


def test_only_what_can_be_read_is_listed():
    for name in ("a.png", "pictures/b.png", "books/old/c.txt", "d.csv", "e.txt.gz"):
        write(name, ["text"])
    Path("empty.txt").touch()
    assert readable_paths("") == ["d.csv", "e.txt.gz", "books/"]


async def test_a_size_out_of_range_is_refused_by_its_name_in_the_form(tiny):
    async with using(tiny) as user:
        await user.open("your-text", files=write("list.txt", ["ann", "bob"]))
        await user.press("h", "down", "9", "9", "enter")
        assert "Window must be a whole number from 1 to 64" in user.notices
        assert user.app.pages.view.training is None


def test_a_damaged_run_is_not_offered():
    write("mine.resume.safetensors", ["not a run"])
    assert unfinished_run(Path("mine.safetensors"), [Path(write("a.txt", ["text"]))]) is None


async def test_the_form_shows_a_passage_as_it_is_read(tiny):
    async with using(tiny) as user:
        await user.open(
            "your-text", files=write("a.jsonl", ['{"id": 1, "text": "A [b]cat\\u0021"}'])
        )
        assert "A [b]cat!" in user.line_with("It reads") and "{" not in user.screen


def test_a_graph_has_its_range_and_its_steps_on_the_axes():
    rows = [each.plain for each in graph([(0, 1000), (50, 10)], 200, 30, 6, logarithmic=True)]
    assert [row[:6] for row in rows[::2]] == ["1,000┤", "  100┤", " 10.0┤"]
    assert rows[-1].endswith("step 200") and {len(row) for row in rows} == {30}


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
    hint = Hint(Option("paragraphs", "lines"), "keeps them apart")
    training.update(Message("Note: a.txt: joined wrapped lines.", hint))
    shown = [each.plain for each in dashboard(training, 76, 20)]
    assert shown == ["a.txt: joined wrapped lines.", "Starting…"]
