"""From the bytes that a terminal sends to Textual's events, whatever those bytes are."""

import re
from codecs import getincrementaldecoder
from collections.abc import Iterator

from textual import events
from textual.message import Message

from nplm_tui.tui.widgets.internals import key_parser

PASTE_START, PASTE_END = b"\x1b[200~", b"\x1b[201~"
PASTE_PATIENCE = 3.0  # seconds of silence, after which the end of a paste counts as lost
_OLD_MOUSE_REPORT = re.compile(rb"\x1b\[M(...)", re.DOTALL)
_CUT_SHORT = re.compile(rb"\x1b\[(M.{0,2}|2|20|200|)\Z", re.DOTALL)  # either of the two


class InputDecoder:
    """Textual's parser, spared what it gets wrong.

    It would take the escapes in a paste for keys, and an old-style mouse report for UTF-8.
    """

    def __init__(self) -> None:
        self._parser = key_parser()
        self._decode = getincrementaldecoder("utf-8")("replace").decode
        self._unread = bytearray()
        self._in_paste = False

    def feed(self, data: bytes) -> Iterator[Message]:
        searched = max(len(self._unread) - len(PASTE_END), 0)
        self._unread += data
        while (marker := PASTE_END if self._in_paste else PASTE_START) in self._unread[searched:]:
            yield from self._take(self._unread.index(marker))
            del self._unread[: len(marker)]
            self._in_paste, searched = not self._in_paste, 0
        if not self._in_paste:
            cut = _CUT_SHORT.search(self._unread)
            yield from self._take(cut.start() if cut else len(self._unread))

    def idle(self, seconds: float) -> Iterator[Message]:
        """What follows from so long a silence: a lone escape, for one, was the Esc key."""
        if not self._in_paste or seconds > PASTE_PATIENCE:
            yield from self._take(len(self._unread))
            self._in_paste = False
        yield from self._parser.tick()

    def _take(self, count: int) -> Iterator[Message]:
        data = bytes(self._unread[:count])
        del self._unread[:count]
        if self._in_paste:
            yield events.Paste(data.decode(errors="replace").replace("\0", ""))
            return
        for character in self._decode(_OLD_MOUSE_REPORT.sub(_in_new_style, data)):
            try:
                yield from self._parser.feed(character)
            except (ValueError, ArithmeticError):  # an escape with impossible numbers in it
                self._parser = key_parser()


def _in_new_style(report: re.Match[bytes]) -> bytes:
    """From a byte for each number to digits: xterm's modes 1000 and 1006."""
    buttons, x, y = (max(byte - 32, 0) for byte in report[1])
    is_release = buttons & 0b1100011 == 3  # of which button, the old style does not say
    return b"\x1b[<0;%d;%dm" % (x, y) if is_release else b"\x1b[<%d;%d;%dM" % (buttons, x, y)
