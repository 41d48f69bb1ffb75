"""The surprisal of each line and of each word in it, with every line read alone."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from nplm_tui.core.predict.prediction import Predictor
from nplm_tui.core.predict.scoring import PIECE, Score, Tally, spelling_bits, stream_bits
from nplm_tui.core.text.tokenizer import PAD, PARAGRAPH, SPECIAL_LABELS, UNKNOWN, normalize

END = SPECIAL_LABELS[PARAGRAPH]

SplitLine = tuple[str, list[str], list[list[int]]]  # its text, its words, and the tokens of each


@dataclass(frozen=True)
class WordScore:
    word: str  # what stands between two spaces, or ¶ for the line's end
    bits: float


@dataclass(frozen=True)
class LineScore:
    text: str
    tokens: int
    bits: float  # the sum of its words'
    words: list[WordScore]


@dataclass(frozen=True)
class ScoreByLine(Score):
    lines: list[LineScore]


def score_lines(predictor: Predictor, lines: Iterable[str], mix: float) -> ScoreByLine:
    tally = Tally()
    scored = list(stream_lines(predictor, lines, mix, tally))
    return ScoreByLine(**vars(tally.score()), lines=scored)


def stream_lines(
    predictor: Predictor,
    lines: Iterable[str],
    mix: float,
    tally: Tally,
    caught_up: Callable[[], None] = lambda: None,
) -> Iterator[LineScore]:
    """Many lines are scored at once, and each is added to `tally`."""
    batch: list[SplitLine] = []
    size, encode, gap = 0, predictor.tokenizer.encode, predictor.tokenizer.gap
    for text in lines:
        known = {word: encode(word) for word in text.split()}
        words = [word for word in text.split() if known[word]]  # but for those of no width
        tokens = [[*gap * (place > 0), *known[word]] for place, word in enumerate(words)]
        batch.append((text, [*words, END], [*tokens, [PAD]]))
        size += sum(map(len, batch[-1][2]))
        if size >= PIECE:
            yield from _scored(predictor, batch, mix, tally)
            batch, size = [], 0
            caught_up()
    if batch:
        yield from _scored(predictor, batch, mix, tally)


def _scored(
    predictor: Predictor, batch: list[SplitLine], mix: float, tally: Tally
) -> Iterator[LineScore]:
    spelled = [tokens for _, _, words in batch for tokens in words]
    stream = np.array([token for tokens in spelled for token in tokens])
    bits = stream_bits(predictor, stream, np.arange(len(stream)), mix)
    tally.add_tokens(bits)
    sums = iter(np.add.reduceat(bits, np.cumsum([0, *map(len, spelled[:-1])])).tolist())
    unknown_in = predictor.tokenizer.unknown_in
    for text, words, tokens in batch:
        unknown = [
            unknown_in(" " * (place > 0) + normalize(word)) if UNKNOWN in tokens[place] else []
            for place, word in enumerate(words)
        ]
        scores = [
            WordScore(word, next(sums) + sum(map(spelling_bits, parts)))
            for word, parts in zip(words, unknown, strict=True)
        ]
        tally.add_paragraph(normalize(text), [part for parts in unknown for part in parts])
        yield LineScore(text, sum(map(len, tokens)), sum(each.bits for each in scores), scores)
