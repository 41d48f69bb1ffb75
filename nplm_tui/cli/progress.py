"""A progress bar on standard error, for work that turns out to take more than a moment."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event, Thread

from nplm_tui.display import visible

DELAY_SECONDS = 0.7  # quicker work shows no bar, and does not wait for Rich's import
FRAME_SECONDS = 0.1


class Bar:
    """What the bar shows. Setting it costs nothing, whether or not it is on screen."""

    def __init__(self, label: str) -> None:
        self.begin(label)

    def begin(self, label: str) -> None:
        """A new stage, whose length is not known yet."""
        self.label, self.figures = label, ""
        self.share: float | None = None

    def advance(self, share: float, figures: str = "") -> None:
        self.share, self.figures = share, figures


@contextmanager
def progress(label: str, *, shown: bool = True) -> Iterator[Bar]:
    """Print results after this block. Within it, `say` writes above the bar."""
    bar, over = Bar(label), Event()
    if not (shown and sys.stderr.isatty()):
        yield bar
        return
    drawing = Thread(target=_draw, args=(bar, over), daemon=True)
    drawing.start()
    try:
        yield bar
    finally:
        over.set()
        drawing.join()


def _draw(bar: Bar, over: Event) -> None:
    if over.wait(DELAY_SECONDS):
        return
    from rich.console import Console
    from rich.progress import (
        BarColumn,
        Progress,
        TaskProgressColumn,
        TextColumn,
        TimeRemainingColumn,
    )

    display = Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(bar_width=24),
        TaskProgressColumn(),
        TimeRemainingColumn(compact=True),
        TextColumn("{task.fields[figures]}", markup=False),
        console=Console(stderr=True, soft_wrap=True),
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
    )
    try:
        with display:
            label = None
            while not over.is_set():
                if label != bar.label:  # a new task, so that the time left is this stage's
                    for task in display.task_ids:
                        display.remove_task(task)
                    task = display.add_task(visible(label := bar.label), total=None, figures="")
                total = None if bar.share is None else 1
                display.update(
                    task, total=total, completed=bar.share, figures=bar.figures, refresh=True
                )
                over.wait(FRAME_SECONDS)
    except OSError:  # the terminal has gone, which is no reason to stop the work
        pass
