"""Speed and memory with the bundled model, each beside a peer: `make bench`."""

import statistics
import sys
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from threadpoolctl import threadpool_limits

import nplm_tui
from benchmarks.measuring import matrix_share, medians, report, seconds
from benchmarks.plain import PlainTrainer
from benchmarks.terminal import Terminal
from nplm_tui.core.network.model import TILE, Network
from nplm_tui.core.predict.scoring import BATCH
from nplm_tui.training.hardware import use_hardware
from nplm_tui.training.network import untrained
from nplm_tui.training.recipe import Recipe
from nplm_tui.training.trainer import Trainer
from nplm_tui.tui.shell.tabs import HOME, TABS
from nplm_tui.tui.views.words.query import QUERY

EMPTY_APP = """
from textual.app import App
from textual.widgets import TextArea

class Empty(App):
    def compose(self):
        yield TextArea("ready")

Empty().run()
"""
SENTENCE = " river and talked about the old days until the moon rose over the hills"
NEXT_TAB, NEXT_VIEW, CLEAR = "\x14", "\x0f", "\x0c"
# What is typed in each view: new words for the query, and more text everywhere else.
QUERIES = "".join(
    CLEAR + word
    for word in ["garden", "music", "walking", "river", "winter", "doctor", "yellow", "castle"]
)
NO_TYPING = {"curse", "toy", "models"}
LEFT = "\x1b[D"


def the_app() -> None:
    with TemporaryDirectory() as state:

        def start(ours: bool) -> closing[Terminal]:
            arguments, ready = (
                (["-m", "nplm_tui"], b"all others") if ours else (["-c", EMPTY_APP], b"eady")
            )
            return closing(Terminal([sys.executable, *arguments], ready, state))

        def first_paint(ours: bool) -> float:
            with start(ours) as terminal:
                return terminal.first_paint

        starts = [(first_paint(True), first_paint(False)) for _ in range(7)]
        _report_ms(
            "first bars on screen",
            statistics.median(ours for ours, _ in starts),
            statistics.median(peer for _, peer in starts),
            "at most 2.5× an empty app",
        )

        with start(True) as app, start(False) as empty, start(True) as predict:
            ours, peer = slow_keys(app, 3 * SENTENCE, empty)
            _report_ms("key to paint, 95th percentile", ours, peer, "at most 1.5× an empty app")
            report(
                "peak memory, Predict",
                f"{app.peak_megabytes():.0f} MB",
                f"{empty.peak_megabytes():.0f} MB",
                app.peak_megabytes() / empty.peak_megabytes(),
                "under 200 MB",
            )
            every_view(app, predict)


def every_view(app: Terminal, predict: Terminal) -> None:
    for tab in TABS:
        for view in tab.views:
            if view.ID not in (HOME, *NO_TYPING):
                has_query = QUERY in view.FIELDS
                keys: Sequence[str] = QUERIES if has_query else SENTENCE
                keys = [LEFT] * 50 if view.ID == "surprise" else keys
                ours, peer = slow_keys(app, keys, predict)
                _report_ms(f"  {tab.title}: {view.TITLE}", ours, peer, "at most 3× Predict")
                predict.press(CLEAR)
            app.press(NEXT_VIEW)
        app.press(NEXT_TAB)
    report("peak memory, after every view", f"{app.peak_megabytes():.0f} MB", goal="under 200 MB")


def slow_keys(app: Terminal, keys: Sequence[str], peer: Terminal) -> list[float]:
    """The 95th percentile of each. The peer types a sentence in turn, to share any busy spell."""
    times = [(app.press(key), peer.press(other)) for key, other in zip(keys, cycle(SENTENCE))]
    return np.percentile(times, 95, axis=0).tolist()


def the_engine(model: nplm_tui.LanguageModel) -> None:
    v = np.ones(model.network.E.shape[1], np.float32)
    text = "It was a warm evening in June, and we sat by the"
    works: list[Callable[[], object]] = [
        lambda: model.predict(text, top=20),
        lambda: model.network.E @ v,
    ]
    single, product = medians(works, repeats=500)
    _report_ms("one prediction, top 20", single, product, "at most 2× the bare product")
    with threadpool_limits(1, user_api="blas"):
        ours, peer = medians(works, repeats=500)
    _report_ms("  on one thread, as in the app", ours, peer, "")

    words = np.random.default_rng(0).choice(model.lexicon.words[:10_000], (2000, 50))
    with TemporaryDirectory() as folder:
        path = Path(folder, "words.txt")
        path.write_text("\n".join(map(" ".join, words)), encoding="utf-8")
        batched = seconds(lambda: model.score(path)) / (words.size + len(words))
    report(
        "scoring 100,000 words, tokens/s",
        f"{1 / batched:,.0f}",
        f"{1 / single:,.0f}",
        single / batched,
        "at least 5× single predictions",
    )
    bare = statistics.median(seconds(_products(model.network)) for _ in range(20)) / BATCH
    rates = f"{1 / batched:,.0f}", f"{1 / bare:,.0f}"
    report("  beside its matrix products", *rates, batched / bare, "at most 1.4× their time")


def _products(network: Network) -> Callable[[], None]:
    """The matrix products that score one batch with a tied table, and nothing else."""
    assert network.P_U is not None and network.P_W is not None
    P_U, P_W = network.P_U, network.P_W
    x, tile = np.ones((BATCH, P_W.shape[1]), np.float32), np.empty((TILE, BATCH), np.float32)

    def products() -> None:
        v = (x @ network.H.T) @ P_U.T + x @ P_W.T
        for start in range(0, len(network.E), TILE):
            E = network.E[start : start + TILE]
            np.matmul(E, v.T, out=tile[: len(E)])

    return products


def the_trainer(model: nplm_tui.LanguageModel) -> None:
    """The bundled shape, on tokens drawn with its frequencies, next word only on both sides."""
    counts = model.stored.token_counts
    stream = np.random.default_rng(0).choice(len(counts), 1_000_000, p=counts / counts.sum())
    recipe = replace(Recipe(**vars(model.network.shape)), company=False)
    start = untrained(recipe.shape, counts, seed=0)
    with use_hardware("cpu") as hardware:
        fast = Trainer(start, stream, counts, recipe, 1000, hardware)
        small, large = (PlainTrainer(start, stream, batch, 1e-3, 1000) for batch in (192, 1024))
        steps = medians([fast.advance, small.advance, large.advance], repeats=3, burst=3)
        ours, peer = recipe.batch / steps[0], max(192 / steps[1], 1024 / steps[2])
        report(
            "training, tokens/s",
            f"{ours:,.0f}",
            f"{peer:,.0f}",
            ours / peer,
            f"at least 10× plain PyTorch ({hardware.dtype})",
        )
        report("  matrix products' share of a step", f"{matrix_share(fast.advance, 5):.0%}")


def _report_ms(name: str, ours: float, peer: float, goal: str) -> None:
    report(name, f"{1000 * ours:.2f} ms", f"{1000 * peer:.2f} ms", ours / peer, goal)


if __name__ == "__main__":
    parts = sys.argv[1:] or ["app", "engine", "trainer"]
    report("", "ours", "peer", goal="goal")
    if "app" in parts:
        the_app()
    if "engine" in parts:
        the_engine(nplm_tui.load())
    if "trainer" in parts:
        the_trainer(nplm_tui.load())
