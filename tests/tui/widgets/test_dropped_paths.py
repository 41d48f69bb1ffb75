import os
from pathlib import Path

import pytest

from nplm_tui.tui.widgets.inputs import PathSuggester, paths_starting, typed_paths
from tests.support import IS_WINDOWS, needs_escapes
from tests.tui.driving import using


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("my notes.txt", ["my notes.txt"]),
        pytest.param(r"my\ notes.txt ", ["my notes.txt"], marks=needs_escapes),
        pytest.param(
            r"my\ notes.txt Ann\'s\;\ 2.txt ", ["my notes.txt", "Ann's; 2.txt"], marks=needs_escapes
        ),
        ("'my notes.txt' 'b.txt' ", ["my notes.txt", "b.txt"]),
        pytest.param(r"my\ notes.txt ; b.txt", ["my notes.txt", "b.txt"], marks=needs_escapes),
        ('"my notes.txt" b.txt', ["my notes.txt", "b.txt"]),
        ("Ann's; 2.txt", ["Ann's; 2.txt"]),
        ("b.txt; not here.txt", ["b.txt", "not here.txt"]),
        (" ", []),
    ],
)
def test_files_are_found_however_they_were_typed_or_dropped(text, names):
    for name in ("my notes.txt", "Ann's; 2.txt", "b.txt"):
        Path(name).touch()
    assert typed_paths(text) == [Path(name) for name in names]


@pytest.mark.parametrize("text", ["'my books'", pytest.param(r"my\ books", marks=needs_escapes)])
def test_a_dropped_path_is_in_the_list_to_choose_from(text):
    Path("my books").mkdir()
    assert paths_starting(text) == ["my books/"]
    assert paths_starting("my books/") == []


@pytest.mark.parametrize("folder", ["texts/", f"texts{os.sep}", "~/texts/"])
async def test_a_path_is_completed_as_it_was_begun(folder):
    Path("texts").mkdir()
    Path("texts/Novel.txt").touch()
    suggest = PathSuggester().get_suggestion
    assert await suggest(f"{folder}No") == f"{folder}Novel.txt"
    assert await suggest(f"{folder}no") == (f"{folder}Novel.txt" if IS_WINDOWS else None)


async def test_a_dropped_path_names_a_file_to_save(tiny):
    async with using(tiny) as user:
        await user.press("ctrl+s")
        await user.answer("'my notes.txt' ")
        assert Path("my notes.txt").read_text() == "The cat is\n"
