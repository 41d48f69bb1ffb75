import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from filelock import FileLock

from nplm_tui.core.predict.sampling import RAW, Sampling
from nplm_tui.errors import FileError
from nplm_tui.files.saved_work import (
    Visit,
    Work,
    forget_visits,
    read_visits,
    updating_visits,
    work_path,
)
from tests.support import needs_modes

RELEASED = Path(__file__).parents[1] / "released"


def add(text):
    with updating_visits(work_path()) as visits:
        visits.insert(0, Visit(text, Work(text, RAW, 1)))


@pytest.mark.parametrize("version", [1, 2, 3])  # written by 7a2410d, 56e18cb and 0bb0360
def test_released_work_opens_whole_and_stays_whole_when_written_again(version):
    sampling = Sampling(
        temperature=0.7, top_k=40, top_p=0.9, min_p=0.05, mix=0.25, tidy=version > 1
    )
    branches = ("The café was", "The café has")
    expected = [
        Work("The café is\n“open” 👩‍💻", sampling, 12345, ("cat", "dog"), branches),
        Work("An earlier text", RAW, 7),
    ]
    work_path().parent.mkdir(parents=True)
    shutil.copy(RELEASED / f"work-{version}.json", work_path())
    assert [visit.work for visit in read_visits(work_path())] == expected
    add("new")
    assert [visit.work for visit in read_visits(work_path())][1:] == expected


def test_writers_at_the_same_moment_lose_nothing():
    texts = [f"{number} " * 20_000 for number in range(6)]
    with ThreadPoolExecutor(len(texts)) as writers:
        list(writers.map(add, texts))
    assert sorted(visit.work.text for visit in read_visits(work_path())) == texts


def test_a_lock_that_is_never_released_gives_a_message(monkeypatch):
    add("first")
    monkeypatch.setattr("nplm_tui.files.saved_work.LOCK_WAIT", 0.01)
    with FileLock(work_path().with_suffix(".lock")), pytest.raises(FileError, match="another"):
        add("second")


def test_each_unreadable_file_is_set_aside_and_forgetting_deletes_every_copy():
    add("secret")
    folder, unreadable = work_path().parent, ["secret, cut sh", '{"format_version": 99} secret']
    for content in unreadable:
        work_path().write_text(content)
        add("secret")
    assert sorted(path.read_text() for path in folder.glob("*.unread*")) == unreadable

    for left_behind in ("work.unread.json", ".work.json.draft", ".work.json.0a1b.draft"):
        (folder / left_behind).write_text("secret")
    forget_visits(work_path())
    assert read_visits(work_path()) == []
    assert not [path for path in folder.iterdir() if "secret" in path.read_text()]


@needs_modes
def test_only_the_owner_can_read_it():
    add("secret")
    assert work_path().stat().st_mode & 0o077 == work_path().parent.stat().st_mode & 0o077 == 0
