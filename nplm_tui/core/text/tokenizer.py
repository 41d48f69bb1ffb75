"""Text to tokens and back.

Here is what all tokenizers share, and the two simple ones: whole words, and letters. The usual
one, which spells rare words in pieces, is in `pieces.py`.
"""

import unicodedata
import zlib
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import ClassVar, Literal, Self

import numpy as np
import regex

from nplm_tui.core.arrays import Flags, Ints

Kind = Literal["pieces", "whole words", "letters"]

PAD, PARAGRAPH, UNKNOWN = 0, 1, 2
SPECIAL_LABELS = ("(pad)", "¶", "(rare word)")
SPECIAL_SPELLINGS = (b"", b"\n", b" ?")
SPACE_LABEL = "(space)"

LETTER = r"[\p{L}\p{M}\p{N}]"
JOINERS = "\u200c\u200d"
WITHOUT_JOINERS = str.maketrans("", "", JOINERS)  # a format 1 model was trained so
# A character of a script that puts no spaces between its words.
UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー]")

_ONE_LETTER = regex.compile(LETTER)
_WORD = regex.compile(rf"\p{{L}}[\p{{L}}\p{{M}}'.\-{JOINERS}]*")
_ZERO_WIDTH = regex.compile("[\u00ad\u200b\u200e\u200f\u2060\ufeff]")
# A joiner is spelling after a letter that joins (Persian), a mark (Hindi) or an emoji.
_JOINS = r"\p{jt=D}\p{jt=R}\p{jt=L}\p{InSC=Consonant}\p{M}\p{ExtPict}\p{Emoji_Modifier}"
_STRAY_JOINERS = regex.compile(rf"[{JOINERS}](?<![{_JOINS}].)")
# NFC sorts a run of combining marks in quadratic time. No writing has over 30 (Unicode's UAX 15).
_MANY_MARKS = regex.compile(r"\p{M}{30}\K")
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
        text = "".join(unicodedata.normalize("NFC", part) for part in _MANY_MARKS.split(text))
    return " ".join(text.split())


def is_word(text: str) -> bool:
    return _WORD.fullmatch(text) is not None


class Tokenizer(ABC):
    """Token ids are the three special tokens, then any pieces, then the terms.

    A term is a token that stands for itself and nothing else: a word, a number or a letter.
    """

    kind: ClassVar[Kind]
    gap: tuple[int, ...] = ()  # the tokens for a space; none where each word brings its own
    rare_words = b""  # words with no token, a line each, to tell them from typos

    def __init__(self, terms: Sequence[str], pieces: int = 0) -> None:
        self.terms = list(terms)
        self._first_term = len(SPECIAL_LABELS) + pieces
        self.pieces = range(len(SPECIAL_LABELS), self._first_term)  # the tokens that spell words
        self.term_ids = dict(zip(self.terms, range(self._first_term, len(self)), strict=True))

    def __len__(self) -> int:
        return self._first_term + len(self.terms)

    @abstractmethod
    def with_terms(self, more: Sequence[str]) -> Self:
        """A tokenizer with more terms. Every token keeps its id."""

    def parts(self) -> dict[str, bytes]:
        """All that is needed to make this tokenizer again."""
        return {"terms": "\n".join(self.terms).encode()}

    @cached_property
    def fingerprint(self) -> int:
        parts = self.parts()
        return zlib.crc32(parts["terms"] + parts.get("sentencepiece", b""))

    # From text to tokens

    def encode(self, text: str) -> list[int]:
        """The tokens of one paragraph, without its end."""
        return list(self.encode_plain(normalize(text)))

    @abstractmethod
    def encode_plain(self, text: str) -> Iterable[int]:
        """The same, for text that is normalized already."""

    @abstractmethod
    def split(self, chunk: str) -> Iterator[tuple[int, Sequence[int]]]:
        """The length and the tokens of each part of a normalized text that has no spaces."""

    def encode_following(self, text: str) -> list[int]:
        """A word or phrase as it would follow a context, written as the bars show it."""
        return self.encode(text)

    def unknown_in(self, text: str) -> list[str]:
        """The parts of a normalized text that are read as UNKNOWN."""
        return [word for word in text.split() if UNKNOWN in self.encode_plain(word)]

    def piece_for(self, text: str) -> int | None:
        """The one piece that is spelled just so, if there is one."""
        return None

    # From tokens to text

    def spelling(self, token: int) -> bytes:
        """A token's UTF-8, with the space before it, if any."""
        if token < len(SPECIAL_SPELLINGS):
            return SPECIAL_SPELLINGS[token]
        return b" " + self.terms[token - self._first_term].encode()

    def label(self, token: int) -> str:
        """A token as people read it."""
        if token < len(SPECIAL_LABELS):
            return SPECIAL_LABELS[token]
        return self.terms[token - self._first_term]

    def decode(self, tokens: Sequence[int]) -> str:
        text = b"".join(map(self.spelling, tokens)).decode(errors="ignore")
        return text.replace("\n ", "\n").removeprefix(" ")

    def addition(self, token: int, after: int | None) -> str:
        """What a token adds to a text whose paragraph so far ends with the token `after`."""
        text = self.spelling(token).decode(errors="ignore")
        return text.removeprefix(" ") if after is None else text

    def one_line(self, tokens: Sequence[int]) -> str:
        """The text of some tokens, with ¶ for the end of a paragraph."""
        return self.decode(tokens).replace("\n", " ¶ ").strip()

    def additions(self, tokens: Sequence[int]) -> list[str]:
        """What each token adds to the line that they make, with ¶ for the end of a paragraph."""
        additions = []
        for end in range(1, len(tokens) + 1):
            recent = tokens[max(end - 5, 0) : end]  # up to four may be the bytes of one letter
            added = self.decode(recent)[len(self.decode(recent[:-1])) :]
            additions.append(added.replace("\n", " ¶ "))
        return additions

    # Kinds of token

    def is_term(self, token: int) -> bool:
        return token >= self._first_term

    def continues_word(self, token: int) -> bool:
        return _ONE_LETTER.match(self.spelling(token).decode(errors="ignore")) is not None

    def opens(self, token: int) -> bool:
        """Does this token leave a word unfinished, or wait for the word that it touches?"""
        return False

    def is_mid_word(self, token: int) -> bool:
        """After such a token, reading the text again might split its end another way."""
        return self.opens(token) or self.continues_word(token)

    @cached_property
    def word_mask(self) -> Flags:
        """Which tokens are whole words or letters, rather than numbers, pieces or punctuation."""
        terms = [term.isalpha() or is_word(term) for term in self.terms]  # isalpha is quicker
        return np.array([False] * self._first_term + terms)

    @cached_property
    def unwritable(self) -> Ints:
        """Tokens that would put invalid UTF-8, a control character or nothing in the text."""
        # Where there are pieces, they spell all such characters, and no term holds one.
        suspects = self.pieces or self.term_ids.values()
        texts = ((token, self.spelling(token).decode(errors="replace")) for token in suspects)
        return np.array([PAD, UNKNOWN, *(t for t, text in texts if _UNWRITABLE.search(text))])


