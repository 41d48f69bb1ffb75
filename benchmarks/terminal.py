"""A program in a real pseudo-terminal, timed from the outside. Linux only."""

import fcntl
import math
import os
import pty
import re
import select
import struct
import subprocess
import termios
import time
from pathlib import Path

QUIET = 0.06  # seconds without output after which the screen counts as painted
UNANSWERED = 1  # seconds after which a key counts as one that paints nothing
LONGEST = 30  # seconds that an answer may take
WORKING = "working…".encode()  # the caption over an old result, while the new one is computed
_MOVE = re.compile(rb"\x1b\[(\d+);\d+H")  # to a row and a column


def is_working(output: bytes) -> bool:
    """Does any row, as it was last painted, say that the app is still working?"""
    _, *parts = _MOVE.split(output)
    rows = dict(zip(parts[::2], parts[1::2], strict=True))
    return any(WORKING in row for row in rows.values())


class Terminal:
    def __init__(
        self, command: list[str], ready: bytes, state: str, size: tuple[int, int] = (80, 24)
    ) -> None:
        columns, lines = size
        self._screen, inside = pty.openpty()
        fcntl.ioctl(inside, termios.TIOCSWINSZ, struct.pack("HHHH", lines, columns, 0, 0))
        environment = os.environ | {
            "TERM": "xterm-256color",
            "XDG_STATE_HOME": state,
            "COLUMNS": str(columns),
            "LINES": str(lines),
        }
        began = time.perf_counter()
        self._process = subprocess.Popen(
            command, stdin=inside, stdout=inside, stderr=inside, env=environment
        )
        os.close(inside)
        output = b""
        while ready not in output:
            output += os.read(self._screen, 1 << 16)
        self.first_paint = time.perf_counter() - began
        self.press("")

    def press(self, keys: str, quiet: float = QUIET) -> float:
        """Seconds to the last byte of the result, and not of a placeholder. NaN if none came."""
        while self._read(0):  # such as a cursor that has blinked since
            pass
        output, began = b"", time.perf_counter()
        painted = began
        os.write(self._screen, keys.encode())
        while time.perf_counter() - began < LONGEST:
            if more := self._read(quiet):
                output, painted = output + more, time.perf_counter()
            elif output and not is_working(output):
                return painted - began
            elif not output and time.perf_counter() - began > UNANSWERED * bool(keys):
                return math.nan
        raise TimeoutError(f"No result came after {keys!r}.")

    def _read(self, patience: float) -> bytes:
        is_ready = select.select([self._screen], [], [], patience)[0]
        return os.read(self._screen, 1 << 16) if is_ready else b""

    def peak_megabytes(self) -> float:
        status = Path(f"/proc/{self._process.pid}/status").read_text()
        return int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) * 1024 / 1e6

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        os.close(self._screen)
