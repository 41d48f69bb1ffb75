"""The app in a real terminal, from a key to the last byte of its result."""

import shutil
import statistics
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import cycle
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.speed import table
from benchmarks.speed.inputs import CONTEXTS, texts
from benchmarks.terminal import Terminal
from nplm_tui import load
from nplm_tui.files.model_file import bundled_path
from nplm_tui.tui.views import HOME, TABS

EMPTY_APP = """
from textual.app import App
from textual.widgets import TextArea

class Empty(App):
    def compose(self):
        yield TextArea("ready")

Empty().run()
"""
SENTENCE = " river and talked about the old days until the moon rose over the hills"
NEXT_TAB, NEXT_VIEW, PALETTE, ENTER = "\x14", "\x0f", "\x10", "\r"
ARROWS = "\x1b[C", "\x1b[B", "\x1b[D", "\x1b[A"
LARGE = 160, 48
QUIET = 0.2  # seconds without output, after which a view counts as open


def measure() -> None:
    table.heading("The app, beside an empty Textual app")
    starts = [(_first_paint(True), _first_paint(False)) for _ in range(7)]
    ours, peer = map(statistics.median, zip(*starts, strict=True))
    table.times("first bars on screen", ours, peer)

    words = max(CONTEXTS)
    contexts = {"": [], f" after {words} words": ["--context", next(texts(load(), words))]}
    with _started(ours=False) as empty:
        for name, options in contexts.items():
            with _started(*options) as app:
                ours, peer = np.nanpercentile(_in_turn(app, 3 * SENTENCE, empty), 95, axis=0)
                table.times(f"key to paint{name}, 95th percentile", ours, peer)
        with _started() as app:
            for tab in TABS:
                for place, view in enumerate(tab.views):
                    if view.ID != HOME:
                        opening = app.press(NEXT_VIEW if place else NEXT_TAB, QUIET)
                        table.times(
                            f"opening {view.ID}, to its last frame, beside a key", opening, peer
                        )
            _measure_memory(app, empty.peak_megabytes())
    measure_atlas()


def _measure_memory(app: Terminal, peer: float) -> None:
    """The app has been through every view, and is in the last."""
    table.megabytes("peak memory, after every view", app.peak_megabytes(), peer)
    for key in (NEXT_VIEW, NEXT_VIEW):  # to Teach
        app.press(key, QUIET)
    for steps in (10, 90):
        for _ in range(steps):
            app.press(ENTER, QUIET)
        table.megabytes(f"  and {steps} more steps of Teach", app.peak_megabytes(), peer)
    app.press("-", QUIET)
    with TemporaryDirectory() as folder:
        copy = shutil.copy(bundled_path(), folder)  # a bundled model would not be read again
        for times in (2, 8):
            for keys in times * (PALETTE, "Choose a model", ENTER, "\t", copy, ENTER):
                app.press(keys, 2 * QUIET)
            table.megabytes(
                f"  and {times} more openings of a second model", app.peak_megabytes(), peer
            )


def measure_atlas() -> None:
    table.heading("The Atlas at 160×48, beside a key in Next word")
    with _started(size=LARGE) as atlas, _started(size=LARGE) as next_word:
        atlas.press(NEXT_TAB, QUIET)
        atlas.press(NEXT_VIEW, QUIET)
        # Each zoom is visited for the first time, and a square is walked there.
        keys = [key for zoom in "+++++-----" for key in (zoom, *ARROWS)]
        times = np.array(_in_turn(atlas, keys, next_word))
        is_zoom, peer = np.isin(keys, ["+", "-"]), np.nanmedian(times[:, 1])
        table.times("a key that moves it, median", np.nanmedian(times[~is_zoom, 0]), peer)
        table.times("a key that zooms it, median", np.nanmedian(times[is_zoom, 0]), peer)
        table.times("the slowest zoom", np.nanmax(times[is_zoom, 0]), peer)


@contextmanager
def _started(
    *options: str, ours: bool = True, size: tuple[int, int] = (80, 24)
) -> Iterator[Terminal]:
    arguments = ["-m", "nplm_tui", "--seed", "1", *options] if ours else ["-c", EMPTY_APP]
    with TemporaryDirectory() as state:
        ready = b"all others" if ours else b"eady"
        terminal = Terminal([sys.executable, *arguments], ready, state, size)
        try:
            yield terminal
        finally:
            terminal.close()


def _first_paint(ours: bool) -> float:
    with _started(ours=ours) as terminal:
        return terminal.first_paint


def _in_turn(app: Terminal, keys: Sequence[str], peer: Terminal) -> list[tuple[float, float]]:
    """The peer types a sentence, a key after each of the app's, to share any busy spell."""
    return [(app.press(key), peer.press(other)) for key, other in zip(keys, cycle(SENTENCE))]
