import asyncio
import gc
import inspect
import json
import os
import re
import sys
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

# The tests' matrices are too small for threads to help, here or in a subprocess.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

import pytest
from hypothesis import settings

import nplm_tui
from nplm_tui.cli import main
from tests.support import story

# Each was trained on `story()`, with the options that `info` lists. They are stored because
# training needs PyTorch, and its result differs from one processor to another. So does an atlas's.
MODELS = Path(__file__).parent / "models"

gc.set_threshold(100_000)  # or it walks all of PyTorch again and again

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=150, database=None
)
settings.load_profile("seeded")


class NoPytorch:
    """A finder that skips whichever test, fixture or test file goes looking for PyTorch."""

    @staticmethod
    def find_spec(name, path, target=None):
        if name == "torch":
            pytest.skip("needs PyTorch, which is not installed", allow_module_level=True)


if not find_spec("torch"):
    sys.meta_path.append(NoPytorch)


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem):
    """Run `async def` tests, which drive the app."""
    if not inspect.iscoroutinefunction(pyfuncitem.obj):
        return None
    names = inspect.signature(pyfuncitem.obj).parameters
    asyncio.run(pyfuncitem.obj(**{name: pyfuncitem.funcargs[name] for name in names}))
    return True


@pytest.fixture(autouse=True)
def own_folders(tmp_path, monkeypatch):
    """The working folder, the home and the saved work are the test's own, in a subprocess too."""
    monkeypatch.chdir(tmp_path)
    for name in ("HOME", "USERPROFILE", "XDG_STATE_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.setattr(
        "nplm_tui.files.saved_work.user_state_path", lambda name: tmp_path / ".state" / name
    )


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    path = tmp_path_factory.mktemp("corpus") / "story.txt"
    path.write_text("\n".join(story()) + "\n", encoding="utf-8")
    return path


@pytest.fixture(scope="session")
def tiny():
    return nplm_tui.load(MODELS / "tiny.safetensors")


@pytest.fixture(scope="session")
def remembering():
    return nplm_tui.load(MODELS / "remembering.safetensors")


@pytest.fixture(scope="session")
def bare():
    """The paper's network and no more: no direct path, company head or counts."""
    return nplm_tui.load(MODELS / "bare.safetensors")


@pytest.fixture(scope="session")
def english():
    return nplm_tui.load()


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out.splitlines()[-1])

    def refuses(self, *words):
        """Is there a non-zero exit, and one line with these words in it?"""
        lines = [line for line in self.err.splitlines() if not re.match("Note: |.*…$", line)]
        return self.status != 0 and len(lines) == 1 and all(str(word) in lines[0] for word in words)


@pytest.fixture
def cli(capsys):
    def run(*arguments):
        capsys.readouterr()
        return Outcome(main(list(map(str, arguments))), *capsys.readouterr())

    return run
