"""The paper's table on the Brown corpus.

python -m benchmarks.brown ~/nltk_data/corpora/brown [--rows MLP9 best]
"""

import argparse
import math
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.brown_corpus import Brown, read_brown
from benchmarks.measuring import seconds
from nplm_tui.core.arrays import Floats, Ints
from nplm_tui.core.network.model import Network
from nplm_tui.core.predict.scoring import log_probabilities
from nplm_tui.core.text.stream import histories_in
from nplm_tui.core.trigram import Trigram, count_tokens, count_trigrams
from nplm_tui.training.hardware import use_hardware
from nplm_tui.training.network import untrained
from nplm_tui.training.recipe import MEDIUM, PAPER, Recipe
from nplm_tui.training.trainer import Trainer

MLP9 = replace(PAPER, fragments=0)  # the corpus is one stream, with no fragments to expect
DIRECT = replace(MLP9, direct=True, epochs=3)
BEST = replace(
    MEDIUM,
    context=10,
    embedding=128,
    hidden=256,
    epochs=7,
    table_rate=0.02,
    dropout=0.3,
    hidden_dropout=0.2,
    fragments=0,
    memory=False,
)
# Each with the paper's test perplexities, alone and mixed half and half with its trigram.
TABLE: dict[str, tuple[Recipe, tuple[int, ...]]] = {
    "MLP1": (replace(DIRECT, hidden=50, embedding=60), (268, 257)),
    "MLP3": (replace(DIRECT, hidden=0, embedding=60), (310, 272)),
    "MLP5": (replace(DIRECT, hidden=50), (279, 259)),
    "MLP7": (replace(DIRECT, hidden=50, context=2), (293, 270)),
    "MLP9": (MLP9, (276, 252)),
    "best": (BEST, ()),
}


def perplexity(probabilities: Floats) -> float:
    return math.exp(-np.log(probabilities).mean())


def predicted(network: Network, stream: Ints, every: int = 1) -> Floats:
    at = np.arange(0, len(stream), every)
    return np.exp(log_probabilities(network, stream, at))


def counted(trigram: Trigram, stream: Ints, every: int = 1) -> Floats:
    at = np.arange(0, len(stream), every)
    return trigram.probabilities_of(histories_in(stream, at, 2), stream[at].astype(np.int64))


def fast_trainer(brown: Brown, recipe: Recipe) -> Trainer:
    steps = round(recipe.epochs * len(brown.train) / recipe.batch)
    counts = count_tokens(brown.train, brown.vocabulary)
    start = untrained(recipe.shape, counts, recipe.seed)
    with use_hardware("cpu") as hardware:
        return Trainer(start, brown.train, counts, recipe, steps, hardware)


def row(brown: Brown, trigram: Trigram, name: str, recipe: Recipe, paper: tuple[int, ...]) -> None:
    trainer = fast_trainer(brown, recipe)
    taken = seconds(lambda: [trainer.step() for _ in range(trainer.steps)])
    network = trainer.network.to_numpy()

    # The trigram's share is chosen on every tenth token of the validation text.
    p, q = predicted(network, brown.valid, 10), counted(trigram, brown.valid, 10)
    share = min(np.arange(1, 14) / 20, key=lambda each: perplexity((1 - each) * p + each * q))
    p, q = predicted(network, brown.test), counted(trigram, brown.test)
    mixed = perplexity((1 - share) * p + share * q)
    print(
        f"{name:<9}{recipe.context + 1:>3}{recipe.hidden:>5}{recipe.embedding:>5}"
        f"{'yes' if recipe.direct else 'no':>7}{perplexity(p):>8.1f}{mixed:>8.1f}{share:>7.2f}"
        f"{taken:>9.1f}{''.join(f'{each:>8}' for each in paper)}",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="NLTK's brown folder, or an archive of it")
    parser.add_argument("--rows", nargs="+", choices=TABLE, default=TABLE)
    args = parser.parse_args()

    brown = read_brown(args.corpus)
    trigram = count_trigrams(brown.train, brown.vocabulary)
    print(f"Test perplexity{'ours':>22}{'the paper':>36}")
    print(f"{'':<9}  n    h    m direct   alone   mixed  share  seconds   alone   mixed")
    print(f"{'trigram':<9}  3{perplexity(counted(trigram, brown.test)):>25.1f}{323:>32}")
    for name in args.rows:
        row(brown, trigram, name, *TABLE[name])


if __name__ == "__main__":
    main()
