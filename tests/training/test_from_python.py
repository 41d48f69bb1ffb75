import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import nplm_tui
from nplm_tui.cli import main
from nplm_tui.training import installing
from nplm_tui.training.config import OPTIONS
from tests.support import TINY

SHAPE = {"order": 4, "embedding": 16, "hidden": 24, "batch": 256, "negatives": 64}
SHAPE |= {"memory": False, "averaging": 0}


@pytest.fixture(scope="module")
def by_command(corpus):
    out = corpus.parent / "by-command.safetensors"
    assert main(["train", str(corpus), "--out", str(out), "--epochs", "0.4", *TINY]) == 0
    return nplm_tui.load(out)


def test_python_trains_the_model_that_the_command_does(corpus, by_command, capsys):
    reports = []
    model = nplm_tui.train(corpus, out="m", epochs=0.4, report=reports.append, force=False, **SHAPE)
    assert Path("m").read_bytes() == by_command.path.read_bytes()
    assert reports[-1].valid_perplexity == model.info().training["valid_perplexity"]
    assert capsys.readouterr() == ("", "")


def test_with_no_file_named_the_model_is_whole_and_saves_as_the_command_would(corpus, by_command):
    with ThreadPoolExecutor() as other_thread:
        model = other_thread.submit(nplm_tui.train, corpus, epochs=0.4, **SHAPE).result()
    assert not list(Path().iterdir())
    assert model.predict("The cat", mix=0.5) == by_command.predict("The cat", mix=0.5)
    model.save("m")
    assert Path("m").read_bytes() == by_command.path.read_bytes()
    assert nplm_tui.load("m").counts("cat is") == by_command.counts("cat is")


def test_with_no_file_named_even_a_kill_leaves_nothing_on_disk(corpus, tmp_path):
    pytest.importorskip("torch")  # for the subprocess
    script = f"""
import nplm_tui, sys
report = lambda r: r.step and r.valid_perplexity and print(flush=True) or None
nplm_tui.train(sys.argv[1], epochs=4, report=report, **{SHAPE})
input()
"""
    command, pipe = [sys.executable, "-c", script, corpus], subprocess.PIPE
    env = os.environ | {"TMPDIR": str(tmp_path), "TEMP": str(tmp_path)}
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, env=env) as process:
        assert process.stdout.readline() and process.stdout.readline()
        process.kill()
    assert not list(tmp_path.iterdir())


def test_the_help_opens_with_ten_options_and_lists_them_all(cli, capsys):
    with pytest.raises(SystemExit):
        cli("train", "--help")
    help = capsys.readouterr().out
    opening = help.partition("shape (default")[0]
    assert opening.count("\n  -") == 10 and "--init" in opening
    assert all(f"--{name.replace('_', '-')}" in help for name in OPTIONS)


@pytest.mark.parametrize("option", [("--again", "a.txt"), ("--hidden", 2.5), ("--rate", "inf")])
def test_the_command_refuses_an_option_by_its_flag(cli, corpus, option):
    outcome = cli("train", corpus, "--out", "m", *option)
    assert outcome.status == 2 and outcome.refuses(option[0])


@pytest.mark.parametrize(
    "options",
    [
        {"epochs": -1},
        {"hidden": 2.5},
        {"epoch": 1},
        {"force": "no"},
        {"help": True},
        {"out": 3},
        {"epochs": 1, "minutes": 1},
        {"resume": True},
        {"rate": True},
        {"weight": {"a": 0}},
    ],
    ids=str,
)
def test_python_refuses_a_bad_option_and_names_no_flag(corpus, options):
    with pytest.raises(nplm_tui.NplmError) as refusal:
        nplm_tui.train(corpus, **options)
    assert "--" not in str(refusal.value)


@pytest.mark.parametrize(
    ("system", "machine", "said", "unsaid"),
    [
        ("Linux", "x86_64", "far smaller CPU build", "Mac"),
        ("Windows", "AMD64", "install", "3 GB"),
        ("Darwin", "arm64", "install", "3 GB"),
        ("Darwin", "x86_64", "Intel Macs", "install"),
        ("Windows", "ARM64", "Windows on Arm", "install"),
    ],
)
def test_the_advice_on_pytorch_suits_the_system(corpus, monkeypatch, system, machine, said, unsaid):
    monkeypatch.setattr(installing, "find_spec", lambda _: None)
    monkeypatch.setattr("platform.system", lambda: system)
    monkeypatch.setattr("platform.machine", lambda: machine)
    monkeypatch.setattr("platform.mac_ver", lambda: ("15.1",))
    with pytest.raises(nplm_tui.NplmError, match=said) as refusal:
        nplm_tui.train(corpus)
    assert unsaid not in str(refusal.value)


@pytest.mark.parametrize(
    ("system", "name", "quoted"),
    [
        ("linux", "my model", "'my model'"),
        ("win32", "my model", '"my model"'),
        ("win32", r"a\tom&jerry", r'"a\tom&jerry"'),
        ("win32", r"a\b.safetensors", r"a\b.safetensors"),
    ],
)
def test_a_hint_can_be_pasted_into_the_systems_shell(monkeypatch, system, name, quoted):
    monkeypatch.setattr("sys.platform", system)
    assert installing.command_line("nplm-tui", name) == f"nplm-tui {quoted}"
