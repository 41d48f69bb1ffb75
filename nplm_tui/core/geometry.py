"""The lie of a word's neighbourhood: flattened to a map, or split into senses."""

from dataclasses import dataclass

import numpy as np

from nplm_tui.core.arrays import Floats
from nplm_tui.core.embeddings import Meaning, Neighbor, WordVectors, unit

SENSE_NEIGHBORS = 80


@dataclass(frozen=True)
class Place:
    word: str
    x: float
    y: float
    cosine: float  # with the first word of the map


@dataclass(frozen=True)
class Map:
    places: list[Place]
    variance: float  # the share that two dimensions keep


@dataclass(frozen=True)
class Senses:
    query: str
    groups: tuple[list[Neighbor], list[Neighbor]]  # the most typical of each first
    within: float  # mean cosine between two words of one group
    between: float  # and between words of different groups


def flatten(words: list[str], vectors: Floats) -> Map:
    """Project unit vectors on their first two principal components."""
    points, variance = _principal_components(vectors)
    places = zip(words, points.tolist(), (vectors @ vectors[0]).tolist(), strict=True)
    return Map([Place(word, x, y, cosine) for word, (x, y), cosine in places], variance)


def senses(vectors: WordVectors, meaning: Meaning) -> Senses:
    """Split a word's neighbours in two, by what they have in common besides the word."""
    neighbors = vectors.neighbors(meaning, SENSE_NEIGHBORS).neighbors
    if len(neighbors) < 4:
        return Senses(meaning.form, (neighbors, []), 0, 0)
    near = vectors.of_words(neighbor.word for neighbor in neighbors)
    rest = unit(near - np.outer(near @ meaning.vector, meaning.vector))

    leaning = _principal_components(rest)[0][:, 0]
    for _ in range(10):  # two-means, started from the first principal component
        leaning = rest @ (
            unit(rest[leaning > 0].sum(axis=0)) - unit(rest[leaning <= 0].sum(axis=0))
        )
    with_nearest = (leaning > 0) == (leaning[0] > 0)

    typical = np.argsort(-np.abs(leaning) * (near @ meaning.vector))
    first, second = (
        [neighbors[i] for i in typical if with_nearest[i] == side] for side in (True, False)
    )
    cosines, same = near @ near.T, with_nearest[:, None] == with_nearest
    within = cosines[same & ~np.eye(len(near), dtype=bool)].mean()
    return Senses(
        meaning.form, (first, second), float(within), float(cosines[~same].mean()) if second else 0
    )


def _principal_components(vectors: Floats) -> tuple[Floats, float]:
    centred = np.pad(vectors - vectors.mean(axis=0), ((0, 1), (0, 1)))  # so there are always two
    variances, directions = np.linalg.eigh(centred @ centred.T)
    variances, directions = np.maximum(variances[::-1], 0), directions[:-1, :-3:-1]
    points = directions * np.sqrt(variances[:2]) * np.where(directions[0] > 0, -1, 1)
    return points, float(variances[:2].sum() / variances.sum()) if variances.sum() else 1.0
