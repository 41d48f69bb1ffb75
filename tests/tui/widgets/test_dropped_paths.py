from pathlib import Path

import pytest

from nplm_tui.tui.widgets.inputs import paths_starting, typed_paths
from tests.tui.driving import using


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("my notes.txt", ["my notes.txt"]),
        (r"my\ notes.txt ", ["my notes.txt"]),
        (r"my\ notes.txt Ann\'s\;\ 2.txt ", ["my notes.txt", "Ann's; 2.txt"]),
        ("'my notes.txt' 'b.txt' ", ["my notes.txt", "b.txt"]),
        (r"my\ notes.txt ; b.txt", ["my notes.txt", "b.txt"]),
        ("Ann's; 2.txt", ["Ann's; 2.txt"]),
        ("b.txt; not here.txt", ["b.txt", "not here.txt"]),
        (" ", []),
    ],
)
def test_files_are_found_however_they_were_typed_or_dropped(text, names):
    for name in ("my notes.txt", "Ann's; 2.txt", "b.txt"):
        Path(name).touch()
    assert typed_paths(text) == [Path(name) for name in names]


def test_a_dropped_path_is_in_the_list_to_choose_from():
    Path("my books").mkdir()
    assert paths_starting(r"my\ books") == paths_starting("'my books'") == ["my books/"]
    assert paths_starting("my books/") == []


async def test_a_dropped_path_names_a_file_to_save(tiny):
    async with using(tiny) as user:
        await user.press("ctrl+s")
        await user.answer(r"my\ notes.txt ")
        assert Path("my notes.txt").read_text() == "The cat is\n"
