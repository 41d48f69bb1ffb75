"""Paths as people type them."""

import asyncio
import glob
import os
import shlex
from contextlib import suppress
from pathlib import Path

from textual.suggester import Suggester

from nplm_tui.display import visible
from nplm_tui.files.paths import typed_path

MOST_LISTED = 500


def typed_paths(text: str) -> list[Path]:
    """Paths typed with ; between them, or dropped together, which puts spaces between them."""
    names = [name.strip() for name in text.split(";") if name.strip()]
    readings = [names, [text]]
    with suppress(ValueError):  # a quote that is never closed
        readings.append(shlex.split(text, posix=os.name != "nt"))
    found = (each for each in readings if all(os.path.lexists(typed_path(name)) for name in each))
    return [typed_path(name) for name in next(found, names)]


def paths_starting(text: str) -> list[str]:
    was_dropped = "\\" in text or text.startswith(("'", '"'))
    return _matches(text) or (_matches(str(typed_path(text))) if was_dropped else [])


def _matches(text: str) -> list[str]:
    home = str(Path.home()) if text.startswith("~/") else ""
    pattern = glob.escape(home + text[1:] if home else text) + "*"
    paths = sorted(glob.glob(pattern))[:MOST_LISTED]  # noqa: PTH207 (the text is kept as typed)
    return [
        ("~" + path[len(home) :] if home else path) + "/" * Path(path).is_dir() for path in paths
    ]


class PathSuggester(Suggester):
    def __init__(self) -> None:
        super().__init__(use_cache=False, case_sensitive=True)

    async def get_suggestion(self, value: str) -> str | None:
        paths = await asyncio.to_thread(paths_starting, value)
        return visible(paths[0]) if paths and paths[0].startswith(value) else None
