"""Text to tokens and back.

A frequent word has a token of its own, which stands for that word and nothing else.
SentencePiece spells out the rest: rarer words, punctuation, any character at all. So
`cat` is never the start of `catalysis`, and its bar and its vector are the animal's.
"""

import unicodedata
import zlib
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import chain

import numpy as np
import regex
from sentencepiece import SentencePieceProcessor

from nplm_tui.core.arrays import Flags, Ints

PAD, PARAGRAPH, UNKNOWN = 0, 1, 2
SPECIAL_LABELS = ("(pad)", "¶", "(rare word)")

# Every word is encoded with a space before it. Punctuation that touches the next word,
# as in `"river` or `well-known`, ends in GLUE, which cancels that space.
GLUE = "\u2060"

_LETTER = r"[\p{L}\p{M}\p{N}]"
_ONE_LETTER = regex.compile(_LETTER)
_JOINERS = "\u200c\u200d"
_POSSESSIVE = rf"(?<={_LETTER})'s(?!{_LETTER})"
_JOINT = rf"(?!{_POSSESSIVE})'|(?<=\d)[.,](?=\d)"  # don't, O'Neill, 3.14, 1,000
_LETTERS = rf"{_LETTER}[\p{{L}}\p{{M}}\p{{N}}{_JOINERS}]*"
_UNIT = regex.compile(
    rf"{_POSSESSIVE}|(?P<term>{_LETTERS}(?:(?:{_JOINT}){_LETTERS})*)|[^\p{{L}}\p{{M}}\p{{N}}]+"
)
_WORD = regex.compile(rf"\p{{L}}[\p{{L}}\p{{M}}'.\-{_JOINERS}]*")
_ZERO_WIDTH = regex.compile("[\u00ad\u200b\u200e\u200f\u2060\ufeff]")
# A joiner is spelling after a letter that joins (Persian), a mark (Hindi) or an emoji.
_JOINS = r"\p{jt=D}\p{jt=R}\p{jt=L}\p{InSC=Consonant}\p{M}\p{ExtPict}\p{Emoji_Modifier}"
_STRAY_JOINERS = regex.compile(rf"[{_JOINERS}](?<![{_JOINS}].)")
_WITHOUT_JOINERS = str.maketrans("", "", _JOINERS)
_UNWRITABLE = regex.compile(r"[\p{Cc}\p{Bidi_Control}\ufffd]")
# U+2581 is SentencePiece's own sign for a space.
_PLAIN = {"‘": "'", "’": "'", "“": '"', "”": '"', "\u2581": " "}


def normalize(text: str) -> str:
    """What the model sees: NFC, straight quotes, single spaces, and nothing invisible."""
    if not text.isascii():
        text = _ZERO_WIDTH.sub("", text.encode(errors="replace").decode())
        text = _STRAY_JOINERS.sub("", text)
        for fancy, plain in _PLAIN.items():
            text = text.replace(fancy, plain)
        text = unicodedata.normalize("NFC", text)
    return " ".join(text.split())


def units(chunk: str) -> Iterator[tuple[str, bool]]:
    """Split text that has no spaces. Each unit comes with whether it is a word or number."""
    for match in _UNIT.finditer(chunk):
        if match["term"]:
            yield " " + match[0], True
        else:
            before = " " if match.start() == 0 else ""
            touches = match.end() < len(chunk) and match[0] != "'s"
            yield before + match[0] + (GLUE if touches else ""), False


def is_word(text: str) -> bool:
    return _WORD.fullmatch(text) is not None


