"""The tokens that spoil a small model's writing, which the tidy filter removes.

No rule keeps any state, so the bars for a text are the same however that text came about.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
import regex

from nplm_tui.core.arrays import Flags, Ints
from nplm_tui.core.network.shape import Shape
from nplm_tui.core.predict.ending import ends_in_full_stop
from nplm_tui.core.text.context import Context
from nplm_tui.core.text.pieces import GLUE
from nplm_tui.core.text.tokenizer import PARAGRAPH, Tokenizer

CLOSERS = dict(zip("\"'([{«‹（「『", "\"')]}»›）」』", strict=True))
_BRACKETS = regex.escape("".join(o + c for o, c in CLOSERS.items() if o != c))
# A straight quote opens if it leads up to a word. One before a letter is an apostrophe.
_MARK = regex.compile(
    rf"""(?P<opens>(?<=[ \p{{Ps}}])["']|["'](?={GLUE}))|[{_BRACKETS}"]|'(?!\p{{L}})"""
)


@dataclass(frozen=True)
class Mark:
    closer: str  # which pair it is of
    opens: bool


@dataclass(frozen=True)
class OpenMark:
    closer: str
    age: int  # in tokens


class Marks:
    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer

    def still_open(self, context: Context) -> list[OpenMark]:
        """In the last paragraph, the innermost last. One that no token could close is ignored."""
        tokens, in_token = context.paragraph, self.in_token
        found: list[OpenMark] = []
        for place in [place for place, token in enumerate(tokens) if token in in_token]:
            for mark in in_token[tokens[place]]:
                if mark.opens and mark.closer in self.closable:
                    found.append(OpenMark(mark.closer, len(tokens) - 1 - place))
                elif found and found[-1].closer == mark.closer:
                    found.pop()
        return found

    @cached_property
    def in_token(self) -> dict[int, tuple[Mark, ...]]:
        """For each token that has any."""
        tokens = np.flatnonzero(~self._tokenizer.word_mask).tolist()
        texts = (self._tokenizer.spelling(token).decode(errors="ignore") for token in tokens)
        marks = (tuple(map(_mark, _MARK.finditer(text))) for text in texts)
        return {token: found for token, found in zip(tokens, marks, strict=True) if found}

    @cached_property
    def closable(self) -> set[str]:
        return {marks[0].closer for marks in self.in_token.values() if not marks[0].opens}


def _mark(match: regex.Match[str]) -> Mark:
    closer = CLOSERS.get(match[0], match[0])
    return Mark(closer, opens=closer != match[0] or match["opens"] is not None)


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


MOST_SPELLED = 0.3  # starts of words for each whole word, in a text that can do without them
PATIENCE = 12  # tokens; a quote that is older closes with its sentence
LONG_SENTENCE, SHORT_PARAGRAPH = 20, 50  # tokens
FEWEST_SENTENCES = 1.25  # for each paragraph, in a text that is prose
QUOTE = Mark('"', opens=True)
_JOINT = regex.compile(rf" ?[\p{{P}}\p{{S}}]{GLUE}")


class Tidier:
    def __init__(self, tokenizer: Tokenizer, token_counts: Ints, shape: Shape) -> None:
        self._tokenizer, self._counts, self._shape = tokenizer, token_counts, shape
        self.marks, self._repeats = Marks(tokenizer), Repeats(tokenizer, token_counts)
        self._misfits = cache(self._marks_that_do_not_fit)
        self._not_closing = cache(self._all_but_closers)

    def barred(self, context: Context, likeliest: int) -> Ints:
        if self._tokenizer.kind == "letters":  # these rules are about words
            return np.empty(0, np.int64)
        innermost = next(reversed(self.marks.still_open(context)), None)
        if innermost and self._is_due(innermost, context):
            return self._not_closing(innermost.closer)
        tokens = context.tokens if self._shape.memory else context.paragraph
        few = self._repeats.words(tokens) + self._pauses(context.paragraph)
        if not self._spells_its_words:
            few += self._repeats.phrases(tokens)
        pieces = self._pieces(tokens[-1] if tokens else PARAGRAPH, likeliest)
        misfits = self._misfits(innermost.closer if innermost else None)
        return np.concatenate([pieces, misfits, np.array(few, np.int64)])

    # Sentences and paragraphs

    def _pauses(self, paragraph: tuple[int, ...]) -> list[int]:
        """A comma in a long sentence lets it run on, far from its subject.

        A break in a short paragraph starts another speaker or topic. A question asks for one.
        """
        if not (paragraph and self._writes_prose):
            return []
        latest = paragraph[-LONG_SENTENCE:]
        is_long = len(latest) == LONG_SENTENCE and self._full_stops.isdisjoint(latest)
        is_short = self._shape.memory and len(paragraph) < SHORT_PARAGRAPH
        is_question = b"?" in self._tokenizer.spelling(paragraph[-1])
        return self._commas * is_long + [PARAGRAPH] * (is_short and not is_question)

    @cached_property
    def _writes_prose(self) -> bool:
        """Paragraphs of several sentences, where a list, a poem or a script has lines."""
        sentences = self._counts[list(self._full_stops)].sum()
        return bool(sentences >= FEWEST_SENTENCES * self._counts[PARAGRAPH])

    @cached_property
    def _full_stops(self) -> set[int]:
        return {token for token, text in self._punctuation.items() if ends_in_full_stop(text)}

    @cached_property
    def _commas(self) -> list[int]:
        return [token for token, text in self._punctuation.items() if text in (",", ";", ":")]

    @cached_property
    def _punctuation(self) -> dict[int, str]:
        """Among the frequent tokens that are not words."""
        is_frequent = self._counts > self._counts[PARAGRAPH] / 100
        tokens = np.flatnonzero(is_frequent & ~self._tokenizer.word_mask).tolist()
        return {token: self._tokenizer.decode([token]) for token in tokens}

    # Invented words

    def _pieces(self, last: int, likeliest: int) -> Ints:
        """The piece `B…` stands for thousands of names, and `-…` for thousands of compounds. So
        a filter keeps them when it drops the rare words, and something is made up to follow. A mark
        that joins stays if it is the model's first choice, as in `well-known`, `p.m.` and `$5`.

        An ending such as `…ing` never follows a whole word in a text, but can in a draw.
        """
        if self._spells_its_words:
            return self._endings if self._tokenizer.is_term(last) else self._endings[:0]
        pieces = self._starts if self._tokenizer.opens(last) else self._starts_and_endings
        is_joint = _JOINT.fullmatch(self._tokenizer.spelling(likeliest).decode(errors="ignore"))
        return pieces[pieces != likeliest] if is_joint else pieces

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
