"""A program in a real pseudo-terminal, timed from the outside. Linux only."""

import fcntl
import os
import pty
import re
import select
import struct
import subprocess
import termios
import time
from pathlib import Path

QUIET = 0.08  # seconds without output after which the screen counts as painted


class Terminal:
    def __init__(self, command: list[str], ready: bytes, state: str) -> None:
        self._screen, inside = pty.openpty()
        fcntl.ioctl(inside, termios.TIOCSWINSZ, struct.pack("HHHH", 24, 80, 0, 0))
        environment = os.environ | {
            "TERM": "xterm-256color",
            "XDG_STATE_HOME": state,
            "COLUMNS": "80",
            "LINES": "24",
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

    def press(self, keys: str) -> float:
        """Seconds from a key to the last byte of the painting that follows."""
        began = painted = time.perf_counter()
        os.write(self._screen, keys.encode())
        while select.select([self._screen], [], [], 0.5 if keys and painted == began else QUIET)[0]:
            os.read(self._screen, 1 << 16)
            painted = time.perf_counter()
        return painted - began

    def peak_megabytes(self) -> float:
        status = Path(f"/proc/{self._process.pid}/status").read_text()
        return int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) * 1024 / 1e6

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        os.close(self._screen)
