"""Each command from start to exit, beside a Python that does the least that it could."""

import subprocess
import sys
from functools import partial

from benchmarks.measuring import medians
from benchmarks.speed import table
from benchmarks.speed.inputs import CONTEXTS, texts
from nplm_tui import load

READ_WEIGHTS = """
import sys, safetensors.numpy
[each.astype("float32") for each in safetensors.numpy.load_file(sys.argv[1]).values()]
"""


def measure() -> None:
    table.heading("Commands, beside a Python that only reads the weights")
    model = load()
    short, long = (next(texts(model, words)) for words in CONTEXTS)
    commands = {
        "predict": ["predict", short],
        f"predict, after {max(CONTEXTS)} words": ["predict", long],
        "generate, one sentence": ["generate", short, "--sentences", "1", "--seed", "1"],
        "explain": ["explain", short],
        "counts": ["counts", short],
        "neighbors": ["neighbors", "harbour"],
        "company": ["company", "harbour"],
    }
    peer = partial(_python, "-c", READ_WEIGHTS, str(model.path))
    for name, arguments in commands.items():
        ours = partial(_python, "-m", "nplm_tui", *arguments)
        table.times(name, *medians([ours, peer], repeats=5))


def _python(*arguments: str) -> None:
    subprocess.run([sys.executable, *arguments], check=True, capture_output=True)
