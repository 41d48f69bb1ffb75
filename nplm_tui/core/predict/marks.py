"""Quotes and brackets: which are open in a text, and which tokens open and close them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import regex

from nplm_tui.core.text.context import Context
from nplm_tui.core.text.pieces import GLUE
from nplm_tui.core.text.tokenizer import Tokenizer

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
