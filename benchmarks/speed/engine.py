"""Each feature called from Python, on two threads, beside its bare matrix products."""

from collections.abc import Callable
from functools import partial
from itertools import islice
from tempfile import TemporaryDirectory

from threadpoolctl import threadpool_limits

from benchmarks.measuring import medians
from benchmarks.speed import table
from benchmarks.speed.inputs import CONTEXTS, FILES, TOKENS, TOPS, text_file, texts
from benchmarks.speed.products import every_product, output_product, repeated
from nplm_tui import LanguageModel, load
from nplm_tui.core.predict.scoring import BATCH

SAMPLES, LENGTH = 32, 24  # texts at once, and tokens in each
PROMPT = "The old man"


def measure() -> None:
    model = load()
    with threadpool_limits(2, user_api="blas"):
        predicting(model)
        writing(model)
        scoring(model)
        words(model)


def _timed(
    call: Callable[[str], object], inputs: list[str], peer: Callable[[], object]
) -> list[float]:
    """Each input is used once. The first reads whatever files are needed, and is not timed."""
    left = iter(inputs)
    call(next(left))
    return medians([lambda: call(next(left)), peer], repeats=len(inputs) - 1)


def predicting(model: LanguageModel) -> None:
    table.heading("Python: one prediction, beside all its products (H, P_U, P_W, output table)")
    products, predict = every_product(model.network), partial(model.predict, top=20)
    calls: dict[str, Callable[[str], object]] = {
        "predict, half from the trigram": partial(predict, mix=0.5),
        "counts": model.counts,
        "explain": model.explain,
        "teach": partial(model.teach, word="river"),
    }
    for size in CONTEXTS:
        contexts = list(islice(texts(model, size), 200))
        ours, peer = _timed(predict, contexts, products)
        table.times(f"predict, {size} words", ours, peer, at_most=1.8)
        ours, peer = _timed(predict, contexts, output_product(model.network))
        table.times("  beside the output table alone", ours, peer)
        with threadpool_limits(1, user_api="blas"):
            table.times("  on one thread", *_timed(predict, contexts, products))
        for name, call in calls.items():
            table.times(f"{name}, {size} words", *_timed(call, contexts[:21], products))


def writing(model: LanguageModel) -> None:
    table.heading("Python: writing, beside its products")
    for tokens in TOKENS:
        write = partial(model.generate, PROMPT, tokens, seed=1)
        bare = repeated(every_product(model.network), tokens)
        ours, peer = medians([write, bare], repeats=5 if tokens == min(TOKENS) else 1)
        table.times(f"generate, {tokens:,} tokens", ours, peer)

    write = partial(model.generate, PROMPT, LENGTH)
    for samples in (SAMPLES, 10 * SAMPLES):
        bare = repeated(every_product(model.network, SAMPLES), LENGTH * samples // SAMPLES)
        ours, peer = medians([partial(write, 1, samples=samples), bare], repeats=1)
        table.times(f"{samples} samples of {LENGTH} tokens", ours, peer)

    seeds = [each.seed for each in write(1, samples=SAMPLES).samples]
    together, apart = medians(
        [partial(write, 1, samples=SAMPLES), lambda: [*map(write, seeds)]], repeats=3
    )
    tokens = SAMPLES * LENGTH
    name = f"{SAMPLES} samples at once, beside one after another"
    table.rates(name, tokens / together, tokens / apart, at_least=3)


def scoring(model: LanguageModel) -> None:
    table.heading("Python: scoring a file, beside its products")
    products = every_product(model.network, BATCH)

    def beside_products(name: str, score: Callable[[], int], at_most: float | None = None) -> None:
        tokens: list[int] = []
        works = [lambda: tokens.append(score()), repeated(products, 3)]
        ours, peer = medians(works, repeats=2)
        table.times(name, ours, peer / 3 * tokens[0] / BATCH, at_most)

    with TemporaryDirectory() as folder:
        small, large = (text_file(model, size, folder) for size in FILES)
        beside_products(f"score, {FILES[0]:,} words", lambda: model.score(small).tokens, 1.4)
        beside_products("  half from the trigram", lambda: model.score(small, mix=0.5).tokens)
        beside_products("  line by line", lambda: model.score(small, each="line").tokens)
        beside_products(f"score, {FILES[1]:,} words", lambda: model.score(large).tokens, 1.4)


def words(model: LanguageModel) -> None:
    table.heading("Python: words, beside one product with the table of words")
    queries, product = model.lexicon.words[1000:3100:100], output_product(model.network)
    for call in (model.neighbors, model.company, model.map):
        for top in TOPS:
            ours, peer = _timed(partial(call, top=top), queries, product)
            table.times(f"{call.__name__}, top {top}", ours, peer)
    table.times("senses", *_timed(model.senses, queries, product))
    table.times("similarity", *_timed(partial(model.similarity, "river"), queries, product))
