"""A model and the files beside it are one thing."""

import os
import shutil
import signal
from pathlib import Path

import numpy as np
import pytest

import nplm_tui
from nplm_tui.errors import FileError
from nplm_tui.files.companions import files_of
from nplm_tui.files.container import beside
from nplm_tui.training.trainer import Trainer
from tests.support import TINY, needs_links, needs_modes

OUT = Path("out.safetensors")
LINE = "The king is a goat in the river.\n"  # ten tokens, with its end


@pytest.fixture
def train(cli, corpus):
    return lambda *options, text=corpus: cli(
        "train", text, "--out", OUT, "--epochs", 1, *TINY, *options
    )


@pytest.fixture
def stop_early(train, monkeypatch):
    def interrupted(trainer, step=Trainer.step):
        if trainer.steps_done == 20:
            signal.raise_signal(signal.SIGINT)
        return step(trainer)

    with monkeypatch.context() as patch:
        patch.setattr(Trainer, "step", interrupted)
        assert train().status == 130


@pytest.fixture(scope="module")
def child(tiny, tmp_path_factory):
    """The tokenizer of `tiny`, with the counts of another text."""
    text = tmp_path_factory.mktemp("child") / "new.txt"
    text.write_text(LINE * 200)
    return nplm_tui.train(text, init=tiny.path, epochs=1, out=text.with_name("child.safetensors"))


@needs_modes
def test_all_that_is_made_from_a_text_is_private(train, stop_early):
    ending = train("--resume").err.splitlines()[-1]
    assert "holds words of your text and can recite" in ending
    model = nplm_tui.load(OUT)
    for kind in ("word2vec", "projector", "npz"):
        model.export(kind, kind)
    model.save("copy")
    assert {path.stat().st_mode & 0o777 for path in Path().iterdir()} == {0o600}


@needs_modes
def test_only_the_bundled_models_own_exports_are_public(tiny, monkeypatch):
    monkeypatch.setattr("nplm_tui.language_model.bundled_path", lambda: tiny.path)
    Path("usual").touch()
    tiny.export("npz", "bundled")
    tiny.teach("My password is", "cat")[0].export("npz", "taught")
    assert Path("bundled").stat().st_mode == Path("usual").stat().st_mode
    assert Path("taught").stat().st_mode & 0o777 == 0o600


def test_counts_are_used_only_with_their_own_model(tiny, child):
    shutil.copy(tiny.path, OUT)
    shutil.copy(beside(child.path, "counts"), beside(OUT, "counts"))
    assert not nplm_tui.load(OUT).info().counts
    with pytest.raises(FileError, match="another model"):
        nplm_tui.load(OUT).counts("The king")


def test_a_taught_model_keeps_its_counts_and_replaces_a_model_whole(tiny, child, bare):
    child.save(OUT)
    beside(OUT, "resume").touch()
    tiny.teach("The cat is", "hiding")[0].save(OUT, force=True)
    assert nplm_tui.load(OUT).counts("king is", "a") == tiny.counts("king is", "a")
    assert not beside(OUT, "resume").exists()
    bare.save(OUT, force=True)
    assert files_of(OUT) == [OUT]


@pytest.mark.parametrize("kind", ["counts", "words", "resume"])
def test_a_companion_alone_is_asked_about(train, tiny, kind):
    beside(OUT, kind).write_text("precious")
    assert train().refuses("--force")
    with pytest.raises(FileError, match="exists"):
        tiny.save(OUT)
    with pytest.raises(FileError, match="named like"):
        tiny.save(beside(OUT, kind), force=True)


def test_two_models_never_share_their_companions(tiny, child):
    tiny.save(OUT)
    with pytest.raises(FileError, match="companion files of out"):
        child.save("out", force=True)
    Path("letters").mkdir()
    child.save("letters.safetensors")
    assert nplm_tui.load(OUT).info().counts


def test_resume_leaves_another_model_alone(train, stop_early, tiny):
    shutil.copy(tiny.path, OUT)  # the same text and tokens, but another run
    assert train("--resume").refuses("not the model of the unfinished run", "--force")
    assert OUT.read_bytes() == tiny.path.read_bytes()
    assert train("--resume", "--force").status == 0


@needs_links
def test_companions_are_found_through_a_link_and_after_a_change_of_folder(tiny, child):
    Path("far").mkdir()
    tiny.save("far/real.safetensors")
    OUT.symlink_to("far/real.safetensors")
    child.save(OUT, force=True)
    model = nplm_tui.load(OUT)
    os.chdir("far")
    assert model.counts("king is", "a").orders[2].count == 200
    assert nplm_tui.load("real.safetensors").info().counts


@pytest.mark.parametrize(("kept", "has_counts"), [(300, True), (150, True), (300, False)])
def test_init_does_not_count_again_what_the_model_has_read(train, corpus, tiny, kept, has_counts):
    tiny.save("parent")
    if not has_counts:
        beside(Path("parent"), "counts").unlink()
    own = corpus.read_text("utf-8").splitlines(keepends=True)[:kept]
    Path("more.txt").write_text("".join([*own, LINE]), "utf-8")
    assert train("--init", "parent", text="more.txt").status == 0
    added = nplm_tui.load(OUT).stored.token_counts - tiny.stored.token_counts
    assert np.repeat(range(len(added)), added).tolist() == sorted([1, *tiny.tokenizer.encode(LINE)])


def test_counts_say_when_they_are_of_the_last_text_only(cli, tiny, child):
    assert "last training text only" in cli("counts", "The", "--model", child.path).err
    assert not tiny.counts("The").last_text_only


def test_a_run_that_ends_worse_than_it_began_says_so(train, corpus, tiny):
    Path("new.txt").write_text(LINE * 200)
    outcome = train("--init", tiny.path, "--valid", corpus, "--rate", 0.05, text="new.txt")
    assert outcome.status == 0 and "ended worse than it began" in outcome.err


def test_each_row_of_an_npz_has_its_own_label(tiny):
    tiny.export("npz", "w.npz")
    with np.load("w.npz") as arrays:
        labels = arrays["tokens"].tolist()
    assert len(set(labels)) == len(tiny.tokenizer)
    assert labels.index("cat") == tiny.tokenizer.term_ids["cat"]
