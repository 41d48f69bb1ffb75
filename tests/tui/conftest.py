import pytest


@pytest.fixture(autouse=True)
def quick_writing(monkeypatch):
    monkeypatch.setattr("nplm_tui.tui.shell.streamer.TOKENS_PER_SECOND", 500)
    monkeypatch.setattr("nplm_tui.tui.views.predict.futures.STEPS_PER_SECOND", 500)


@pytest.fixture(autouse=True)
def no_warm_up(monkeypatch):
    """Or what a test meets would depend on how slowly it ran."""
    monkeypatch.setattr("nplm_tui.tui.shell.warm_up.LULL", 1000)


@pytest.fixture(autouse=True)
def brisk_pilot(monkeypatch):
    """The pilot waits for messages in any case. Its sleeps on top of that only add time."""
    monkeypatch.setattr("textual._wait.SLEEP_GRANULARITY", 0)
