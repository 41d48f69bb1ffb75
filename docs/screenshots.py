"""Remake the pictures in docs/pictures from the real app: `make screenshots`."""

import asyncio
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from resvg_py import svg_to_bytes

import nplm_tui
from nplm_tui.tui.app import NplmApp
from nplm_tui.tui.state.state import State
from nplm_tui.tui.views import HOME

FONT = "DejaVu Sans Mono"


@dataclass(frozen=True)
class Shot:
    view: str
    text: str | None = None
    keys: tuple[str, ...] = ()
    size: tuple[int, int] = (80, 24)
    theme: str = "textual-dark"
    fields: dict[str, str] = field(default_factory=dict)
    model: str = "english"


SHOTS = {
    "predict": Shot("next-word"),
    "softmax": Shot("softmax", keys=("down", "right", "right")),
    "neighbors": Shot("neighbors"),
    "atlas": Shot("atlas", size=(120, 36)),
    "network": Shot("network", keys=("right",) * 4, size=(120, 36), theme="textual-light"),
    "why": Shot("score", "The bees had been busy all summer, and now we had a big jar of"),
    "counts": Shot("n-gram", "He drank a goblet of"),
    "toy": Shot("toy", keys=("right",) * 3),
    "teach": Shot("teach", "the cat is", ("enter",) * 3, fields={"taught": "walking"}),
    "lesson": Shot("next-word", keys=("f2",) * 4),
}


async def take(shot: Shot) -> bytes:
    state = State.opening(nplm_tui.load(shot.model), seed=1, text=shot.text)
    app = NplmApp(replace(state, fields=shot.fields))
    app.theme = shot.theme
    async with app.run_test(size=shot.size) as pilot:
        if shot.view != HOME:
            await app.main.open(shot.view)
        await settle(app)
        for key in shot.keys:
            await pilot.press(key)
            await settle(app)
        await pilot.pause(0.2)
        return png(app.export_screenshot())


async def settle(app: NplmApp) -> None:
    """Wait until the screen shows the whole answer to the last key."""
    await asyncio.sleep(0.2)
    while app.streamer.is_streaming or not all(worker.is_finished for worker in app.workers):
        await asyncio.sleep(0.1)


def png(svg: str, width: int | None = None) -> bytes:
    return bytes(svg_to_bytes(svg_string=svg.replace("Fira Code", FONT), width=width))


@contextmanager
def first_visit() -> Iterator[None]:
    """No saved work is read, and none of the user's is touched."""
    with TemporaryDirectory() as state:
        os.environ["XDG_STATE_HOME"] = state
        yield


def main(folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    for name, shot in SHOTS.items():
        with first_visit():
            (folder / f"{name}.png").write_bytes(asyncio.run(take(shot)))


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent / "pictures")
