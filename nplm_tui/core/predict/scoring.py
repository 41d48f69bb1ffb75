"""How surprised the model is by a text, many positions at a time."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from nplm_tui.core.arrays import Floats, Ints
from nplm_tui.core.network.inputs import read
from nplm_tui.core.network.model import Network
from nplm_tui.core.predict.prediction import Predictor
from nplm_tui.core.text.context import MOST_KEPT, Context, Span
from nplm_tui.core.text.stream import histories_in, runs_in, without_document_ends
from nplm_tui.core.text.tokenizer import PAD, PARAGRAPH

BATCH = 1024  # positions scored at once
RUN = 32  # consecutive positions, whose memories share their rows
PIECE = 50_000  # tokens scored before more text is read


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


def log_probabilities(network: Network, stream: Ints, positions: Ints) -> Floats:
    """ln P of the token at each of some positions, under the exact softmax with nothing masked."""
    shape, result = network.shape, np.empty(len(positions))
    # Positions that are far apart have no rows to share.
    length = RUN if shape.memory and (np.diff(positions) == 1).sum() > len(positions) / 2 else 1
    for start in range(0, len(positions), BATCH):
        some = positions[start : start + BATCH]
        runs, which = np.unique(some // length, return_inverse=True)
        x = read(shape, runs_in(stream, runs * length, length, shape.reach)).x(network.C)
        result[start : start + BATCH] = network.log_probabilities(
            x[which, some % length], without_document_ends(stream[some])
        )
    return result


def stream_bits(predictor: Predictor, stream: Ints, positions: Ints, mix: float) -> Floats:
    log_p: Floats = np.zeros(len(positions))
    if mix < 1:
        log_p = log_probabilities(predictor.network, stream, positions)
    if mix:
        tokens = without_document_ends(stream[positions]).astype(np.int64)
        counted = predictor.trigram().probabilities_of(histories_in(stream, positions, 2), tokens)
        log_p = np.log((1 - mix) * np.exp(log_p) + mix * counted)
    return -log_p / math.log(2)


def score(predictor: Predictor, documents: Iterable[Iterable[str]], mix: float) -> Score:
    """Predict every token of each paragraph, and its end."""
    count = size = tokens = 0

    def pieces() -> Iterator[list[int]]:
        nonlocal count, size
        piece: list[int] = []
        for document in documents:
            for number, paragraph in enumerate(document):
                if count:  # only now is it known how the last paragraph ended
                    piece.append(PARAGRAPH if number else PAD)
                if len(piece) >= PIECE:
                    yield piece
                    piece = []
                count, size = count + 1, size + len(paragraph.encode()) + 1
                piece += predictor.tokenizer.encode(paragraph)
        yield [*piece, PAD]

    bits, before = 0.0, np.empty(0, np.int64)
    for piece in pieces():
        stream = np.concatenate([before, piece])
        for start in range(len(before), len(stream), 2 * PIECE):
            positions = np.arange(start, min(start + 2 * PIECE, len(stream)))
            bits += float(stream_bits(predictor, stream, positions, mix).sum())
        tokens, before = tokens + len(piece), stream[-MOST_KEPT:]
    return Score(count, tokens, size, bits / size, 2 ** (bits / tokens))


class SurpriseMeter:
    """The bits of each word of a text that changes a little at a time."""

    def __init__(self, predictor: Predictor) -> None:
        self._predictor = predictor
        self._known: dict[bytes, float] = {}  # by mix, history and token

    def measure(self, spans: list[Span], mix: float, before: Context | None = None) -> Surprise:
        """`before` is the context at the first span, if the text starts earlier."""
        earlier = before.tokens if before else ()
        stream = np.array([*earlier, *(token for span in spans for token in span.tokens)], np.int64)
        reach = max(self._predictor.network.shape.reach, 2)
        histories = histories_in(stream, np.arange(len(stream)), reach).astype(np.int32)
        setting = np.float64(mix).tobytes()
        rows = np.column_stack([histories, stream.astype(np.int32)])[len(earlier) :]
        keys = [setting + row.tobytes() for row in rows]
        if new := [position for position, key in enumerate(keys) if key not in self._known]:
            bits = stream_bits(self._predictor, stream, len(earlier) + np.array(new), mix)
            self._known.update(
                zip((keys[position] for position in new), bits.tolist(), strict=True)
            )
        self._known = {key: self._known[key] for key in keys}

        words, position, tokens = [], 0, tuple(stream.tolist())
        for span in spans:
            end = len(earlier) + position
            context = Context(tokens[max(end - reach, 0) : end])
            own = keys[position : position + len(span.tokens)]
            words.append(SurprisingWord(span, context, sum(self._known[key] for key in own)))
            position += len(span.tokens)
        return Surprise(words, 2 ** (sum(word.bits for word in words) / max(len(keys), 1)))
