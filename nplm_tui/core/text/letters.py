"""A token for each character, the space included, as suits a list of names.

A letter that the model knows only in its other case is read as that, so `Em` works in a
model of lower-case names. Any other character that it never met is UNKNOWN.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Self

from nplm_tui.core.text.tokenizer import UNKNOWN, Tokenizer

SPACE_LABEL = "(space)"


class LetterTokenizer(Tokenizer):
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
        return [*self.gap * text.startswith(" "), *self.encode(text)]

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
