"""BLiMP (Warstadt and others, 2020): is the grammatical sentence of a pair the likelier one?"""

import lzma
from collections import defaultdict
from pathlib import Path
from statistics import mean

import numpy as np

from benchmarks.measuring import report
from nplm_tui import LanguageModel
from nplm_tui.core.predict.scoring import log_probabilities
from nplm_tui.core.text.tokenizer import PAD

PUBLISHED = {"5-gram": "61.2%", "Transformer-XL": "69.6%", "LSTM": "69.8%", "GPT-2": "83.0%"}


def blimp(model: LanguageModel, pairs: Path) -> None:
    with lzma.open(pairs, "rt", encoding="utf-8") as lines:
        rows = [line.rstrip("\n").split("\t") for line in lines]
    stream: list[int] = []
    positions: list[int] = []
    starts = []
    for _, _, *sentences in rows:
        both = [[*model.tokenizer.encode(sentence), PAD] for sentence in sentences]
        # The words before the first difference score the same in both.
        alike = next((i for i, (a, b) in enumerate(zip(*both, strict=False)) if a != b), 0)
        for tokens in both:
            starts.append(len(positions))
            positions += range(len(stream) + alike, len(stream) + len(tokens))
            stream += tokens
    log_p = log_probabilities(model.network, np.array(stream), np.array(positions))
    good, bad = np.add.reduceat(log_p, starts).reshape(-1, 2).T

    by_phenomenon = defaultdict(list)
    for row, is_right in zip(rows, (good > bad).tolist(), strict=True):
        by_phenomenon[row[0]].append(is_right)
    report(f"BLiMP, {len(rows):,} pairs", f"{(good > bad).mean():.1%}")
    for name, results in sorted(by_phenomenon.items()):
        report(f"  {name.replace('_', ' ')}", f"{mean(results):.1%}")
    for name, figure in PUBLISHED.items():
        report(f"  {name}, as published", "", figure)
