"""How surprised the model is by a text, many positions at a time."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from nplm_tui.core.arrays import Floats, Ints
from nplm_tui.core.network.model import Network
from nplm_tui.core.predict.prediction import Predictor
from nplm_tui.core.text.context import Context, Span
from nplm_tui.core.text.tokenizer import PARAGRAPH, windows

BATCH, TILE = 1024, 1024  # positions by tokens: a block of scores that stays in the cache
RUN = 50_000  # tokens scored before more text is read


@dataclass(frozen=True)
class Score:
    paragraphs: int
    tokens: int
    bytes: int
    bits_per_byte: float
    perplexity: float


@dataclass(frozen=True)
class SurprisingWord:
    span: Span
    context: Context  # just before it
    bits: float


@dataclass(frozen=True)
class Surprise:
    words: list[SurprisingWord]
    perplexity: float


def log_probabilities(network: Network, window: Ints, tokens: Ints) -> Floats:
    """ln P(token | window) for each row, under the exact softmax with nothing masked."""
    result = np.empty(len(tokens))
    for start in range(0, len(tokens), BATCH):
        rows = slice(start, start + BATCH)
        x = network.x(window[rows])
        v = network.v(np.tanh(network.preactivation(x)), x)
        y = network.b[tokens[rows]] + np.einsum("ij,ij->i", v, network.E[tokens[rows]])
        result[rows] = y - _log_partition(network, v)
    return result


def _log_partition(network: Network, v: Floats) -> Floats:
    log_Z = np.full(len(v), -np.inf)
    for start in range(0, len(network.b), TILE):
        y = network.E[start : start + TILE] @ v.T  # (tile, batch)
        y += network.b[start : start + TILE, None]
        best = y.max(axis=0)
        y -= best
        log_Z = np.logaddexp(log_Z, best + np.log(np.exp(y, out=y).sum(axis=0)))
    return log_Z


def stream_bits(predictor: Predictor, stream: Ints, positions: Ints, mix: float) -> Floats:
    tokens = stream[positions].astype(np.int64)
    window = windows(stream, positions, predictor.network.shape.context)
    log_p = (
        log_probabilities(predictor.network, window, tokens) if mix < 1 else np.zeros(len(tokens))
    )
    if mix:
        counted = predictor.trigram().probabilities_of(windows(stream, positions, 2), tokens)
        log_p = np.log((1 - mix) * np.exp(log_p) + mix * counted)
    return -log_p / math.log(2)


def score(predictor: Predictor, paragraphs: Iterable[str], mix: float) -> Score:
    """Predict every token of each paragraph, and its end."""
    count = size = tokens = 0

    def runs() -> Iterator[list[int]]:
        nonlocal count, size
        run: list[int] = []
        for paragraph in paragraphs:
            count, size = count + 1, size + len(paragraph.encode()) + 1
            run += [*predictor.tokenizer.encode(paragraph), PARAGRAPH]
            if len(run) >= RUN:
                yield run
                run = []
        yield run

    bits = 0.0
    for stream in map(np.array, runs()):
        tokens += len(stream)
        for start in range(0, len(stream), 2 * RUN):
            positions = np.arange(start, min(start + 2 * RUN, len(stream)))
            bits += float(stream_bits(predictor, stream, positions, mix).sum())
    return Score(count, tokens, size, bits / size, 2 ** (bits / tokens))


class SurpriseMeter:
    """The bits of each word of a text that changes a little at a time."""

    def __init__(self, predictor: Predictor) -> None:
        self._predictor = predictor
        self._known: dict[bytes, float] = {}  # by mix, window and token

    def measure(self, spans: list[Span], mix: float) -> Surprise:
        stream = np.array([token for span in spans for token in span.tokens], np.int64)
        before = windows(
            stream, np.arange(len(stream)), max(self._predictor.network.shape.context, 2)
        )
        keys = [
            row.tobytes() for row in np.column_stack([np.full(len(stream), mix), before, stream])
        ]
        if new := [position for position, key in enumerate(keys) if key not in self._known]:
            bits = stream_bits(self._predictor, stream, np.array(new), mix)
            self._known.update(
                zip((keys[position] for position in new), bits.tolist(), strict=True)
            )
        self._known = {key: self._known[key] for key in keys}

        words, position = [], 0
        for span in spans:
            context = Context(tuple(token for token in before[position].tolist() if token))
            own = keys[position : position + len(span.tokens)]
            words.append(SurprisingWord(span, context, sum(self._known[key] for key in own)))
            position += len(span.tokens)
        return Surprise(words, 2 ** (sum(word.bits for word in words) / max(len(stream), 1)))
