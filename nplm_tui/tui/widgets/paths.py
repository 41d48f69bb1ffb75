"""Paths as people type them."""

import asyncio
import glob
from pathlib import Path

from textual.suggester import Suggester

from nplm_tui.display import visible

MOST_LISTED = 500


def paths_starting(text: str) -> list[str]:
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
        return visible(paths[0]) if paths else None
