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
from nplm_tui.core.predict.scoring import score, stream_bits
from nplm_tui.core.text.stream import histories_in
from nplm_tui.core.text.tokenizer import PAD, PARAGRAPH
from nplm_tui.files.text import Reader

# An unpruned Kneser-Ney 5-gram of the bundled model's training text, by the scored file's size.
KENLM = {2_112_008: "1.544", 2_106_846: "1.532"}
SAMPLED = 40_000  # positions, where a whole text is not needed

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


def bits_per_byte(model: LanguageModel, corpus: Path, name: str) -> None:
    text = corpus / f"{name}.txt"
    paragraphs = list(Reader().paragraphs([text]))
    share = _best_share(model, corpus / "valid.txt")
    alone, mixed = (score(model.predictor, [paragraphs], mix).bits_per_byte for mix in (0, share))
    report(f"Bits per byte on {name}.txt", "ours", "peer")
    report("  alone; KenLM 5-gram, quoted", f"{alone:.3f}", KENLM.get(text.stat().st_size, ""))
    report(f"  {share:g} counts, tuned on valid", f"{mixed:.3f}")

    some = paragraphs[::10]
    ours = score(model.predictor, [[each] for each in some], 0)
    peer = Gpt2().bits(some) / ours.bytes
    report("  a tenth of it; distilgpt2", f"{ours.bits_per_byte:.3f}", f"{peer:.3f}")


def use_of_the_window(model: LanguageModel, text: Path) -> None:
    stream, positions = _sample(model, text)
    network, reach = model.network, model.network.shape.reach
    report("Perplexity, shown the last", "ours")
    for shown in (size for size in (1, 2, 3, 4, 6, 8, 16, 32, 64, 128) if size <= reach):
        nats = 0.0
        for some in np.array_split(positions, len(positions) // 500):
            histories = histories_in(stream, some, reach)
            histories[:, :-shown] = PAD
            nats -= network.log_probabilities(network.x(histories), stream[some]).sum()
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
        report(f"  tokens/s, {preset}", f"{ours:,.0f}", f"{peer:.1f}", ours / peer, "at least 30×")


def _best_share(model: LanguageModel, valid: Path) -> float:
    stream, positions = _sample(model, valid)
    p, q = (2 ** -stream_bits(model.predictor, stream, positions, mix) for mix in (0, 1))
    return float(max(np.arange(1, 50) / 100, key=lambda s: np.log((1 - s) * p + s * q).mean()))


def _sample(model: LanguageModel, text: Path) -> tuple[Ints, Ints]:
    """A text's tokens, and positions spread evenly over them."""
    paragraphs = map(model.tokenizer.encode, Reader().paragraphs([text]))
    stream = np.array([token for each in paragraphs for token in (*each, PARAGRAPH)])
    return stream, np.arange(0, len(stream), len(stream) // SAMPLED + 1)
