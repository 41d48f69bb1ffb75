"""What the model sees of a text, and where in the text that is."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import regex

from nplm_tui.core.arrays import Ints
from nplm_tui.core.text.lexicon import Lexicon
from nplm_tui.core.text.pieces import GLUE
from nplm_tui.core.text.tokenizer import PAD, PARAGRAPH, UNKNOWN, Tokenizer, is_word, normalize

MAX_CONTEXT = 128  # tokens; no network sees further
LONGEST_CHUNK = 300  # of a longer run with no spaces, only the end is read
_CHUNK = r"[^\s\x1c-\x1f]+"  # the same spaces as str.split
_CHUNKS_AND_BREAKS = regex.compile(rf"{_CHUNK}|[\r\n]")
_BACKWARDS = regex.compile(_CHUNKS_AND_BREAKS.pattern, regex.REVERSE)


@dataclass(frozen=True)
class Span:
    """A word, a run of punctuation or, for a model of letters, a letter, at `text[start:end]`."""

    start: int
    end: int
    tokens: tuple[int, ...]


@dataclass(frozen=True)
class Context:
    tokens: tuple[int, ...] = ()  # the text's last, at least as many as the network can see
    half_typed: str = ""  # the start of a word, which comes after them

    def window(self, size: int) -> Ints:
        return np.array(((PAD,) * size + self.tokens)[-size:])

    def then(self, token: int) -> "Context":
        return Context((*self.tokens[1 - MAX_CONTEXT :], token))

    @property
    def paragraph(self) -> tuple[int, ...]:
        """The tokens since the last paragraph ended; none at the start of one."""
        backwards = (*self.tokens[::-1], PARAGRAPH)
        return self.tokens[len(self.tokens) - backwards.index(PARAGRAPH) :]


@dataclass(frozen=True)
class Sight:
    """Where in a text the network's view begins."""

    window: int  # the offset of the window's first word
    words: str  # the window, as text
    remembered: tuple[int, ...]  # the offset of each earlier word in memory, the latest first


class ContextReader:
    def __init__(
        self,
        tokenizer: Tokenizer,
        lexicon: Lexicon,
        token_counts: Ints,
        window: int,
        memory: int = 0,
    ) -> None:
        """With a `memory` of so many tokens, earlier paragraphs are read too."""
        self._tokenizer, self._lexicon, self._token_counts = tokenizer, lexicon, token_counts
        self._window, self._memory = window, memory
        self._spans_of = lru_cache(maxsize=2048)(self._spans_in)  # a key changes one chunk
        self._last_words = lru_cache(maxsize=1)(self._words_at_end)  # `sight` follows `read`

    def read(self, text: str, *, typing: bool = False) -> Context:
        """The context at a text's end. While `typing`, its last word may be unfinished."""
        words = self._last_words(text)
        half_typed = ""
        if typing and words and words[0][0] + words[0][1].end == len(text):
            word = normalize(text[words[0][0] + words[0][1].start :])
            if (
                is_word(word)
                and word not in self._tokenizer.term_ids
                and self._lexicon.completions(word).size
            ):
                half_typed = word
                words = words[1:]
        tokens = [token for _, span in reversed(words) for token in span.tokens]
        if tokens and not half_typed:
            last = words[0][1].tokens
            tokens[len(tokens) - len(last) :] = self._expecting_word(last)
        return Context(tuple(tokens[-MAX_CONTEXT:]), half_typed)

    def sight(self, text: str, context: Context) -> Sight:
        """Which of a text's words are in the window, and which are only remembered."""
        tokens = (context.tokens if self._memory else context.paragraph)[-self._window :]
        start, needed, remembered = len(text) - len(context.half_typed), len(tokens), []
        age, is_cut = 0, False
        for offset, span in self._last_words(text)[bool(context.half_typed) :]:
            if age < needed:
                start, is_cut = offset + span.start, age + len(span.tokens) > needed
            elif age < self._memory:
                remembered.append(offset + span.start)
            age += len(span.tokens)
        words = self._tokenizer.decode(tokens).replace("\n", " ¶ ").strip()
        return Sight(start, "…" * is_cut + words, tuple(remembered))

    def _words_at_end(self, text: str) -> list[tuple[int, Span]]:
        """All that the network can see and one word more, the latest first.

        Each span is measured from the offset beside it.
        """
        words: list[tuple[int, Span]] = []
        paragraph_end, gap = None, self._tokenizer.gap
        for chunk in _BACKWARDS.finditer(text):
            start, end = chunk.span()
            if text[start] in "\r\n":
                if not self._memory:
                    break
                paragraph_end = start  # of several breaks in a row, only the first counts
                continue
            start = max(start, end - LONGEST_CHUNK)
            spans = self._spans_of(text[start:end])
            if spans and paragraph_end is not None:
                words.append((paragraph_end, Span(0, 1, (PARAGRAPH,))))
                paragraph_end = None
            elif spans and gap and end < len(text) and (words or UNKNOWN not in gap):
                words.append((end, Span(0, 1, gap)))  # a last space, only if the model has one
            words += [(start, span) for span in reversed(spans)]
            if len(words) > MAX_CONTEXT:
                break
        return words

    def spans(self, text: str) -> Iterator[Span]:
        """All of a text, with a span for the line break that ends each paragraph."""
        in_paragraph = False
        for chunk in _CHUNKS_AND_BREAKS.finditer(text):
            if chunk[0] not in "\r\n":
                spans = self._spans_in(chunk[0], chunk.start())
                if spans and in_paragraph and self._tokenizer.gap:
                    yield Span(chunk.start() - 1, chunk.start(), self._tokenizer.gap)
                in_paragraph |= bool(spans)
                yield from spans
            elif in_paragraph:
                in_paragraph = False
                yield Span(*chunk.span(), (PARAGRAPH,))

    def _spans_in(self, chunk: str, start: int = 0) -> list[Span]:
        if whole := self._tokenizer.term_ids.get(chunk):
            return [Span(start, start + len(chunk), (whole,))]
        plain = normalize(chunk)
        if not plain:
            return []
        if len(plain) != len(chunk) or " " in plain:
            return [Span(start, start + len(chunk), tuple(self._tokenizer.encode(plain)))]
        spans = []
        for length, tokens in self._tokenizer.split(plain):
            spans.append(Span(start, start + length, tuple(tokens)))
            start += length
        return spans

    def _expecting_word(self, tokens: tuple[int, ...]) -> tuple[int, ...]:
        """Read final punctuation as touching the next word if it usually does, like `(`."""
        tokenizer, counts = self._tokenizer, self._token_counts
        if not (tokens and tokens[-1] in tokenizer.pieces):
            return tokens
        for start in (0, len(tokens) - 1):  # a small vocabulary may spell ` (` in two pieces
            text = b"".join(map(tokenizer.spelling, tokens[start:])).decode(errors="ignore")
            glued = tokenizer.piece_for(text + GLUE)
            if text and glued and counts[glued] > counts[list(tokens[start:])].min():
                return (*tokens[:start], glued)
        return tokens
