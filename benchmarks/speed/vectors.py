"""The atlas beside openTSNE, and other people's vectors beside gensim.

To choose the sizes, run `python -m benchmarks.speed.vectors --help`.
"""

import argparse
import subprocess
import sys
from collections import deque
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np
from gensim.models import KeyedVectors
from openTSNE import TSNE
from scipy.spatial import KDTree

from benchmarks.measuring import medians
from benchmarks.speed import table
from nplm_tui import load
from nplm_tui.core.arrays import Floats, largest
from nplm_tui.core.words.atlas import lay_out
from nplm_tui.core.words.neighbors import WordVectors
from nplm_tui.core.words.vectors import unit

SIZES = {"laid_out": 25_000, "opened": 400_000, "queried": 1_000_000}  # words
DIMENSIONS = 300
QUERIES = 30

# Prints the seconds to open a file and answer a query, and the bytes added to the peak memory.
OPEN = """
import re, sys, time
{setup}
def peak(): return 1024 * int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
before, began = peak(), time.perf_counter()
{call}
print(time.perf_counter() - began, peak() - before)
"""
OURS = OPEN.format(
    setup="from nplm_tui import load_vectors",
    call="load_vectors(sys.argv[1]).neighbors('word1 - word2')",
)
GENSIM = OPEN.format(
    setup="from gensim.models import KeyedVectors",
    call="KeyedVectors.load_word2vec_format(sys.argv[1]).most_similar('word1', 'word2')",
)


def measure(sizes: dict[str, int] = SIZES) -> None:
    if sizes["laid_out"]:
        laying_out(sizes["laid_out"])
    table.heading("Other people's vectors, beside gensim")
    if sizes["opened"]:
        opening(sizes["opened"])
    if sizes["queried"]:
        querying(sizes["queried"])


def laying_out(count: int) -> None:
    table.heading("The atlas, beside openTSNE at its defaults")
    vectors = load().vectors
    rows = vectors.commonest_rows(count)
    began = perf_counter()
    [atlas] = deque(lay_out(vectors, count), maxlen=1)
    halfway = perf_counter()
    theirs = np.asarray(TSNE(random_state=0).fit(vectors.table[rows]))
    name = f"laying out {len(rows):,} words, neighbours included"
    table.times(name, halfway - began, perf_counter() - halfway)

    ours = atlas.points[[atlas.index[vectors.words[row]] for row in rows]]
    own, peer = (recall(vectors.table[rows], points) for points in (ours, theirs))
    name = "  recall: of the 10 nearest, the share in the map's 50"
    table.row(name, f"{own:.3f}", f"{peer:.3f}", f"{own / peer:.2f}×")


def recall(vectors: Floats, points: Floats) -> float:
    """Measured on every fifth word, against its exact neighbours."""
    words = np.arange(0, len(vectors), 5)
    true = [largest(row, 11)[1:] for row in vectors[words] @ vectors.T]
    on_map = KDTree(points).query(points[words], 51)[1][:, 1:]
    return float(np.mean([np.isin(*pair) for pair in zip(true, on_map, strict=True)]))


def opening(count: int) -> None:
    """Each in a process of its own, whose peak memory Linux reports."""
    random = np.random.default_rng(0).normal(0, 0.4, (5000, DIMENSIONS))
    rows = [" ".join(f"{value:.5f}" for value in row) for row in random.tolist()]  # as GloVe's are
    with TemporaryDirectory() as folder:
        path = Path(folder, "vectors.txt")
        with path.open("w", encoding="utf-8") as file:
            file.write(f"{count} {DIMENSIONS}\n")
            file.writelines(f"word{n} {rows[n % len(rows)]}\n" for n in range(count))
        (ours, our_bytes), (peer, peer_bytes) = (
            map(float, subprocess.check_output([sys.executable, "-c", script, path]).split())
            for script in (OURS, GENSIM)
        )
    table.times(f"opening {count:,} × {DIMENSIONS} numbers as text, and a first query", ours, peer)
    size = 4 * count * DIMENSIONS
    table.row(
        f"  memory that it adds, in tables of {size / 1e6:.0f} MB",
        f"{our_bytes / size:.2f}",
        f"{peer_bytes / size:.2f}",
        f"{our_bytes / peer_bytes:.2f}×",
    )


def querying(count: int) -> None:
    rng = np.random.default_rng(0)
    words = [f"word{n}" for n in range(count)]
    peer = KeyedVectors(DIMENSIONS)
    peer.add_vectors(words, rng.standard_normal((count, DIMENSIONS), np.float32))
    ours = WordVectors(words, unit(peer.vectors))

    # Half are single words, and half analogies. The first of each builds indexes, and is not timed.
    picks = rng.integers(count, size=(QUERIES, 3))
    queries = [[words[n] for n in three[: 1 + 2 * (i % 2)]] for i, three in enumerate(picks)]
    our_answers: list[list[str]] = []
    peer_answers: list[list[str]] = []

    def ask_ours() -> None:
        query = queries[len(our_answers)]
        found = ours.neighbors(query[0] if len(query) == 1 else "{} - {} + {}".format(*query))
        our_answers.append([each.word for each in found.neighbors])

    def ask_peer() -> None:
        query = queries[len(peer_answers)]
        peer_answers.append([word for word, _ in peer.most_similar(query[::2], query[1::2])])

    medians([ask_ours, ask_peer], repeats=2)
    table.times(f"a query on {count:,} vectors", *medians([ask_ours, ask_peer], QUERIES - 2))
    same = sum(one == other for one, other in zip(our_answers, peer_answers, strict=True))
    table.row("  queries with the same ten answers, in order", f"{same} of {QUERIES}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="How many words each row uses. 0 leaves it out.")
    for name, size in SIZES.items():
        flag = "--" + name.replace("_", "-")
        parser.add_argument(flag, type=int, default=size, metavar="N", help=f"default: {size:,}")
    args = parser.parse_args()
    table.row("", "ours", "peer", "ratio")
    measure(vars(args))
