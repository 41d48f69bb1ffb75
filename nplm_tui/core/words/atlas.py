"""A whole vocabulary on one plane, with each word beside its nearest neighbours.

The layout is a neighbour embedding, like t-SNE and UMAP. Each word and its few nearest words
pull on each other, while some words drawn at random push it away.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from nplm_tui.core.arrays import Flags, Floats, Ints, largest
from nplm_tui.core.words.geometry import principal_axes
from nplm_tui.core.words.neighbors import WordVectors
from nplm_tui.core.words.vectors import unit

MAX_WORDS = 30_000
COLORS = 6  # enough for any map that is coloured greedily, in the right order

PCA_SAMPLE = 1000  # words
NEIGHBORS = 10  # that pull on each word
CELL_SIZE, PROBES = 200, 40  # in the search for them: words to a cell, and cells to a word
SEARCH_SHARE = 0.25  # of all the work, roughly
STEPS, STEPS_PER_FRAME = 1200, 12
NEGATIVES = 12  # random words that push each word in a step
REPULSION = 1, 30  # at first and at last; while it is weak, topics can pass through each other
RATE, MOMENTUM, MAX_FORCE = 0.5, 0.5, 4

MAX_REGIONS = 40
LANDMARK_RANK = 0.03  # the best labels are about this far down the list of words
PLACING_NEIGHBORS = 10  # the neighbours by which a word that is not on the map is placed

Points = NDArray[np.complex64]  # x + iy, so that a gap's length and direction are one number


@dataclass(frozen=True, eq=False)
class Atlas:
    words: list[str]  # in the order in which they should be given labels
    points: Floats  # (words, 2), within [-1, 1]
    regions: Ints  # (words,)
    colors: Ints  # (words,); regions that touch have different colours
    progress: float = 1

    @property
    def is_settled(self) -> bool:
        return self.progress == 1

    @cached_property
    def index(self) -> dict[str, int]:
        return {word: place for place, word in enumerate(self.words)}

    def locate(self, vectors: WordVectors, query: str) -> tuple[float, float]:
        """Find a word's point or, for any other query, the place of its nearest neighbours.

        These may lie in several places, so the most central is taken, and not their mean.
        """
        target = vectors.embed(query)
        if target.form in self.index:
            x, y = self.points[self.index[target.form]].tolist()
            return x, y
        if not self.words:
            return 0, 0
        rows = [vectors.rows[word] for word in self.words]
        cosines = (vectors.table[: max(rows) + 1] @ target.vector)[rows]
        near = self.points[largest(cosines, PLACING_NEIGHBORS)]
        gaps = np.linalg.norm(near[:, None] - near, axis=2)
        central = (np.sqrt(gaps) @ (1 / np.arange(1, len(near) + 1))).argmin()
        x, y = near[np.argsort(gaps[central])[:2]].mean(axis=0).tolist()
        return x, y


def lay_out(vectors: WordVectors, max_words: int = MAX_WORDS) -> Iterator[Atlas]:
    """Yield the atlas again and again as it settles. The same vectors give the same map."""
    rows = vectors.commonest_rows(max_words)
    words, table = [vectors.words[row] for row in rows.tolist()], vectors.table[rows]
    rng, blank = np.random.default_rng(0), np.zeros(len(words), np.int64)
    points = _principal_points(table, rng)

    def frame(progress: float) -> Atlas:
        return Atlas(words, _fit_square(points), blank, blank, progress)

    if len(words) < 3:
        yield frame(1)
        return
    nearest = np.empty((min(NEIGHBORS, len(words) // 3), len(words)), np.int64)
    searched = 0
    for some, their_nearest in _find_neighbors(table, len(nearest)):
        yield frame(SEARCH_SHARE * searched / len(words))
        nearest[:, some] = their_nearest
        searched += len(some)

    velocity = np.zeros_like(points)
    for step in range(STEPS):
        done = step / STEPS
        if step % STEPS_PER_FRAME == 0:
            yield frame(SEARCH_SHARE + (1 - SEARCH_SHARE) * done)
        repulsion = float(np.interp(done, (0, 1 / 3), REPULSION))
        force = _attraction(points, nearest) + repulsion * _repulsion(points, rng)
        force *= MAX_FORCE / np.maximum(np.abs(force), MAX_FORCE)
        velocity = MOMENTUM * velocity + RATE * (1 - done) * force
        points += velocity

    plane = _fit_square(points)
    regions, colors = _regions(plane)
    order = _label_order(words, plane, nearest)
    yield Atlas([words[i] for i in order], plane[order], regions[order], colors[regions[order]])


def _principal_points(table: Floats, rng: np.random.Generator) -> Points:
    """Start from the two principal components of a sample."""
    if not len(table):
        return np.empty(0, np.complex64)
    across, up = principal_axes(table[:: len(table) // PCA_SAMPLE + 1].astype(float))
    # Not a matrix product, whose rounding depends on the number of threads.
    points = np.einsum("wm,m->w", table, across + 1j * up)
    points = 3 * (points - points.mean()) / (points.std() or 1)
    jitter = rng.normal(0, 0.01, (len(table), 2)) @ [1, 1j]  # or equal vectors would never part
    return (points + jitter).astype(np.complex64)


def _find_neighbors(table: Floats, count: int) -> Iterator[tuple[Ints, Ints]]:
    """Yield some words at a time, with their nearest neighbours: (some,), (count, some).

    The words are clustered into cells, and a word is compared only with those that have its cell
    among their nearest. That finds nearly all the true neighbours, in a fraction of the time.
    """
    mean = table.mean(axis=0)
    centres = table[::CELL_SIZE] - mean
    for _ in range(3):  # k-means
        centres = unit(centres)
        affinity = table @ centres.T - mean @ centres.T  # (words, cells)
        cells = affinity.argmax(axis=1)
        centres = np.array([(table[cells == c] - mean).sum(axis=0) for c in range(len(centres))])
    probes = min(PROBES, len(centres))
    is_probed = affinity >= np.partition(affinity, -probes)[:, [-probes]]

    for cell in np.unique(cells):
        members, candidates = np.flatnonzero(cells == cell), np.flatnonzero(is_probed[:, cell])
        others = table[candidates]
        for some in np.array_split(members, len(members) // (2 * CELL_SIZE) + 1):
            cosines, each = table[some] @ others.T, np.arange(len(some))
            found = [candidates.searchsorted(some)]  # the words themselves
            for _ in range(count):
                cosines[each, found[-1]] = -np.inf
                found.append(cosines.argmax(axis=1))
            yield some, candidates[found[1:]]


def _attraction(points: Points, nearest: Ints) -> Points:
    """A word and each neighbour pull on each other, the nearer neighbours harder."""
    weights = np.arange(1, len(nearest) + 1, dtype=np.float32)[:, None] ** -0.75
    gaps = points.take(nearest) - points  # (neighbours, words)
    pulls = gaps * (weights / (1 + gaps.real**2 + gaps.imag**2))
    force = pulls.sum(axis=0)
    np.subtract.at(force, nearest.ravel(), pulls.ravel())
    return force


def _repulsion(points: Points, rng: np.random.Generator) -> Points:
    """A few random words stand for all the others, and push with t-SNE's kernel."""
    shuffled = points[rng.permutation(len(points))]
    gaps = points - np.array([np.roll(shuffled, shift) for shift in range(NEGATIVES)])
    return (gaps * (1 / (1 + gaps.real**2 + gaps.imag**2) ** 2)).sum(axis=0)


