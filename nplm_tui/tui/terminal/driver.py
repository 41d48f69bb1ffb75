"""Textual's driver for Linux and macOS, made to end the app when its terminal goes."""

import io
import os
import select
import signal
import sys
import time
from contextlib import suppress
from typing import Any

from textual.drivers.linux_driver import LinuxDriver

from nplm_tui.tui.terminal.decoder import InputDecoder

POLL = 0.05  # seconds


class PosixDriver(LinuxDriver):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        assert sys.__stdout__ is not None
        screen = _Screen(sys.__stdout__.fileno(), "w", closefd=False)
        self._file = io.TextIOWrapper(io.BufferedWriter(screen), "utf-8", "replace")
        # Where a terminal has no size, the app would guess another, and redraw for ever.
        self._size = self._get_terminal_size()
        # These outlast the event loop, so that a second signal cannot cut the last save short.
        for closing in (signal.SIGHUP, signal.SIGTERM, signal.SIGINT):
            signal.signal(closing, lambda *_: self._end_app())

    def run_input_thread(self) -> None:
        decoder, last_heard = InputDecoder(), time.monotonic()
        while not self.exit_event.is_set():
            if not select.select([self.fileno], [], [], POLL)[0]:
                messages = decoder.idle(time.monotonic() - last_heard)
            elif data := self._read():
                messages, last_heard = decoder.feed(data), time.monotonic()
            else:  # under `make`, or any parent that keeps the signal, this is the only sign
                self._end_app()
                return
            for message in messages:
                self.process_message(message)

    def _read(self) -> bytes:
        """Nothing, if the terminal has gone."""
        with suppress(OSError):
            return os.read(self.fileno, 1 << 16)
        return b""

    def _end_app(self) -> None:
        with suppress(RuntimeError):  # it has ended already
            self._loop.call_soon_threadsafe(self._app.exit)


class _Screen(io.FileIO):
    """An error here would end Textual's writing thread, and leave the app waiting for it."""

    def write(self, data: Any) -> int:
        with suppress(OSError):
            return super().write(data)
        return len(data)
