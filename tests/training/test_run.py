import csv
import io
import json
import os
import random
import shutil
import signal
import socket
import subprocess
from functools import partial
from itertools import pairwise
from pathlib import Path
from statistics import fmean

import pytest

import nplm_tui
from nplm_tui.cli import main
from nplm_tui.core.trigram import count_tokens
from nplm_tui.files.companions import counts_path
from nplm_tui.training import loop
from nplm_tui.training.config import TrainingConfig
from nplm_tui.training.data import prepare
from nplm_tui.training.trainer import Trainer
from tests.support import ANIMALS, IS_WINDOWS, PEOPLE, PLACES, TINY, nplm, story

OUT = Path("out.safetensors")
QUICK = ["--epochs", 1, *TINY, "--precision", "float32", "--no-company"]  # 50 steps, 3 evaluations


@pytest.fixture
def train(cli, corpus):
    """A quick run, with any changes."""
    return lambda *options, text=corpus: cli("train", text, "--out", OUT, *QUICK, *options)


@pytest.fixture(scope="module")
def unbroken(corpus):
    """The file that the quick run writes."""
    out = corpus.parent / "unbroken.safetensors"
    assert main(["train", str(corpus), "--out", str(out), *map(str, QUICK)]) == 0
    return out


def at_step(monkeypatch, step, event):
    take_step = Trainer.step

    def eventful(trainer):
        if trainer.steps_done == step:
            event(trainer)
        return take_step(trainer)

    monkeypatch.setattr(Trainer, "step", eventful)


def test_json_lines_report_progress_and_the_exact_perplexity(train):
    Path("valid.txt").write_text("\n".join(story(30, seed=1)), encoding="utf-8")
    lines = list(
        map(
            json.loads,
            train(
                "--valid", "valid.txt", "--epochs", 3, "--watch", "cat", "--json"
            ).out.splitlines(),
        )
    )
    assert all({"step", "tokens_per_second", "loss"} <= line.keys() for line in lines)
    assert lines[-1]["valid_perplexity"] == pytest.approx(
        nplm_tui.load(OUT).score("valid.txt").perplexity, rel=2e-3
    )
    assert lines[-1]["valid_perplexity"] < lines[0]["valid_perplexity"] / 4
    assert lines[-1]["neighbors"]["cat"][0] in ("dog", "fox", "hen", "goat", "mouse")
    assert {path.name for path in Path().glob("out*")} == {OUT.name, counts_path(OUT).name}


def test_ctrl_c_saves_and_resuming_ends_like_an_unbroken_run(train, unbroken, monkeypatch):
    with monkeypatch.context() as patch:
        at_step(patch, 25, lambda _: signal.raise_signal(signal.SIGINT))
        assert train().status == 130
    assert nplm_tui.load(OUT).info().training["steps"] <= 26
    assert train().refuses("--resume")
    assert train("--resume", "--hidden", 9).refuses("hidden is 24")
    Path("other.txt").write_text("\n".join(story(seed=5)), encoding="utf-8")
    assert train("--resume", text="other.txt").refuses("text", "differs")
    assert train("--resume").status == 0
    assert OUT.read_bytes() == unbroken.read_bytes()


def test_after_a_crash_the_last_save_opens_and_resumes(
    train, unbroken, monkeypatch, tmp_path_factory
):
    """The files are copied in mid-run, as kill -9 would leave them."""
    crashed = tmp_path_factory.mktemp("crash") / "files"
    with monkeypatch.context() as patch:
        unnamed = shutil.ignore_patterns("tmp*")  # which Windows lists, and deletes at a kill
        at_step(patch, 25, lambda _: shutil.copytree(".", crashed, ignore=unnamed))
        train()
    shutil.copytree(crashed, ".", dirs_exist_ok=True)
    assert nplm_tui.load(OUT).info().training["steps"] <= 25
    assert train("--resume").status == 0
    assert OUT.read_bytes() == unbroken.read_bytes()


