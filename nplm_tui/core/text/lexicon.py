"""Finding the model's word for what a person typed."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from nplm_tui.core.arrays import Ints
from nplm_tui.core.text.slips import SpellingIndex
from nplm_tui.core.text.tokenizer import Tokenizer


class Lexicon:
    def __init__(self, tokenizer: Tokenizer, token_counts: Ints) -> None:
        self._tokenizer, self.token_counts = tokenizer, token_counts

    @cached_property
    def tokens(self) -> Ints:
        """The tokens that are whole words, most frequent first."""
        tokens = np.flatnonzero(self._tokenizer.word_mask)
        return tokens[np.argsort(-self.token_counts[tokens], kind="stable")]

    @cached_property
    def words(self) -> list[str]:
        terms, first = self._tokenizer.terms, self._tokenizer.pieces.stop
        return [terms[place] for place in (self.tokens - first).tolist()]

    @property
    def is_of_letters(self) -> bool:
        return self._tokenizer.kind == "letters"

    def spelling(self, token: int) -> str:
        return self._tokenizer.label(token)

    def has_token(self, word: str) -> bool:
        """Exactly as it is spelled?"""
        return word in self._tokenizer.term_ids

    def find(self, word: str) -> int | None:
        """The word's token as typed or, failing that, in its most frequent case."""
        return self._tokenizer.term_ids.get(word) or self.commonest_case.get(word.casefold())

    @cached_property
    def plain_case(self) -> Ints:
        """For each token, its word in lower case or, failing that, in its most frequent case."""
        plain, ids = np.arange(len(self._tokenizer)), self._tokenizer.term_ids
        plain[self.tokens] = [ids.get(each) or self.commonest_case[each] for each in self._folded]
        return plain

    def completions(self, prefix: str) -> Ints:
        """The tokens of the words that start with a prefix."""
        terms, tokens = self._alphabetical
        first, last = (bisect_left(terms, prefix + end) for end in ("", "\U0010ffff"))
        return tokens[first:last][self._tokenizer.word_mask[tokens[first:last]]]

    def commonest_completion(self, prefix: str) -> str | None:
        tokens = self.completions(prefix)
        return (
            self._tokenizer.label(int(tokens[self.token_counts[tokens].argmax()]))
            if len(tokens)
            else None
        )

    def was_seen(self, word: str) -> bool:
        """Is this a word of the training text that was too rare for a token of its own?"""
        return f"\n{word.casefold()}\n".encode() in self._tokenizer.rare_words

    def suggestions(self, word: str, rarer: Sequence[tuple[int, str]] = ()) -> list[str]:
        """Up to three words a slip or two away: the nearest first, then the most frequent.

        `rarer` are close words that have no token, each after its number of slips.
        """
        if self.is_of_letters:  # each is one slip from every other
            return []
        found = [(slips, self.words[at]) for slips, at in self._index.close_to(word)]
        found += rarer
        spellings: dict[str, str] = {}
        for _, spelling in sorted(found, key=lambda each: each[0]):
            spellings.setdefault(spelling.casefold(), spelling)
        return list(spellings.values())[:3]

    @cached_property
    def _index(self) -> SpellingIndex:
        return SpellingIndex(self._folded)

    @cached_property
    def _folded(self) -> list[str]:
        """A word that is in lower case already is not held a second time."""
        return [word if (folded := word.casefold()) == word else folded for word in self.words]

    @cached_property
    def commonest_case(self) -> dict[str, int]:
        """From each word, case-folded, to the most frequent of its tokens."""
        return dict(zip(self._folded[::-1], self.tokens[::-1].tolist(), strict=True))

    @cached_property
    def _alphabetical(self) -> tuple[list[str], Ints]:
        terms = sorted(self._tokenizer.terms)
        return terms, np.array([self._tokenizer.term_ids[term] for term in terms], np.int64)
