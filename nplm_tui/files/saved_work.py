"""The text and settings, kept between visits in a file that only its owner can read."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from platformdirs import user_state_path

from nplm_tui.core.predict.sampling import Sampling
from nplm_tui.errors import FileError, SettingError
from nplm_tui.files.writing import replacing, reporting

FORMAT_VERSION = 2  # version 1 has no `tidy` among its settings, which reads as off


@dataclass(frozen=True)
class Work:
    text: str
    sampling: Sampling
    seed: int
    pins: tuple[str, ...] = ()
    branches: tuple[str, ...] = ()  # whole texts that were left for another choice of word


def work_path() -> Path:
    return user_state_path("nplm-tui") / "work.json"


def read_visits(path: Path) -> list[Work]:
    """The latest first."""
    with reporting("read", path):
        if not path.exists():
            return []
        data = path.read_bytes()
    try:
        saved = json.loads(data)
        if saved["format_version"] > FORMAT_VERSION:
            raise FileError(f"{path} has a newer format than this program reads. Upgrade nplm-tui.")
        return [_work(visit) for visit in saved["visits"]]
    except (ValueError, KeyError, TypeError, SettingError) as error:
        raise FileError(f"{path} is damaged, so the saved work cannot be restored.") from error


def write_visits(path: Path, visits: list[Work]) -> None:
    """With none, the file only records that the app has been opened before."""
    with reporting("write", path):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        try:
            read_visits(path)
        except FileError:
            path.replace(path.with_suffix(".unread.json"))  # someone may still want it
    saved = {"format_version": FORMAT_VERSION, "visits": [asdict(work) for work in visits]}
    with replacing(path, private=True) as file:
        file.write(json.dumps(saved).encode())


def _work(visit: dict[str, Any]) -> Work:
    pins, branches = (tuple(map(str, visit[key])) for key in ("pins", "branches"))
    return Work(
        str(visit["text"]), Sampling(**visit["sampling"]), abs(int(visit["seed"])), pins, branches
    )
