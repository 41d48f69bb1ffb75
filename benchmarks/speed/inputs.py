"""Texts that nothing was tuned on: the model's words, drawn as often as it read them."""

from collections.abc import Iterator

import numpy as np

from nplm_tui import LanguageModel

CONTEXTS = 50, 500  # words: a usual size, and ten times that


def texts(model: LanguageModel, words: int) -> Iterator[str]:
    """No two are alike, so that no answer can be remembered from the one before."""
    known = np.array(model.lexicon.words, object)
    ends = np.cumsum(model.stored.token_counts[model.lexicon.tokens])
    rng = np.random.default_rng(words)
    while True:
        yield " ".join(known[ends.searchsorted(rng.integers(ends[-1], size=words))])
