"""How surprised the model is by a text, many positions at a time."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from nplm_tui.core.arrays import Floats, Ints
from nplm_tui.core.network.inputs import read
from nplm_tui.core.network.model import Network
from nplm_tui.core.parallel import in_batches
from nplm_tui.core.predict.prediction import Predictor
from nplm_tui.core.text.context import MAX_CONTEXT, Context, Span
from nplm_tui.core.text.stream import histories_in, runs_in, without_document_ends
from nplm_tui.core.text.tokenizer import PAD, PARAGRAPH, UNKNOWN

BATCH = 1024  # positions scored at once
IN_THE_APP = 128  # fewer, as it has less memory to spare
RUN = 32  # consecutive positions, whose memories share their rows
PIECE = 16 * BATCH  # tokens scored before more text is read


@dataclass(frozen=True)
class Score:
    paragraphs: int
    tokens: int
    bytes: int
    bits_per_byte: float
    perplexity: float
    unknown: int  # words, or letters, that the model could not represent


@dataclass(frozen=True)
class SurprisingWord:
    span: Span
    context: Context  # just before it
    bits: float


@dataclass(frozen=True)
class Surprise:
    words: list[SurprisingWord]
    perplexity: float


@dataclass
class Tally:
    """What a `Score` is made from, as it adds up."""

    paragraphs: int = 0
    tokens: int = 0
    bytes: int = 0
    unknown: int = 0
    token_bits: float = 0
    spelling_bits: float = 0

    def add_paragraph(self, text: str, unknown: list[str]) -> None:
        self.paragraphs += 1
        self.bytes += len(text.encode()) + 1
        self.unknown += len(unknown)
        self.spelling_bits += sum(map(spelling_bits, unknown))

    def add_tokens(self, bits: Floats) -> None:
        self.tokens += len(bits)
        self.token_bits += float(bits.sum())

    def score(self) -> Score:
        return Score(
            self.paragraphs,
            self.tokens,
            self.bytes,
            bits_per_byte=(self.token_bits + self.spelling_bits) / self.bytes,
            perplexity=2 ** (self.token_bits / self.tokens),
            unknown=self.unknown,
        )


def spelling_bits(word: str) -> int:
    """Predicting "some rare word" does not say which: its bytes and its end cost 8 bits each."""
    return 8 * (len(word.encode()) + 1)


def log_probabilities(network: Network, stream: Ints, positions: Ints) -> Floats:
    """ln P of the token at each of some positions, under the exact softmax with nothing masked."""
    shape = network.shape
    # Positions that are far apart have no rows to share.
    length = RUN if shape.memory and (np.diff(positions) == 1).sum() > len(positions) / 2 else 1

    def of_batch(some: Ints) -> Floats:
        runs, which = np.unique(some // length, return_inverse=True)
        x = read(shape, runs_in(stream, runs * length, length, shape.reach)).x(network.C)
        tokens = without_document_ends(stream[some])
        return network.log_probabilities(x[which, some % length], tokens)

    return in_batches(of_batch, positions, BATCH)


def stream_bits(predictor: Predictor, stream: Ints, positions: Ints, mix: float) -> Floats:
    log_p: Floats = np.zeros(len(positions))
    if mix < 1:
        log_p = log_probabilities(predictor.network, stream, positions)
    if mix:
        tokens = without_document_ends(stream[positions]).astype(np.int64)
        counted = predictor.trigram().probabilities_of(histories_in(stream, positions, 2), tokens)
        log_p = np.log((1 - mix) * np.exp(log_p) + mix * counted)
    return -log_p / math.log(2)


def score(
    predictor: Predictor,
    documents: Iterable[Iterable[str]],
    mix: float,
    caught_up: Callable[[], None] = lambda: None,
) -> Score:
    """Predict every token of each paragraph, and its end.

    `caught_up` is called whenever all that has been read has been scored.
    """
    tally = Tally()

    def pieces() -> Iterator[list[int]]:
        piece: list[int] = []
        for document in documents:
            for number, paragraph in enumerate(document):
                if tally.paragraphs:  # only now is it known how the last paragraph ended
                    piece.append(PARAGRAPH if number else PAD)
                tokens = predictor.tokenizer.encode(paragraph)
                unknown = predictor.tokenizer.unknown_in(paragraph) if UNKNOWN in tokens else []
                tally.add_paragraph(paragraph, unknown)
                piece += tokens
                whole = len(piece) // PIECE * PIECE
                yield from (piece[start : start + PIECE] for start in range(0, whole, PIECE))
                del piece[:whole]
        yield [*piece, PAD]

    before = np.empty(0, np.int64)
    for piece in pieces():
        stream = np.concatenate([before, piece])
        tally.add_tokens(stream_bits(predictor, stream, np.arange(len(before), len(stream)), mix))
        before = stream[-MAX_CONTEXT:]
        caught_up()
    return tally.score()


class SurpriseMeter:
    """The bits of each word of a text that changes a little at a time."""

    def __init__(self, predictor: Predictor) -> None:
        self._predictor = predictor
        self._known: dict[bytes, float] = {}  # by mix, history and token
        self._last: tuple[object, Surprise] | None = None  # a question, and its answer

    def measure(self, spans: list[Span], mix: float, before: Context | None = None) -> Surprise:
        """`before` is the context at the first span, if the text starts earlier."""
        question = tuple(spans), mix, before
        if self._last is None or self._last[0] != question:
            self._last = question, self._measure(spans, mix, before)
        return self._last[1]

    def _measure(self, spans: list[Span], mix: float, before: Context | None) -> Surprise:
        earlier = before.tokens if before else ()
        stream = np.array([*earlier, *(token for span in spans for token in span.tokens)], np.int64)
        reach = max(self._predictor.network.shape.reach, 2)
        histories = histories_in(stream, np.arange(len(stream)), reach).astype(np.int32)
        setting = np.float64(mix).tobytes()
        rows = np.column_stack([histories, stream.astype(np.int32)])[len(earlier) :]
        keys = [setting + row.tobytes() for row in rows]
        unknown = [position for position, key in enumerate(keys) if key not in self._known]
        for start in range(0, len(unknown), IN_THE_APP):
            new = unknown[start : start + IN_THE_APP]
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
