"""A run in a process of its own, so that the app never waits for PyTorch.

The parent pickles a `TrainingConfig` into the child's standard input, and the child pickles
what happens onto its standard output. The child saves and stops when its input is closed. The
parent closes it to ask for a stop, and the system does if the parent is killed. A signal would
serve for neither: a killed parent sends none, and on Windows the child could not catch it.
"""

import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from threading import Thread

from nplm_tui.errors import Message, NplmError, TrainingError, redirect_notes
from nplm_tui.training.config import TrainingConfig
from nplm_tui.training.report import Event


class TrainingProcess:
    def __init__(self, config: TrainingConfig) -> None:
        self._is_stopping = False
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],  # -P keeps the user's folder off the path
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        assert self._process.stdin is not None
        pickle.dump(config, self._process.stdin)
        self._process.stdin.flush()

    def events(self) -> Iterator[Event | Message]:
        """Yield the run's events, its notes and any error, until the process ends."""
        with self._process as process, suppress(EOFError, pickle.UnpicklingError):
            assert process.stdout is not None
            while True:
                yield pickle.load(process.stdout)
        if process.returncode and not self._is_stopping:
            yield TrainingError(f"The trainer ended suddenly, with status {process.returncode}.")

    def stop(self) -> None:
        assert self._process.stdin is not None
        self._is_stopping = True
        self._process.stdin.close()


def _child() -> None:
    # The pipes are moved aside. A library's printing would spoil the output, and on Windows
    # waiting on standard input itself would block every library that is loading.
    from_parent, to_parent = os.dup(0), os.fdopen(os.dup(1), "wb")
    for standard in (0, 1):
        os.dup2(os.open(os.devnull, os.O_RDWR), standard)
    config = pickle.load(os.fdopen(from_parent, "rb", closefd=False))

    def stop_when_closed() -> None:
        os.read(from_parent, 1)
        signal.raise_signal(signal.SIGTERM)  # a run that has begun saves first

    def send(event: Event | Message) -> None:
        with suppress(OSError):  # the parent has gone, and the run must still be saved
            to_parent.write(pickle.dumps(event))
            to_parent.flush()

    Thread(target=stop_when_closed, daemon=True).start()
    from nplm_tui.training.run import train

    try:
        with redirect_notes(send), suppress(KeyboardInterrupt):
            train(config, send, previews=True)
    except NplmError as error:
        send(error)
    except Exception as error:  # the parent shows no traceback
        send(TrainingError(f"The trainer failed with {error!r}."))


if __name__ == "__main__":
    _child()
