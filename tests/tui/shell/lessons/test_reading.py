"""Lesson files as teachers write and save them."""

import re
from pathlib import Path

import pytest

from nplm_tui.files.lesson_file import BUNDLED, STEP_KEYS
from nplm_tui.tui.shell.lessons.choices import limits
from nplm_tui.tui.shell.lessons.figures import FIGURES, FIGURES_OF_A_WORD
from nplm_tui.tui.shell.lessons.steps import FILLED, GOALS, find_lesson
from nplm_tui.tui.views import VIEWS

START = 'format_version = 2\n[[steps]]\ntitle = "One"\n[[steps]]\ntitle = "Two"\n'
FAULTS = {
    'view = "neighbours"': 'Did you mean "neighbors"?',
    'veiw = "map"': 'Did you mean "view"?',
    "say = “Hello”": "straight quotes",
    "say = Hello": "straight quotes",
    'say = "open': "not valid TOML",
    "say = 3": "say must be text",
    f'say = "{"a" * 501}"': "over 500",
    'say = "{best.__class__}"': "no live number",
    'say = "{}"': "no live number",
    'say = "{chance}"': "needs a word",
    'say = "{best:door}"': "takes no word",
    'say = "a { b"': "brace",
    'pins = "door"': "list",
    "pins = [1]": "Each pin",
    'pins = ["a", "b", "c", "d", "e", "f"]': "room for 5",
    "fields = { scores = 2 }": "each field",
    'fields = { files = "/etc" }': "no field that a lesson can fill",
    'fields = { out = "x" }': "no field that a lesson can fill",
    "settings = { temperature = -1 }": "temperature must be",
    "settings = { temperature = nan }": "temperature must be",
    "settings = { temp = 1 }": "no setting",
    'settings = { preset = "hot" }': "preset must be",
    "seed = -1": "seed must be",
    "seed = true": "seed must be",
    'model = "../mine.safetensors"': "no bundled model",
    'until = "never"': "no change to wait for",
    'until = "text"': "needs a task",
    'then = "Done."': "needs an until",
    'focus = "here"': "no focus",
    'view = "map"': "no view",
    "choices = { subject = 1 }": "no choice",
    "choices = { cursor = -1 }": "whole number from 0",
    "choices = { cursor = 1.5 }": "whole number from 0",
    'view = "softmax"\nchoices = { stretch = nan }': "a number from 0",
}


@pytest.mark.parametrize("fault", FAULTS, ids=[fault[:40] for fault in FAULTS])
def test_a_fault_is_named_with_its_step(cli, fault):
    Path("bad.toml").write_text(START + fault + "\n", "utf-8")
    assert cli("--lesson", "bad.toml").refuses("bad.toml, step 2", FAULTS[fault])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "format_version = 2"),
        (b"format_version = 3\nnew = 1", "Upgrade"),
        (b"format_version = 1", "no steps"),
        (b"format_version = 1\n[[step]]", 'Did you mean "steps"?'),
        (b"format_version = 1\nsteps = [1]", "step 1"),
        (b"format_version = 1\n[[steps]]", "needs a title"),
        (b"a = " + b"[" * 5000, "not valid TOML"),
        (b"PK\x03\x04", "Word document"),
        (b"#" * 1_000_001, "1 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_is_no_lesson_is_refused(cli, content, cause):
    Path("bad.toml").write_bytes(content)
    assert cli("--lesson", "bad.toml").refuses("bad.toml", cause)


def test_a_name_is_a_bundled_lesson_unless_a_file_has_it(cli):
    assert cli("--lesson", "softmx").refuses('Did you mean "softmax"?')
    assert cli("--lesson", "gone.toml").refuses("Cannot read gone.toml")
    assert cli("--lesson", "tour", "predict", "a").refuses("--lesson")
    Path("tour").mkdir()
    assert find_lesson(Path("tour")).title == "The tour"
    Path("softmax").write_text(START)
    assert len(find_lesson(Path("softmax")).steps) == 2


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_file_saved_on_windows_reads_the_same(encoding):
    say = "Le modèle préfère déjà ce mot, même après la fenêtre."
    text = f'{START}say = "{say}"\ntext = """\nOne.\nTwo"""\n'
    Path("mine.toml").write_text(text, encoding, newline="\r\n")
    step = find_lesson(Path("mine.toml")).steps[1]
    assert (step.say, step.text) == (say, "One.\nTwo")


def test_the_teachers_page_names_all_that_a_lesson_can_and_its_example_opens():
    page = (Path(__file__).parents[4] / "docs/teachers.md").read_text("utf-8")
    quoted = set(re.findall(r"`\{?([\w-]+)", page))
    assert {*BUNDLED, *STEP_KEYS, *GOALS, *FILLED, *FIGURES, *FIGURES_OF_A_WORD} <= quoted
    assert {*VIEWS, *(name for view in VIEWS.values() for name in limits(view))} <= quoted
    Path("doors.toml").write_text(re.search(r"```toml\n(.*?)```", page, re.DOTALL)[1], "utf-8")
    assert len(find_lesson(Path("doors.toml")).steps) == 2
