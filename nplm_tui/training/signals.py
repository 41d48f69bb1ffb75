"""Stopping a run on request, at a point where it can be saved."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event, current_thread, main_thread


@contextmanager
def stop_requests() -> Iterator[Event]:
    """Ctrl+C, `kill` or a closed terminal lets the step finish and the run be saved."""
    stop = Event()
    wanted = [signal.SIGINT, signal.SIGTERM]
    if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # nohup
        wanted.append(signal.SIGHUP)
    if current_thread() is not main_thread():  # where Python allows no handlers
        wanted = []
    before = {s: signal.signal(s, lambda *_: stop.set()) for s in wanted}
    try:
        yield stop
    finally:
        for each, handler in before.items():
            signal.signal(each, handler)
