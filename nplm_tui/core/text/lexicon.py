"""Finding the model's word for what a person typed."""

from bisect import bisect_left
from functools import cached_property

import numpy as np

from nplm_tui.core.arrays import Ints
from nplm_tui.core.text.spellings import close_spellings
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
    def is_letters(self) -> bool:
        return self._tokenizer.kind == "letters"

    def spelling(self, token: int) -> str:
        return self._tokenizer.label(token)

    def has_token(self, word: str) -> bool:
        """Is there a token for the word, exactly as it is spelled?"""
        return word in self._tokenizer.term_ids

    def find(self, word: str) -> int | None:
        """The word's token as typed or, failing that, in its most frequent case."""
        return self._tokenizer.term_ids.get(word) or self.commonest_case.get(word.casefold())

    @cached_property
    def plain_case(self) -> Ints:
        """For each token, its word in lower case or, failing that, in its most frequent case."""
        plain, ids = np.arange(len(self._tokenizer)), self._tokenizer.term_ids
        folded = map(str.casefold, self.words)
        plain[self.tokens] = [ids.get(each) or self.commonest_case[each] for each in folded]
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

    def suggestions(self, word: str) -> list[str]:
        """Close spellings. A letter has none, since each is one edit from every other."""
        return [] if self.is_letters else close_spellings(word, self.words)

    @cached_property
    def commonest_case(self) -> dict[str, int]:
        """From each word, case-folded, to the most frequent of its tokens."""
        folded = map(str.casefold, reversed(self.words))
        return dict(zip(folded, self.tokens[::-1].tolist(), strict=True))

    @cached_property
    def _alphabetical(self) -> tuple[list[str], Ints]:
        terms = sorted(self._tokenizer.terms)
        return terms, np.array([self._tokenizer.term_ids[term] for term in terms], np.int64)
