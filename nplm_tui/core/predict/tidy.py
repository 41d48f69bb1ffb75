"""The tokens that spoil a small model's writing, which the tidy filter removes.

No rule keeps any state, so the bars for a text are the same however that text came about.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import regex

from nplm_tui.core.arrays import Flags, Ints
from nplm_tui.core.network.shape import Shape
from nplm_tui.core.text.context import Context
from nplm_tui.core.text.pieces import GLUE
from nplm_tui.core.text.tokenizer import PARAGRAPH, Tokenizer

COMMON = 1 / 2000  # of all tokens; in English, the first two hundred words or so
RECENT = 16  # tokens, which may hold an uncommon word once...
MAX_COMMON_USES = 4  # ...and a common one so many times
RECENT_NAME = 8  # a story needs its names again sooner
PHRASE = 4  # tokens; no run this long is written twice
MAX_SPELLED = 0.3  # starts of words for each whole word, in a text that can do without them
MAX_QUOTE_AGE = 12  # tokens; a quote that is older closes with its sentence
LONG_SENTENCE, SHORT_PARAGRAPH = 20, 50  # tokens
MIN_SENTENCES = 1.25  # for each paragraph, in a text that is prose

CLOSERS = dict(zip("\"'([{«‹（「『", "\"')]}»›）」』", strict=True))
_BRACKETS = regex.escape("".join(o + c for o, c in CLOSERS.items() if o != c))
# A straight quote opens if it leads up to a word. One before a letter is an apostrophe.
_MARK = regex.compile(
    rf"""(?P<opens>(?<=[ \p{{Ps}}])["']|["'](?={GLUE}))|[{_BRACKETS}"]|'(?!\p{{L}})"""
)
_JOINT = regex.compile(rf" ?[\p{{P}}\p{{S}}]{GLUE}")
_FULL_STOP = regex.compile(r"""\p{Sentence_Terminal}[\p{Pe}\p{Pf}"']*$""", regex.REVERSE)
# An initial, or a title, which has no vowels: J., U.S., Mr., Dr., St.
_ABBREVIATION = regex.compile(r"\b(?:(?!I)\p{Lu}[b-df-hj-np-tv-xz]*|vs|\p{L}\.\p{L})\.$")


def ends_in_full_stop(text: str) -> bool:
    return _FULL_STOP.match(text) is not None and not _ABBREVIATION.search(text)


@dataclass(frozen=True)
class Mark:
    closer: str  # which pair it is of
    opens: bool


@dataclass(frozen=True)
class OpenMark:
    closer: str
    age: int  # in tokens


class Marks:
    """Quotes and brackets: which are open in a text, and which tokens open and close them."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer

    def still_open(self, context: Context) -> list[OpenMark]:
        """The marks open in the last paragraph, the innermost last, if a token could close them."""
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
        """The marks in each token that has any."""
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


QUOTE = Mark('"', opens=True)


class Tidier:
    def __init__(
        self, tokenizer: Tokenizer, token_counts: Ints, shape: Shape, is_of_one_text: bool = False
    ) -> None:
        self._tokenizer, self._counts, self._shape = tokenizer, token_counts, shape
        # In one book, a new paragraph seldom changes the subject.
        self._keeps_to_paragraph = shape.memory and not is_of_one_text
        self.marks = Marks(tokenizer)

    def barred(self, context: Context, likeliest: int) -> Ints:
        """The tokens that may not come next."""
        innermost = next(reversed(self.marks.still_open(context)), None)
        if innermost and self._is_due(innermost, context):
            return self._all_but_closers(innermost.closer)
        tokens = context.tokens if self._shape.memory else context.paragraph
        few = self._echoes(tokens) + self._pauses(context.paragraph)
        if not self._spells_its_words:
            few += loops(tokens)
        pieces = self._pieces(tokens[-1] if tokens else PARAGRAPH, likeliest)
        misfits = self._misfits[innermost.closer if innermost else None]
        return np.concatenate([pieces, misfits, np.array(few, np.int64)])

    # Repeats

    def _echoes(self, tokens: Sequence[int]) -> list[int]:
        """The words that have been used enough for now. Left alone, a word calls for itself."""

        def is_spent(word: int, uses: int) -> bool:
            if self._is_common[word]:
                return uses >= MAX_COMMON_USES
            return word in tokens[-RECENT_NAME:] or not self._tokenizer.label(word)[0].isupper()

        is_word, recent = self._tokenizer.word_mask, Counter(tokens[-RECENT:])
        return [token for token, uses in recent.items() if is_word[token] and is_spent(token, uses)]

    @cached_property
    def _is_common(self) -> Flags:
        return self._counts >= COMMON * self._counts.sum()

    # Sentences and paragraphs

    def _pauses(self, paragraph: tuple[int, ...]) -> list[int]:
        """A comma in a long sentence lets it run on, far from its subject.

        A break in a short paragraph starts another speaker or topic. A question asks for one.
        """
        if not (paragraph and self._writes_prose):
            return []
        latest = paragraph[-LONG_SENTENCE:]
        barred = []
        if len(latest) == LONG_SENTENCE and self._full_stops.isdisjoint(latest):
            barred += self._commas
        is_short = self._keeps_to_paragraph and len(paragraph) < SHORT_PARAGRAPH
        if is_short and b"?" not in self._tokenizer.spelling(paragraph[-1]):
            barred.append(PARAGRAPH)
        return barred

    @cached_property
    def _writes_prose(self) -> bool:
        """Paragraphs of several sentences, where a list, a poem or a script has lines."""
        sentences = self._counts[list(self._full_stops)].sum()
        return bool(sentences >= MIN_SENTENCES * self._counts[PARAGRAPH])

    @cached_property
    def _full_stops(self) -> set[int]:
        return {token for token, text in self._punctuation.items() if ends_in_full_stop(text)}

    @cached_property
    def _commas(self) -> list[int]:
        return [token for token, text in self._punctuation.items() if text in (",", ";", ":")]

    @cached_property
    def _punctuation(self) -> dict[int, str]:
        """The text of each frequent token that is not a word."""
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
        """Are most of its words spelled in pieces, as in a model of Chinese?"""
        whole_words = self._counts[self._tokenizer.pieces.stop :].sum()
        return bool(self._counts[self._starts].sum() >= MAX_SPELLED * whole_words)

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

    @cached_property
    def _misfits(self) -> dict[str | None, Ints]:
        """The tokens that do not fit, by the closer that is awaited, if any.

        A quotation may open when nothing is open. What is open may close, before the ¶.
        """
        marks = self.marks

        def all_but(*fitting: Mark) -> Ints:
            return np.array([t for t, each in marks.in_token.items() if each != fitting], np.int64)

        misfits: dict[str | None, Ints] = {
            closer: np.append(all_but(Mark(closer, opens=False)), PARAGRAPH)
            for closer in marks.closable
        }
        misfits[None] = all_but(QUOTE) if QUOTE.closer in marks.closable else all_but()
        return misfits

    def _all_but_closers(self, closer: str) -> Ints:
        spelling = self._tokenizer.spelling
        closers = [token for token in self.marks.in_token if spelling(token) == closer.encode()]
        return np.delete(np.arange(len(self._tokenizer)), closers)

    def _is_due(self, mark: OpenMark, context: Context) -> bool:
        """A bracket closes with its sentence. A quotation may have a short one or two first."""
        may_wait = mark.closer == QUOTE.closer and mark.age < MAX_QUOTE_AGE
        return not may_wait and ends_in_full_stop(self._tokenizer.decode(context.tokens[-4:]))


def loops(tokens: Sequence[int]) -> list[int]:
    """The last token, and those that would complete an earlier phrase."""
    start = tokens[1 - PHRASE :]
    ends = range(PHRASE - 1, len(tokens))
    again = [i for i in ends if tokens[i - 1] == start[-1] and tokens[i - len(start) : i] == start]
    return [*tokens[-1:], *(tokens[i] for i in again)]
