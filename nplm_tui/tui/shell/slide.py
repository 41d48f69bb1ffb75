"""The screen as an SVG picture, for slides."""

import os
from itertools import count
from pathlib import Path

import regex
from textual.app import App

from nplm_tui.display import visible
from nplm_tui.files.safe_write import write_text
from nplm_tui.tui.widgets.dialogs import ask_for_file


def save_screen(app: App[None], stem: str) -> None:
    """The picture is taken before the question covers it."""
    # Rich's template would fetch a font from the web whenever the picture was opened.
    picture = regex.sub(r"@font-face \{.*?\}", "", app.export_screenshot(), count=2, flags=regex.S)

    def save(path: Path) -> None:
        write_text(path, picture)
        app.notify(visible(f"Saved the screen to {path}."), markup=False)

    names = (f"{stem}-{number}.svg" for number in count(1))
    unused = next(name for name in names if not os.path.lexists(name))
    ask_for_file(app, "Save the screen as an SVG picture", unused, save)
