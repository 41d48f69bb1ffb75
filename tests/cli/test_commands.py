import os
import subprocess
from pathlib import Path

import pytest

import nplm_tui
from tests.support import nplm, run_nplm

CANDIDATE = {"id", "token", "probability", "logit"}
COMMANDS = [
    (
        ["predict", "The cat is", "--word", "walking"],
        {
            "candidates": CANDIDATE,
            "other": None,
            "entropy_bits": None,
            "words": {"word", "probability"},
        },
    ),
    (["generate", "The"], {"text": None, "seed": None}),
    (["neighbors", "cat"], {"neighbors": {"word", "cosine"}}),
    (["similarity", "cat", "dog"], {"cosine": None}),
    (["company", "cat"], {"candidates": CANDIDATE, "other": None}),
    (["explain", "The cat"], dict.fromkeys(["token", "logit", "bias", "direct", "hidden"])),
    (["counts", "The cat"], {"orders": {"n", "context_count", "count"}}),
    (["export", "--format", "npz", "--out", "w.npz", "--force"], {"path": None, "words": None}),
    (
        ["info"],
        dict.fromkeys(
            ["vocabulary", "context", "embedding", "hidden", "parameters", "format_version"]
        ),
    ),
]


@pytest.mark.parametrize(
    ("arguments", "keys"), COMMANDS, ids=[arguments[0] for arguments, _ in COMMANDS]
)
def test_each_command_has_its_json_keys_and_a_plain_form(cli, tiny, arguments, keys):
    result = cli(*arguments, "--model", tiny.path, "--json").json
    assert keys.keys() <= result.keys()
    assert all(inner <= result[key][0].keys() for key, inner in keys.items() if inner)
    plain = cli(*arguments, "--model", tiny.path)
    assert plain.status == 0 and plain.out + plain.err and not set(plain.out) & {"█", "\x1b"}


def test_bars_are_drawn_on_a_terminal(cli, tiny, monkeypatch):
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    assert "█" in cli("predict", "the cat is", "--model", tiny.path).out


def test_commands_and_the_api_agree(cli, tiny):
    result = cli(
        "--temperature", 0.5, "predict", "the cat is", "--top-k", 3, "--json", "--model", tiny.path
    ).json
    expected = tiny.predict("the cat is", temperature=0.5, top_k=3).candidates
    assert result["candidates"] == [vars(each) for each in expected]


def test_json_may_come_before_the_command_but_needs_one(cli):
    assert cli("--json", "info").json == cli("info", "--json").json
    alone = cli("--json")
    assert alone.status == 2 and "needs a command" in alone.err


@pytest.mark.parametrize(
    "arguments", [["--context", "hello", "generate"], ["--temperature", "2", "counts", "the"]]
)
def test_an_option_that_the_command_would_ignore_is_refused(cli, arguments):
    assert cli(*arguments).refuses(arguments[0])


def test_a_removed_word_is_accounted_for(cli, tiny):
    arguments = [
        "predict",
        "the cat is",
        "--word",
        "on the mat",
        "--top-k",
        2,
        "--model",
        tiny.path,
    ]
    assert "removed by top-k" in cli(*arguments).err
    assert cli(*arguments, "--json").json["words"][0]["removed_by"] == "top-k"


def test_the_printed_seed_replays(cli):
    first = cli("generate", "Once")
    assert cli("generate", "Once", "--seed", first.err.split()[-1]).out == first.out


@pytest.mark.parametrize(
    ("option", "value", "allowed"),
    [
        ("--temperature", "-1", "0 or more"),
        ("--temperature", "nan", "0 or more"),
        ("--temperature", "inf", "0 or more"),
        ("--top-p", "0", "above 0, up to 1"),
        ("--top-p", "1.5", "above 0, up to 1"),
        ("--tokens", "-3", "from 0 to"),
        ("--seed", "x", "whole number"),
    ],
)
def test_a_bad_option_is_named_with_its_range(cli, option, value, allowed):
    assert cli("generate", option, value).refuses(option, allowed)


def test_users_text_cannot_drive_the_terminal(cli):
    text = "\x1b[2J[/]\x07"
    for arguments in (
        ["generate", text],
        ["neighbors", text + "\n+"],
        ["predict", "a", "--word", text],
        ["counts", text],
        ["score", text],
    ):
        outcome = cli(*arguments)
        assert not set(outcome.out + outcome.err) & {"\x1b", "\x07"}


def test_an_export_overwrites_nothing(cli, tiny):
    Path("v.labels.tsv").write_text("precious")
    assert cli("export", "--format", "projector", "--out", "v.tsv", "--model", tiny.path).refuses(
        "exists"
    )
    assert not Path("v.tsv").exists()


def test_with_no_terminal_the_app_points_to_the_commands(cli):
    assert cli().refuses("needs a terminal", "predict")


def test_a_closed_pipe_is_no_error():
    with subprocess.Popen(
        nplm("predict", "the", "--top", 30_000), stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        assert process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""


def test_score_reads_stdin():
    assert b'"paragraphs": 2' in run_nplm("score", "-", "--json", input=b"One.\nTwo.\n").stdout


def test_version():
    assert run_nplm("--version", text=True).stdout == f"nplm-tui {nplm_tui.__version__}\n"


@pytest.mark.parametrize("arguments", [["--help"], ["predict", "the"]])
def test_commands_import_neither_pytorch_nor_textual(arguments):
    imports = run_nplm(
        *arguments, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}, text=True
    ).stderr.split()
    assert "numpy" in imports and not {"torch", "textual"} & set(imports)


def test_train_without_pytorch_gives_the_install_command(cli, corpus, monkeypatch):
    monkeypatch.setattr("nplm_tui.training.installing.find_spec", lambda _: None)
    assert cli("train", corpus, "--out", "model").refuses("needs PyTorch", "install")
