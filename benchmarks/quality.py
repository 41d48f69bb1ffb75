"""How well a model predicts and how good its neighbours are, beside its peers."""

import argparse
from pathlib import Path

import nplm_tui
from benchmarks import neighbors, prediction, writing

PARTS = ["text", "window", "cost", "writing", "vectors", "senses"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("data", type=Path, help="a folder with corpus/ and eval/, as docs/benchmarks.md lists")
    add("--model", type=Path, help="default: the bundled model")
    add("--text", choices=["valid", "test"], default="valid", help="keep test for the last run")
    add("--parts", nargs="+", choices=PARTS, default=PARTS)
    add("--cache", type=Path, default=Path(".word2vec_cache"), help="for the peers' vectors")
    args = parser.parse_args()

    model, corpus = nplm_tui.load(args.model), args.data / "corpus"
    if "text" in args.parts:
        prediction.bits_per_byte(model, corpus, args.text)
    if "window" in args.parts:
        prediction.use_of_the_window(model, corpus / f"{args.text}.txt")
    if "cost" in args.parts:
        prediction.cost(model)
    if "writing" in args.parts:
        samples = writing.continuations(model, "test" if args.text == "test" else "tuning")
        writing.readability(model, samples)
        writing.runaway(model, [each.prompt for each in samples])
    if "vectors" in args.parts:
        neighbors.beside_word2vec(model, corpus / "train", args.data / "eval", args.cache)
    if "senses" in args.parts:
        neighbors.senses(model)


if __name__ == "__main__":
    main()