class Tokenizer:
    """Token ids are the three special tokens, then the speller's pieces, then `terms`.

    With no speller the text is taken as already split at its spaces, and whatever is
    not in `terms` is UNKNOWN, as in the paper.
    """

    def __init__(
        self,
        terms: Sequence[str],
        speller: bytes = b"",
        rare_words: bytes = b"",
        reads_joiners: bool = True,
    ) -> None:
        self.terms = list(terms)
        self.reads_joiners = reads_joiners  # a format 1 model was trained without them
        self.rare_words = rare_words  # spelled-out words, a line each, to tell them from typos
        self.speller = speller
        self._pieces = SentencePieceProcessor(model_proto=speller) if speller else None
        self.first_term: int = self._pieces.vocab_size() if self._pieces else len(SPECIAL_LABELS)
        self.term_ids = dict(zip(self.terms, range(self.first_term, len(self)), strict=True))
        self.encode_chunk = lru_cache(maxsize=1 << 19)(self._encode_chunk)
        self.spell = lru_cache(maxsize=1 << 17)(self._spell)

    def __len__(self) -> int:
        return self.first_term + len(self.terms)

    def encode(self, text: str) -> list[int]:
        """The tokens of one paragraph, without its end."""
        return list(chain.from_iterable(map(self.encode_chunk, normalize(text).split())))

    def _encode_chunk(self, chunk: str) -> tuple[int, ...]:
        if chunk in self.term_ids or not self._pieces:
            return (self.term_ids.get(self._as_trained(chunk), UNKNOWN),)
        return tuple(token for unit in units(chunk) for token in self.encode_unit(*unit))

    def encode_unit(self, unit: str, is_term: bool) -> list[int]:
        unit = self._as_trained(unit)
        whole = self.term_ids.get(unit[1:]) if is_term else None
        return [whole] if whole else self.spell(unit)

    def _as_trained(self, text: str) -> str:
        return text if self.reads_joiners else text.translate(_WITHOUT_JOINERS)

    def _spell(self, unit: str) -> list[int]:
        return list(self._pieces.encode(unit)) if self._pieces else [UNKNOWN]

    def decode(self, tokens: Sequence[int]) -> str:
        text = b"".join(map(self.spelling, tokens)).decode(errors="ignore")
        return text.replace(GLUE + " ", "").replace(GLUE, "").replace("\n ", "\n").removeprefix(" ")

    def addition(self, token: int, after: int | None) -> str:
        """What a token adds to a text whose paragraph so far ends with the token `after`."""
        text = self.spelling(token).decode(errors="ignore").replace(GLUE, "")
        no_space = after is None or self.spelling(after).endswith(GLUE.encode())
        return text.removeprefix(" ") if no_space else text

    def spelling(self, token: int) -> bytes:
        """A token's UTF-8, with the space before it and the GLUE after it, if any."""
        if token >= self.first_term:
            return b" " + self.terms[token - self.first_term].encode()
        return self._piece_spellings[token]

    def label(self, token: int) -> str:
        """A token as people read it: `cat`, `cat…` for a start, `…ing` for a continuation."""
        if token >= self.first_term:
            return self.terms[token - self.first_term]
        if token < len(SPECIAL_LABELS):
            return SPECIAL_LABELS[token]
        text = self.spelling(token).decode(errors="ignore")
        shown = text.strip(" " + GLUE)
        if not shown:
            return {"": "(part of a letter)", " ": "(space)"}.get(text, "(no space)")
        if self.continues_word(token):
            return "…" + shown
        return shown + "…" if self.opens(token) else shown

    def continues_word(self, token: int) -> bool:
        return _ONE_LETTER.match(self.spelling(token).decode(errors="ignore")) is not None

    def opens(self, token: int) -> bool:
        """Does this token leave a word unfinished, or wait for the word that it touches?"""
        text = self.spelling(token).decode(errors="ignore")
        starts_word = text.startswith(" ") and (text == " " or text[-1].isalnum())
        return token < self.first_term and (starts_word or text.endswith(GLUE))

    @cached_property
    def _piece_spellings(self) -> list[bytes]:
        spellings = [b"", b"\n", b" ?"]
        if self._pieces:
            for token in range(len(spellings), self.first_term):
                piece = self._pieces.id_to_piece(token)
                if self._pieces.is_byte(token):
                    spellings.append(bytes.fromhex(piece[3:5]))  # <0xC3>
                else:
                    spellings.append(piece.replace("\u2581", " ").encode())
        return spellings

    @cached_property
    def unwritable(self) -> Ints:
        """Tokens that would put invalid UTF-8, a control character or nothing in the text."""
        texts = [spelling.decode(errors="replace") for spelling in self._piece_spellings]
        texts[PARAGRAPH] = ""
        if not self._pieces:  # only terms split at spaces can hold such characters
            texts += self.terms
        return np.array([PAD, UNKNOWN, *(i for i, t in enumerate(texts) if _UNWRITABLE.search(t))])

    @cached_property
    def word_mask(self) -> Flags:
        """Which tokens are whole words, rather than numbers, pieces or punctuation."""
        return np.array([False] * self.first_term + [t.isalpha() or is_word(t) for t in self.terms])

    @cached_property
    def fingerprint(self) -> int:
        return zlib.crc32("\n".join(self.terms).encode() + self.speller)
