"""The surprisal of each line or record, and of each word or token in it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Literal

import numpy as np

from nplm_tui.core.predict.prediction import Predictor
from nplm_tui.core.predict.scoring import PIECE, Score, Tally, spelling_bits, stream_bits
from nplm_tui.core.text.tokenizer import (
    PAD,
    PARAGRAPH,
    SPECIAL_LABELS,
    UNKNOWN,
    UNSPACED,
    Tokenizer,
    normalize,
)

END = SPECIAL_LABELS[PARAGRAPH]

Each = Literal["line", "word", "token"]
Words = list[tuple[str, list[int]]]  # each word of a record, with its tokens


@dataclass(frozen=True)
class Record:
    """A line of a text, or a record of a table."""

    line: int  # its number, from 1
    text: str
    columns: dict[str, str] = field(default_factory=dict)  # the table's others


@dataclass(frozen=True)
class WordScore:
    word: str  # what stands between two spaces, or ¶ for the line's end
    bits: float
    position: int  # in its line, from 1


@dataclass(frozen=True)
class TokenScore(WordScore):
    """One token of `word`. Its position counts tokens."""

    token: str


@dataclass(frozen=True)
class LineScore:
    line: int
    text: str
    tokens: int
    bits: float  # the sum of its words'
    words: list[WordScore]
    columns: dict[str, str]


@dataclass(frozen=True)
class ScoreByLine(Score):
    lines: list[LineScore]


@dataclass
class LineScorer:
    """Scores texts, each read alone and made of one or more records, and keeps their total."""

    predictor: Predictor
    mix: float = 0
    each: Each = "word"
    scores_ends: bool = True
    tally: Tally = field(default_factory=Tally)

    def score(self, texts: Iterable[Sequence[Record]]) -> ScoreByLine:
        lines = list(self.stream(texts))
        return ScoreByLine(**vars(self.tally.score()), lines=lines)

    def stream(
        self, texts: Iterable[Sequence[Record]], caught_up: Callable[[], None] = lambda: None
    ) -> Iterator[LineScore]:
        """Score a batch at a time, and call `caught_up` after each."""
        batch: list[tuple[Record, Words]] = []
        tokens: list[int] = []
        for text in texts:
            start, tokenizer = len(tokens), self.predictor.tokenizer
            # In a script with no spaces, a model of letters reads none between records.
            space = "" if tokenizer.gap and UNSPACED.search(text[0].text) else " "
            for place, record in enumerate(text):
                words = _split(record.text, tokenizer, after_space=bool(place and space))
                tokens += (token for _, spelled in words for token in spelled)
                batch.append((record, words))
            tokens.append(PAD)  # which ends the text, and clears the context for the next
            if self.scores_ends:
                batch[-1][1].append((END, [PARAGRAPH]))
            whole = normalize(space.join(record.text for record in text))
            self._count(whole, has_unknown=UNKNOWN in tokens[start:])
            if len(tokens) >= PIECE:
                yield from self._score_batch(batch, tokens)
                batch, tokens = [], []
                caught_up()
        if batch:
            yield from self._score_batch(batch, tokens)

    def _count(self, text: str, has_unknown: bool) -> None:
        unknown = self.predictor.tokenizer.unknown_in(text) if has_unknown else []
        self.tally.add_paragraph(text, unknown)
        if not self.scores_ends:
            self.tally.bytes -= 1

    def _score_batch(
        self, batch: list[tuple[Record, Words]], tokens: list[int]
    ) -> Iterator[LineScore]:
        stream = np.array(tokens)
        positions = np.flatnonzero((stream != PAD) | self.scores_ends)
        bits = stream_bits(self.predictor, stream, positions, self.mix)
        self.tally.add_tokens(bits)
        remaining = iter(bits.tolist())
        for record, words in batch:
            scores: list[WordScore] = []
            for word, spelled in words:
                own = list(islice(remaining, len(spelled)))
                if UNKNOWN in spelled:
                    self._add_spelling(own, word, spelled)
                if self.each == "token":
                    for token, cost in zip(spelled, own, strict=True):
                        label = self.predictor.tokenizer.label(token)
                        scores.append(TokenScore(word, cost, len(scores) + 1, label))
                else:
                    scores.append(WordScore(word, sum(own), len(scores) + 1))
            count, total = sum(len(spelled) for _, spelled in words), sum(s.bits for s in scores)
            yield LineScore(record.line, record.text, count, total, scores, record.columns)

    def _add_spelling(self, bits: list[float], word: str, tokens: list[int]) -> None:
        """Charge each unknown token for spelling out what it stands for."""
        places = [place for place, token in enumerate(tokens) if token == UNKNOWN]
        parts = self.predictor.tokenizer.unknown_in(f" {normalize(word)}")
        # From the end, since a text's first word has no space before it.
        for place, part in zip(reversed(places), reversed(parts), strict=False):
            bits[place] += spelling_bits(part)


def _split(text: str, tokenizer: Tokenizer, *, after_space: bool) -> Words:
    """A word's tokens include the space before it. Words of no width are left out."""
    words: Words = []
    for word in text.split():
        if tokens := tokenizer.encode(word):
            gap = tokenizer.gap if words or after_space else ()
            words.append((word, [*gap, *tokens]))
    return words
