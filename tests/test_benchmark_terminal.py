import pytest

pytest.importorskip("termios")

from benchmarks.terminal import WORKING, is_working


def test_a_placeholder_stands_until_its_own_row_is_painted_again():
    placeholder = b"\x1b[5;1Hold bars\x1b[20;1H " + WORKING
    assert is_working(placeholder)
    assert is_working(placeholder + b"\x1b[3;9Ha cursor")
    assert not is_working(placeholder + b"\x1b[5;1Hnew bars\x1b[20;1Ha caption")
