"""Does a model that is trained on a book with no options write like it? Beside markovify.

    python -m benchmarks.voice BOOK --everyday FILE... [--init english] [--pairs FILE]

Every sixth chapter is held out, and the model trains on up to 110,000 words of the others.
The everyday files stand for ordinary English. Times are CPU seconds, so use one thread.
"""

import argparse
import json
import math
import random
import re
import time
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

import markovify

import nplm_tui
from benchmarks.gpt2 import Gpt2
from benchmarks.writing import JUDGE, continuations, distinct_triples, runs, words
from nplm_tui.files.text import Reader

MAX_WORDS, EVERY = 110_000, 6
SAMPLES, OPENING_WORDS, PAIRS = 40, 20, 30
RARE = 2e-5  # added to each word's frequency


def split(book: Path) -> tuple[str, str]:
    """The chapters to train on, and those that are held out."""
    text = "\n".join(Reader().paragraphs([book]))
    body = re.split(r"(?im)^chapter 1\b.*\n", text)[-1]  # a table of contents has one too
    train = held_out = ""
    for number, chapter in enumerate(re.split(r"(?im)^chapter \d.*\n", body), 1):
        if number % EVERY:
            train += chapter
        else:
            held_out += chapter
        if len(train.split()) >= MAX_WORDS:
            break
    return train, held_out


def frequencies(text: str) -> dict[str, float]:
    counts = Counter(words(text))
    total = counts.total()
    return {word: count / total for word, count in counts.items()}


def lean(texts: Iterable[str], book: dict[str, float], everyday: dict[str, float]) -> float:
    """The mean, over the words, of log2 of how much commoner each is in the book."""
    return fmean(
        math.log2((book.get(word, 0) + RARE) / (everyday.get(word, 0) + RARE))
        for text in texts
        for word in words(text)
    )


def markov_samples(text: str, seed: int) -> list[str]:
    """Whole sentences from markovify's defaults, until each sample has an opening's words."""
    random.seed(seed)
    chain, samples = markovify.Text(text), []
    for _ in range(SAMPLES):
        sentences: list[str] = []
        while len(" ".join(sentences).split()) <= OPENING_WORDS:
            sentences.append(chain.make_sentence(tries=1000))
        samples.append(" ".join(sentences))
    return samples


def describe(name: str, samples: Sequence[str], book: str, judge: Gpt2) -> None:
    openings = [" ".join(words(sample)[:OPENING_WORDS]) for sample in samples]
    different = {word for opening in openings for word in opening.split()}
    sixes = set(runs(book, 6))
    copied = fmean(run in sixes for opening in openings for run in runs(opening, 6))
    as_written = [" ".join(sample.split()[:OPENING_WORDS]) for sample in samples]
    bits = sum(judge.bits_after("", each) for each in as_written)
    print(
        f"{name}: {len(different)} different words, {distinct_triples(openings):.1%} of triples"
        f" distinct, {bits / len(''.join(as_written).encode()):.3f} bits per byte by GPT-2,"
        f" {copied:.1%} of six-word runs copied."
    )


def write_pairs(path: Path, ours: Sequence[str], theirs: Sequence[str]) -> None:
    """Shuffled pairs to judge blind, and beside them a key that says which of each is ours.

    The order depends on the samples, so that one run's key does not give away the next one's.
    """
    rng, lines, key = random.Random("".join(ours)), [], []
    for number, pair in enumerate(zip(ours[:PAIRS], theirs[:PAIRS], strict=True), 1):
        key.append(rng.choice("AB"))
        first, second = (
            " ".join(each.split()) for each in (pair if key[-1] == "A" else pair[::-1])
        )
        lines.append(f"{number} A: {first}\n{number} B: {second}\n")
    path.write_text("\n".join(lines), "utf-8")
    path.with_suffix(".key").write_text(json.dumps(key), "utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("book", type=Path)
    parser.add_argument("--everyday", type=Path, nargs="+", required=True)
    parser.add_argument("--init", metavar="MODEL", help="go on from this model, such as english")
    parser.add_argument("--prompts", choices=["test", "tuning"], default="test")
    parser.add_argument("--pairs", type=Path, help="write samples here, to be judged blind")
    parser.add_argument("--seed", type=int, default=0, help="of the samples that are compared")
    args = parser.parse_args()

    book, held_out = split(args.book)
    with TemporaryDirectory() as folder:
        train, test = Path(folder, "train.txt"), Path(folder, "held-out.txt")
        train.write_text(book, "utf-8")
        test.write_text(held_out, "utf-8")
        began = time.process_time()
        model = nplm_tui.train(train, init=args.init, device="cpu")
        print(f"{len(book.split()):,} words in {time.process_time() - began:.0f} s.")
        print(f"Held out: {model.score(test).bits_per_byte:.3f} bits per byte.")

    if args.init:
        everyday = "\n".join(path.read_text("utf-8") for path in args.everyday)
        tables = frequencies(book), frequencies(everyday)
        before, after = (
            lean((sample.text for sample in continuations(each, args.prompts)), *tables)
            for each in (nplm_tui.load(args.init), model)
        )
        real = lean([held_out], *tables)
        share = (after - before) / (real - before)
        print(
            f"Lean {after:.2f}: {share:.0%} of the way from {before:.2f} to the book's {real:.2f}."
        )

    ours = [sample.text for sample in model.generate(samples=SAMPLES, seed=args.seed).samples]
    theirs, judge = markov_samples(book, args.seed), Gpt2(JUDGE)
    describe("ours", ours, book, judge)
    describe("markovify", theirs, book, judge)
    if args.pairs:
        write_pairs(args.pairs, ours, theirs)


if __name__ == "__main__":
    main()
