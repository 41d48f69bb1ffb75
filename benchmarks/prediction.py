"""The next word: how well, from how far back, and at what cost."""

import math
import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.gpt2 import FIRST_PREDICTION, Gpt2
from benchmarks.measuring import medians, report
from nplm_tui import LanguageModel
from nplm_tui.core.arrays import Ints
from nplm_tui.core.predict.sampling import PRESETS
from nplm_tui.core.predict.scoring import score
from nplm_tui.core.text.stream import histories_in, without_document_ends
from nplm_tui.core.text.tokenizer import PAD, PARAGRAPH
from nplm_tui.files.text import Reader

# An unpruned Kneser-Ney 5-gram of the bundled model's training text, by the scored file's size.
KENLM = {2_112_008: "1.544", 2_106_846: "1.532"}
STORY_WORDS = 80
SAMPLED = 10_000  # positions, where a whole text is not needed

# In each, the last two words say little, and the clue is further back.
CLOZES = {
    "I deposited money in the": "bank",
    "The waiter brought the food to our": "table",
    "The sailors climbed aboard the": "ship",
    "She wrote her mother a long": "letter",
    "The teacher asked the pupils a": "question",
    "He mounted and rode off on his": "horse",
    "The jury was told the verdict of the": "court",
    "Stars were shining in the": "sky",
    "The tears ran down her": "cheeks",
    "The singer recorded a new": "album",
}
# One ending, and two earlier sentences that should each call for a different word.
CUES = {
    "He went to the": {"hospital": "John had broken his leg.", "library": "John needed a book."},
    "She picked up the": {"guitar": "Ann plays in a rock band.", "spoon": "Ann was making soup."},
    "They looked at the": {"sea": "The sailors were on deck.", "trees": "We camped in the forest."},
    "I think that": {"she": "My aunt is a nurse.", "he": "My uncle is a nurse."},
    "It was a good": {"game": "Our team played football.", "meal": "We ate at a restaurant."},
}
ASIDE = "It was late in the day, and there was not much time left to do anything else."


def bits_per_byte(model: LanguageModel, data: Path, name: str) -> None:
    """The network alone, with its memory starting afresh at each document."""
    corpus, everyday = data / "corpus" / f"{name}.txt", data / "everyday" / f"{name}.txt"
    articles, typed, gpt2 = _documents(corpus), _documents(everyday), Gpt2()
    report(f"Bits per byte on {name}.txt", "ours", "peer")
    whole = score(model.predictor, articles, 0).bits_per_byte
    kenlm = KENLM.get(corpus.stat().st_size, "")
    report("  corpus; KenLM 5-gram, quoted", f"{whole:.3f}", kenlm)

    kinds = {
        kind: score(model.predictor, [each for each in typed if _is_story(each) == wanted], 0)
        for kind, wanted in (("stories", True), ("the rest", False))
    }
    bits = sum(each.bits_per_byte * each.bytes for each in kinds.values())
    whole = bits / sum(each.bytes for each in kinds.values())
    report("  everyday", f"{whole:.3f}")
    for kind, result in kinds.items():
        report(f"    {kind}", f"{result.bits_per_byte:.3f}")

    for title, some in (("corpus", articles[::10]), ("everyday", typed[::4])):
        ours = score(model.predictor, some, 0)
        peer = gpt2.bits(map("\n".join, some)) / ours.bytes
        report(f"  some of {title}; distilgpt2", f"{ours.bits_per_byte:.3f}", f"{peer:.3f}")


def use_of_the_memory(model: LanguageModel) -> None:
    print(f"{'Times likelier with its own cue':<40}twenty tokens back  a paragraph back")
    for ending, cues in CUES.items():
        for word, cue in cues.items():
            gains = []
            for between in (f" {ASIDE} ", "\n"):
                own, other = (
                    model.predict(f"{each}{between}{ending}", 0, [word]).words[0].probability
                    for each in sorted(cues.values(), key=lambda each: each != cue)
                )
                gains.append(f"{own / other:.1f}")
            print(f"{f'  {ending} [{word}]':<40}{gains[0]:>18}{gains[1]:>18}")


def use_of_the_window(model: LanguageModel, text: Path) -> None:
    stream, positions = _sample(model, text)
    network, reach = model.network, model.network.shape.reach
    report("Perplexity, shown the last", "ours")
    for shown in (size for size in (1, 2, 3, 4, 6, 8, 16, 32, 64, 128) if size <= reach):
        nats = 0.0
        for some in np.array_split(positions, len(positions) // 500):
            histories = histories_in(stream, some, reach)
            histories[:, :-shown] = PAD
            targets = without_document_ends(stream[some])
            nats -= network.log_probabilities(network.x(histories), targets).sum()
        report(f"  {shown} of {reach} tokens", f"{math.exp(nats / len(positions)):.1f}")

    print(f"{'Rank of a word':<52}in full  after the last two words")
    for context, word in CLOZES.items():
        whole, end = (
            model.predict(each, 0, [word]).words[0].rank
            for each in (context, " ".join(context.split()[-2:]))
        )
        print(f"{f'  {context} [{word}]':<52}{whole:>7,}{end:>9,}")


def cost(model: LanguageModel) -> None:
    gpt2, text = Gpt2(), "It was a warm evening in June, and"
    report("Cost", "ours", "distilgpt2")
    report("  parameters", f"{model.network.parameters:,}", f"{gpt2.parameters:,}")
    report(
        "  MB: float16; float32", f"{model.path.stat().st_size / 1e6:.1f}", f"{gpt2.megabytes:.1f}"
    )

    commands = (
        [sys.executable, "-m", "nplm_tui", "predict", "the cat is", "--model", str(model.path)],
        [sys.executable, "-c", FIRST_PREDICTION],
    )
    ours, peer = medians(
        [partial(subprocess.run, each, check=True, capture_output=True) for each in commands], 3
    )
    report("  start to a prediction, s", f"{ours:.2f}", f"{peer:.2f}", peer / ours)

    for preset in ("raw", "prose"):
        ours, peer = medians(
            [
                partial(model.generate, text, 1000, seed=0, preset=preset),
                partial(gpt2.generate, text, 100, PRESETS[preset]),
            ],
            repeats=5,
        )
        ours, peer = 1000 / ours, 100 / peer
        report(f"  tokens/s, {preset}", f"{ours:,.0f}", f"{peer:.1f}", ours / peer)


def _documents(text: Path) -> list[list[str]]:
    return list(map(list, Reader(layout="lines", document="blocks").documents([text])))


def _is_story(document: list[str]) -> bool:
    """The text has no labels, but few of its other documents are as long as a story."""
    return sum(len(paragraph.split()) for paragraph in document) >= STORY_WORDS


def _sample(model: LanguageModel, text: Path) -> tuple[Ints, Ints]:
    """A text's tokens, and positions spread evenly over them."""
    tokens: list[int] = []
    for document in _documents(text):
        tokens += [t for each in document for t in (*model.tokenizer.encode(each), PARAGRAPH)]
        tokens[-1] = PAD
    return np.array(tokens), np.arange(0, len(tokens), len(tokens) // SAMPLED + 1)
