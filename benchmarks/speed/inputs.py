"""Texts that nothing was tuned on: the model's words, drawn as often as it read them."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from nplm_tui import LanguageModel

CONTEXTS = 50, 500  # words; each pair is a usual size, and ten times that
FILES = 5_000, 50_000
TOKENS = 128, 1280
TOPS = 10, 100
LINE = 50  # words


def texts(model: LanguageModel, words: int) -> Iterator[str]:
    """No two are alike, so that no answer can be remembered from the one before."""
    known = np.array(model.lexicon.words, object)
    ends = np.cumsum(model.stored.token_counts[model.lexicon.tokens])
    rng = np.random.default_rng(words)
    while True:
        yield " ".join(known[ends.searchsorted(rng.integers(ends[-1], size=words))])


def text_file(model: LanguageModel, words: int, folder: str) -> Path:
    path, lines = Path(folder, f"{words}.txt"), texts(model, LINE)
    path.write_text("".join(f"{next(lines)}.\n" for _ in range(words // LINE)), encoding="utf-8")
    return path
