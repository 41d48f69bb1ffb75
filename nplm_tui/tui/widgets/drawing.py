"""Styled lines. All text enters through `line`, which never reads it as markup."""

import math
from collections.abc import Sequence
from itertools import accumulate, pairwise, zip_longest

from textual.content import Content
from textual.geometry import Size
from textual.style import Style

from nplm_tui.display import bar, fit, rounded_to_sum, shortened, visible

BAR, SECOND_BAR, CHOSEN_BAR, NEGATIVE = "$primary", "$success 75%", "$accent", "$error"
QUIET, FAINT = "$foreground 65%", "$foreground 35%"
HEADING, MARK = "bold $text-primary", "bold $text-accent"
CHOSEN = f"{MARK} reverse"  # on a map, where there is no room for a pointer
GAIN, LOSS, WARNING = "$text-success", "$text-error", "$text-warning"
# A theme has too few different colours for a map. Each of ours has a shade for dark and for light.
SHADES = {
    "sky": ("#6cb6ff", "#0b5cad"),
    "leaf": ("#7ed88a", "#17702b"),
    "rose": ("#ff8f9c", "#b3243c"),
    "sand": ("#e3cf72", "#775f00"),
    "violet": ("#c9a2ff", "#6f3bbf"),
    "teal": ("#5fd7d0", "#00696e"),
}
HUES = tuple(f"${name}" for name in SHADES)
BLANK = Content("")
MAX_BAR = 60  # cells

StyledText = str | tuple[str, str] | Content


def is_large(room: Size) -> bool:
    """Is there room for a second panel?"""
    return room.width >= 110 and room.height >= 22


def line(*parts: StyledText) -> Content:
    """Join plain strings, (text, style) pairs and other lines."""

    def safe(part: StyledText) -> StyledText:
        if isinstance(part, tuple):
            return visible(part[0]), part[1]
        return visible(part) if isinstance(part, str) else part

    return Content.assemble(*map(safe, parts))


def clickable(content: Content, action: str) -> Content:
    """A click on it runs the view's action. Never put the user's text in an action."""
    return content.stylize(Style.from_meta({"action": action}))


def prose(text: str | Content, width: int, style: str = "") -> list[Content]:
    content = line((text, style)) if isinstance(text, str) else text
    return content.wrap(max(width, 10))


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


def halves(width: int) -> int:
    """The width of each of two columns."""
    return (width - 3) // 2


def label(text: str, width: int, chosen: bool = False, style: str = "") -> Content:
    """A list's first column, with a pointer on the chosen row."""
    pointer, style = ("▸ ", f"{style} {MARK}".strip()) if chosen else ("  ", style)
    name = fit(text, width - 3).rstrip()
    return line((pointer, MARK), (name, style)).truncate(width, pad=True)


def bar_row(name: Content, fraction: float, figure: str, width: int, style: str = BAR) -> Content:
    """A name, a bar, and its number beside it, in exactly `width` cells."""
    room = min(width - name.cell_length - 8, MAX_BAR)  # the same for every figure of a list
    room = max(min(room, width - name.cell_length - len(figure) - 1), 1)
    filled = bar(fraction, room).rstrip()
    return clipped(line(name, (filled, style), f" {figure}" if filled else figure), width)


def signed_bar(value: float, least: float, most: float, width: int, style: str = BAR) -> Content:
    """A bar that grows left or right from zero, on an axis from `least` to `most`."""
    least, most = min(least, 0), max(most, 0)
    per_cell = (most - least) / max(width - 1, 1) or 1
    zero = math.ceil(-least / per_cell - 1e-9)
    if value >= 0:
        fraction = min(value / per_cell / max(width - zero, 1), 1)
        return line(" " * zero, (bar(fraction, width - zero), style))
    whole, half = divmod(round(-2 * value / per_cell), 2)
    return line((("▐" * half + "█" * whole).rjust(zero), NEGATIVE), " " * (width - zero))


def waterfall(steps: Sequence[tuple[Content, float]], total: str, width: int) -> list[Content]:
    """Each bar starts where the one before ended, and the figures add up as they are printed."""
    values = rounded_to_sum([value for _, value in steps], 2)
    ends = [0.0, *accumulate(values)]
    left = min(max(len(total), *(name.cell_length for name, _ in steps)) + 1, width // 2)
    room = min(width - left - 7, MAX_BAR)
    cells = [(end - min(ends)) * (room - 1) / (max(ends) - min(ends) or 1) for end in ends]

    def row(name: Content, value: float, span: tuple[float, float], style: str) -> Content:
        first, last = sorted(span)
        whole, half = divmod(round(2 * first), 2)
        filled = " " * whole + (
            "▐" * half + bar((last - whole - half) / room, room).rstrip() or "▏"
        )
        return line(clipped(name, left), f"{value:+6.2f} ", (filled, style))

    lines = [
        row(name, value, span, SECOND_BAR if value >= 0 else NEGATIVE)
        for (name, _), value, span in zip(steps, values, pairwise(cells), strict=True)
    ]
    return [*lines, row(line((total, "bold")), ends[-1], (cells[0], cells[-1]), BAR)]
