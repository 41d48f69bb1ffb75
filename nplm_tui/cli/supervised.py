"""A command that the app runs for itself, and that stops when its standard input is closed.

The app closes it to ask for a stop, and the system does if the app is killed. A signal would
serve for neither: a killed app sends none, and on Windows the trainer could not catch it.
"""

import os
import signal
import sys
from threading import Thread

from nplm_tui.cli import main


def _stop_at_end_of(pipe: int) -> None:
    os.read(pipe, 1)
    signal.raise_signal(signal.SIGTERM)  # a run that has begun saves first


if __name__ == "__main__":
    # On Windows, waiting on standard input itself would block every library that is loading.
    pipe = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    Thread(target=_stop_at_end_of, args=[pipe], daemon=True).start()
    sys.exit(main())
