"""The room that a view is given, and the picture that it hands back."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from textual.content import Content


@dataclass(frozen=True)
class Rows:
    """The part of a list that is in sight, and the row that the cursor is on."""

    shown: range
    chosen: int

    def __iter__(self) -> Iterator[tuple[int, bool]]:
        """Each row's number, and whether it is the chosen one."""
        return ((row, row == self.chosen) for row in self.shown)


@dataclass(frozen=True)
class Viewport:
    """The inside of a view's frame, in cells, and where the user is in its list."""

    width: int
    height: int
    cursor: int = 0
    first_row: int = 0

    def wanted(self, room: int) -> int:
        """How long a list to ask the model for, if `room` rows of it are in sight."""
        return max(self.first_row + max(room, 1), self.cursor + 1)

    def rows(self, length: int, room: int) -> Rows:
        """Scrolled as little as will keep the cursor in sight."""
        room, chosen = max(room, 1), max(min(self.cursor, length - 1), 0)
        first = min(max(self.first_row, chosen - room + 1), chosen)
        return Rows(range(first, min(first + room, length)), chosen)


@dataclass(frozen=True)
class Painting:
    title: str
    lines: Sequence[Content] = ()  # more than fit can be scrolled through
    caption: str = ""
    rows: Rows | None = None  # with these, the arrows move a cursor and do not scroll
    rows_at: int | None = 0  # the line of the first row in sight; None if rows are not lines
    # Where rows do not follow line by line: for each line, the row or the action that a click takes
    targets: Sequence[int | str | None] | None = None

    def target(self, line: int) -> int | str | None:
        if self.targets is not None:
            return self.targets[line] if line < len(self.targets) else None
        if self.rows is None or self.rows_at is None:
            return None
        row = self.rows.shown.start + line - self.rows_at
        return row if row in self.rows.shown else None
