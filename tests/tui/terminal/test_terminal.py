"""The bytes that a terminal sends, and the real app in a pseudo-terminal."""

import os
import select
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from textual import events

from nplm_tui.errors import NplmError
from nplm_tui.files.saved_work import read_visits
from nplm_tui.tui.state.state import State
from nplm_tui.tui.terminal.decoder import PASTE_END, PASTE_PATIENCE, PASTE_START, InputDecoder
from nplm_tui.tui.terminal.launch import open_app
from tests.support import nplm

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")


def decoded(*reads):
    decoder = InputDecoder()
    return [event for data in reads for event in decoder.feed(data)]


def test_a_paste_is_one_event_in_its_own_order_wherever_the_reads_divide_it():
    text = "one two \x1b[31mred é\x1b[A\x1b[200~ three"
    data = b"a" + PASTE_START + text.encode() + PASTE_END + b"z"
    for cut in range(3, len(data)):
        before, paste, after = decoded(data[:cut], data[cut:])
        assert (before.key, paste.text, after.key) == ("a", text, "z")


def test_a_paste_that_never_ends_does_not_swallow_the_keyboard():
    decoder = InputDecoder()
    assert not [*decoder.feed(PASTE_START + b"half"), *decoder.idle(0.1)]
    paste, key = *decoder.idle(PASTE_PATIENCE + 1), *decoder.feed(b"\x11")
    assert (paste.text, key.key) == ("half", "ctrl+q")


def test_an_old_style_mouse_report_is_a_mouse_event_and_types_nothing():
    down, up, key = decoded(b"\x1b[M \xc3", b"\xa9\x1b[M#\x82*a")
    assert isinstance(down, events.MouseDown) and (down.x, down.y) == (162, 136)
    assert isinstance(up, events.MouseUp) and (up.x, up.y) == (97, 9)
    assert key.key == "a"


def test_a_byte_that_is_not_utf8_is_marked_and_the_rest_is_read():
    assert "".join(key.character for key in decoded(b"caf\xe9 \xc3", b"\xa9")) == "caf� é"


PARTS = [b"\x1b[", b"\x1b", b"<", b"M", b";", b":", b"u", b"~", b"0", b"99999999", PASTE_START]


@given(st.lists(st.sampled_from([*PARTS, b"\x1b[99999999u"]) | st.binary(min_size=1, max_size=3)))
def test_after_any_bytes_a_key_is_still_a_key(reads):
    decoder = InputDecoder()
    for data in reads:
        list(decoder.feed(data))
    list(decoder.idle(PASTE_PATIENCE + 1))
    assert list(decoder.feed(b"\x1b[A"))[-1].key == "up"


@posix_only
def test_a_locale_that_is_not_utf8_is_told_what_it_needs(tiny, monkeypatch):
    monkeypatch.setattr("locale.getpreferredencoding", lambda do_setlocale: "ISO-8859-1")
    with pytest.raises(NplmError, match=r"ISO-8859-1.*LC_ALL=C\.UTF-8"):
        open_app(State.opening(tiny))


class Terminal:
    """It is not the app's controlling terminal, so closing it sends no signal. It has no size."""

    def __init__(self, command):
        self.screen, inside = os.openpty()
        self.shown = b""
        self.app = subprocess.Popen(command, stdin=inside, stdout=inside, stderr=inside)
        os.close(inside)

    @property
    def saved_texts(self):
        paths = Path.cwd().rglob("work.json")
        return [visit.work.text for path in paths for visit in read_visits(path)]

    def wait_until(self, condition):
        deadline = time.monotonic() + 30
        while not condition():
            assert time.monotonic() < deadline, self.shown[-2000:]
            with suppress(OSError):
                if select.select([self.screen], [], [], 0.02)[0]:
                    self.shown += os.read(self.screen, 1 << 16)


@contextmanager
def opened(command):
    terminal = Terminal(command)
    try:
        terminal.wait_until(lambda: b"all others" in terminal.shown)
        yield terminal
    finally:
        terminal.app.kill()
        terminal.app.wait()


@posix_only
def test_typing_is_saved_unasked_and_the_app_ends_when_its_terminal_goes(tiny):
    with opened(nplm("--model", tiny.path, "--context", "The")) as terminal:
        os.write(terminal.screen, b"\x1b[MC\x82* cat")
        terminal.wait_until(lambda: terminal.saved_texts == ["The cat"])  # safe from kill -9
        os.write(terminal.screen, b" is\x07")  # it is writing, and painting, as the terminal goes
        terminal.wait_until(lambda: b"Stop" in terminal.shown)
        os.close(terminal.screen)
        assert terminal.app.wait(30) == 0
        assert terminal.saved_texts[0].startswith("The cat is")


@posix_only
def test_a_signal_saves_and_gives_the_terminal_back(tiny):
    with opened(nplm("--model", tiny.path, "--context", "Mine")) as terminal:
        terminal.app.send_signal(signal.SIGHUP)
        terminal.wait_until(lambda: b"\x1b[?1049l" in terminal.shown)
        assert terminal.app.wait(30) == 0 and terminal.saved_texts == ["Mine"]


@posix_only
def test_a_crash_saves_and_exits_with_an_error(tiny):
    broken = (
        "from nplm_tui.tui.terminal.decoder import InputDecoder; InputDecoder.feed = None;"
        "import nplm_tui.__main__"
    )
    with opened([sys.executable, "-c", broken, "--model", tiny.path, "--context", "Mine"]) as it:
        os.write(it.screen, b"a")
        it.wait_until(lambda: it.app.poll() is not None)
        assert it.app.returncode == 1 and it.saved_texts == ["Mine"]
