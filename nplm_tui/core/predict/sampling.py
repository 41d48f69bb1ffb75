"""From scores to probabilities. The bars, the entropy and the sampler all come from here."""

import math
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral
from operator import itemgetter

import numpy as np

from nplm_tui.core.arrays import Floats, Ints, largest, largest_finite
from nplm_tui.errors import SettingError

BLOCK = 256  # tokens; a running sum over the whole vocabulary costs more than its softmax


@dataclass(frozen=True)
class Sampling:
    temperature: float = 1.0
    top_k: int = 0  # keep this many tokens; 0 is off
    top_p: float = 1.0  # keep the fewest tokens that hold this much probability
    min_p: float = 0.0  # keep tokens at least this likely, as a share of the likeliest
    mix: float = 0.0  # the trigram's share
    tidy: bool = False  # remove the tokens that lead to invented words, stray marks and loops

    def __post_init__(self) -> None:
        for name, is_valid, allowed in (
            ("temperature", 0 <= self.temperature < math.inf, "a finite number of 0 or more"),
            (
                "top_k",
                isinstance(self.top_k, Integral) and self.top_k >= 0,
                "a whole number of 0 or more",
            ),
            ("top_p", 0 < self.top_p <= 1, "above 0 and at most 1"),
            ("min_p", 0 <= self.min_p <= 1, "from 0 to 1"),
            ("mix", 0 <= self.mix <= 1, "from 0 to 1"),
            ("tidy", self.tidy in (True, False), "True or False"),
        ):
            if not is_valid:
                value = getattr(self, name)
                shown = f"{value:g}" if isinstance(value, float) else value
                raise SettingError(f"{name.replace('_', '-')} must be {allowed}, not {shown}.")

    @property
    def beta(self) -> float:
        return 1 / self.temperature if self.temperature else math.inf

    @property
    def truncates(self) -> bool:
        return bool(self.top_k or self.top_p < 1 or self.min_p)

    @property
    def filters(self) -> bool:
        return self.truncates or self.tidy


RAW = Sampling()
PRESETS = {
    "raw": RAW,
    "prose": Sampling(temperature=0.8, top_k=40, tidy=True),
    "careful": Sampling(temperature=0.65, top_k=25, tidy=True),
    "wild": Sampling(temperature=1.25, top_k=1000, tidy=True),
    "greedy": Sampling(temperature=0),
}


@dataclass(frozen=True, eq=False)
class Distribution:
    logits: Floats  # the network's raw scores
    scores: Floats  # after mixing, and -inf where masked
    probabilities: Floats  # after the temperature and the filters
    sampling: Sampling
    barred: Ints | None = None  # by the tidy filter
    strictest: str | None = None  # of the other filters

    @cached_property
    def unfiltered(self) -> Floats:
        """The softmax at the chosen temperature."""
        if self.sampling.filters:
            return softmax(self.scores, self.sampling.temperature)
        return self.probabilities

    @cached_property
    def plain(self) -> Floats:
        """The probabilities at temperature 1, with no filters."""
        return self.unfiltered if self.sampling.temperature == 1 else softmax(self.scores)

    def removed_by(self, token: int) -> str | None:
        """The filter that took away a token's chance, if it had one."""
        if self.probabilities[token] or not self.unfiltered[token]:
            return None
        return "tidy" if self.barred is not None and token in self.barred else self.strictest

    def draw(self, rng: np.random.Generator) -> int:
        """Lay the bars end to end and pick a point: find its block, and then its token."""
        starts = np.arange(0, len(self.probabilities), BLOCK)
        block, along = _locate(np.add.reduceat(self.probabilities, starts), rng.random())
        return block * BLOCK + _locate(self.probabilities[block * BLOCK :][:BLOCK], along)[0]

    def top(self, count: int) -> Ints:
        return largest_finite(self.scores, count)


def distribution(
    logits: Floats,
    sampling: Sampling = RAW,
    masked: Ints | None = None,
    ngram: Floats | None = None,
    barred: Ints | None = None,
) -> Distribution:
    """Mix, mask, divide by the temperature, softmax, filter, renormalise: in that order.

    `masked` tokens were never in the running. `barred` ones are removed as a first filter.
    """
    scores = logits.astype(np.float64)
    if ngram is not None:
        scores = np.log((1 - sampling.mix) * softmax(scores) + sampling.mix * ngram)
    if masked is not None:
        scores[masked] = -np.inf
    allowed = scores
    if barred is not None:
        allowed = scores.copy()
        allowed[barred] = -np.inf
    if not sampling.truncates:
        probabilities = softmax(allowed, sampling.temperature)
        return Distribution(logits, scores, probabilities, sampling, barred)
    strictest, count = min(_survivors(allowed, sampling).items(), key=itemgetter(1))
    kept = largest(allowed, count)
    probabilities = np.zeros(len(scores))
    probabilities[kept] = softmax(allowed[kept], sampling.temperature)
    return Distribution(logits, scores, probabilities, sampling, barred, strictest)


def softmax(scores: Floats, temperature: float = 1.0) -> Floats:
    """Over the last axis. At temperature 0 the best score takes everything."""
    if temperature == 0:
        is_best = np.arange(scores.shape[-1]) == scores.argmax(axis=-1, keepdims=True)
        return is_best.astype(scores.dtype)
    p: Floats = scores - scores.max(axis=-1, keepdims=True)  # so that exp cannot overflow
    if temperature != 1:
        with np.errstate(over="ignore"):
            p /= temperature
    np.exp(p, out=p)
    p *= 1 / p.sum(axis=-1, keepdims=True)
    return p


def entropy_bits(probabilities: Floats) -> float:
    p = probabilities.astype(np.float32)  # twice as quick, and good to six figures
    return abs(float(p @ np.log2(p + 1e-37)))  # 0 log 0 is 0


def _survivors(scores: Floats, sampling: Sampling) -> dict[str, int]:
    """Every filter keeps some number of the likeliest tokens, so the strictest decides."""
    kept = {"top-k": min(sampling.top_k or len(scores), len(scores))}
    if not sampling.min_p and sampling.top_p == 1:
        return kept
    probabilities = softmax(scores, sampling.temperature)
    if sampling.min_p:
        kept["min-p"] = int(np.count_nonzero(probabilities >= sampling.min_p * probabilities.max()))
    if sampling.top_p < 1:
        most = min(kept.values())  # there is no need to sort more
        held = np.cumsum(np.sort(np.partition(probabilities, -most)[-most:])[::-1])
        kept["top-p"] = int(np.searchsorted(held, sampling.top_p - 1e-12)) + 1
    return kept


def _locate(lengths: Floats, along: float) -> tuple[int, float]:
    """Which piece is this share of the way along them all, and how far along that piece?"""
    ends = np.cumsum(lengths)
    point = along * ends[-1]
    piece = int(np.searchsorted(ends, point, side="right"))
    return piece, max(1 - (ends[piece] - point) / lengths[piece], 0)
