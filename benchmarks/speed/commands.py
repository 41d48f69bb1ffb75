"""Each command from start to exit, beside a Python that does the least that it could."""

import subprocess
import sys
from functools import partial
from tempfile import TemporaryDirectory

from benchmarks.measuring import medians
from benchmarks.speed import table
from benchmarks.speed.inputs import CONTEXTS, FILES, TOKENS, TOPS, text_file, texts
from benchmarks.speed.products import every_product, repeated
from nplm_tui import load
from nplm_tui.core.predict.scoring import BATCH

READ_WEIGHTS = """
import sys, safetensors.numpy
[each.astype("float32") for each in safetensors.numpy.load_file(sys.argv[1]).values()]
"""


def _python(*arguments: object) -> None:
    subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True)


def measure() -> None:
    table.heading("Commands: beside a Python that reads the weights, plus the products")
    model = load()
    one, batch = (every_product(model.network, rows) for rows in (1, BATCH))
    [for_each_token] = medians([repeated(one, 20)], repeats=5)
    [for_each_batch] = medians([batch], repeats=5)

    def timed(name: str, *arguments: object, products: float = for_each_token / 20) -> None:
        ours = partial(_python, "-m", "nplm_tui", *arguments)
        peer = partial(_python, "-c", READ_WEIGHTS, model.path)
        command, reading = medians([ours, peer], repeats=3 if products < 1 else 1)
        table.times(name, command, reading + products)

    for size in CONTEXTS:
        for command in ("predict", "explain", "counts"):
            timed(f"{command}, {size} words", command, next(texts(model, size)))
    for tokens in TOKENS:
        options = "--tokens", tokens, "--seed", 1
        products = tokens * for_each_token / 20
        timed(f"generate, {tokens:,} tokens", "generate", *options, products=products)
    for top in TOPS:
        for command in ("neighbors", "company"):
            timed(f"{command}, top {top}", command, "harbour", "--top", top)
    with TemporaryDirectory() as folder:
        for size in FILES:
            path = text_file(model, size, folder)
            lines = path.read_text(encoding="utf-8").splitlines()
            tokens = sum(len(model.tokenizer.encode(line)) + 1 for line in lines)
            timed(f"score, {size:,} words", "score", path, products=tokens / BATCH * for_each_batch)