def _fit_square(points: Points) -> Floats:
    """Scale the points to [-1, 1], and pull in the outliers that would shrink all the rest."""
    if len(points) < 2:
        return np.zeros((len(points), 2), np.float32)
    plane = np.stack([points.real, points.imag], axis=1)
    clipped = plane.clip(*np.percentile(plane, (1, 99), axis=0).astype(np.float32))
    plane = clipped + (plane - clipped) / 3
    plane -= (plane.min(axis=0) + plane.max(axis=0)) / 2
    return plane / np.abs(plane).max()


def _label_order(words: list[str], plane: Floats, nearest: Ints) -> Ints:
    """Rank the words as landmarks: common, among their true neighbours, and not names."""
    rank = np.arange(len(words))
    # The very commonest, such as `of` and `which`, say little about a place.
    rarity = np.abs(np.log((rank + 1) / (len(words) * LANDMARK_RANK + 1)))
    spread = np.median(np.linalg.norm(plane[nearest] - plane, axis=2), axis=0)
    is_name = np.array([word != word.lower() for word in words])
    is_fragment = np.array([len(word.strip()) < 3 or not word[-1:].isalpha() for word in words])
    is_short = np.array([len(word) < 4 for word in words])
    misplacement = np.log(spread + np.median(spread) / 4 + 1e-9)
    cost = rarity + 0.7 * misplacement + 1.5 * is_name + 2 * is_fragment + 0.7 * is_short
    return np.argsort(cost, kind="stable")


def _regions(plane: Floats) -> tuple[Ints, Ints]:
    """Divide the map by k-means. Return each word's region, and each region's colour."""
    count = min(MAX_REGIONS, math.ceil(math.sqrt(len(plane) / 2)))
    centres = plane[np.linspace(0, len(plane) - 1, count, dtype=int)]
    for _ in range(15):
        distances = np.square(centres).sum(axis=1) - 2 * plane @ centres.T  # squared, less |point|²
        regions = distances.argmin(axis=1)
        for region in np.unique(regions):
            centres[region] = plane[regions == region].mean(axis=0)

    # Two regions touch if they are the nearest two to some word.
    touches = np.zeros((count, count), bool)
    first, second = np.argsort(distances, axis=1)[:, :2].T
    touches[first, second] = touches[second, first] = True
    return regions, _color_graph(touches)


def _color_graph(touches: Flags) -> Ints:
    """Colour a planar graph greedily, keeping for last whichever node has the fewest neighbours."""
    left, order = list(range(len(touches))), []
    while left:
        order.append(left.pop(int(touches[np.ix_(left, left)].sum(axis=1).argmin())))
    colors = np.full(len(touches), -1)
    for node in reversed(order):
        taken = colors[touches[node]]
        colors[node] = min(range(COLORS), key=lambda c: (c in taken, np.sum(colors == c)))
    return colors
