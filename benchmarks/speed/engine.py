"""Each feature called from Python, on two threads, beside its bare matrix products."""

from collections.abc import Callable
from functools import partial
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.measuring import medians
from benchmarks.speed import table
from benchmarks.speed.inputs import CONTEXTS, texts
from nplm_tui import LanguageModel, load
from nplm_tui.core.network.model import Network
from nplm_tui.core.predict.scoring import BATCH, TILE

PROMPT = "The old man"
LINE = 50  # words


def measure() -> None:
    model = load()
    with threadpool_limits(2, user_api="blas"):
        predicting(model)
        writing(model)
        scoring(model)
        words(model)


def predicting(model: LanguageModel) -> None:
    table.heading("Python: one prediction, beside its bare products")
    calls: dict[str, Callable[[str], object]] = {
        "predict": partial(model.predict, top=20),
        "predict, half from the trigram": partial(model.predict, top=20, mix=0.5),
        "explain": model.explain,
        "teach": partial(model.teach, word="river"),
    }
    products = partial(bare_products, model.network)
    for size in CONTEXTS:
        contexts = list(islice(texts(model, size), 22))
        for name, call in calls.items():
            table.times(f"{name}, after {size} words", *_timed(call, contexts, products))


def writing(model: LanguageModel) -> None:
    table.heading("Python: writing, beside its bare products")
    for samples, tokens, repeats in ((1, 128, 9), (1, 1280, 1), (32, 24, 3)):
        write = partial(model.generate, PROMPT, tokens, seed=1, samples=samples)
        products = partial(bare_products, model.network, samples, tokens)
        name = f"generate, {samples} × {tokens:,} tokens"
        table.times(name, *medians([write, products], repeats))


def scoring(model: LanguageModel) -> None:
    table.heading("Python: scoring a file, beside its bare products")
    for size, repeats in ((5_000, 5), (50_000, 1)):
        lines = [f"{line}." for line in islice(texts(model, LINE), size // LINE)]
        tokens = sum(len(model.tokenizer.encode(line)) + 1 for line in lines)
        batches = round(tokens / BATCH)
        with TemporaryDirectory() as folder:
            (path := Path(folder, "text.txt")).write_text("\n".join(lines), "utf-8")
            works: dict[str, Callable[[], object]] = {
                f"score, {size:,} words": partial(model.score, path),
                "  half from the trigram": partial(model.score, path, mix=0.5),
                "  line by line": partial(model.score, path, each="line"),
            }
            products = partial(bare_products, model.network, BATCH, batches)
            *ours, peer = medians([*works.values(), products], repeats)
        for name, seconds in zip(works, ours, strict=True):
            table.times(name, seconds, peer * tokens / (batches * BATCH))


def words(model: LanguageModel) -> None:
    table.heading("Python: words, beside one product with the table of words")
    queries, C = model.lexicon.words[1000:3100:100], model.network.C
    for call in (model.neighbors, model.company, model.map, model.senses):
        table.times(call.__name__, *_timed(call, queries, lambda: C @ C[0]))


def bare_products(network: Network, rows: int = 1, steps: int = 1) -> None:
    """The products with H, P_U, P_W and the output table, for so many positions at once."""
    assert network.P_U is not None and network.P_W is not None
    H, P_U, P_W, E = network.H, network.P_U, network.P_W, network.E
    tile = len(E) if rows == 1 else TILE  # so that many positions' scores stay in the cache
    x, y = np.ones((rows, H.shape[1]), np.float32), np.empty((tile, rows), np.float32)
    for _ in range(steps):
        v = (x @ H.T) @ P_U.T + x @ P_W.T
        for start in range(0, len(E), tile):
            part = E[start : start + tile]
            np.matmul(part, v.T, out=y[: len(part)])


def _timed(
    call: Callable[[str], object], inputs: list[str], peer: Callable[[], object]
) -> list[float]:
    """Each input is used once. The first reads whatever files are needed, and is not timed."""
    left = iter(inputs)
    call(next(left))
    return medians([lambda: call(next(left)), peer], repeats=len(inputs) - 1)
