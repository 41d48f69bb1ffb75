"""A word's neighbours, split into the two groups that may be two of its meanings."""

from dataclasses import dataclass

import numpy as np

from nplm_tui.core.arrays import Floats, Ints
from nplm_tui.core.words.meaning import Meaning, Source
from nplm_tui.core.words.neighbors import Neighbor, WordVectors
from nplm_tui.core.words.vectors import unit

SENSE_NEIGHBORS = 300  # searched for senses
KNOT, GROUP = 12, 20  # the words that define a sense, and those listed for it
UNLIKENESS = 0.5  # what it is worth that two senses differ, beside their being near the word


@dataclass(frozen=True)
class Senses:
    query: str
    source: Source
    groups: tuple[list[Neighbor], list[Neighbor]]  # the most typical of each first
    within: float  # mean cosine between two words of one group
    between: float  # and between words of different groups


def senses(vectors: WordVectors, meaning: Meaning) -> Senses:
    """The two knots among a word's neighbours that are near to it and far from each other.

    A vector is roughly a sum of its senses, weighted by their use. The commoner
    sense takes all the nearest places, so the other is looked for further out.
    """
    neighbors, near = vectors.neighborhood(meaning, SENSE_NEIGHBORS)
    if len(neighbors) < 4:
        return Senses(meaning.form, meaning.source, (neighbors, []), 0, 0)
    cosines, knot = near @ near.T, min(KNOT, len(near) // 2)
    # Every neighbour proposes a sense: the middle of itself and the words nearest to it.
    proposals = unit((cosines >= np.partition(cosines, -knot)[:, [-knot]]) @ near)
    one, other = _settle(_best_pair(proposals, meaning.vector), near, meaning.vector, knot)
    within = np.concatenate(
        [cosines[np.ix_(group, group)][np.triu_indices(len(group), 1)] for group in (one, other)]
    )
    return Senses(
        meaning.form,
        meaning.source,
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
