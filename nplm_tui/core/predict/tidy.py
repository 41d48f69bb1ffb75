"""The tokens that spoil a small model's writing, which the tidy filter removes."""

from functools import cached_property

import numpy as np
import regex

from nplm_tui.core.arrays import Flags, Ints
from nplm_tui.core.text.tokenizer import Tokenizer

UNCOMMON = 1 / 2000  # of all tokens; in English, any word but the first two hundred or so
MOST_SPELLED = 0.3  # such pieces for each whole word, in a text that can do without them
_QUOTE_OR_BRACKET = regex.compile(r"""[\p{Ps}\p{Pe}\p{Pi}\p{Pf}"]|'(?!\p{L})""")
_HANGING_HYPHEN = regex.compile("-$")


class Tidier:
    def __init__(self, tokenizer: Tokenizer, token_counts: Ints) -> None:
        self._tokenizer, self._counts = tokenizer, token_counts

    def barred(self, window: Ints) -> Ints:
        # An uncommon word in the window calls for itself, and each repeat calls louder.
        repeats = window[self._is_uncommon[window]]
        # By the time a quote or a bracket should close it has left the window, unless it is there.
        marks = self._marks[:0] if self._is_mark[window].any() else self._marks
        after_a_word = window[-1] >= self._tokenizer.first_term
        endings = self._endings if after_a_word else self._endings[:0]
        return np.concatenate([repeats, self._openers, endings, marks, self._hyphens])

    @cached_property
    def _is_uncommon(self) -> Flags:
        return self._tokenizer.word_mask & (self._counts < UNCOMMON * self._counts.sum())

    @cached_property
    def _openers(self) -> Ints:
        """The piece `B…` stands for thousands of names, and `-…` for thousands of compounds, so
        top-k keeps them when it drops the rare words, and something is made up to follow.

        They stay if spelling is how the model writes, as with a list of names or Chinese.
        """
        first_term = self._tokenizer.first_term
        openers = np.flatnonzero([*map(self._tokenizer.opens, range(first_term))])
        is_seldom = self._counts[openers].sum() < MOST_SPELLED * self._counts[first_term:].sum()
        return openers if is_seldom else openers[:0]

    @cached_property
    def _endings(self) -> Ints:
        """Such as `…ing`, which never follows a whole word in a text, but can at a high heat."""
        pieces = range(self._tokenizer.first_term)
        return np.flatnonzero([*map(self._tokenizer.continues_word, pieces)])

    @cached_property
    def _is_mark(self) -> Flags:
        return self._matches(_QUOTE_OR_BRACKET)

    @cached_property
    def _marks(self) -> Ints:
        return np.flatnonzero(self._is_mark)

    @cached_property
    def _hyphens(self) -> Ints:
        return np.flatnonzero(self._matches(_HANGING_HYPHEN))

    def _matches(self, pattern: regex.Pattern[str]) -> Flags:
        matches = np.zeros(len(self._tokenizer), bool)
        for token in np.flatnonzero(~self._tokenizer.word_mask).tolist():
            text = self._tokenizer.spelling(token).decode(errors="ignore")
            matches[token] = pattern.search(text) is not None
        return matches
