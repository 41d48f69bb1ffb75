"""A text laid out word by word, so that each word can have its own style and be clicked."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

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
    column = 0
    for index, addition in enumerate(additions):
        text = shortened(visible(addition.strip(" ")).replace("\n", "¶"), width - 2)
        text = f"[{text or addition}]" if index == chosen else text
        column += bool(column) and addition.startswith(" ")
        if column and column + cell_len(text) > width:
            lines.append(_carried(lines[-1], column, width - cell_len(text)))
            column = _end(lines[-1])
        lines[-1].append(Placed(index, column, text))
        column += cell_len(text) + (addition.endswith(" ") and not addition.isspace())
        column = width + 1 if addition.endswith("\n") else column
    chosen_line = max((n for n, on in enumerate(lines) if on and on[0].index <= chosen), default=0)
    first = max(min(chosen_line + 1 + below, len(lines)) - height, 0)
    return lines[first : first + height]


def _carried(words: list[Placed], column: int, room: int) -> list[Placed]:
    """Take off a full line whatever touches `column`, so that a comma stays with its word."""
    first = len(words)
    while first and _end(words[:first]) == column:
        first -= 1
        column = words[first].column
    if not first or _end(words) - column > room:
        return []
    carried, words[first:] = words[first:], []
    return [replace(word, column=word.column - column) for word in carried]


def _end(words: list[Placed]) -> int:
    return words[-1].column + cell_len(words[-1].text) if words else 0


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
