import pytest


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