class WholeWordTokenizer(Tokenizer):
    """The paper's: the text is already split at its spaces, and a rare word is UNKNOWN."""

    kind = "whole words"

    def __init__(self, terms: Sequence[str], reads_joiners: bool = True) -> None:
        super().__init__(terms)
        self._reads_joiners = reads_joiners

    def with_terms(self, more: Sequence[str]) -> Self:
        return type(self)([*self.terms, *more], self._reads_joiners)

    def parts(self) -> dict[str, bytes]:
        return super().parts() | {"reads_joiners": bytes([self._reads_joiners])}

    def encode_plain(self, text: str) -> Iterable[int]:
        words = text.split()
        if not self._reads_joiners:
            words = [word.translate(WITHOUT_JOINERS) for word in words]
        return [self.term_ids.get(word, UNKNOWN) for word in words]

    def split(self, chunk: str) -> Iterator[tuple[int, Sequence[int]]]:
        yield len(chunk), list(self.encode_plain(chunk))


class LetterTokenizer(Tokenizer):
    """A token for each character, the space included, as suits a list of names.

    A letter that the model knows only in its other case is read as that, so `Em` works in a
    model of lower-case names. Any other character that it never met is UNKNOWN.
    """

    kind = "letters"

    def __init__(self, letters: Sequence[str]) -> None:
        super().__init__(letters)
        other_cases = {letter.swapcase(): token for letter, token in self.term_ids.items()}
        self._ids = other_cases | self.term_ids
        self.gap = (self._ids.get(" ", UNKNOWN),)

    def with_terms(self, more: Sequence[str]) -> Self:
        return type(self)([*self.terms, *more])

    def parts(self) -> dict[str, bytes]:
        return super().parts() | {"letters": b"\1"}

    def encode_plain(self, text: str) -> Iterable[int]:
        return [self._ids.get(letter, UNKNOWN) for letter in text]

    def split(self, chunk: str) -> Iterator[tuple[int, Sequence[int]]]:
        return ((1, [token]) for token in self.encode_plain(chunk))

    def encode_following(self, text: str) -> list[int]:
        """A space counts at the start, where it begins another word."""
        if text in (" ", SPACE_LABEL):
            return [*self.gap]
        return [*self.gap, *self.encode(text)] if text.startswith(" ") else self.encode(text)

    def unknown_in(self, text: str) -> list[str]:
        return [letter for letter in text if letter not in self._ids]

    def spelling(self, token: int) -> bytes:
        return super().spelling(token).removeprefix(b" ")

    def label(self, token: int) -> str:
        label = "(unknown letter)" if token == UNKNOWN else super().label(token)
        return SPACE_LABEL if label == " " else label

    def decode(self, tokens: Sequence[int]) -> str:
        return b"".join(map(self.spelling, tokens)).decode()

    def addition(self, token: int, after: int | None) -> str:
        return self.spelling(token).decode()
