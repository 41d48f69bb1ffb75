"""Nats a letter on 1,000 held-out names, counting each name's end, against a small transformer.

    python -m benchmarks.names names.txt

The names are makemore's 32,033. Times are CPU seconds, so use one thread: OMP_NUM_THREADS=1.
"""

import argparse
import math
import random
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import nplm_tui
from benchmarks.transformer import TransformerTrainer

HELD_OUT = 1000  # names to test on, and as many again to tune on
BETWEEN_TESTS = 500  # of the transformer's steps, as in makemore
PATIENCE = 10  # tests with no new best, after which it stops
PARTS = ("bundled", "default", "transformer")


def split(path: Path) -> dict[str, list[str]]:
    names = path.read_text("utf-8").split()
    random.Random(0).shuffle(names)
    test, tune, train = names[:HELD_OUT], names[HELD_OUT : 2 * HELD_OUT], names[2 * HELD_OUT :]
    return {"train": train, "tune": tune, "test": test}


def nats(model: nplm_tui.LanguageModel, names: list[str]) -> float:
    return math.log(model.score_lines(names).perplexity)


def ours(train: list[str], test: list[str], epochs: float | None) -> tuple[float, float]:
    """The loss and the seconds of a whole run, from reading the list to writing the model."""
    with TemporaryDirectory() as folder:
        (path := Path(folder, "names.txt")).write_text("\n".join(train), "utf-8")
        began = time.process_time()
        model = nplm_tui.train(path, epochs=epochs, device="cpu")
        seconds = time.process_time() - began
    return nats(model, test), seconds


def transformer(train: list[str], test: list[str], most_steps: int) -> tuple[float, float]:
    """Its best loss, and the seconds that its steps had taken by then."""
    trainer, seconds, losses = TransformerTrainer(train, test), 0.0, []
    print(f"The transformer has {sum(w.numel() for w in trainer.network.parameters()):,} weights.")
    for step in range(BETWEEN_TESTS, most_steps + 1, BETWEEN_TESTS):
        began = time.process_time()
        for _ in range(BETWEEN_TESTS):
            trainer.advance()
        seconds += time.process_time() - began
        losses.append((trainer.test_loss(), seconds))
        print(f"  step {step:>6,}  {losses[-1][0]:.4f}  {seconds:5.0f} s", flush=True)
        if min(losses) not in losses[-PATIENCE:]:
            break
    return min(losses)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", type=Path)
    parser.add_argument("--only", choices=PARTS, nargs="+", default=PARTS)
    parser.add_argument("--epochs", type=float, nargs="+", default=[], help="runs of ours to add")
    parser.add_argument("--steps", type=int, default=100_000, help="the transformer's, at most")
    parser.add_argument("--split", type=Path, metavar="FOLDER", help="only write the three parts")
    args = parser.parse_args()
    parts = split(args.names)
    if args.split:
        args.split.mkdir(parents=True, exist_ok=True)
        for name, names in parts.items():
            (args.split / f"{name}.txt").write_text("\n".join(names) + "\n", "utf-8")
        return

    train, test = parts["train"] + parts["tune"], parts["test"]
    if "bundled" in args.only:
        print(f"The bundled model: {nats(nplm_tui.load('names'), test):.4f}")
    runs = []
    for epochs in [None] * ("default" in args.only) + args.epochs:
        runs.append(run := ours(train, test, epochs))
        label = f"{epochs:g} epochs" if epochs else "Default options"
        print(f"{label}: {run[0]:.4f} in {run[1]:.0f} s", flush=True)
    if "transformer" in args.only:
        best, seconds = transformer(train, test, args.steps)
        print(f"The transformer: {best:.4f} after {seconds:.0f} s")
        if as_good := [ours_took for loss, ours_took in runs if loss <= best]:
            print(f"We reach that {seconds / min(as_good):.1f}× sooner.")
        elif runs:
            print("None of our runs reaches that; try more --epochs.")


if __name__ == "__main__":
    main()
