import pytest


@pytest.fixture(autouse=True)
def quick_writing(monkeypatch):
    monkeypatch.setattr("nplm_tui.tui.shell.writer.TOKENS_PER_SECOND", 500)
