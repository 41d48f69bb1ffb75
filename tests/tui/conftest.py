import pytest
from textual.css.stylesheet import Stylesheet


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


@pytest.fixture(autouse=True, scope="session")
def css_parsed_once():
    """Every app would parse the same style sheets again."""
    parse, parsed = Stylesheet._parse_rules, {}

    def remembered(sheet, css, **options):
        key = css, *options.values(), *sheet._variables.items()
        if key not in parsed:
            parsed[key] = parse(sheet, css, **options)
        return parsed[key]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Stylesheet, "_parse_rules", remembered)
        yield


@pytest.fixture(autouse=True)
def training_form(monkeypatch):
    """Only a run needs PyTorch, so the form is tested even where that is not installed."""
    monkeypatch.setattr("nplm_tui.training.installing.find_spec", lambda _: True)
