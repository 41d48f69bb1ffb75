"""Flattening a few vectors to a plane, and splitting them into two senses."""

import numpy as np

from nplm_tui.core.arrays import Floats, Ints
from nplm_tui.core.words.vectors import unit

CLUSTER_SIZE = 12  # the words that define a sense
GROUP_SIZE = 20  # the words that are listed for it
SEPARATION = 0.5  # the reward for two senses being unlike, beside their being near the word


def principal_axes(vectors: Floats) -> Floats:
    """The two directions in which the vectors vary most: (2, m).

    Each points away from the first vector, so that the same words always give the same picture.
    """
    centred = vectors - vectors.mean(axis=0)
    axes = np.zeros((2, vectors.shape[1]), vectors.dtype)  # one vector, or one dimension, has fewer
    found = np.linalg.svd(centred, full_matrices=False).Vh[:2]
    axes[: len(found)] = found
    return axes * np.where(axes @ centred[0] > 0, -1, 1)[:, None]


def flatten(vectors: Floats, axes: Floats) -> tuple[Floats, float]:
    """Project vectors on two axes. Return the points and the share of the variance kept."""
    centred = vectors - vectors.mean(axis=0)
    points, total = centred @ axes.T, float(np.square(centred).sum())
    return points, min(float(np.square(points).sum()) / total, 1.0) if total else 1.0


def two_senses(word: Floats, near: Floats) -> list[Ints]:
    """Find two clusters among a word's neighbours that are near it and far from each other.

    A vector is roughly a sum of its senses, weighted by their use. The commoner sense takes
    all the nearest places, so the other is looked for further out. Each group is returned as
    rows of `near`, the most typical first, and the nearer group comes first.
    """
    cosines, size = near @ near.T, min(CLUSTER_SIZE, len(near) // 2)
    # Every neighbour proposes a sense: the middle of itself and the words nearest to it.
    proposals = unit((cosines >= np.partition(cosines, -size)[:, [-size]]) @ near)
    nearness = np.maximum(proposals @ word, 0)
    scores = np.sqrt(np.outer(nearness, nearness)) - SEPARATION * proposals @ proposals.T
    np.fill_diagonal(scores, -np.inf)
    centres = proposals[list(np.unravel_index(scores.argmax(), scores.shape))]

    for _ in range(3):  # two-means, with each centre made of its most typical words alone
        pulls = centres @ near.T  # (2, neighbours)
        # A typical word is near the query and its own centre, and far from the other.
        order = np.argsort(SEPARATION * pulls.min(axis=0) - pulls.max(axis=0) - near @ word)
        groups = [order[pulls.argmax(axis=0)[order] == side] for side in (0, 1)]
        centres = unit(np.array([near[group[:size]].sum(axis=0) for group in groups]))
    return [groups[side][:GROUP_SIZE] for side in np.argsort(-centres @ word)]