def test_after_a_full_disk_the_last_save_opens_and_resumes(train, unbroken, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        at_step(patch, 20, lambda _: patch.setattr("os.fsync", full))
        assert "No space left" in train().err.splitlines()[-1]
    assert nplm_tui.load(OUT).info().training["steps"] <= 20
    assert train("--resume").status == 0
    assert OUT.read_bytes() == unbroken.read_bytes()


@pytest.mark.parametrize("step", [25, 33], ids=["between evaluations", "just before one"])
def test_diverged_weights_never_replace_good_ones(train, unbroken, monkeypatch, step):
    with monkeypatch.context() as patch:
        at_step(patch, step, lambda trainer: trainer.network["b"].grad.fill_(float("nan")))
        outcome = train()
    assert outcome.status == 1 and "diverged" in outcome.err.splitlines()[-1]
    assert nplm_tui.load(OUT).info().training["steps"] <= 25
    assert train("--resume").status == 0
    assert OUT.read_bytes() == unbroken.read_bytes()


def test_a_run_goes_on_while_its_files_are_in_use(train, unbroken, monkeypatch):
    """Windows refuses to replace a file that another program has open."""
    replace, refusals = os.replace, iter(range(6))

    def in_use(source, target):
        if next(refusals, None) is not None:
            raise PermissionError(13, "Access is denied")
        replace(source, target)

    monkeypatch.setattr(os, "replace", in_use)
    assert train().status == 0 and next(refusals, None) is None
    assert OUT.read_bytes() == unbroken.read_bytes()
    assert counts_path(OUT).read_bytes() == counts_path(unbroken).read_bytes()


def test_a_model_file_that_stays_in_use_leaves_the_run_to_resume(train, unbroken, monkeypatch):
    replace = os.replace

    def in_use(source, target):
        if Path(target).name == OUT.name:
            raise PermissionError(13, "Access is denied")
        replace(source, target)

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", in_use)
        patch.setattr(loop, "LAST_SAVE_SECONDS", 0)
        assert "--resume" in train().err.splitlines()[-1]
    assert train("--resume").status == 0
    assert OUT.read_bytes() == unbroken.read_bytes()


def test_one_passage_is_shown_as_it_was_read(train):
    Path("posts.csv").write_text("id,text\n" + '1,"The cat,  “Tom”, sat."\n' * 9, "utf-8")
    said = train("--column", "text", text="posts.csv").err
    assert 'as it was read: The cat, "Tom", sat.\n' in said


def test_a_fine_tuning_run_resumes_to_the_same_model(train, tiny, monkeypatch):
    Path("new.txt").write_text("The king is a goat in the river.\n" * 400)
    train = partial(train, "--company", "--epochs", 3, "--batch", 512, text="new.txt")
    OUT.write_bytes(tiny.path.read_bytes())
    assert train("--init", OUT, "--force").status == 0
    unbroken = OUT.read_bytes()
    OUT.write_bytes(tiny.path.read_bytes())
    with monkeypatch.context() as patch:
        at_step(patch, 15, lambda _: signal.raise_signal(signal.SIGINT))
        assert train("--init", OUT, "--force").status == 130
    assert train("--init", OUT, "--resume").status == 0
    assert OUT.read_bytes() == unbroken


def test_training_stops_when_validation_gets_worse(cli, corpus, monkeypatch):
    figures = iter([100, 50, 40, 45, 50, 55, 40])
    monkeypatch.setattr(loop, "measure_perplexity", lambda *_: next(figures))
    last = cli("train", corpus, "--out", OUT, *TINY, "--batch", 1024, "--json").json
    assert last["step"] == pytest.approx(last["steps"] * 5 / loop.MAX_EVALUATIONS, abs=1)
    assert nplm_tui.load(OUT).info().training["steps"] == pytest.approx(
        last["steps"] * 2 / loop.MAX_EVALUATIONS, abs=1
    )


def test_an_output_that_exists_or_cannot_be_written_is_refused_first(cli, corpus):
    OUT.write_text("precious")
    assert cli("train", corpus, "--out", OUT).err.count("\n") == 1
    assert cli("train", corpus, "--out", OUT).refuses("already exists")
    assert cli("train", OUT, "--out", OUT, "--force").refuses("one of the texts")
    assert cli("train", corpus, "--out", "nowhere/model").refuses("Cannot write nowhere")
    assert OUT.read_text() == "precious"


def test_twenty_words_are_too_few(train):
    Path("few.txt").write_text("one two three four five " * 4)
    assert train(text="few.txt").refuses("20 words", "needs about 200")


def test_another_alphabet_trains_and_comes_back_out(train):
    words = ["кошка", "спит", "в", "саду", "собака", "бежит", "домой"]
    Path("text.txt").write_text(" ".join(words * 300), "utf-8")
    assert train("--epochs", 3, "--valid", "text.txt", text="text.txt").status == 0
    written = nplm_tui.load(OUT).generate("кошка", tokens=6, seed=0).text
    assert written.split() == words[1:]


def test_one_long_line_from_stdin_is_all_used(train, monkeypatch):
    line = " ".join(story(700))
    assert len(line) > 100_000
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(line.encode())))
    assert train("--epochs", 0.2, text="-").status == 0
    model = nplm_tui.load(OUT)
    assert model.info().training_tokens == len(model.tokenizer.encode(line)) + 1


