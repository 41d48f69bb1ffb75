"""The app in an 80×24 terminal, from a key to the last byte of its real result."""

import statistics
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import cycle
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from benchmarks.speed import table
from benchmarks.speed.inputs import CONTEXTS, texts
from benchmarks.terminal import Terminal
from nplm_tui import load
from nplm_tui.tui.shell.tabs import HOME, TABS
from nplm_tui.tui.views.words.query import QUERY
from nplm_tui.tui.widgets.view import Shared, View

EMPTY_APP = """
from textual.app import App
from textual.widgets import TextArea

class Empty(App):
    def compose(self):
        yield TextArea("ready")

Empty().run()
"""
SENTENCE = " river and talked about the old days until the moon rose over the hills"
NEXT_TAB, NEXT_VIEW, CLEAR, LEFT, RIGHT = "\x14", "\x0f", "\x0c", "\x1b[D", "\x1b[C"
QUERIES = "".join(CLEAR + word for word in ["garden", "music", "walking", "winter"])
NO_TYPING = {"futures", "toy", "models"}
LULL = 0.3  # seconds; Futures pauses for less than this while it writes
READING = 2  # seconds that a person spends on the first screen, in which the app warms up


def measure() -> None:
    table.heading("The app, beside an empty Textual app")
    starts = [(_first_paint(True), _first_paint(False)) for _ in range(7)]
    ours, peer = map(statistics.median, zip(*starts, strict=True))
    table.times("first bars on screen", ours, peer, at_most=2.5)

    long_text = next(texts(load(), max(CONTEXTS)))
    with _started(ours=False) as empty:
        with _started() as app:
            ours, peer = np.nanpercentile(_in_turn(app, 3 * SENTENCE, empty), 95, axis=0)
            table.times("key to paint, 95th percentile", ours, peer, at_most=1.4)
            time.sleep(READING)
            table.megabytes("peak memory, warmed up", app.peak_megabytes(), empty.peak_megabytes())
        with _started("--context", long_text) as app:
            ours, peer = np.nanpercentile(_in_turn(app, 3 * SENTENCE, empty), 95, axis=0)
            table.times(f"key to paint after {max(CONTEXTS)} words", ours, peer, at_most=1.4)
        least = empty.peak_megabytes()

    table.heading("Each view, warmed up: the key that opens it, its first key and 95th percentile,")
    table.row("beside the mean and the 95th percentile of keys in Predict")
    with _started() as app, _started() as predict:
        for view, opening in _every_view(app):
            _time_view(view, opening, app, predict)
        table.megabytes("peak memory, after every view", app.peak_megabytes(), least)

    with _started() as app:
        usual = statistics.mean(map(app.press, SENTENCE[:10]))
        table.times("Neighbours: opening, before the app has warmed up", app.press(NEXT_TAB), usual)

    table.heading(f"The views of the text again, with {max(CONTEXTS)} words in it")
    with _started("--context", long_text) as app, _started() as predict:
        for view, opening in _every_view(app):
            if Shared.EDITOR in view.SHARED:
                _time_view(view, opening, app, predict)
        table.megabytes("peak memory, after every view", app.peak_megabytes(), least)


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


def _every_view(app: Terminal) -> Iterator[tuple[type[View[Any]], float]]:
    """Each but the first, as it is opened, with the seconds that this took."""
    time.sleep(READING)
    for tab in TABS:
        for place, view in enumerate(tab.views):
            if view.ID != HOME:
                time.sleep(LULL)  # see `_alone`
                quiet = LULL if view.ID == "futures" else LULL / 2
                yield view, app.press(NEXT_VIEW if place else NEXT_TAB, quiet)


def _time_view(view: type[View[Any]], opening: float, app: Terminal, predict: Terminal) -> None:
    if view.ID in NO_TYPING:
        usual = statistics.mean(map(predict.press, SENTENCE[:10]))
        note = ", all written at reading pace" * (view.ID == "futures")
        table.times(f"{view.TITLE}: opening{note}", opening, usual)
    else:
        keys: Sequence[str] = QUERIES if QUERY in view.FIELDS else SENTENCE[:24]
        keys = [LEFT] * 8 + [RIGHT] * 8 if view.ID == "surprise" else keys
        times = list(zip(_alone(app, keys), _alone(predict, SENTENCE[: len(keys)]), strict=True))
        usual, (ours, peer) = np.nanmean(times, axis=0)[1], np.nanpercentile(times, 95, axis=0)
        table.times(f"{view.TITLE}: opening", opening, usual, at_most=3)
        # A space or a clearing may ask the model nothing, so the key after it counts too.
        table.times("  first key", np.nanmax(times[:2], axis=0)[0], usual, at_most=3)
        table.times("  95th percentile", ours, peer, at_most=3)
    predict.press(CLEAR)


def _alone(app: Terminal, keys: Sequence[str]) -> list[float]:
    """BLAS's second thread spins for a while after a product, and would slow the other app."""
    time.sleep(LULL)
    times = [app.press(key) for key in keys]
    time.sleep(LULL)
    return times


def _in_turn(app: Terminal, keys: Sequence[str], peer: Terminal) -> list[tuple[float, float]]:
    """The peer types a sentence, a key after each of the app's, to share any busy spell."""
    return [(app.press(key), peer.press(other)) for key, other in zip(keys, cycle(SENTENCE))]
