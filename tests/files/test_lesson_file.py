"""Lesson files that would cost too much to parse, or would garble the screen."""

from pathlib import Path

import pytest

from nplm_tui.errors import FileError
from nplm_tui.files.lesson_file import read_lesson
from tests.files.reading import SAMPLES

START = 'format_version = 1\n[[steps]]\ntitle = "A"\n'
HUGE = "0x" + "f" * 5000


def lesson(text):
    Path("a.toml").write_text(START + text, "utf-8")
    return read_lesson(Path("a.toml"), lambda step: None)


@pytest.mark.parametrize("part", ["a.", '"a".', "'a' . ", '"\\"".'])
@pytest.mark.parametrize("form", ["{}a = 1", "[{}a]", "[[{}a]]", "x = {{ y = 1, {}a = 1 }}", "{}"])
def test_a_key_of_many_parts_is_refused_unparsed(part, form):
    with pytest.raises(FileError, match="key of over 32 parts in line 4"):
        lesson(form.format(part * 20_000))


@pytest.mark.parametrize(
    "line",
    [f"seed = {HUGE}", f"settings = {{ top_k = {HUGE} }}", f"[[steps]]\ntitle = {HUGE}"],
    ids=range(3),
)
def test_a_huge_number_is_refused(line):
    with pytest.raises(FileError, match="over 100 digits"):
        lesson(line)
    assert lesson(f"seed = {2**64}").steps[0].seed == 2**64


def test_odd_characters_are_taken_out():
    first, second = read_lesson(SAMPLES / "odd-characters.toml", lambda step: None).steps
    assert (first.text, second.fields) == ("a  b", {"query": "a b"})
    (step,) = lesson('say = "a\\uFFFE."\ntext = "a\\nb"\npins = ["a\\u2028b", "a\\tb"]').steps
    assert (step.say, step.text, step.pins) == ("a.", "a\nb", ("a b",))