def test_the_papers_shape_on_text_that_is_already_split(cli, corpus):
    options = "--shape", "paper", "--whole-words", "--min-count", 4, "--epochs", 0.2, "--batch", 64
    assert cli("train", corpus, "--out", OUT, *options).status == 0
    model = nplm_tui.load(OUT)
    assert tuple(vars(model.network.shape).values()) == (4, 30, 100, *[False] * 4)
    assert list(map(model.tokenizer.label, model.tokenizer.encode("garden. zebra"))) == [
        "garden.",
        "(rare word)",
    ]


def test_no_hidden_layer(train):
    assert train("--hidden", 0, "--no-direct").refuses("--direct")
    assert train("--hidden", 0, "--epochs", 1).status == 0
    assert nplm_tui.load(OUT).explain("The cat").hidden == 0


def test_init_takes_on_a_new_voice(cli, tiny):
    Path("new.txt").write_text("The king is a goat in the river.\n" * 200)
    assert cli("train", "new.txt", "--out", OUT, "--init", tiny.path, "--hidden", 3).refuses(
        "keeps its shape"
    )
    assert cli("train", "new.txt", "--out", OUT, "--init", tiny.path, "--batch", 128).status == 0
    model = nplm_tui.load(OUT)
    assert model.tokenizer.terms == tiny.tokenizer.terms
    assert model.score("new.txt").perplexity < tiny.score("new.txt").perplexity / 2


def test_a_set_length_from_init_is_kept_even_if_no_better_but_replaces_nothing(cli, corpus, tiny):
    Path("new.txt").write_text("The king is a goat in the river.\n" * 200)
    command = ["train", "new.txt", "--out", OUT, "--init", tiny.path, "--valid", corpus]
    command += ["--epochs", 2, "--batch", 256, "--rate", 0.05, "--table-rate", 0.05]
    assert cli(*command).status == 0
    assert nplm_tui.load(OUT).score(corpus).perplexity > tiny.score(corpus).perplexity
    OUT.write_bytes(tiny.path.read_bytes())
    assert "never improved" in cli(*command, "--force").err
    assert OUT.read_bytes() == tiny.path.read_bytes()


def test_minutes_fix_the_number_of_steps_once(cli, corpus):
    lines = cli("train", corpus, "--out", OUT, "--minutes", 0.005, *TINY, "--json").out.splitlines()
    assert {json.loads(line)["steps"] for line in lines} == {json.loads(lines[-1])["step"]}


