"""The paper's table on the Brown corpus, and a race against plain PyTorch.

python -m benchmarks.brown ~/nltk_data/corpora/brown [--parts table best race]
"""

import argparse
import math
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np

from benchmarks.brown_corpus import Brown, read_brown
from benchmarks.measuring import matrix_share, seconds
from benchmarks.plain import PENALTY, PlainTrainer
from nplm_tui.core.arrays import Floats, Ints
from nplm_tui.core.network.model import Network
from nplm_tui.core.predict.scoring import log_probabilities
from nplm_tui.core.text.stream import histories_in
from nplm_tui.core.trigram import Trigram, count_tokens, count_trigrams
from nplm_tui.training.hardware import use_hardware
from nplm_tui.training.network import untrained
from nplm_tui.training.recipe import MEDIUM, PAPER, Recipe
from nplm_tui.training.trainer import Trainer, is_milestone

MLP9 = replace(PAPER, fragments=0)  # the corpus is one stream, with no fragments to expect
DIRECT = replace(MLP9, direct=True, epochs=3)
# Each with the paper's test perplexities, alone and mixed half and half with its trigram.
TABLE = {
    "MLP1": (replace(DIRECT, hidden=50, embedding=60), 268, 257),
    "MLP3": (replace(DIRECT, hidden=0, embedding=60), 310, 272),
    "MLP5": (replace(DIRECT, hidden=50), 279, 259),
    "MLP7": (replace(DIRECT, hidden=50, context=2), 293, 270),
    "MLP9": (MLP9, 276, 252),
}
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

TARGET = 280  # validation perplexity, in the race
RACER = replace(MLP9, epochs=2, negatives=512, table_decay=0.2)
PLAIN_BATCH, PLAIN_EPOCHS = 256, 2
CHECKS = 20


def perplexity(probabilities: Floats) -> float:
    return math.exp(-np.log(probabilities).mean())


def predicted(network: Network, stream: Ints, every: int = 1) -> Floats:
    at = np.arange(0, len(stream), every)
    return np.exp(log_probabilities(network, stream, at))


def counted(trigram: Trigram, stream: Ints, every: int = 1) -> Floats:
    at = np.arange(0, len(stream), every)
    return trigram.probabilities_of(histories_in(stream, at, 2), stream[at].astype(np.int64))


def fast_trainer(brown: Brown, recipe: Recipe, precision: str = "auto") -> Trainer:
    with use_hardware("cpu", precision) as hardware:
        steps = round(recipe.epochs * len(brown.train) / recipe.batch)
        counts = count_tokens(brown.train, brown.vocabulary)
        return Trainer(start(brown, recipe), brown.train, counts, recipe, steps, hardware)


def start(brown: Brown, recipe: Recipe) -> Network:
    return untrained(recipe.shape, count_tokens(brown.train, brown.vocabulary), recipe.seed)


def row(brown: Brown, trigram: Trigram, name: str, recipe: Recipe, *paper: int) -> None:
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
    if name in ("MLP9", "best"):
        print(
            f"{'':<9}matrix products are {matrix_share(trainer.step, 20):.0%} of its step",
            flush=True,
        )


def seconds_to_target(
    name: str, brown: Brown, trainer: Trainer | PlainTrainer
) -> tuple[float, bool]:
    """Training time to the first of 20 checks from which the target stays met, and if it was."""
    taken, checks = 0.0, []
    while trainer.steps_done < trainer.steps:
        taken += seconds(trainer.step)
        if is_milestone(trainer.steps_done, trainer.steps, CHECKS):
            checks.append((taken, trainer.network.to_numpy()))
    final = perplexity(predicted(checks.pop()[1], brown.valid))
    while (
        final <= TARGET and checks and perplexity(predicted(checks[-1][1], brown.valid)) <= TARGET
    ):
        taken = checks.pop()[0]
    reached = f"{taken:.1f}, at check {len(checks) + 1} of {CHECKS}"
    outcome = reached if final <= TARGET else f"not reached in {taken:.1f}"
    print(f"  {name}: {outcome} (it ends at {final:.1f})", flush=True)
    return taken, final <= TARGET


def race(brown: Brown, rates: list[float], penalties: list[float]) -> None:
    print(f"\nSeconds of training for MLP9 to reach a validation perplexity of {TARGET}")
    steps = PLAIN_EPOCHS * len(brown.train) // PLAIN_BATCH
    runs = [
        seconds_to_target(
            f"plain PyTorch, Adam at {rate:g}, penalty {penalty:g}",
            brown,
            PlainTrainer(start(brown, MLP9), brown.train, PLAIN_BATCH, rate, steps, penalty),
        )
        for rate, penalty in product(rates, penalties)
    ]
    plain, is_exact = min(runs)
    for precision in ("auto", "float32"):
        trainer = fast_trainer(brown, RACER, precision)
        taken, reached = seconds_to_target(f"ours, {trainer.hardware.dtype}", brown, trainer)
        if reached:
            print(f"    {'' if is_exact else 'over '}{plain / taken:.1f}× sooner", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="NLTK's brown folder, or an archive of it")
    parser.add_argument(
        "--parts", nargs="+", choices=["table", "best", "race"], default=["table", "best", "race"]
    )
    parser.add_argument(
        "--rates",
        nargs="+",
        type=float,
        default=[2e-3, 4e-3, 8e-3],
        help="to try for plain PyTorch",
    )
    parser.add_argument(
        "--penalties", nargs="+", type=float, default=[PENALTY, 1e-5], help="likewise"
    )
    args = parser.parse_args()

    brown = read_brown(args.corpus)
    trigram = count_trigrams(brown.train, brown.vocabulary)
    if "table" in args.parts or "best" in args.parts:
        print(f"Test perplexity{'ours':>22}{'the paper':>36}")
        print(f"{'':<9}  n    h    m direct   alone   mixed  share  seconds   alone   mixed")
        print(f"{'trigram':<9}  3{perplexity(counted(trigram, brown.test)):>25.1f}{323:>32}")
    for name, (recipe, *paper) in TABLE.items() if "table" in args.parts else ():
        row(brown, trigram, name, recipe, *paper)
    if "best" in args.parts:
        row(brown, trigram, "best", BEST)
    if "race" in args.parts:
        race(brown, args.rates, args.penalties)


if __name__ == "__main__":
    main()
