"""A text laid out word by word, so that each word can have its own style and be clicked."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from rich.cells import cell_len
from textual.content import Content

from nplm_tui.display import shortened, visible
from nplm_tui.tui.widgets.drawing import StyledText, line


@dataclass(frozen=True)
class Placed:
    """One word, or one token, on a line."""

    index: int
    column: int
    text: str


def lay_out(
    additions: Sequence[str], chosen: int, width: int, height: int, below: int = 0
) -> list[list[Placed]]:
    """From what each word adds to the text, the lines that end `below` the chosen one's."""
    lines: list[list[Placed]] = [[]]
    column = chosen_line = 0
    for index, addition in enumerate(additions):
        text = shortened(visible(addition.strip(" ")).replace("\n", "¶"), width - 2)
        text = f"[{text or addition}]" if index == chosen else text
        column += bool(column) and addition.startswith(" ")
        if column and column + cell_len(text) > width:
            lines.append([])
            column = 0
        lines[-1].append(Placed(index, column, text))
        column += cell_len(text) + (addition.endswith(" ") and not addition.isspace())
        column = width if addition.endswith("\n") else column
        chosen_line = len(lines) - 1 if index == chosen else chosen_line
    first = max(min(chosen_line + 1 + below, len(lines)) - height, 0)
    return lines[first : first + height]


def styled(words: list[Placed], style_of: Callable[[int], str]) -> Content:
    """One line, with the style that each word's index gives."""
    parts: list[StyledText] = []
    end = 0
    for word in words:
        parts += [" " * (word.column - end), (word.text, style_of(word.index))]
        end = word.column + cell_len(word.text)
    return line(*parts)


def word_at(words: list[Placed], column: int) -> int:
    return max(word.index for word in words if word.column <= column)
