"""Some words' vectors, flattened to two dimensions."""

from dataclasses import dataclass

import numpy as np

from nplm_tui.core.arrays import Floats
from nplm_tui.core.words.meaning import Source
from nplm_tui.core.words.neighbors import WordVectors
from nplm_tui.core.words.query import parse_list


@dataclass(frozen=True)
class Place:
    word: str
    x: float
    y: float
    cosine: float  # with the first word of the map
    source: Source


@dataclass(frozen=True)
class Map:
    places: list[Place]
    variance: float  # the share that two dimensions keep


def word_map(vectors: WordVectors, query: str, top: int) -> Map:
    """A query among its neighbours, or the items of a list, on two principal components."""
    meanings = [vectors.meaning(item) for item in parse_list(query) or [query]]
    words = [(meaning.form, meaning.source) for meaning in meanings]
    table = np.array([meaning.vector for meaning in meanings])
    if len(meanings) == 1:
        neighbors, near = vectors.neighborhood(meanings[0], top)
        words += [(neighbor.word, neighbor.source) for neighbor in neighbors]
        table = np.vstack([table, near])
    points, variance = _principal_components(table)
    places = zip(words, points.tolist(), (table @ table[0]).tolist(), strict=True)
    return Map([Place(word, x, y, cos, source) for (word, source), (x, y), cos in places], variance)


def _principal_components(vectors: Floats) -> tuple[Floats, float]:
    centred = np.pad(vectors - vectors.mean(axis=0), ((0, 1), (0, 1)))  # so there are always two
    variances, directions = np.linalg.eigh(centred @ centred.T)
    variances, directions = np.maximum(variances[::-1], 0), directions[:-1, :-3:-1]
    points = directions * np.sqrt(variances[:2]) * np.where(directions[0] > 0, -1, 1)
    return points, float(variances[:2].sum() / variances.sum()) if variances.sum() else 1.0
