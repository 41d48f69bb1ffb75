"""A toy language, and a network with m = 2 that learns it quickly enough to watch."""

import math
from dataclasses import dataclass
from itertools import product

import numpy as np

from nplm_tui.core.network.model import Network
from nplm_tui.core.network.shape import Shape
from nplm_tui.core.network.teaching import gradient
from nplm_tui.core.text.stream import histories_in
from nplm_tui.core.text.tokenizer import PARAGRAPH, WholeWordTokenizer

KINDS = {
    "article": ("the", "a"),
    "animal": ("cat", "dog", "fox", "hen", "goat"),
    "verb": ("runs", "sleeps", "eats", "hides", "plays"),
    "preposition": ("in", "near"),
    "place": ("garden", "barn", "forest", "field", "kitchen"),
}
GRAMMAR = ("article", "animal", "verb", "preposition", "article", "place")
WITHHELD = "the dog sleeps in the garden"
SCRAMBLED = "the garden dog in sleeps the"

SHAPE = Shape(context=3, embedding=2, hidden=16, direct=False, tied=True, company=False)
STEPS, BATCH, RATE, DECAY = 1200, 64, 0.012, 0.1


@dataclass(frozen=True)
class ToyState:
    step: int
    sentences: list[str]  # that it learns from
    points: dict[str, tuple[float, float]]  # each word's whole row of C
    withheld: float  # the probability of the sentence that was never shown
    typical: float  # the geometric mean over some that were
    scrambled: float  # the same words as the withheld sentence, out of order


class Toy:
    def __init__(self, seed: int) -> None:
        self._rng = rng = np.random.default_rng(seed)
        self._tokenizer = WholeWordTokenizer([word for words in KINDS.values() for word in words])
        language = (" ".join(words) for words in product(*(KINDS[kind] for kind in GRAMMAR)))
        self.sentences = [sentence for sentence in language if sentence != WITHHELD]
        self._histories, self._targets = self._examples(self.sentences)

        sizes = SHAPE.tensors(len(self._tokenizer))
        self._network = Network(
            SHAPE,
            **{
                name: rng.normal(0, 1 if name == "C" else 0.1, size) for name, size in sizes.items()
            },
        )
        self._moments = {name: np.zeros((2, *size)) for name, size in sizes.items()}
        self.step = 0

    @property
    def finished(self) -> bool:
        return self.step >= STEPS

    def learn(self, steps: int) -> None:
        """Adam, with weight decay: it draws together the words that nothing tells apart."""
        for _ in range(min(steps, STEPS - self.step)):
            batch = self._rng.integers(len(self._targets), size=BATCH)
            slopes = gradient(self._network, self._histories[batch], self._targets[batch]).weights
            self.step += 1
            rate = RATE * min(self.step / 400, 1, 3 * (1 - self.step / STEPS))
            for name, weight in self._network.weights.items():
                mean, square = self._moments[name]
                mean += 0.1 * (slopes[name] - mean)
                square += 0.01 * (slopes[name] ** 2 - square)
                weight -= rate * (mean / (np.sqrt(square) + 1e-8) + DECAY * weight)

    def snapshot(self) -> ToyState:
        points = {
            word: (self._network.C[i, 0], self._network.C[i, 1])
            for word, i in self._tokenizer.term_ids.items()
        }
        groups = [WITHHELD], self.sentences[::37], [SCRAMBLED]
        return ToyState(self.step, self.sentences, points, *map(self._probability, groups))

    def _probability(self, sentences: list[str]) -> float:
        histories, targets = self._examples(sentences)
        log_p = self._network.log_probabilities(self._network.x(histories), targets)
        return math.exp(log_p.sum() / len(sentences))

    def _examples(self, sentences: list[str]) -> tuple[np.ndarray, np.ndarray]:
        stream = np.array(
            [t for each in sentences for t in (*self._tokenizer.encode(each), PARAGRAPH)]
        )
        return histories_in(stream, np.arange(len(stream)), SHAPE.context), stream
