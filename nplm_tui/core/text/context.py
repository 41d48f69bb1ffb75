"""What the model sees of a text, and where in the text that is."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import regex

from nplm_tui.core.arrays import Ints
from nplm_tui.core.text.lexicon import Lexicon
from nplm_tui.core.text.tokenizer import GLUE, PAD, PARAGRAPH, Tokenizer, is_word, normalize, units

LONGEST_CHUNK = 300  # of a longer run with no spaces, only the end is read
_CHUNK = r"[^\s\x1c-\x1f]+"  # the same spaces as str.split
_CHUNKS_BACKWARDS = regex.compile(_CHUNK, regex.REVERSE)


@dataclass(frozen=True)
class Span:
    """A word or a run of punctuation, at `text[start:end]`."""

    start: int
    end: int
    tokens: tuple[int, ...]


@dataclass(frozen=True)
class Context:
    tokens: tuple[int, ...] = ()  # the paragraph's last few; none at its start
    half_typed: str = ""  # the start of a word, which comes after them

    def window(self, size: int) -> Ints:
        return np.array(((PAD,) * size + self.tokens)[-size:])

    def then(self, token: int) -> "Context":
        return Context(() if token == PARAGRAPH else (*self.tokens[-63:], token))


class ContextReader:
    def __init__(
        self, tokenizer: Tokenizer, lexicon: Lexicon, token_counts: Ints, size: int
    ) -> None:
        self._tokenizer, self._lexicon, self._token_counts = tokenizer, lexicon, token_counts
        self._window = size
        self._size = max(size, 3)  # enough for the text's last trigram

    def read(self, text: str, *, typing: bool = False) -> Context:
        """The context at a text's end. While `typing`, its last word may be unfinished."""
        spans = self._last_spans(text)
        half_typed = ""
        if typing and spans and spans[-1].end == len(text):
            word = normalize(text[spans[-1].start :])
            if (
                is_word(word)
                and word not in self._tokenizer.term_ids
                and self._lexicon.completions(word).size
            ):
                half_typed = word
                spans.pop()
        if spans and not half_typed:
            spans[-1] = self._expecting_word(spans[-1])
        tokens = [token for span in spans for token in span.tokens]
        return Context(tuple(tokens[-self._size :]), half_typed)

    def window_in(self, text: str, context: Context) -> tuple[int, str]:
        """Where the network's window starts in a text, and the words that are in it."""
        tokens = context.tokens[-self._window :]
        start, needed = len(text), len(tokens)
        for span in reversed(self._last_spans(text)[: -1 if context.half_typed else None]):
            if needed > 0:
                start, needed = span.start, needed - len(span.tokens)
        start = min(start, len(text) - len(context.half_typed))
        return start, "…" * (needed < 0) + self._tokenizer.decode(tokens)

    def _last_spans(self, text: str) -> list[Span]:
        """Enough of the last paragraph to fill a window, and one word more."""
        paragraph = max(text.rfind("\n"), text.rfind("\r")) + 1
        spans: list[Span] = []
        for chunk in _CHUNKS_BACKWARDS.finditer(text, pos=paragraph):
            start = max(chunk.start(), chunk.end() - LONGEST_CHUNK)
            spans[:0] = self._spans_in(text[start : chunk.end()], start)
            if len(spans) > self._size:
                break
        return spans

    def spans(self, text: str) -> Iterator[Span]:
        """All of a text, with a span for the line break that ends each paragraph."""
        in_paragraph = False
        for chunk in regex.finditer(rf"{_CHUNK}|[\r\n]", text):
            if chunk[0] not in "\r\n":
                spans = self._spans_in(chunk[0], chunk.start())
                in_paragraph |= bool(spans)
                yield from spans
            elif in_paragraph:
                in_paragraph = False
                yield Span(*chunk.span(), (PARAGRAPH,))

    def _spans_in(self, chunk: str, start: int) -> list[Span]:
        if whole := self._tokenizer.term_ids.get(chunk):
            return [Span(start, start + len(chunk), (whole,))]
        plain = normalize(chunk)
        if not plain:
            return []
        if len(plain) != len(chunk) or " " in plain or not self._tokenizer.speller:
            return [Span(start, start + len(chunk), tuple(self._tokenizer.encode(plain)))]
        spans = []
        for unit, is_term in units(plain):
            end = start + len(unit.strip(" " + GLUE))
            spans.append(Span(start, end, tuple(self._tokenizer.encode_unit(unit, is_term))))
            start = end
        return spans

    def _expecting_word(self, span: Span) -> Span:
        """Read final punctuation as touching the next word if it usually does, like `(`."""
        last = span.tokens[-1]
        if last < self._tokenizer.first_term:
            glued = self._tokenizer.spell(
                self._tokenizer.spelling(last).decode(errors="ignore") + GLUE
            )
            if len(glued) == 1 and self._token_counts[glued[0]] > self._token_counts[last]:
                alone = self._tokenizer.spelling(glued[0]) == GLUE.encode()
                return span if alone else replace(span, tokens=(*span.tokens[:-1], glued[0]))
        return span
