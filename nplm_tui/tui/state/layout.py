"""The making of an atlas, which can be left and taken up again."""

import time
from collections.abc import Iterator
from pathlib import Path
from threading import Lock

from nplm_tui.core.words.atlas import Atlas, lay_out
from nplm_tui.core.words.neighbors import WordVectors
from nplm_tui.files.atlas_file import read_atlas

FRAME = 0.2  # seconds of work between two pictures


class Layout:
    """A cache that all the states of one model share. Its methods are for a worker to call."""

    def __init__(self) -> None:
        self._atlas: Atlas | None = None
        self._frames: Iterator[Atlas] = iter(())
        self._lock = Lock()

    def latest(self, vectors: WordVectors, saved: Path | None) -> Atlas:
        """The atlas as far as it has settled. One that was `saved` needs no work."""
        if self._atlas is None:
            self._atlas = read_atlas(saved, vectors) if saved else None
        if self._atlas is None:
            self._frames = lay_out(vectors)
            self._atlas = next(self._frames)
        return self._atlas

    def settling(self) -> Iterator[Atlas]:
        """Go on with the work, and yield whenever there is something new to show."""
        while True:
            with self._lock:  # a worker that was cancelled may still be finishing its frame
                end = time.monotonic() + FRAME
                for atlas in self._frames:
                    self._atlas = atlas
                    if time.monotonic() > end:
                        break
            assert self._atlas
            yield self._atlas
            if self._atlas.is_settled:
                return
