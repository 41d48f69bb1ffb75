"""The user's text, and which parts of it the model wrote."""

from bisect import bisect_left
from dataclasses import dataclass

import regex

from nplm_tui.core.predict.generation import WrittenToken
from nplm_tui.core.text.context import Context

_LINE_BREAK = regex.compile("\r\n?|[\v\f\x1c-\x1e\x85\u2028\u2029]")


def with_plain_breaks(text: str) -> str:
    """Replace every kind of line break with a newline."""
    return _LINE_BREAK.sub("\n", text)


def difference(old: str, new: str) -> tuple[int, int, int]:
    """Where the part that changed starts, and where it ends in the old text and in the new."""
    shortest = min(len(old), len(new))
    start = bisect_left(range(shortest), True, key=lambda n: old[: n + 1] != new[: n + 1])
    same_end = bisect_left(
        range(shortest - start), True, key=lambda n: old[-n - 1 :] != new[-n - 1 :]
    )
    return start, len(old) - same_end, len(new) - same_end


@dataclass(frozen=True)
class Draft:
    text: str = ""
    generated: tuple[tuple[int, int], ...] = ()  # ranges of the text
    # After a piece such as `cat…`, reading the text again would give other tokens.
    exact: Context | None = None
    is_example: bool = False  # the user has not touched it, so a first letter replaces it
    typing_at: int | None = None  # the cursor, while it is in the middle of a typed word

    def edited(self, text: str) -> "Draft":
        """The draft after one change by hand. What the model wrote around it stays marked."""
        start, end, new_end = difference(self.text, text)
        shift = new_end - end
        before = [(a, min(b, start)) for a, b in self.generated if a < start]
        after = [(max(a, end) + shift, b + shift) for a, b in self.generated if b > end]
        return Draft(text, (*before, *after))

    def extended(self, written: WrittenToken, exact: Context | None) -> "Draft":
        """The draft with one more token from the model, joined with one space or none."""
        text, addition = self.text, written.text
        if addition.startswith(" ") and text[-1:].isspace():
            addition = addition[1:]
        elif not addition.startswith(" "):
            text = text.rstrip(" ")
        ranges = [(a, min(b, len(text))) for a, b in self.generated if a < len(text)]
        start = ranges.pop()[0] if ranges and ranges[-1][1] == len(text) else len(text)
        return Draft(text + addition, (*ranges, (start, len(text) + len(addition))), exact)
