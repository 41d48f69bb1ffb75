"""A toy language, and a network with m = 2 that learns it quickly enough to watch."""

import math
from dataclasses import dataclass, replace
from functools import cache
from itertools import product

import numpy as np

from nplm_tui.core.arrays import Floats, Ints, log_softmax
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
LANGUAGE = [" ".join(words) for words in product(*(KINDS[kind] for kind in GRAMMAR))]
SENTENCES = tuple(sentence for sentence in LANGUAGE if sentence != WITHHELD)
TYPICAL = SENTENCES[::37]
TOKENIZER = WholeWordTokenizer([word for words in KINDS.values() for word in words])

# With a free output table, as in the paper, a sentence moves only its own words' rows of C.
SHAPE = Shape(context=3, embedding=2, hidden=16, direct=False, tied=False, company=False)
STEPS, BATCH, RATE, DECAY = 1200, 64, 0.012, 0.2
SENTENCE_RATE = 0.3


@dataclass(frozen=True)
class Guess:
    word: str  # that came next
    best: str  # what the network thought likeliest
    chance: float  # that it gave the word


@dataclass(frozen=True)
class SentenceStep:
    guesses: list[Guess]  # for each word, and for the sentence's end
    moves: dict[str, Floats]  # of the rows of C that it changed


@dataclass(frozen=True, eq=False)
class Toy:
    """The network at one moment. Learning returns a new one."""

    seed: int
    network: Network
    moments: dict[str, Floats]  # Adam's running means of each gradient, and of its square
    steps: int = 0  # on batches
    sentences: int = 0  # learned one at a time
    last: SentenceStep | None = None  # if the latest step was on one sentence

    @classmethod
    def random(cls, seed: int) -> "Toy":
        rng, sizes = np.random.default_rng(seed), SHAPE.tensors(len(TOKENIZER))
        weights = {name: rng.normal(0, 0.1, size) for name, size in sizes.items()}
        weights["C"] = rng.uniform(-1.7, 1.7, sizes["C"])  # evenly over the plane
        moments: dict[str, Floats] = {name: np.zeros((2, *size)) for name, size in sizes.items()}
        return cls(seed, Network(SHAPE, **weights), moments)

    @property
    def points(self) -> dict[str, Floats]:
        """Each word's whole row of C."""
        return {word: self.network.C[token] for word, token in TOKENIZER.term_ids.items()}

    def probability(self, *sentences: str) -> float:
        """Of a sentence, or the geometric mean over several."""
        histories, targets = _examples(sentences)
        log_p = self.network.log_probabilities(self.network.x(histories), targets)
        return math.exp(log_p.sum() / len(sentences))

    def trained(self, steps: int) -> "Toy":
        """Adam, with weight decay: it draws together the words that nothing tells apart."""
        histories, targets = _examples(SENTENCES)
        weights = {name: weight.copy() for name, weight in self.network.weights.items()}
        moments = {name: pair.copy() for name, pair in self.moments.items()}
        network, end = Network(SHAPE, **weights), min(self.steps + steps, STEPS)
        for step in range(self.steps + 1, end + 1):
            batch = np.random.default_rng([self.seed, step]).integers(len(targets), size=BATCH)
            slopes = gradient(network, histories[batch], targets[batch]).weights
            rate = RATE * min(step / 400, 1, 3 * (1 - step / STEPS))
            for name, weight in weights.items():
                mean, square = moments[name]
                mean += 0.1 * (slopes[name] - mean)
                square += 0.01 * (slopes[name] ** 2 - square)
                weight -= rate * (mean / (np.sqrt(square) + 1e-8) + DECAY * weight)
        return replace(self, network=network, moments=moments, steps=end, last=None)

    def after_one_sentence(self) -> "Toy":
        """One plain gradient step, on a sentence drawn at random."""
        rng = np.random.default_rng([self.seed, self.steps, self.sentences])
        sentence = SENTENCES[rng.integers(len(SENTENCES))]
        histories, targets = _examples((sentence,))
        found = gradient(self.network, histories, targets)
        changes = {name: -SENTENCE_RATE * slope for name, slope in found.weights.items()}
        weights = {name: weight + changes[name] for name, weight in self.network.weights.items()}

        label, chances = TOKENIZER.label, np.exp(log_softmax(found.activations.y))
        guesses = [
            Guess(label(target), label(int(row.argmax())), row.item(target))
            for row, target in zip(chances, targets.tolist(), strict=True)
        ]
        moves = {word: changes["C"][TOKENIZER.term_ids[word]] for word in sentence.split()}
        last = SentenceStep(guesses, moves)
        return replace(
            self, network=Network(SHAPE, **weights), sentences=self.sentences + 1, last=last
        )


@cache
def _examples(sentences: tuple[str, ...]) -> tuple[Ints, Ints]:
    """Each token of some sentences, after what the network sees before it."""
    stream = np.array([t for each in sentences for t in (*TOKENIZER.encode(each), PARAGRAPH)])
    return histories_in(stream, np.arange(len(stream)), SHAPE.context), stream
