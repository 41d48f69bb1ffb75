"""The commands and the Python in the docs, run in order on tiny models and texts."""

import io
import re
import shlex
from functools import cache
from pathlib import Path

import pytest

import nplm_tui
from tests.support import ANIMALS, PLACES, story

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# The benchmarks need their data, and test_every_view.py runs the contributor's view.
PAGES = [page for page in PAGES if page.stem not in ("benchmarks", "contributing")]
NOT_OURS = ("make", "torchrun")
COMMAND = re.compile(
    r"(?:echo (?P<stdin>.+) \| )?nplm-tui(?P<arguments>.*?)(?: > (?P<stdout>\S+))?"
)
SAVED = re.compile(r"Save this as `(.+?)`[^`]*(?:`\w+`[^`]*)*```csv\n([^`]*)```")
PAIRS = [(animal, place) for animal in ANIMALS for place in PLACES]
DIARY = "\n".join(f"Today I saw a {animal} at the {place}." for animal, place in PAIRS)
TOWNS = "\n".join(animal + place for animal, place in PAIRS)


def blocks(page):
    return re.findall(r"```(sh|python)\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


@pytest.fixture(autouse=True)
def short_runs(monkeypatch):
    monkeypatch.setattr("nplm_tui.training.recipe.MIN_STEPS", 2)


@pytest.fixture
def readers_folder(monkeypatch, remembering):
    """The files that the examples name, with small stand-ins for the bundled models."""
    for seed, name in enumerate(["novel.txt", "tokens.txt"]):
        Path(name).write_text("\n".join(story(12, seed)), "utf-8")
    Path("persuasion.txt").write_text(DIARY, "utf-8")
    Path("towns.txt").write_text(TOWNS, "utf-8")

    @cache
    def stand_in(name="english"):
        if name == "names":
            return nplm_tui.train("towns.txt", out="stand-in.safetensors", epochs=1).path
        return remembering.path

    for module in ("nplm_tui.files.model_file", "nplm_tui.language_model"):
        monkeypatch.setattr(f"{module}.bundled_path", stand_in)


def run(line, cli, monkeypatch):
    command = COMMAND.fullmatch(line)
    assert command, f"This test cannot run: {line}"
    with monkeypatch.context() as patch:
        if command["stdin"]:
            (text,) = shlex.split(command["stdin"])
            patch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
        outcome = cli(*shlex.split(command["arguments"], comments=True))
    if command["stdout"]:
        Path(command["stdout"]).write_text(outcome.out, "utf-8")
    return outcome


@pytest.mark.parametrize("page", [*filter(blocks, PAGES)], ids=lambda page: page.name)
def test_the_examples_run(page, readers_folder, cli, monkeypatch):
    names = {}
    for name, table in SAVED.findall(page.read_text("utf-8")):
        Path(name).write_text(table, "utf-8")
    for language, code in blocks(page):
        if language == "python":
            exec(code, names)
            continue
        for line in code.replace("\\\n", "").splitlines():
            if not line.startswith(NOT_OURS):
                outcome = run(line, cli, monkeypatch)
                assert outcome.status == 0 or outcome.refuses("needs a terminal"), (line, outcome)


def test_the_readmes_commands_write_its_samples(cli, monkeypatch):
    readme = (ROOT / "README.md").read_text("utf-8")
    samples = [each.replace("**", "") for each in re.findall(r"^> (.+)", readme, re.MULTILINE)]
    commands = re.findall(r"^nplm-tui generate .+", readme, re.MULTILINE)
    assert len(samples) == 3
    assert [run(line, cli, monkeypatch).out.strip() for line in commands] == samples
