"""What the model sees of a text, and where in the text that is."""

from dataclasses import dataclass

import numpy as np
import regex

from nplm_tui.core.arrays import Ints
from nplm_tui.core.text.lexicon import Lexicon
from nplm_tui.core.text.pieces import GLUE
from nplm_tui.core.text.tokenizer import PAD, PARAGRAPH, UNKNOWN, Tokenizer, is_word, normalize

MAX_CONTEXT = 128  # tokens; no network sees further
MAX_CHUNK = 300  # of a longer run with no spaces, only the end is read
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
class Window:
    """Where in a text the network's context window lies."""

    start: int  # the offset of its first word
    text: str
    remembered: tuple[int, ...]  # the offset of each earlier word in memory, the latest first


class ContextReader:
    """Reads the end of a text as a Context, and finds the place of each word in the text."""

    def __init__(
        self, tokenizer: Tokenizer, lexicon: Lexicon, window: int, memory: int = 0
    ) -> None:
        """With a `memory` of so many tokens, earlier paragraphs are read too."""
        self._tokenizer, self._lexicon = tokenizer, lexicon
        self._window, self._memory = window, memory

    def read(self, text: str, *, typing: bool = False) -> Context:
        """The context at a text's end. While `typing`, its last word may be unfinished."""
        spans, half_typed = self._last_spans(text), ""
        if typing and spans and spans[0].end == len(text):
            word = normalize(text[spans[0].start :])
            is_unknown = is_word(word) and word not in self._tokenizer.term_ids
            if is_unknown and self._lexicon.completions(word).size:
                spans, half_typed = spans[1:], word
        tokens = [token for span in reversed(spans) for token in span.tokens]
        if tokens and not half_typed:
            last = spans[0].tokens
            tokens[len(tokens) - len(last) :] = self._expecting_word(last)
        return Context(tuple(tokens[-MAX_CONTEXT:]), half_typed)

    def window(self, text: str, context: Context) -> Window:
        """Which of a text's words are in the window, and which are only remembered."""
        tokens = (context.tokens if self._memory else context.paragraph)[-self._window :]
        spans = self._last_spans(text)[1 if context.half_typed else 0 :]
        start, remembered = len(text) - len(context.half_typed), []
        age, is_cut = 0, False
        for span in spans:
            if age < len(tokens):
                start, is_cut = span.start, age + len(span.tokens) > len(tokens)
            elif age < self._memory:
                remembered.append(span.start)
            age += len(span.tokens)
        words = self._tokenizer.one_line(tokens)
        return Window(start, "…" + words if is_cut else words, tuple(remembered))

    def spans(self, text: str) -> list[Span]:
        """All of a text, with a span for the line break that ends each paragraph."""
        spans: list[Span] = []
        in_paragraph, gap = False, self._tokenizer.gap
        for chunk in _CHUNKS_AND_BREAKS.finditer(text):
            if chunk[0] not in "\r\n":
                words = self._spans_in(chunk[0], chunk.start())
                if words and in_paragraph and gap:
                    spans.append(Span(chunk.start() - 1, chunk.start(), gap))
                in_paragraph = in_paragraph or bool(words)
                spans += words
            elif in_paragraph:
                in_paragraph = False
                spans.append(Span(*chunk.span(), (PARAGRAPH,)))
        return spans

    def _last_spans(self, text: str) -> list[Span]:
        """All that the network can see and one word more, the latest first."""
        spans: list[Span] = []
        paragraph_end, gap = None, self._tokenizer.gap
        for chunk in _BACKWARDS.finditer(text):
            start, end = chunk.span()
            if text[start] in "\r\n":
                if not self._memory:
                    break
                paragraph_end = start  # of several breaks in a row, only the first counts
                continue
            start = max(start, end - MAX_CHUNK)
            words = self._spans_in(text[start:end], start)
            if words and paragraph_end is not None:
                spans.append(Span(paragraph_end, paragraph_end + 1, (PARAGRAPH,)))
                paragraph_end = None
            elif words and gap and end < len(text) and (spans or UNKNOWN not in gap):
                spans.append(Span(end, end + 1, gap))  # a last space, only if the model has one
            spans += reversed(words)
            if len(spans) > MAX_CONTEXT:
                break
        return spans

    def _spans_in(self, chunk: str, start: int) -> list[Span]:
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
        tokenizer, counts = self._tokenizer, self._lexicon.token_counts
        if not (tokens and tokens[-1] in tokenizer.pieces):
            return tokens
        for start in (0, len(tokens) - 1):  # a small vocabulary may spell ` (` in two pieces
            text = b"".join(map(tokenizer.spelling, tokens[start:])).decode(errors="ignore")
            glued = tokenizer.piece_for(text + GLUE)
            if text and glued and counts[glued] > counts[list(tokens[start:])].min():
                return (*tokens[:start], glued)
        return tokens
