"""What a text has just said. A word calls for itself, and left alone that ends in a loop."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from nplm_tui.core.arrays import Flags, Ints
from nplm_tui.core.text.tokenizer import Tokenizer

UNCOMMON = 1 / 2000  # of all tokens; in English, any word but the first two hundred or so
RECENT = 16  # tokens, which may hold an uncommon word once...
MOST_COMMON = 4  # ...and a common one so many times
RECENT_NAME = 8  # a story needs its names again sooner
PHRASE = 4  # tokens; no run this long is written twice


class Repeats:
    def __init__(self, tokenizer: Tokenizer, token_counts: Ints) -> None:
        self._tokenizer, self._counts = tokenizer, token_counts

    def words(self, tokens: Sequence[int]) -> list[int]:
        """Those that have been used enough for now."""

        def is_spent(word: int, uses: int) -> bool:
            if self._is_common[word]:
                return uses >= MOST_COMMON
            return word in tokens[-RECENT_NAME:] or not self._tokenizer.label(word)[0].isupper()

        is_word, recent = self._tokenizer.word_mask, Counter(tokens[-RECENT:])
        return [token for token, uses in recent.items() if is_word[token] and is_spent(token, uses)]

    @staticmethod
    def phrases(tokens: Sequence[int]) -> list[int]:
        """The last token, and those that would complete an earlier phrase."""
        start = tokens[1 - PHRASE :]
        ends = range(PHRASE - 1, len(tokens))
        again = [
            i for i in ends if tokens[i - 1] == start[-1] and tokens[i - len(start) : i] == start
        ]
        return [*tokens[-1:], *(tokens[i] for i in again)]

    @cached_property
    def _is_common(self) -> Flags:
        is_common: Flags = self._counts >= UNCOMMON * self._counts.sum()
        return is_common
