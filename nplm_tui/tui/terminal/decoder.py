"""From the bytes that a terminal sends to Textual's events, whatever those bytes are."""

import re
from codecs import getincrementaldecoder
from collections.abc import Iterator

from textual import events
from textual._ansi_sequences import ANSI_SEQUENCES_KEYS, IGNORE_SEQUENCE
from textual._xterm_parser import XTermParser
from textual.message import Message

PASTE_START, PASTE_END = b"\x1b[200~", b"\x1b[201~"
PASTE_PATIENCE = 3.0  # seconds of silence, after which the end of a paste counts as lost
_OLD_MOUSE_REPORT = re.compile(rb"\x1b\[M(...)", re.DOTALL)
_COMPOSED_TEXT = re.compile(rb"\x1b\[[\d:]*;[\d:]*;(\d{1,7}(?::\d{1,7})+)u")  # from an input method
_CUT_SHORT = re.compile(rb"\x1b\[(M.{0,2}|[\d;:]*)\Z", re.DOTALL)  # any of those


class InputDecoder:
    """Textual's parser, spared what it gets wrong.

    It would take the escapes in a paste for keys, and an old-style mouse report for UTF-8. It
    gives up on an escape after 32 characters, which an input method passes with five letters.
    """

    def __init__(self) -> None:
        self._parser = _key_parser()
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
        data = _COMPOSED_TEXT.sub(_as_utf8, _OLD_MOUSE_REPORT.sub(_in_new_style, data))
        for character in self._decode(data):
            try:
                yield from self._parser.feed(character)
            except (ValueError, ArithmeticError):  # an escape with impossible numbers in it
                self._parser = _key_parser()


def _key_parser() -> XTermParser:
    """Textual's own, which would read Alt and the top row as a Mac does: Alt+2 would type ™."""
    for sequence, meaning in ANSI_SEQUENCES_KEYS.items():
        if len(sequence) == 2 and sequence[0] == "\x1b" and isinstance(meaning, str):
            ANSI_SEQUENCES_KEYS[sequence] = IGNORE_SEQUENCE  # type: ignore[index]
    return XTermParser()


def _as_utf8(composed: re.Match[bytes]) -> bytes:
    """The text of a key in kitty's protocol, which is code points with colons between them."""
    points = map(int, composed[1].split(b":"))
    return "".join(chr(each) for each in points if 32 <= each <= 0x10FFFF).encode(errors="ignore")


def _in_new_style(report: re.Match[bytes]) -> bytes:
    """From a byte for each number to digits: xterm's modes 1000 and 1006."""
    buttons, x, y = (max(byte - 32, 0) for byte in report[1])
    is_release = buttons & 0b1100011 == 3  # of which button, the old style does not say
    return b"\x1b[<0;%d;%dm" % (x, y) if is_release else b"\x1b[<%d;%d;%dM" % (buttons, x, y)
