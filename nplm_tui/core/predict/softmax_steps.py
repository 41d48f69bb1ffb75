"""The softmax taken apart: score, exp, divide by Z; and what pushing a score does."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from nplm_tui.core.arrays import Floats, largest_finite, softmax
from nplm_tui.core.predict.distribution import entropy_bits
from nplm_tui.errors import QueryError

MAX_TYPED = 50  # scores
MAX_SCORE = 1000


@dataclass(frozen=True, eq=False)
class Scores:
    """Anything that a softmax can be taken over."""

    values: Floats  # -inf for tokens that take no part
    from_vector: Floats  # the part of each value that is a dot product, v·E
    label: Callable[[int], str]

    def top(self, count: int) -> list[int]:
        return largest_finite(self.values, count).tolist()

    @classmethod
    def typed(cls, text: str) -> "Scores":
        """Scores that a person typed, such as `2 1 0`."""
        try:
            values = np.array(text.replace("−", "-").replace(", ", " ").split(), dtype=float)
        except ValueError:
            values = np.empty(0)
        if not (2 <= len(values) <= MAX_TYPED and (np.abs(values) <= MAX_SCORE).all()):
            raise QueryError(
                f"Type 2 to {MAX_TYPED} numbers between -{MAX_SCORE} and {MAX_SCORE}, "
                "with spaces between them, such as 2 1 0.5."
            )
        return cls(values, values, lambda index: f"word {index + 1}")


@dataclass(frozen=True)
class SoftmaxRow:
    token: str
    score: float
    log_exp: float  # β × score; its exp may be too large for a float
    probability: float
    change: float  # in probability, from the pushing and stretching
    pushed: bool = False


@dataclass(frozen=True, eq=False)
class Steps:
    rows: list[SoftmaxRow]
    others: SoftmaxRow | None  # all the rest, added up
    log_Z: float  # NaN at temperature 0, where there is no exp, only an argmax
    total: float
    entropy_bits: float
    scores: Floats

    def entropy_curve(self, betas: Sequence[float]) -> list[float]:
        scores = self.scores.astype(np.float32)
        return [entropy_bits(softmax(scores, 1 / beta)) for beta in betas]


def softmax_steps(
    scores: Scores,
    shown: Sequence[int],
    temperature: float,
    pushes: Mapping[int, float],
    stretch: float,
) -> Steps:
    """The steps for some tokens, after pushing scores and stretching the context's vector."""
    before = scores.values.astype(np.float64)  # or rounding would show as a change
    values = before + (stretch - 1) * scores.from_vector
    for token, push in pushes.items():
        values[token] += push
    probabilities = softmax(values, temperature)
    changes = probabilities - softmax(before, temperature)
    log_exp = values / temperature if temperature > 1e-100 else np.full_like(values, math.nan)
    log_Z = float(log_exp.max() - np.log(probabilities.max()))

    rows = [
        SoftmaxRow(
            scores.label(i),
            values[i],
            log_exp[i],
            probabilities[i],
            changes[i],
            bool(pushes.get(i)),
        )
        for i in shown
    ]
    rest = np.isfinite(values)
    rest[list(shown)] = False
    share = float(probabilities[rest].sum())
    log_rest = log_Z + (math.log(share) if share else -math.inf)
    others = (
        SoftmaxRow("all others", math.nan, log_rest, share, changes[rest].sum())
        if rest.any()
        else None
    )
    return Steps(
        rows, others, log_Z, float(probabilities.sum()), entropy_bits(probabilities), values
    )
