"""Models, counts and unfinished runs that released code wrote. `record.py` says how."""

import json
import shutil
from itertools import product
from pathlib import Path

import pytest

import nplm_tui

HERE = Path(__file__).parent
TEXT = HERE / "story.txt"

RELEASES = sorted(path.parent.name for path in HERE.glob("*/recorded.json"))


@pytest.fixture(params=RELEASES)
def recorded(request):
    shutil.copytree(HERE / request.param, ".", dirs_exist_ok=True)
    return json.loads(Path("recorded.json").read_text())


@pytest.mark.parametrize(
    ("recorded", "name"),
    [*product(RELEASES, ["stopped", "paper"]), ("0bb0360", "taught")],
    indirect=["recorded"],
)
@pytest.mark.parametrize("saved_again", [False, True])
def test_a_model_and_its_counts_answer_as_they_did(recorded, name, saved_again):
    model = nplm_tui.load(f"{name}.safetensors")
    if saved_again:
        model.save("again.safetensors")
        model = nplm_tui.load("again.safetensors")
    for text, then in recorded[name]["answers"].items():
        alone, mixed = (model.predict(text, top=12, mix=mix).candidates for mix in (0, 0.5))
        assert [each.token for each in alone] == then["tokens"]
        assert [each.logit for each in alone] == pytest.approx(then["logits"], abs=1e-5)
        assert [each.probability for each in alone] == pytest.approx(then["probabilities"], 1e-4)
        assert [each.probability for each in mixed] == pytest.approx(then["mixed"], 1e-4)
        assert [each.count for each in model.counts(text, "the").orders] == then["counts"]
    assert model.score(TEXT).perplexity == pytest.approx(recorded[name]["perplexity"], 1e-5)


def test_an_unfinished_run_resumes_to_where_it_was_going(recorded, cli):
    command = ["train", TEXT, "--out", "stopped.safetensors", *recorded["options"], "--json"]
    reports = [json.loads(line) for line in cli(*command, "--resume").out.splitlines()]
    assert (reports[0]["step"], reports[-1]["event"]) == (51, "finished")
    now, then = nplm_tui.load("stopped.safetensors").info().training, recorded["finished"]
    assert now["valid_perplexity"] == pytest.approx(then["valid_perplexity"], rel=0.02)
    assert not Path("stopped.resume.safetensors").exists()


@pytest.mark.parametrize("recorded", ["56e18cb", "7a2410d"], indirect=True)
def test_a_run_whose_text_now_reads_differently_can_still_go_on(recorded, cli):
    Path("story.txt").write_text(TEXT.read_text("utf-8") + "The end.\n", "utf-8")
    command = ["train", "story.txt", "--out", "stopped.safetensors", *recorded["options"]]
    assert cli(*command, "--resume").refuses("read it differently", "--force")
    assert cli(*command, "--resume", "--force").status == 0


def test_fitted_words_give_the_cosines_that_they_did():
    folder = HERE / "0bb0360"
    model = nplm_tui.load(folder / "topics.safetensors")
    for word, cosines in json.loads((folder / "recorded.json").read_text())["topics"].items():
        assert model.neighbors(word).source == "contexts"
        found = [model.similarity(word, topic + "bak") for topic in "wxyz"]
        assert found == pytest.approx(cosines, abs=1e-4)


def test_a_model_of_a_list_writes_what_it_did_and_knows_what_it_has_seen():
    folder = HERE / "0bb0360"
    samples = nplm_tui.load(folder / "names.safetensors").generate(seed=1, samples=12).samples
    then = json.loads((folder / "recorded.json").read_text())["names"]
    assert [[each.text, each.seen] for each in samples] == then
