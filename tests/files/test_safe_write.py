import os
from pathlib import Path

import pytest

from nplm_tui.errors import FileError
from nplm_tui.files.paths import typed_path, user_path
from nplm_tui.files.safe_write import check_writable, drafts_of, replacing, write_text
from tests.support import needs_escapes, needs_links, needs_modes

FILE = Path("a [1].txt")


def test_two_writers_of_one_path_each_write_it_whole():
    with replacing(FILE) as first:
        first.write(b"first")
        with replacing(FILE) as second:
            second.write(b"second")
        assert FILE.read_bytes() == b"second"
    assert FILE.read_bytes() == b"first" and list(Path().iterdir()) == [FILE]


def test_what_a_killed_writer_left_is_cleared_later():
    with replacing(FILE):
        (name,) = drafts_of(FILE)
    name.touch()
    os.utime(name, (0, 0))
    write_text(FILE, "text")
    assert list(Path().iterdir()) == [FILE]


@needs_modes
def test_a_file_is_private_from_its_first_byte_even_over_a_public_one():
    FILE.touch(0o644)
    with replacing(FILE):
        assert drafts_of(FILE)[0].stat().st_mode & 0o777 == 0o600
    assert FILE.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("target_exists", [True, False])
@needs_links
def test_a_link_is_written_through(target_exists):
    Path("far").mkdir()
    if target_exists:
        Path("far/real.txt").touch()
    FILE.symlink_to("far/real.txt")
    write_text(FILE, "text")
    assert FILE.is_symlink() and Path("far/real.txt").read_text() == "text"


def test_a_folder_that_cannot_be_written_is_tried_once(monkeypatch):
    tries = []

    def denied(name, *_):
        tries.append(name)
        raise PermissionError(13, "Permission denied")

    with monkeypatch.context() as patch, pytest.raises(FileError, match="Permission denied"):
        patch.setattr("os.open", denied)
        check_writable(FILE)
    assert len(tries) == 1


def test_the_longest_name_can_be_written():
    write_text(Path("😀" * 63), "text")
    assert Path("😀" * 63).read_text() == "text"


def test_a_tilde_is_the_home_folder(cli, tiny):
    Path("m").write_bytes(tiny.path.read_bytes())
    assert cli("export", "--format=word2vec", "--out=~/v.txt", "--model=~/m").status == 0
    assert cli("score", "~/v.txt", "--model=~/m").status == 0


@pytest.mark.parametrize(
    "typed",
    [
        "it's my (1).txt",
        pytest.param(r"it\'s\ my\ \(1\).txt ", marks=needs_escapes),  # macOS Terminal
        pytest.param(r"'it'\''s my (1).txt' ", marks=needs_escapes),  # GNOME Terminal
        '"it\'s my (1).txt"',  # Windows Terminal
    ],
)
def test_a_dropped_path_is_unquoted(typed):
    assert typed_path(typed) == Path("it's my (1).txt")


@needs_escapes
def test_a_name_that_exists_is_taken_as_it_is():
    Path(r"a\b").touch()
    assert typed_path(r"a\b") == Path(r"a\b")


@pytest.mark.parametrize("name", [None, 3, b"a", "a\0", "\ud800"])
def test_what_cannot_be_a_path_is_refused(name):
    with pytest.raises(FileError):
        user_path(name)
