"""A model's word vectors: those of its tokens, and those fitted for words that have none."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np

from nplm_tui.core.arrays import Floats, Ints, largest_finite
from nplm_tui.core.network.model import Network
from nplm_tui.core.text.lexicon import Lexicon
from nplm_tui.core.text.spellings import close_spellings, is_mark
from nplm_tui.core.text.tokenizer import UNSPACED
from nplm_tui.core.words.fitted import FittedWords
from nplm_tui.core.words.neighbors import QueryVector, Word, WordVectors
from nplm_tui.core.words.vectors import WordSpace, in_slices, unit
from nplm_tui.errors import QueryError, UnknownWordError

CASE_MARGIN = 0.1  # how much nearer than a word's plain case another must be, to be listed
MIN_CASE_COSINE = 0.6  # the least cosine between two cases of a word that count as one
MAX_CASES = 3  # `rock`, `Rock` and `ROCK`


class ModelVectors(WordVectors):
    """Any word with a vector can be asked about, but only the familiar ones are listed.

    The table has the whole-word tokens, and then the familiar fitted words. Give `only`, the words
    of one text with their counts in it, to list no others in neighbours, maps, senses or the atlas.
    """

    def __init__(
        self,
        network: Network,
        lexicon: Lexicon,
        fitted: FittedWords,
        only: Mapping[str, int] | None = None,
    ) -> None:
        self.space, self._lexicon, self._fitted = WordSpace(network, lexicon), lexicon, fitted
        words = [*lexicon.words, *(fitted.spellings[each] for each in fitted.familiar.tolist())]
        is_kept = np.array([only is None or word in only for word in words], bool)
        tokens = lexicon.tokens[is_kept[: len(lexicon.tokens)]]
        familiar = fitted.familiar[is_kept[len(lexicon.tokens) :]]

        def vectors(part: slice) -> Floats:
            rest = slice(max(part.start - len(tokens), 0), max(part.stop - len(tokens), 0))
            rows = fitted.rows(familiar[rest])
            return unit(np.vstack([self.space[tokens[part]], self.space.of_rows(rows)]))

        words = [words[row] for row in np.flatnonzero(is_kept).tolist()]
        super().__init__(words, in_slices(vectors, len(words)))
        self._counts = np.append(lexicon.token_counts[tokens], fitted.counts[familiar])
        self._frequencies = np.array([only[word] for word in words]) if only else self._counts
        self._token_rows = len(tokens)

        rows = np.arange(len(tokens))
        row_of_token = np.full(len(network.C), -1)
        row_of_token[tokens] = rows
        plain = row_of_token[lexicon.plain_case[tokens]]
        self._recased = np.flatnonzero((plain >= 0) & (plain != rows))
        self._plain = plain[self._recased]  # the rows of the same words in their plain case

        # A name from one story lies near whatever that story is about, and explains nothing.
        median = self._counts[(len(tokens) - 1) // 2] if len(tokens) else 0  # they are in order
        names = np.flatnonzero([word.istitle() for word in words[: len(tokens)]])
        self._rare_names = names[self._counts[names] < median] if only is None else names[:0]

    def find(self, spelling: str) -> Word | None:
        """Look up a word as it is typed or, failing that, in another case. A token comes first."""
        lexicon, fitted = self._lexicon, self._fitted
        token = lexicon.find(spelling)
        number = None if lexicon.has_token(spelling) else fitted.find(spelling)
        if number is not None and (token is None or fitted.spellings[number] == spelling):
            vector = unit(self.space.of_rows(fitted.rows(number)))
            return Word(fitted.spellings[number], "contexts", int(fitted.counts[number]), vector)
        if token is None:
            return None
        vector = unit(self.space[[token]][0])
        return Word(lexicon.spelling(token), "token", int(lexicon.token_counts[token]), vector)

    def embedding(self, word: Word) -> Floats:
        """The word's row of C, or the row that was fitted for it."""
        if word.source == "contexts" and (number := self._fitted.find(word.spelling)) is not None:
            return self._fitted.rows(number)
        return self.space.C[self._lexicon.find(word.spelling)]

    def commonest_rows(self, count: int) -> Ints:
        """Of two cases of a word that mean the same, like `river` and `River`, keep one."""
        rows = np.argsort(-self._frequencies, kind="stable")
        if not self._lexicon.is_letters:
            alike = np.vecdot(self.table[self._recased], self.table[self._plain]) > MIN_CASE_COSINE
            rows = rows[~np.isin(rows, np.maximum(self._recased, self._plain)[alike])]
        return rows[:count]

    def _split(self, chunk: str) -> list[str]:
        """To a model of characters, a word of Chinese is a phrase: the sum of its characters."""
        if self._lexicon.is_letters and UNSPACED.search(chunk):
            return [character for character in chunk if not is_mark(character)]
        return super()._split(chunk)

    def _word_at(self, row: int) -> Word:
        count, vector = int(self._counts[row]), self.table[row]
        return Word(
            self.words[row], "token" if row < self._token_rows else "contexts", count, vector
        )

    def _rows_to_list(self, cosines: Floats, target: QueryVector, top: int) -> list[int]:
        """List each word in one case only, and none of the query's own in any case."""
        scores = cosines.copy()
        scores[self._recased[cosines[self._recased] < cosines[self._plain] + CASE_MARGIN]] = -np.inf
        if target.form.islower():
            scores[self._rare_names] = -np.inf
        taken = {word.spelling.casefold() for word in target.words}
        taken |= {part for word in taken for part in word.replace(".", " ").split()}  # U of U.S.
        rows = []
        for row in largest_finite(scores, MAX_CASES * (top + len(taken))).tolist():
            if (folded := self.words[row].casefold()) not in taken:
                taken.add(folded)
                rows.append(row)
        return rows[:top]

    def _unknown(self, word: str, phrase: str) -> QueryError:
        if not self._lexicon.is_letters:
            close = close_spellings(word, self._by_frequency)
            return UnknownWordError(word, close, seen=self._lexicon.was_seen(word))
        if len(word) == 1:
            return UnknownWordError(word)
        return QueryError(
            f'This model has a vector for each letter, and none for "{word}".'
            f" Try one letter, such as {word[0]}."
        )

    @cached_property
    def _by_frequency(self) -> list[str]:
        rarer = np.argsort(-self._fitted.counts, kind="stable").tolist()
        return [*self._lexicon.words, *(self._fitted.spellings[each] for each in rarer)]
