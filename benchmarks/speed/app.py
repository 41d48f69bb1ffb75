"""The app in a real terminal, from a key to the last byte of its result."""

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
NEXT_TAB, NEXT_VIEW = "\x14", "\x0f"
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
                        table.times(f"opening {view.ID}, beside a key", opening, peer)
            table.megabytes("peak memory", app.peak_megabytes(), empty.peak_megabytes())


@contextmanager
def _started(*options: str, ours: bool = True) -> Iterator[Terminal]:
    arguments = ["-m", "nplm_tui", "--seed", "1", *options] if ours else ["-c", EMPTY_APP]
    with TemporaryDirectory() as state:
        terminal = Terminal([sys.executable, *arguments], b"all others" if ours else b"eady", state)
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
