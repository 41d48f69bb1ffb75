"""A text laid out token by token, each tinted by its share of a score."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass

from rich.cells import cell_len
from textual.content import Content

from nplm_tui.display import shortened
from nplm_tui.tui.widgets.drawing import QUIET, StyledText, line

EDGES = (0.03, 0.08, 0.35)  # fractions of the largest share
# Bold and underline say as much as the colours do, for a terminal that has none.
RAISES = ("", "on $success 15%", "bold on $success 30%", "bold on $success 50%")
LOWERS = ("", "on $error 15%", "underline on $error 30%", "underline on $error 50%")
LEGEND = line((" raises ", RAISES[-1]), " ", (" lowers ", LOWERS[-1]))
CHOSEN, UNSEEN = "bold reverse", QUIET


@dataclass(frozen=True)
class Placed:
    """One token on a line."""

    index: int
    column: int
    text: str


def lay_out(additions: Sequence[str], chosen: int, width: int, height: int) -> list[list[Placed]]:
    """The lines that lead up to the chosen token, from what each token adds to the text."""
    lines: list[list[Placed]] = [[]]
    column = chosen_line = 0
    for index, addition in enumerate(additions):
        text = shortened(addition.strip(" "), width - 2)
        text = f"[{text or addition}]" if index == chosen else text
        column += bool(column) and addition[:1].isspace()
        if column and column + cell_len(text) > width:
            lines.append([])
            column = 0
        lines[-1].append(Placed(index, column, text))
        column += cell_len(text) + (addition.endswith(" ") and not addition.isspace())
        chosen_line = len(lines) - 1 if index == chosen else chosen_line
    first = max(chosen_line + 1 - height, 0)
    return lines[first : first + height]


def tint(share: float, largest: float) -> str:
    return (RAISES if share > 0 else LOWERS)[bisect_right(EDGES, abs(share) / (largest or 1))]


def coloured(tokens: list[Placed], shares: dict[int, float], chosen: int) -> Content:
    """`shares` has the index of each token that the network can see."""
    largest = max(map(abs, shares.values()), default=0)
    parts: list[StyledText] = []
    end = 0
    for token in tokens:
        style = tint(shares[token.index], largest) if token.index in shares else UNSEEN
        parts += [
            " " * (token.column - end),
            (token.text, CHOSEN if token.index == chosen else style),
        ]
        end = token.column + cell_len(token.text)
    return line(*parts)
