"""From scores to probabilities. The bars, the entropy and the draw all come from here.

The steps are those of Hugging Face transformers, after two of our own, each on what the one
before left: tidy, attested, temperature, top-k, top-p, min-p. A filter leaves few tokens, so a
draw that has one needs no softmax over the whole vocabulary.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nplm_tui.core.arrays import Floats, Ints, largest_finite, softmax, within_float32
from nplm_tui.core.predict.sampling import RAW, Sampling


@dataclass(frozen=True, eq=False)
class Distribution:
    logits: Floats  # the network's raw scores
    scores: Floats  # after mixing, and -inf where masked
    allowed: Floats  # the same, and -inf where tidy has barred a token
    sampling: Sampling
    survivors: dict[str, Ints]  # the tokens left after each filter but tidy that is on

    @cached_property
    def probabilities(self) -> Floats:
        """After the temperature and the filters: what a draw follows."""
        if not self.survivors:
            return softmax(self.allowed, self.sampling.temperature)
        probabilities = np.zeros(len(self.scores))
        probabilities[self.kept] = self._chances
        return probabilities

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

    @cached_property
    def kept(self) -> Ints:
        """The tokens that pass every filter, in the vocabulary's order."""
        if self.survivors:
            return np.sort([*self.survivors.values()][-1])
        return np.flatnonzero(self.allowed > -np.inf)

    @property
    def entropy_bits(self) -> float:
        return entropy_bits(self._chances if self.survivors else self.probabilities)

    def removed_by(self, tokens: Ints) -> list[str | None]:
        """For each token, the first filter that took away its chance, if it had one."""
        passes = {"tidy": self.allowed[tokens] > -np.inf}
        passes |= {name: np.isin(tokens, left) for name, left in self.survivors.items()}
        return [
            next((name for name in passes if chance > 0 and not passes[name][place]), None)
            for place, chance in enumerate(self.unfiltered[tokens].tolist())
        ]

    def draw(self, rng: "np.random.Generator") -> tuple[int, float]:
        """Lay the bars end to end and pick a point. Return the token there, and its probability."""
        chances = self._chances if self.survivors else self.probabilities
        ends = np.cumsum(chances, dtype=np.float64)
        place = int(ends.searchsorted(rng.random() * ends[-1], side="right"))
        return self.kept.item(place) if self.survivors else place, chances.item(place)

    def top(self, count: int) -> Ints:
        """The likeliest tokens before any filter, the likeliest first."""
        return largest_finite(self.scores, count)

    def beyond(self, tokens: Ints) -> float:
        """The probability of all the other tokens."""
        return min(float(np.delete(self.probabilities, tokens).sum(dtype=np.float64)), 1.0)

    @cached_property
    def _chances(self) -> Floats:
        """The probability of each kept token."""
        return softmax(self.allowed[self.kept].astype(np.float64), self.sampling.temperature)


def distribution(
    logits: Floats,
    sampling: Sampling = RAW,
    masked: Ints | None = None,
    ngram: Floats | None = None,
    barred: Ints | None = None,
    attested: Sequence[Ints] = (),
) -> Distribution:
    """Apply the sampling settings to some scores. `ngram` is the distribution to mix in.

    `masked` tokens were never in the running. `barred` ones are removed by the tidy filter.
    Of the sets in `attested`, the first that has a token left is kept.
    """
    scores = logits
    if ngram is not None:
        scores = np.log((1 - sampling.mix) * softmax(logits) + sampling.mix * ngram)
    scores = _without(scores, masked)
    allowed = _without(scores, barred)
    if allowed is not scores and allowed.max() == -np.inf:  # something must be written
        allowed = scores
    for tokens in attested:
        if len(left := tokens[allowed[tokens] > -np.inf]):
            after = {name: left[at] for name, at in _survivors(allowed[left], sampling).items()}
            return Distribution(logits, scores, allowed, sampling, {"attested": left} | after)
    return Distribution(logits, scores, allowed, sampling, _survivors(allowed, sampling))


def entropy_bits(probabilities: Floats) -> float:
    p = probabilities.astype(np.float32, copy=False)  # twice as quick, and good to six figures
    return abs(float(p @ np.log2(p + 1e-37)))  # 0 log 0 is 0


def _survivors(scores: Floats, sampling: Sampling) -> dict[str, Ints]:
    """The tokens left after each filter that is on."""
    survivors: dict[str, Ints] = {}
    left = None  # every token
    if sampling.top_k:
        left = survivors["top-k"] = largest_finite(scores, sampling.top_k)
    if sampling.top_p < 1:
        places = _nucleus(scores if left is None else scores[left], sampling)
        left = survivors["top-p"] = places if left is None else left[places]
    if sampling.min_p:
        # p / p_best = exp((y - y_best) / T), which needs no Z.
        gap = within_float32(sampling.temperature) * -math.log(sampling.min_p)
        floor = scores.max() - gap
        kept = np.flatnonzero(scores >= floor) if left is None else left[scores[left] >= floor]
        survivors["min-p"] = kept
    return survivors


def _nucleus(scores: Floats, sampling: Sampling) -> Ints:
    """The places of the fewest scores that hold `top_p` of the probability."""
    descending = np.sort(softmax(scores, sampling.temperature))[::-1]
    count = np.cumsum(descending, dtype=np.float64).searchsorted(sampling.top_p - 1e-12) + 1
    return largest_finite(scores, int(count))


def _without(scores: Floats, tokens: Ints | None) -> Floats:
    if tokens is not None:
        scores = scores.copy()
        scores[tokens] = -np.inf
    return scores
