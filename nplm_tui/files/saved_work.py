"""The text and settings, kept between visits in a file that only its owner can read."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any
from uuid import uuid4

from platformdirs import user_state_path

from nplm_tui.core.predict.sampling import RAW, Sampling
from nplm_tui.errors import FileError, SettingError
from nplm_tui.files.safe_write import replacing, reporting

FORMAT_VERSION = 4  # earlier ones have fewer settings, which read as off; 1 and 2 have no ids
LOCK_WAIT = 5  # seconds


@dataclass(frozen=True)
class Work:
    text: str
    sampling: Sampling
    seed: int
    pins: tuple[str, ...] = ()
    branches: tuple[str, ...] = ()  # whole texts that were left for another choice of word


@dataclass(frozen=True)
class Visit:
    id: str  # by which an open app finds its own among those of other apps
    work: Work


def work_path() -> Path:
    return user_state_path("nplm-tui") / "work.json"


def read_visits(path: Path) -> list[Visit]:
    """The latest first."""
    with reporting("read", path):
        if not path.exists():
            return []
        data = path.read_bytes()
    try:
        saved = json.loads(data)
        if saved["format_version"] > FORMAT_VERSION:
            raise FileError(f"{path} has a newer format than this program reads. Upgrade nplm-tui.")
        return [_visit(visit) for visit in saved["visits"]]
    except (ValueError, KeyError, TypeError, OverflowError, SettingError) as error:
        raise FileError(f"{path} is damaged, so the saved work cannot be restored.") from error


@contextmanager
def updating_visits(path: Path) -> Iterator[list[Visit]]:
    """The visits, as a list to change. No other app writes until it is written back."""
    with _locked(path):
        try:
            visits = read_visits(path)
        except FileError:
            visits = []
            path.replace(path.with_suffix(f".unread-{uuid4().hex[:8]}.json"))  # it may be wanted
        yield visits
        _write(path, visits)


def forget_visits(path: Path) -> None:
    """Delete the file, any that were set aside as unreadable, and any left half written."""
    with _locked(path):
        for copy in [*path.parent.glob(f"{path.stem}*.json"), *path.parent.glob(f".{path.name}*")]:
            copy.unlink()
        _write(path, [])


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    from filelock import FileLock, Timeout  # slow to import, and not needed to start

    with reporting("write", path):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        try:
            with FileLock(path.with_suffix(".lock"), timeout=LOCK_WAIT, mode=0o600):
                yield
        except Timeout as error:
            raise FileError(f"Cannot write {path}: another nplm-tui has it locked.") from error


def _write(path: Path, visits: list[Visit]) -> None:
    """With no visits, the file only records that the app has been opened before."""
    records = [{"id": visit.id, **asdict(visit.work)} for visit in visits]
    with replacing(path) as file:
        file.write(json.dumps({"format_version": FORMAT_VERSION, "visits": records}).encode())


def _visit(record: dict[str, Any]) -> Visit:
    pins, branches = (tuple(map(str, record[key])) for key in ("pins", "branches"))
    sampling = replace(RAW, **record["sampling"])
    work = Work(str(record["text"]), sampling, abs(int(record["seed"])), pins, branches)
    return Visit(str(record.get("id", "")), work)
