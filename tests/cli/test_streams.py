"""Standard input, output and error, however a script has set them up."""

import io
import os
import time

import pytest

from nplm_tui.cli import progress
from tests.support import run_nplm


@pytest.mark.parametrize("command", [["generate", "--seed", 1], ["predict"], ["explain"]])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_hyphen_is_standard_input(cli, tiny, monkeypatch, command, encoding):
    piped = io.BytesIO("The café is\r\n".encode(encoding))
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(piped))
    command = [*command, "--model", tiny.path]
    assert cli(*command, "-").out == cli(*command, "The café is").out != ""


def test_a_hyphen_after_two_is_text(cli, tiny):
    assert cli("generate", "--model", tiny.path, "--", "-").out.startswith("-")


def test_a_file_gets_utf8_whatever_the_locale(tiny):
    locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    environment = os.environ | locale | {"PYTHONIOENCODING": "cp1252"}
    written = run_nplm("generate", "Łódź", "--model", tiny.path, env=environment).stdout
    assert written.decode().startswith("Łódź")


def test_a_closed_stream_gets_one_line(cli, tiny, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("sys.stdin", None)
        assert cli("score", "-", "--model", tiny.path).refuses("input is closed")
        assert cli("predict", "-").refuses("input is closed")
        assert cli().refuses("needs a terminal")
    with monkeypatch.context() as patch:
        patch.setattr("sys.stdout", None)
        assert cli("predict", "the").refuses("output is closed")
    with monkeypatch.context() as patch:
        patch.setattr("sys.stderr", None)
        assert "entropy" not in cli("predict", "the", "--model", tiny.path).out


@pytest.mark.parametrize(
    "arguments",
    [["predict", "a", "--word", "\udcff"], ["neighbors", "\udcff"], ["generate", "a\udcff"]],
    ids=range(3),
)
def test_an_argument_that_is_not_text_gets_one_line(cli, arguments):
    assert cli(*arguments).refuses("not UTF-8")


def test_slow_work_shows_a_bar_on_a_terminal_only(capsys, monkeypatch):
    def work():
        with progress.progress("Scoring [/]") as bar:
            bar.advance(0.5)
            deadline, shown = time.monotonic() + 20, ""
            while on_terminal and "50%" not in shown and time.monotonic() < deadline:
                time.sleep(0.01)
                shown += capsys.readouterr().err
        return shown + capsys.readouterr().err

    monkeypatch.setattr(progress, "DELAY_SECONDS", 0)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr("sys.stderr.isatty", lambda: on_terminal)
    on_terminal = False
    assert work() == ""
    on_terminal = True
    assert all(part in work() for part in ("Scoring [/]", "50%"))
