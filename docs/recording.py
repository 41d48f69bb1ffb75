"""Remake the README's recording from the real app: `make screenshots`."""

import asyncio
import io
from pathlib import Path

from PIL import Image
from screenshots import first_visit, png, settle

import nplm_tui
from nplm_tui.tui.app import NplmApp
from nplm_tui.tui.state.state import State

WIDTH = 830  # pixels: that of a README
START, TYPED = "After dinner,", " my sister and I went to the"
# Keys, the milliseconds that each stays on screen, and the wait after the last.
SCRIPT = [
    ([], 0, 1200),
    (list(TYPED), 110, 1800),
    (["shift+left"] * 4, 250, 900),
    (["shift+right"] * 4, 150, 700),
    (["ctrl+g"], 90, 2600),
    (["ctrl+z"], 0, 600),
    (["ctrl+t"], 0, 2600),
    (["ctrl+o"], 0, 1800),
    (["plus"] * 2, 900, 900),
    ([*"violin", "enter"], 110, 2200),
    (["ctrl+t"], 0, 2200),
    (["right"] * 4, 1100, 2600),
]


async def record() -> list[tuple[str, int]]:
    """Each frame as SVG, with how long to show it."""
    app = NplmApp(State.opening(nplm_tui.load(), seed=1, text=START))
    frames = []
    async with app.run_test(size=(80, 24)) as pilot:
        for keys, pace, wait in SCRIPT:
            for key in keys:
                app.simulate_key(key)  # the pilot would wait for the writing to end
                await asyncio.sleep(0.1)
                frames.append((app.export_screenshot(), pace))
            while app.streamer.is_streaming:
                await asyncio.sleep(0.06)
                frames.append((app.export_screenshot(), pace))
            await settle(app)
            await pilot.pause(0.1)
            frames.append((app.export_screenshot(), wait))
    return [(svg, shown) for svg, shown in frames if shown]


def main() -> None:
    with first_visit():
        frames = asyncio.run(record())
    first, *rest = (Image.open(io.BytesIO(png(svg, WIDTH))).convert("RGB") for svg, _ in frames)
    out = Path(__file__).parent / "pictures" / "recording.gif"
    first.save(out, save_all=True, append_images=rest, duration=[ms for _, ms in frames], loop=0)


if __name__ == "__main__":
    main()
