"""The usual tokenizer: whole words where it can, and pieces where it must.

A frequent word has a token of its own, which stands for that word and nothing else.
SentencePiece spells out the rest: rarer words, punctuation, any character at all. So
`cat` is never the start of `catalysis`, and its bar and its vector are the animal's.
"""

import weakref
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache, partial
from itertools import chain
from typing import Self

import regex
from sentencepiece import SentencePieceProcessor

from nplm_tui.core.text.tokenizer import (
    JOINERS,
    LETTER,
    SPECIAL_LABELS,
    SPECIAL_SPELLINGS,
    WITHOUT_JOINERS,
    Tokenizer,
    normalize,
)

# Every word is encoded with a space before it. Punctuation that touches the next word,
# as in `"river` or `well-known`, ends in GLUE, which cancels that space.
GLUE = "\u2060"

_POSSESSIVE = rf"(?<={LETTER})'s(?!{LETTER})"
_JOINT = rf"(?!{_POSSESSIVE})'|(?<=\d)[.,](?=\d)"  # don't, O'Neill, 3.14, 1,000
_LETTERS = rf"{LETTER}[\p{{L}}\p{{M}}\p{{N}}{JOINERS}]*"
_UNIT = regex.compile(
    rf"{_POSSESSIVE}|(?P<term>{_LETTERS}(?:(?:{_JOINT}){_LETTERS})*)|[^\p{{L}}\p{{M}}\p{{N}}]+"
)


def units(chunk: str) -> Iterator[tuple[str, bool]]:
    """Split text that has no spaces. Each unit comes with whether it is a word or number."""
    for match in _UNIT.finditer(chunk):
        if match["term"]:
            yield " " + match[0], True
        else:
            before = " " if match.start() == 0 else ""
            touches = match.end() < len(chunk) and match[0] != "'s"
            yield before + match[0] + (GLUE if touches else ""), False


class PieceTokenizer(Tokenizer):
    kind = "pieces"

    def __init__(
        self,
        terms: Sequence[str],
        sentencepiece: bytes,
        rare_words: bytes = b"",
        reads_joiners: bool = True,
    ) -> None:
        self._sentencepiece, self._reads_joiners = sentencepiece, reads_joiners
        self._speller = SentencePieceProcessor(model_proto=sentencepiece)
        super().__init__(terms, self._speller.vocab_size() - len(SPECIAL_LABELS))
        self.rare_words = rare_words
        # With a bound method, the cache would make a cycle and keep a closed model in memory.
        encode_chunk = partial(PieceTokenizer._encode_chunk, weakref.proxy(self))
        self._tokens_of_chunk = lru_cache(maxsize=1 << 19)(encode_chunk)
        self._spell = lru_cache(maxsize=1 << 17)(self._speller.encode)

    def __reduce__(self) -> tuple[object, ...]:
        """Pickle it without its caches."""
        return type(self), (self.terms, self._sentencepiece, self.rare_words, self._reads_joiners)

    def with_terms(self, more: Sequence[str]) -> Self:
        terms = [*self.terms, *more]
        return type(self)(terms, self._sentencepiece, self.rare_words, self._reads_joiners)

    def parts(self) -> dict[str, bytes]:
        return super().parts() | {
            "sentencepiece": self._sentencepiece,
            "rare_words": self.rare_words,
            "reads_joiners": bytes([self._reads_joiners]),
        }

    # From text to tokens

    def encode_plain(self, text: str) -> Iterable[int]:
        return chain.from_iterable(map(self._tokens_of_chunk, text.split()))

    def split(self, chunk: str) -> Iterator[tuple[int, Sequence[int]]]:
        for unit, is_term in units(chunk):
            yield len(unit.strip(" " + GLUE)), self._encode_unit(unit, is_term)

    def encode_following(self, text: str) -> list[int]:
        """`.` and `'s` follow a word with no space."""
        is_attached = text == "'s" or not any(map(str.isalnum, text))
        piece = self.piece_for(normalize(text)) if is_attached else None
        return [piece] if piece else self.encode(text)

    def piece_for(self, text: str) -> int | None:
        pieces: list[int] = self._spell(text)
        return pieces[0] if len(pieces) == 1 else None

    def _encode_chunk(self, chunk: str) -> tuple[int, ...]:
        if whole := self.term_ids.get(chunk):
            return (whole,)
        return tuple(token for unit in units(chunk) for token in self._encode_unit(*unit))

    def _encode_unit(self, unit: str, is_term: bool) -> list[int]:
        unit = unit if self._reads_joiners else unit.translate(WITHOUT_JOINERS)
        whole = self.term_ids.get(unit[1:]) if is_term else None
        return [whole] if whole else self._spell(unit)

    # From tokens to text

    def spelling(self, token: int) -> bytes:
        """A token's UTF-8, with the space before it and the GLUE after it, if any."""
        return super().spelling(token) if self.is_term(token) else self._piece_spellings[token]

    def label(self, token: int) -> str:
        """`cat`, `cat…` for a start, `…ing` for a continuation."""
        if int(token) not in self.pieces:
            return super().label(token)
        text = self.spelling(token).decode(errors="ignore")
        shown = text.strip(" " + GLUE)
        if not shown:
            return {"": "(part of a letter)", " ": "(space)"}.get(text, "(no space)")
        if self.continues_word(token):
            return "…" + shown
        return shown + "…" if self.opens(token) else shown

    def decode(self, tokens: Sequence[int]) -> str:
        text = b"".join(map(self.spelling, tokens)).decode(errors="ignore")
        return text.replace(GLUE + " ", "").replace(GLUE, "").replace("\n ", "\n").removeprefix(" ")

    def addition(self, token: int, after: int | None) -> str:
        is_glued = after is not None and self.spelling(after).endswith(GLUE.encode())
        return super().addition(token, None if is_glued else after).replace(GLUE, "")

    def opens(self, token: int) -> bool:
        text = self.spelling(token).decode(errors="ignore")
        starts_word = text.startswith(" ") and (text == " " or text[1].isalnum())
        return not self.is_term(token) and (starts_word or text.endswith(GLUE))

    @cached_property
    def _piece_spellings(self) -> list[bytes]:
        spellings = list(SPECIAL_SPELLINGS)
        for token in self.pieces:
            piece = self._speller.id_to_piece(token)
            if self._speller.is_byte(token):
                spellings.append(bytes.fromhex(piece[3:5]))  # <0xC3>
            else:
                spellings.append(piece.replace("\u2581", " ").encode())
        return spellings
