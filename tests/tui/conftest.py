"""The app's tests use stored models, so that they need no training and always look the same.

Each was trained on `tests.support.story`, with the options in `tests.support.TINY`.
"""

from pathlib import Path

import pytest

import nplm_tui

MODELS = Path(__file__).parent / "models"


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


@pytest.fixture(autouse=True)
def quick_writing(monkeypatch):
    monkeypatch.setattr("nplm_tui.tui.shell.streamer.TOKENS_PER_SECOND", 500)
    monkeypatch.setattr("nplm_tui.tui.views.futures.STEPS_PER_SECOND", 500)


@pytest.fixture(autouse=True)
def brisk_pilot(monkeypatch):
    """The pilot waits for messages in any case. Its sleeps on top of that only add time."""
    monkeypatch.setattr("textual._wait.SLEEP_GRANULARITY", 0)


@pytest.fixture(autouse=True)
def system_clipboard(monkeypatch):
    copied = []
    monkeypatch.setattr("pyperclip.copy", copied.append)
    return copied
