"""The paper's tokenizer: the text is already split at its spaces, and a rare word is UNKNOWN."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Self

from nplm_tui.core.text.tokenizer import UNKNOWN, WITHOUT_JOINERS, Tokenizer


class WholeWordTokenizer(Tokenizer):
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
