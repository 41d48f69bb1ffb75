"""Results go to standard output, as JSON or for people. Messages go to standard error."""

import json
import shutil
import sys
from collections.abc import Sequence
from dataclasses import fields
from typing import Any

from rich.cells import cell_len

from nplm_tui.display import bar, fit, visible


def say(message: str) -> None:
    print(visible(message).replace("\n", "␊"), file=sys.stderr, flush=True)


def print_json(result: Any) -> None:
    """A field that is kept out of a result's repr is for the app, and stays out of this too."""

    def public(value: Any) -> dict[str, Any]:
        return {field.name: getattr(value, field.name) for field in fields(value) if field.repr}

    print(json.dumps(result, default=public, allow_nan=False), flush=True)


def print_rows(rows: Sequence[Sequence[str]], bars: Sequence[float] = ()) -> None:
    """A label, a bar and figures on each line of a terminal; tab-separated when piped."""
    if not sys.stdout.isatty():
        for row in rows:
            print("\t".join(visible(cell) for cell in row))
        return
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    room = min(shutil.get_terminal_size().columns - sum(widths) - 2 * len(widths) - 1, 40)
    for number, (label, *figures) in enumerate(rows):
        drawn = [bar(bars[number], room)] if bars and room > 0 else []
        aligned = [
            visible(figure).rjust(width) for figure, width in zip(figures, widths[1:], strict=True)
        ]
        print("  ".join([fit(label, widths[0]), *drawn, *aligned]))
