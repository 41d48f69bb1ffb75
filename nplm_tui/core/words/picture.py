"""Any query's answer as a list and a map of the same words, for the Neighbours view."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from nplm_tui.core.arrays import Floats
from nplm_tui.core.words import geometry
from nplm_tui.core.words.neighbors import (
    SENSE_NEIGHBORS,
    Neighbors,
    QueryVector,
    Senses,
    WordList,
    WordVectors,
    senses_among,
)
from nplm_tui.core.words.vectors import unit

Kind = Literal["word", "sum", "analogy", "axis", "list"]


@dataclass(frozen=True)
class Dot:
    word: str
    x: float
    y: float
    sense: int | None = None  # 0 or 1, if the query has two distinct senses


@dataclass(frozen=True)
class Picture:
    kind: Kind
    found: Neighbors
    dots: list[Dot]  # one for each of `found.neighbors`, in the same order
    anchors: list[Dot]  # the query's own words
    variance: float  # the share that the map keeps
    senses: Senses | None = None  # only if they are distinct

    @property
    def arrows(self) -> list[tuple[Dot, Dot]]:
        """For an analogy: man to king, and woman to the best answer."""
        if self.kind != "analogy" or not self.dots:
            return []
        first, second, third = self.anchors
        return [(first, second), (third, self.dots[0])]

    def words_of(self, sense: int) -> list[str]:
        """The words of a sense, with those that are on the map first."""
        group = [each.word for each in self.senses.groups[sense]] if self.senses else []
        drawn = [dot.word for dot in self.dots if dot.sense == sense]
        return sorted(group, key=lambda word: word not in drawn)


def picture(vectors: WordVectors, query: str, top: int, among: str = "") -> Picture:
    """Answer a query, and draw the answer on the plane that suits its kind."""
    found = vectors.neighbors(query, top, among if among.strip() else None)
    target = found.target
    if isinstance(found, WordList):
        return _draw("list", found, [])
    added = [term for weight, term in target.terms if weight == 1]
    taken = [term for weight, term in target.terms if weight == -1]

    if (len(added), len(taken), len(target.terms)) == (2, 1, 3):
        anchors = [taken[0], *added]
        corners = np.vstack([*(each.vector for each in anchors), found.vectors[:1]])
        return _draw("analogy", found, anchors, geometry.principal_axes(corners))
    if (len(added), len(taken), len(target.terms)) == (1, 1, 2):
        # Across is the cosine itself, from one pole to the other. Up is the largest other spread.
        table = np.vstack([taken[0].vector, added[0].vector, found.vectors])
        rest = table - np.outer(table @ target.vector, target.vector)
        axes = np.array([target.vector, geometry.principal_axes(rest)[0]])
        return _draw("axis", found, [*taken, *added], axes)
    if target.terms:
        return _draw("sum", found, [target])

    drawn = _draw("word", found, [target])
    senses = senses_among(vectors.nearest(target, SENSE_NEIGHBORS))
    if among.strip() or not senses.are_distinct:
        return drawn
    rows = [[vectors.rows[each.word] for each in group] for group in senses.groups]
    centres = unit(np.array([vectors.table[group].sum(axis=0) for group in rows]))
    sides = (found.vectors @ centres.T).argmax(axis=1).tolist()
    dots = [replace(dot, sense=side) for dot, side in zip(drawn.dots, sides, strict=True)]
    return replace(drawn, dots=dots, senses=senses)


def _draw(
    kind: Kind, found: Neighbors, anchors: list[QueryVector], axes: Floats | None = None
) -> Picture:
    table = np.vstack([*(each.vector for each in anchors), found.vectors])
    points, variance = geometry.flatten(
        table, geometry.principal_axes(table) if axes is None else axes
    )
    words = [each.form for each in anchors] + [each.word for each in found.neighbors]
    dots = [Dot(word, x, y) for word, (x, y) in zip(words, points.tolist(), strict=True)]
    return Picture(kind, found, dots[len(anchors) :], dots[: len(anchors)], variance)
