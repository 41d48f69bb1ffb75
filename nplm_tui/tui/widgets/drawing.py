"""Styled lines. All text enters through `line`, which never reads it as markup."""

import math
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import groupby, zip_longest

import numpy as np
from textual.content import Content

from nplm_tui.core.arrays import Floats
from nplm_tui.core.predict.prediction import Candidate, Prediction
from nplm_tui.core.words.neighbors import Neighbor
from nplm_tui.display import bar, fit, percent, shortened, visible

BAR, SECOND_BAR, NEGATIVE = "$primary", "$success 75%", "$error"
QUIET, HEADING, MARK = "$foreground 65%", "bold $text-primary", "bold $text-accent"
GAIN, LOSS, WARNING = "$text-success", "$text-error", "$text-warning"
CHOSEN = "bold reverse $text-primary"  # among several names in a row
RAMP = "▁▂▃▄▅▆▇█"
BLANK = Content("")
WITH_COUNTS = 61  # the narrowest list of neighbours that says how often each was seen

StyledText = str | tuple[str, str] | Content


def line(*parts: StyledText) -> Content:
    def safe(part: StyledText) -> StyledText:
        if isinstance(part, tuple):
            return visible(part[0]), part[1]
        return visible(part) if isinstance(part, str) else part

    return Content.assemble(*map(safe, parts))


def prose(text: str | Content, width: int, style: str = "") -> list[Content]:
    content = line((text, style)) if isinstance(text, str) else text
    return content.wrap(max(width, 10))


def hanging(name: Content, indent: int, text: str, width: int) -> list[Content]:
    """A name, and beside it a text whose every line starts `indent` cells in."""
    above, beside = ([name], []) if name.cell_length >= indent else ([], [name])
    return above + columns((beside, indent), (prose(text, width - indent), width - indent), gap="")


def clipped(content: Content, width: int) -> Content:
    """Exactly `width` cells, ending in … if anything but spaces had to go."""
    if content.cell_length > width:
        text = content.plain.rstrip()
        if (start := shortened(text, width)) != text:
            content = content[: len(start) - 1] + "…"
    return content.truncate(width, pad=True)


def columns(*blocks: tuple[Sequence[Content], int], gap: str = " │ ") -> list[Content]:
    """Blocks of lines side by side, each at its width."""
    widths = [width for _, width in blocks]
    return [
        line((gap, "$foreground 25%")).join(
            clipped(each, width) for each, width in zip(row, widths, strict=True)
        )
        for row in zip_longest(*(lines for lines, _ in blocks), fillvalue=BLANK)
    ]


def as_many_as_fit(items: Iterable[Content], width: int, gap: str) -> Content:
    """Side by side, and at least the first."""
    taken: list[Content] = []
    for item in items:
        if (width := width - item.cell_length - len(gap) * bool(taken)) < 0 and taken:
            break
        taken.append(item)
    return line(gap).join(taken)


def halves(width: int) -> int:
    return (width - 3) // 2


@lru_cache(maxsize=1024)  # the same words come up at key after key
def label(text: str, width: int, chosen: bool = False, style: str = "") -> Content:
    """A list's first column, with a pointer on the chosen row."""
    return line(
        ("▸ " if chosen else "  ", MARK),
        (fit(text, width - 3).rstrip(), f"{style} {MARK if chosen else ''}".strip()),
    ).truncate(width, pad=True)


def label_width(width: int) -> int:
    return min(max(width * 3 // 7, 12), 18)


def bar_row(
    text: str, fraction: float, figure: str, width: int, chosen: bool = False, style: str = BAR
) -> Content:
    left = min(label_width(width), width - len(figure) - 1)  # the figure never gives way
    room = max(width - left - len(figure), 1)
    return line(
        label(text, left, chosen), (bar(fraction, room), "$accent" if chosen else style), figure
    )


def probability_row(
    text: str, probability: float, scale: float, width: int, chosen: bool = False, style: str = BAR
) -> Content:
    figure = f" {percent(probability, width - 12):>7}"
    return bar_row(text, probability / scale, figure, width, chosen, style)


def candidate_row(
    candidate: Candidate, scale: float, width: int, chosen: bool = False, style: str = BAR
) -> Content:
    return probability_row(candidate.token, candidate.probability, scale, width, chosen, style)


def shared_scale(*predictions: Prediction) -> float:
    """The largest probability among their candidates and pins."""
    chances = [each.probability for one in predictions for each in one.candidates]
    chances += [each.probability for one in predictions for each in one.words]
    return max(chances, default=0) or 1


def neighbor_heading(title: StyledText, width: int) -> Content:
    """A title, and the name of each of `neighbor_row`'s figures if there is room."""
    names, start = "cosine" + "  times seen" * (width >= WITH_COUNTS), line(title)
    room = width - start.cell_length
    return line(start, (names.rjust(room) * (room > len(names)), QUIET))


def neighbor_row(neighbor: Neighbor, width: int, chosen: bool = False) -> Content:
    count = f"{neighbor.count:>11,}" if width >= WITH_COUNTS else ""
    return line(
        bar_row(
            neighbor.word, neighbor.cosine, f" {neighbor.cosine:5.2f}", width - len(count), chosen
        ),
        (count, QUIET),
    )


def signed_bar(value: float, least: float, most: float, width: int, style: str = BAR) -> Content:
    """A bar that grows left or right from zero, on an axis from `least` to `most`."""
    least, most = min(least, 0), max(most, 0)
    per_cell = (most - least) / max(width - 1, 1) or 1
    zero = math.ceil(-least / per_cell - 1e-9)
    if value >= 0:
        return line(
            " " * zero, (bar(min(value / per_cell / max(width - zero, 1), 1), width - zero), style)
        )
    whole, half = divmod(round(-2 * value / per_cell), 2)
    return line((("▐" * half + "█" * whole).rjust(zero), NEGATIVE), " " * (width - zero))


def heat(values: Floats, width: int, limit: float | None = None) -> Content:
    """The first values of a vector, a cell each: low and warm below zero, high and cool above."""
    shown = values[:width]
    limit = limit or float(np.abs(shown).max(initial=0)) or 1
    levels = np.clip((shown / limit + 1) * 4, 0, 7).astype(int).tolist()
    runs = groupby(levels, lambda level: NEGATIVE if level < 4 else BAR)
    return Content.assemble(
        *(("".join(RAMP[level] for level in run), style) for style, run in runs),
        " " * (width - len(shown)),
    )
