"""Results go to standard output, as JSON or for people. Messages go to standard error."""

import io
import json
import os
import shutil
import sys
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import fields
from typing import Any

from rich.cells import cell_len

from nplm_tui.display import TINY, bar, fit, percent, visible
from nplm_tui.errors import Message, NplmError, Option, redirect_notes


def prepare_streams() -> None:
    """A file or a pipe gets UTF-8 on every system. A terminal gets what it says it reads."""
    if sys.stderr is None:  # or print would send messages to standard output
        sys.stderr = io.StringIO()
    if sys.stdout is None:
        raise NplmError("Standard output is closed.")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")


def is_first_process() -> bool:
    """Under torchrun, one process speaks and writes."""
    return os.environ.get("RANK", "0") == "0"


def say(message: str) -> None:
    sys.stderr.write(visible(message).replace("\n", "␊") + "\n")
    sys.stderr.flush()


def as_flag(option: Option) -> str:
    """The command's spelling: `--force`, `--no-memory`, `--column NAME`, `--by "item no"`."""
    flag = option.name.replace("_", "-")
    if isinstance(option.value, bool):
        return f"--{flag}" if option.value else f"--no-{flag}"
    value = option.metavar if option.value is None else str(option.value)
    if not all(character.isalnum() or character in "-_.,:/" for character in value):
        value = f'"{value}"'  # the one kind of quotes that every shell reads
    return f"--{flag} {value}".rstrip()


def saying_notes() -> AbstractContextManager[None]:
    def say_note(note: Message) -> None:
        if is_first_process():
            say(note.spell(as_flag))

    return redirect_notes(say_note)


def print_json(result: Any) -> None:
    print(as_json(result), flush=True)


def as_json(result: Any) -> str:
    """A field that is kept out of a result's repr is for the app, and stays out of this too."""

    def public(value: Any) -> dict[str, Any]:
        return {field.name: getattr(value, field.name) for field in fields(value) if field.repr}

    return json.dumps(result, default=public, allow_nan=False)


def spreadsheet_safe(text: str) -> str:
    """One line, with an apostrophe before whatever a spreadsheet would run as a formula."""
    text = visible(" ".join(text.split()))
    return "'" + text if text.lstrip('" ').startswith(tuple("=+-@＝＋－＠")) else text


def chance(probability: float) -> str:
    """A program is always given a percentage, where a person would read `1 in 1.4 million`."""
    if sys.stdout.isatty() or not 0 < probability < TINY:
        return percent(probability)
    return f"{100 * probability:.1e}%".replace("e-0", "e-")


def print_rows(rows: Sequence[Sequence[str]], bars: Sequence[float] = ()) -> None:
    """A label, a bar and figures on each line of a terminal; tab-separated when piped."""
    if not sys.stdout.isatty():
        for label, *figures in rows:
            print("\t".join([spreadsheet_safe(label), *map(visible, figures)]))
        return
    widths = [max(cell_len(visible(cell)) for cell in column) for column in zip(*rows, strict=True)]
    room = min(shutil.get_terminal_size().columns - sum(widths) - 2 * len(widths) - 1, 40)
    for number, (label, *figures) in enumerate(rows):
        drawn = [bar(bars[number], room)] if bars and room > 0 else []
        aligned = [
            visible(figure).rjust(width) for figure, width in zip(figures, widths[1:], strict=True)
        ]
        print("  ".join([fit(label, widths[0]), *drawn, *aligned]))
