"""The tokens that spoil a small model's writing, which the tidy filter removes.

Each rule looks at the context alone, so the bars for a text are the same however it came about.
"""

from functools import cache, cached_property

import numpy as np

from nplm_tui.core.arrays import Flags, Ints
from nplm_tui.core.network.shape import Shape
from nplm_tui.core.predict.ending import ends_in_full_stop
from nplm_tui.core.predict.marks import Mark, Marks, OpenMark
from nplm_tui.core.text.context import Context
from nplm_tui.core.text.tokenizer import PARAGRAPH, Tokenizer

UNCOMMON = 1 / 2000  # of all tokens; in English, any word but the first two hundred or so
MOST_SPELLED = 0.3  # starts of words for each whole word, in a text that can do without them
PHRASE = 4  # tokens; no run this long is written twice
PATIENCE = 12  # tokens; a quote that is older closes with its sentence
SHORTEST_PARAGRAPH = 50  # tokens
FEWEST_SENTENCES = 1.25  # for each paragraph, in a text that is prose
QUOTE = Mark('"', opens=True)


class Tidier:
    def __init__(self, tokenizer: Tokenizer, token_counts: Ints, shape: Shape) -> None:
        self._tokenizer, self._counts, self._shape = tokenizer, token_counts, shape
        self.marks = Marks(tokenizer)
        self._misfits = cache(self._marks_that_do_not_fit)
        self._not_closing = cache(self._all_but_closers)

    def barred(self, context: Context) -> Ints:
        if self._tokenizer.kind == "letters":  # these rules are about words
            return np.empty(0, np.int64)
        tokens = np.array(context.tokens if self._shape.memory else context.paragraph, np.int64)
        innermost = next(reversed(self.marks.still_open(context)), None)
        if innermost and self._is_due(innermost, context):
            return self._not_closing(innermost.closer)
        misfits = self._misfits(innermost.closer if innermost else None)
        is_early = self._shape.memory and 0 < len(context.paragraph) < SHORTEST_PARAGRAPH
        breaks = np.full(int(is_early and self._writes_paragraphs), PARAGRAPH)
        return np.concatenate([self._pieces(tokens), self._repeats(tokens), misfits, breaks])

    @cached_property
    def _writes_paragraphs(self) -> bool:
        """Of several sentences, where a list, a poem or a script has lines.

        In such a text, a break after a few words starts another speaker or another subject.
        """
        breaks, tokenizer = self._counts[PARAGRAPH], self._tokenizer
        frequent = np.flatnonzero((self._counts > breaks / 100) & ~tokenizer.word_mask).tolist()
        stops = [token for token in frequent if ends_in_full_stop(tokenizer.decode([token]))]
        return bool(self._counts[stops].sum() >= FEWEST_SENTENCES * breaks)

    # Invented words

    def _pieces(self, tokens: Ints) -> Ints:
        """The piece `B…` stands for thousands of names, and `-…` for thousands of compounds. So
        a filter keeps them when it drops the rare words, and something is made up to follow.

        An ending such as `…ing` never follows a whole word in a text, but can in a draw.
        """
        last = int(tokens[-1]) if len(tokens) else PARAGRAPH
        if self._spells_its_words:
            return self._endings if self._tokenizer.is_term(last) else self._endings[:0]
        return self._starts if self._tokenizer.opens(last) else self._starts_and_endings

    @cached_property
    def _spells_its_words(self) -> bool:
        """As a model of names or of Chinese does."""
        whole_words = self._counts[self._tokenizer.pieces.stop :].sum()
        return bool(self._counts[self._starts].sum() >= MOST_SPELLED * whole_words)

    @cached_property
    def _starts(self) -> Ints:
        tokenizer, marks = self._tokenizer, self.marks.in_token
        pieces = [token for token in tokenizer.pieces if token not in marks]
        starts = [t for t in pieces if tokenizer.opens(t) or tokenizer.spelling(t).endswith(b"-")]
        return np.array(starts, np.int64)

    @cached_property
    def _endings(self) -> Ints:
        return np.array([*filter(self._tokenizer.continues_word, self._tokenizer.pieces)], np.int64)

    @cached_property
    def _starts_and_endings(self) -> Ints:
        return np.concatenate([self._starts, self._endings])

    # Loops

    def _repeats(self, tokens: Ints) -> Ints:
        # An uncommon word in the window calls for itself, and each repeat calls louder.
        window = tokens[-self._shape.context :]
        words = window[self._is_uncommon[window]]
        if self._spells_its_words or len(tokens) < PHRASE:
            return words
        starts = len(tokens) - PHRASE + 1  # of earlier phrases
        is_same = np.ones(starts, bool)
        for place, token in enumerate(tokens[starts:]):
            is_same &= tokens[place : place + starts] == token
        return np.concatenate([words, tokens[PHRASE - 1 :][is_same]])

    @cached_property
    def _is_uncommon(self) -> Flags:
        return self._tokenizer.word_mask & (self._counts < UNCOMMON * self._counts.sum())

    # Quotes and brackets

    def _marks_that_do_not_fit(self, closer: str | None) -> Ints:
        """A quotation may open when nothing is open. What is open may close, before the ¶."""
        if closer is None:
            fits, also = (QUOTE,) * (QUOTE.closer in self.marks.closable), []
        else:
            fits, also = (Mark(closer, opens=False),), [PARAGRAPH]
        misfits = [token for token, marks in self.marks.in_token.items() if marks != fits]
        return np.array(misfits + also, np.int64)

    def _all_but_closers(self, closer: str) -> Ints:
        spelling = self._tokenizer.spelling
        closers = [token for token in self.marks.in_token if spelling(token) == closer.encode()]
        return np.delete(np.arange(len(self._tokenizer)), closers)

    def _is_due(self, mark: OpenMark, context: Context) -> bool:
        """A bracket closes with its sentence. A quotation may have a short one or two first."""
        may_wait = mark.closer == QUOTE.closer and mark.age < PATIENCE
        return not may_wait and ends_in_full_stop(self._tokenizer.decode(context.tokens[-4:]))
