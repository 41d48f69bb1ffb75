"""The lie of a word's neighbourhood: flattened to a map, or split into senses."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from nplm_tui.core.arrays import Floats, Ints
from nplm_tui.core.words.neighbors import Meaning, Neighbor, WordVectors, unit

SENSE_NEIGHBORS = 300  # searched for senses
KNOT, GROUP = 12, 20  # the words that define a sense, and those listed for it
UNLIKENESS = 0.5  # what it is worth that two senses differ, beside their being near the word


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
    """The two knots among a word's neighbours that are near to it and far from each other.

    A vector is roughly a sum of its senses, weighted by their use. The commoner
    sense takes all the nearest places, so the other is looked for further out.
    """
    neighbors = vectors.neighbors(meaning, SENSE_NEIGHBORS).neighbors
    if len(neighbors) < 4:
        return Senses(meaning.form, (neighbors, []), 0, 0)
    near = vectors.of_words(neighbor.word for neighbor in neighbors)
    cosines, knot = near @ near.T, min(KNOT, len(near) // 2)
    # Every neighbour proposes a sense: the middle of itself and the words nearest to it.
    proposals = unit(near[np.argpartition(-cosines, knot)[:, :knot]].mean(axis=1))
    one, other = _settle(_best_pair(proposals, meaning.vector), near, meaning.vector, knot)
    within = [cosines[i, j] for group in (one, other) for i, j in combinations(group, 2)]
    return Senses(
        meaning.form,
        ([neighbors[i] for i in one], [neighbors[i] for i in other]),
        float(np.mean(within)),
        float(cosines[np.ix_(one, other)].sum() / max(len(one) * len(other), 1)),
    )


def _best_pair(proposals: Floats, word: Floats) -> Floats:
    nearness = np.maximum(proposals @ word, 0)
    merit = np.sqrt(np.outer(nearness, nearness)) - UNLIKENESS * proposals @ proposals.T
    np.fill_diagonal(merit, -np.inf)
    return proposals[list(np.unravel_index(merit.argmax(), merit.shape))]


def _settle(centres: Floats, near: Floats, word: Floats, knot: int) -> list[Ints]:
    """Two-means, with centres made of their most typical words alone. The nearer comes first."""
    for _ in range(3):
        pulls = centres @ near.T  # (2, neighbours)
        # A typical word is near the query and its own centre, and far from the other.
        order = np.argsort(UNLIKENESS * pulls.min(axis=0) - pulls.max(axis=0) - near @ word)
        groups = [order[pulls.argmax(axis=0)[order] == side] for side in (0, 1)]
        centres = unit(np.array([near[group[:knot]].sum(axis=0) for group in groups]))
    return [groups[side][:GROUP] for side in np.argsort(-centres @ word)]


def _principal_components(vectors: Floats) -> tuple[Floats, float]:
    centred = np.pad(vectors - vectors.mean(axis=0), ((0, 1), (0, 1)))  # so there are always two
    variances, directions = np.linalg.eigh(centred @ centred.T)
    variances, directions = np.maximum(variances[::-1], 0), directions[:-1, :-3:-1]
    points = directions * np.sqrt(variances[:2]) * np.where(directions[0] > 0, -1, 1)
    return points, float(variances[:2].sum() / variances.sum()) if variances.sum() else 1.0
