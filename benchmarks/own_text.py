"""The network against the trigram on held-out documents, after a default run on 75,000 words.

    python -m benchmarks.own_text novel.txt articles.txt --brown brown.tar.xz

A file has a paragraph on each line and a blank line between documents. Every sixth document is
held out. Times are CPU seconds, so use one thread: OMP_NUM_THREADS=1.
"""

import argparse
import re
import time
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import nplm_tui
from benchmarks.brown_corpus import tagged_texts

WORDS = 75_000
EVERY = 6
SECTIONS = {"reportage": ("ca",), "editorials": ("cb", "cc"), "fiction": ("ck", "cl")}  # Brown's


def split(documents: Sequence[str]) -> tuple[list[str], list[str]]:
    train: list[str] = []
    held_out: list[str] = []
    for number, document in enumerate(documents, 1):
        (train if number % EVERY else held_out).append(document)
        if sum(len(each.split()) for each in train) >= WORDS:
            break
    return train, held_out


def as_written(tagged: str) -> str:
    """One of Brown's texts without its tags, and with its punctuation back beside the words."""
    paragraphs = (each.split() for each in re.split(r"\n\s*\n", tagged.strip()))
    text = "\n".join(" ".join(word.rpartition("/")[0] for word in each) for each in paragraphs)
    text = re.sub(r" (?=[.,;:?!)]|'')|(?<=``) |(?<=\() ", "", text)
    text = re.sub(r"([;?!])\1", r"\1", text)  # the corpus writes these twice
    return re.sub("``|''", '"', text)


def measure(name: str, documents: Sequence[str], init: str | None) -> None:
    train, held_out = split(documents)
    with TemporaryDirectory() as folder:
        text, test = Path(folder, "train.txt"), Path(folder, "held-out.txt")
        text.write_text("\n\n".join(train), "utf-8")
        test.write_text("\n\n".join(held_out), "utf-8")
        began = time.process_time()
        model = nplm_tui.train(text, init=init, device="cpu")
        seconds = time.process_time() - began
        network, trigram = (model.score(test, mix=mix, documents="blocks") for mix in (0, 1))
        if init:
            before = nplm_tui.load(init).score(test, documents="blocks")
            print(f"{name}: {init} as it is has {before.bits_per_byte:.3f} bits per byte.")
    print(
        f"{name}: {sum(len(each.split()) for each in train):,} words in {seconds:.0f} s."
        f" Perplexity {network.perplexity:.1f} against the trigram's {trigram.perplexity:.1f},"
        f" {1 - network.perplexity / trigram.perplexity:.1%} lower."
        f" {network.bits_per_byte:.3f} bits per byte."
    )
    for sample in model.generate(samples=3, seed=0).samples:
        print(f"  {sample.text!r}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="*")
    parser.add_argument("--brown", type=Path, help="the Brown corpus")
    parser.add_argument("--sections", choices=SECTIONS, nargs="+", default=SECTIONS)
    parser.add_argument("--init", metavar="MODEL", help="go on from this model, such as english")
    args = parser.parse_args()
    for path in args.files:
        measure(path.stem, path.read_text("utf-8").strip().split("\n\n"), args.init)
    if args.brown:
        texts = sorted(tagged_texts(args.brown).items())
        for name in args.sections:
            documents = [
                as_written(text) for file, text in texts if file.startswith(SECTIONS[name])
            ]
            measure(f"Brown {name}", documents, args.init)


if __name__ == "__main__":
    main()