def test_counts_are_rebuilt_without_retraining(cli, corpus, tiny):
    OUT.write_bytes(tiny.path.read_bytes())
    assert cli("train", corpus, "--out", OUT, "--counts-only").status == 0
    assert counts_path(OUT).read_bytes() == counts_path(tiny.path).read_bytes()
    assert OUT.read_bytes() == tiny.path.read_bytes()


@pytest.mark.skipif(IS_WINDOWS, reason="several processes have not been made to work on Windows")
def test_two_processes_match_one(corpus, unbroken):
    """They are started as `torchrun` would start them."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    group = os.environ | {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": str(port), "WORLD_SIZE": "2"}
    command = nplm("train", corpus, "--out", OUT, *QUICK, "--device", "cpu", "--json")
    processes = [
        subprocess.Popen(command, env=group | {"RANK": rank}, stdout=subprocess.PIPE, text=True)
        for rank in "01"
    ]
    first, second = (each.communicate(timeout=100)[0] for each in processes)
    assert '"finished"' in first and not second
    two, one = (nplm_tui.load(path).info().training for path in (OUT, unbroken))
    assert two["valid_perplexity"] == pytest.approx(one["valid_perplexity"], rel=0.03)


def test_init_counts_new_text_and_not_the_same_text_twice(cli, corpus, tiny):
    Path("new.txt").write_text("The king is a goat in the river.\n" * 200)
    for text, added in ((corpus, 0), ("new.txt", 2000)):
        assert (
            cli("train", text, "--out", OUT, "--init", tiny.path, "--force", "--batch", 2048).status
            == 0
        )
        assert nplm_tui.load(OUT).info().training_tokens == tiny.info().training_tokens + added


def test_a_weight_stresses_a_part_of_the_text_and_leaves_the_counts_true(cli, train, corpus):
    Path("part.txt").write_text("The cat is a goat.\n" * 60)
    assert train("--weight", corpus).refuses("like stories.txt=3")
    assert train("--weight", f"{corpus}=0.5", "--weight", f"{corpus}=2").refuses("two weights")
    assert train("--weight", "part.txt=2", "--valid", corpus).refuses("part.txt is not one")

    def trained(*options):
        common = [*QUICK, "--epochs", 2, "--valid", "part.txt", "--out", OUT, "--force"]
        assert cli("train", corpus, "part.txt", *common, *options).status == 0
        model = nplm_tui.load(OUT)
        chance = model.predict("The cat is", 0, ["a"]).words[0].probability
        return chance, model.info().training_tokens, model.counts("cat is", "a").orders[2].count

    (plain, *counts), (weighted, *same) = trained(), trained("--weight", "part.txt=4")
    assert weighted > plain + 0.1 and same == counts and counts[1] == 60
    assert trained("--weight", "part.txt=0.2")[0] < plain


def test_a_text_with_more_weight_is_still_held_out(corpus):
    Path("part.txt").write_text("".join(f"word{number} is a goat\n" for number in range(300)))
    files, weight = [corpus, "part.txt"], {"part.txt": 2.5}
    data = prepare(TrainingConfig.parse(files=files, weight=weight, min_count=1), print)
    words = data.tokenizer.encode(" ".join(f"word{number}" for number in range(300)))
    trained_on, held_out = (
        count_tokens(s, max(words) + 9999)[words] for s in (data.train, data.valid)
    )
    assert held_out.any() and not trained_on[held_out > 0].any()
    assert trained_on[held_out == 0].mean() == pytest.approx(2.5, abs=0.1)


def test_memory_carries_a_cue_across_a_paragraph_and_stops_at_a_document(train):
    rng = random.Random(0)
    pets = [rng.choice(["cat", "dog", "fox"]) for _ in range(300)]
    Path("pets.txt").write_text(
        "".join(f"I have a {pet} at home.\nIt is a {pet}\n\n" for pet in pets)
    )
    options = "--memory", "--documents", "blocks", "--valid", "pets.txt", "--epochs", 16
    options += "--dropout", 0, "--hidden-dropout", 0, "--rate", 0.03, "--fragments", 0
    options += "--no-company", "--stutter", 0
    reported = train(*options, "--json", text="pets.txt").json["valid_perplexity"]
    model = nplm_tui.load(OUT)
    assert model.info().memory == 128
    for pet in ("cat", "dog", "fox"):
        assert model.predict(f"I have a {pet} at home.\nIt is a", 1).candidates[0].token == pet
    by_block, by_line = (model.score("pets.txt", documents=each) for each in ("blocks", "lines"))
    assert by_block.perplexity == pytest.approx(reported, rel=2e-3)
    assert by_block.perplexity < 0.95 * by_line.perplexity


def test_stutters_teach_a_network_not_to_go_on_repeating(train):
    rng, words = random.Random(0), [*ANIMALS, *PLACES, *PEOPLE]
    lines = [f"{word} {word} {rng.choice(words)}" for word in rng.choices(words, k=1500)]
    Path("echo.txt").write_text("\n".join(f"{a} {b}" for a, b in pairwise(lines)), "utf-8")

    def chance_again(share):
        assert (
            train(
                "--memory",
                "--stutter",
                share,
                "--rate",
                0.03,
                "--epochs",
                2,
                "--force",
                text="echo.txt",
            ).status
            == 0
        )
        model = nplm_tui.load(OUT)
        return max(model.predict(f"{w} " * 5, 0, [w]).words[0].probability for w in words)

    assert chance_again(1) < 0.5 * chance_again(0)


def test_an_averaged_run_keeps_the_mean_of_its_steps_and_resumes_to_it(train, monkeypatch):
    train, biases = partial(train, "--epochs", 1, "--averaging", 1), []
    average = Trainer._average

    def watched(trainer):
        biases.append(trainer.network["b"].numpy(force=True).copy())
        average(trainer)

    with monkeypatch.context() as patch:
        patch.setattr(Trainer, "_average", watched)
        assert train().status == 0
    assert nplm_tui.load(OUT).network.b == pytest.approx(sum(biases) / len(biases), abs=0.01)
    unbroken = OUT.read_bytes()
    with monkeypatch.context() as patch:
        at_step(patch, 15, lambda _: signal.raise_signal(signal.SIGINT))
        assert train("--force").status == 130
    assert train("--resume").status == 0
    assert OUT.read_bytes() == unbroken


def test_a_memory_of_one_document_still_knows_how_a_text_starts(remembering):
    starts = remembering.predict("", words=["The", "Now", "I"]).words
    assert sum(each.probability for each in starts) > 0.3  # 0.75 in the text


def test_a_run_keeps_its_curve(train, cli, monkeypatch):
    losses, step = [], Trainer.step
    monkeypatch.setattr(Trainer, "step", lambda self: losses.append(step(self)) or losses[-1])
    reports = map(json.loads, train("--json").out.splitlines())
    seen = [(r["step"], r["valid_perplexity"]) for r in reports if r["event"] == "evaluation"]
    history = cli("info", "--model", OUT, "--json").json["history"]
    assert [(row["step"], row["valid_perplexity"]) for row in history] == seen
    means = [fmean(losses[start:end]) for (start, _), (end, _) in pairwise(seen)]
    assert [row["loss"] for row in history] == pytest.approx([losses[0], *means])

    assert cli("export", "--model", OUT, "--format", "history", "--out", "curve.csv").status == 0
    rows = csv.DictReader(Path("curve.csv").read_text().splitlines())
    assert [{key: float(value) for key, value in row.items()} for row in rows] == history
    assert cli("export", "--model", "names", "--format", "history", "--out", "b.csv").refuses(
        "no history"
    )
