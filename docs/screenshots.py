"""Remake the pictures in docs/pictures from the real app: `make screenshots`."""

import asyncio
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from resvg_py import svg_to_bytes

import nplm_tui
from nplm_tui.core.network.toy import STEPS
from nplm_tui.tui.app import NplmApp
from nplm_tui.tui.shell.tabs import FIELDS
from nplm_tui.tui.views.predict.futures import Futures
from nplm_tui.tui.views.predict.items import Items
from nplm_tui.tui.views.train.toy import ToyView

FONT = "DejaVu Sans Mono"


@dataclass(frozen=True)
class Picture:
    view: str
    text: str | None = None
    keys: tuple[str, ...] = ()
    size: tuple[int, int] = (80, 24)
    theme: str = "textual-dark"
    fields: dict[str, str] = field(default_factory=dict)


PICTURES = {
    "predict": Picture("next-word"),
    "futures": Picture("futures"),
    "wide": Picture("next-word", "The sailors climbed aboard the", (), (140, 34), "textual-light"),
    "softmax": Picture("softmax", keys=("down", "right", "right")),
    "surprise": Picture(
        "surprise", "She opened the door and found a giraffe asleep in the kitchen.", ("left",) * 5
    ),
    "map": Picture("map"),
    "senses": Picture("senses", theme="textual-light"),
    "forward": Picture("forward-pass"),
    "score": Picture(
        "score", "The fisherman mended his nets by the harbor. Then we climbed aboard the"
    ),
    "teach": Picture("teach", "the cat is", ("enter",) * 3, fields={"taught": "walking"}),
    "counts": Picture("n-gram", "He drank a steaming mug of"),
    "toy": Picture("toy"),
    "lesson": Picture("next-word", keys=("f2",) * 4),
    "names": Picture("next-word", keys=("ctrl+d", "ctrl+g")),
}


async def take(picture: Picture) -> bytes:
    app = NplmApp(nplm_tui.load(), picture.text, seed=1)
    app.theme = picture.theme
    async with app.run_test(size=picture.size) as pilot:
        for name, text in picture.fields.items():
            app.workspace.fields[FIELDS[name]] = text
        await app.main.open(picture.view)
        await settle(app)
        for key in picture.keys:
            await pilot.press(key)
            await settle(app)
        if isinstance(app.pages.view, ToyView):
            app.pages.view.toy.learn(STEPS)
            app.main.redraw()
        await pilot.pause(0.2)
        return png(app.export_screenshot())


async def settle(app: NplmApp) -> None:
    """Wait until the screen shows the whole answer to the last key."""
    await asyncio.sleep(0.2)
    while _is_working(app):
        await asyncio.sleep(0.1)


def _is_working(app: NplmApp) -> bool:
    result = app.pages.view.result
    is_writing = app.streamer.streaming or (
        isinstance(result, Futures | Items) and not result.is_complete
    )
    return is_writing or app.keys.busy or not all(worker.is_finished for worker in app.workers)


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
    with first_visit():
        for name, picture in PICTURES.items():
            (folder / f"{name}.png").write_bytes(asyncio.run(take(picture)))


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent / "pictures")
