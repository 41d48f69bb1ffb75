"""The scores in the model's card, beside its peers. It downloads distilgpt2 and GPT-2.

The folder of data holds:

    corpus/valid.txt, corpus/test.txt      encyclopedias and novels, with a paragraph on each line
                                           and a blank line between documents
    everyday/valid.txt, everyday/test.txt  everyday text, in the same layout
    eval/blimp.tsv.xz                      on each line the phenomenon, the paradigm, the good
                                           sentence and the bad one
    eval/wordsim353.tsv, eval/men.tsv      two words and a rating on each line, with tabs between
    eval/questions-words.txt               the Google analogies, in word2vec's layout
"""

import argparse
from pathlib import Path

import nplm_tui
from benchmarks import grammar, neighbors, prediction, writing

PARTS = ["text", "window", "grammar", "cost", "writing", "vectors", "senses"]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("data", type=Path, help="the folder of data")
    add("--model", type=Path, help="default: the bundled model")
    add(
        "--text", choices=["valid", "test"], default="valid", help="test, with grammar, is for last"
    )
    add("--parts", nargs="+", choices=PARTS, default=PARTS)
    args = parser.parse_args()

    model, corpus = nplm_tui.load(args.model), args.data / "corpus"
    if "text" in args.parts:
        prediction.bits_per_byte(model, args.data, args.text)
    if "window" in args.parts:
        prediction.use_of_the_window(model, corpus / f"{args.text}.txt")
        prediction.use_of_the_memory(model)
    if "grammar" in args.parts and args.text == "test":
        grammar.blimp(model, args.data / "eval" / "blimp.tsv.xz")
    if "cost" in args.parts:
        prediction.cost(model)
    if "writing" in args.parts:
        samples = writing.continuations(model, "test" if args.text == "test" else "tuning")
        writing.readability(model, samples)
        writing.runaway(model, [each.prompt for each in samples])
    if "vectors" in args.parts:
        neighbors.on_every_pair(model, args.data / "eval")
    if "senses" in args.parts:
        neighbors.senses(model)
        neighbors.everyday_words(model)


if __name__ == "__main__":
    main()
