"""How surprised the model is by a text, many positions at a time."""

import math
import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from nplm_tui.core.arrays import Floats, Ints
from nplm_tui.core.network.inputs import read
from nplm_tui.core.network.model import Network
from nplm_tui.core.predict.prediction import Predictor
from nplm_tui.core.text.context import MAX_CONTEXT, Context, Span
from nplm_tui.core.text.stream import histories_in, runs_in, without_document_ends
from nplm_tui.core.text.tokenizer import PAD, PARAGRAPH, UNKNOWN

BATCH = 1024  # positions scored at once
TILE = 1024  # tokens of the vocabulary scored at once, so that their scores stay in the cache
MAX_EXPONENT = 50  # float32 holds e to this power, and to minus it, with room to spare
RUN = 32  # consecutive positions, whose memories share their rows
PIECE = 16 * BATCH  # tokens scored before more text is read
MAX_THREADS_UNSEEN = 4  # with a BLAS whose own threads cannot be limited, such as Apple's


@dataclass(frozen=True)
class Score:
    paragraphs: int
    tokens: int
    bytes: int
    bits_per_byte: float
    perplexity: float
    unknown: int  # words, or letters, that the model could not represent


@dataclass(frozen=True)
class WordSurprisal:
    span: Span
    context: Context  # just before it
    bits: float


@dataclass(frozen=True)
class Surprise:
    words: list[WordSurprisal]
    perplexity: float


@dataclass
class Tally:
    """The running totals from which a `Score` is made."""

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
        v = network.context_vector(x[which, some % length])
        tokens = without_document_ends(stream[some])
        y = network.b[tokens] + np.vecdot(v, network.E[tokens])
        return np.minimum(y - _log_partition(network, v), 0)

    return in_batches(of_batch, positions, BATCH)


def in_batches(work: Callable[[Ints], Floats], items: Ints, at_most: int) -> Floats:
    """`work(items)`, in equal batches, on as many threads as BLAS would use.

    BLAS shares out a matrix product, but leaves all but one core idle for the rest.
    """
    if len(items) <= at_most:
        return work(items) if len(items) else np.empty(0)

    from threadpoolctl import ThreadpoolController  # here, so that the app starts without it

    blas = ThreadpoolController().select(user_api="blas")
    unseen = min(os.cpu_count() or 1, MAX_THREADS_UNSEEN)
    cores = min((library["num_threads"] for library in blas.info()), default=unseen)
    rounds = math.ceil(len(items) / at_most / cores)  # in each, every core has a batch
    batches = np.array_split(items, min(rounds * cores, len(items)))
    with blas.limit(limits=1), ThreadPoolExecutor(cores) as pool:
        return np.concatenate([*pool.map(work, batches)])


def _log_partition(network: Network, v: Floats) -> Floats:
    """ln Z for each row, as Σ exp(b) exp(v·E): two matrix products, with one pass between."""
    Z, tile = np.zeros(len(v)), np.empty((TILE, len(v)), v.dtype)
    with np.errstate(over="ignore", invalid="ignore", divide="ignore"):
        for start in range(0, len(network.b), TILE):
            E, b = network.E[start : start + TILE], network.b[start : start + TILE]
            y = np.matmul(E, v.T, out=tile[: len(E)])
            Z += np.exp(b) @ np.exp(y, out=y)
        log_Z = np.log(Z)
    # Scores too far from zero for float32's exp are rare, and take the slow way.
    for row in np.flatnonzero(~(np.abs(log_Z) < MAX_EXPONENT)):
        log_Z[row] = np.logaddexp.reduce(network.b + network.E @ v[row], dtype=np.float64)
    return log_Z


def stream_bits(predictor: Predictor, stream: Ints, positions: Ints, mix: float) -> Floats:
    """The surprisal of the token at each position, with a share `mix` from the trigram."""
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
        # The bits of each token of the last text, by the mix, its history and itself.
        self._known: dict[tuple[float, bytes], float] = {}

    def measure(self, spans: list[Span], mix: float, before: Context | None = None) -> Surprise:
        """`before` is the context at the first span, if the text starts earlier."""
        earlier = before.tokens if before else ()
        tokens = (*earlier, *(token for span in spans for token in span.tokens))
        bits = self._bits(np.array(tokens, np.int64), np.arange(len(earlier), len(tokens)), mix)
        words, start = [], 0
        for span in spans:
            context = Context(tokens[: len(earlier) + start][-MAX_CONTEXT:])
            words.append(WordSurprisal(span, context, sum(bits[start : start + len(span.tokens)])))
            start += len(span.tokens)
        return Surprise(words, 2 ** (sum(bits) / max(len(bits), 1)))

    def _bits(self, stream: Ints, positions: Ints, mix: float) -> list[float]:
        histories = histories_in(stream, positions, max(self._predictor.network.shape.reach, 2))
        keys = [(mix, row.tobytes()) for row in np.column_stack([histories, stream[positions]])]
        known = dict(self._known)  # a copy, as the app may measure in two threads at once
        new = [place for place, key in enumerate(keys) if key not in known]
        bits = stream_bits(self._predictor, stream, positions[new], mix)
        known.update(zip([keys[place] for place in new], bits.tolist(), strict=True))
        self._known = {key: known[key] for key in keys}
        return [known[key] for key in keys]
