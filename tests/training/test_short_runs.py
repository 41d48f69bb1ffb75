"""A few minutes with a long text go to a smaller network."""

import pytest

import nplm_tui
from nplm_tui.training import loop, recipe
from nplm_tui.training.config import TrainingConfig
from nplm_tui.training.data import prepare

BRIEF, LARGE = recipe.SHAPES["brief"], recipe.SHAPES["large"]


@pytest.fixture
def planned(corpus, monkeypatch):
    """Any text counts as long, and a step of 256 tokens takes twenty seconds."""
    monkeypatch.setattr(recipe, "MEDIUM_FROM", 100)
    monkeypatch.setattr(recipe, "LARGE_FROM", 100)
    monkeypatch.setattr(loop, "measure_perplexity", lambda *_: 100.0)
    monkeypatch.setattr(loop.Loop, "_seconds_per_step", lambda *_: 20)

    def plan(**options):
        config = TrainingConfig((corpus,), batch=256, **options)
        with loop.use_hardware("cpu") as hardware:
            return loop.Loop(config, prepare(config, print), hardware, print).trainer.recipe

    return plan


def test_the_shape_follows_the_time(planned, monkeypatch):
    assert planned(minutes=10).shape == BRIEF.shape
    assert planned(minutes=100).shape == LARGE.shape  # time for over three passes
    monkeypatch.setattr(recipe, "BRIEF_UP_TO", 5000)
    assert planned(minutes=10).shape == LARGE.shape


def test_it_never_overrules_the_user(planned, tiny):
    assert planned(epochs=0.1).shape == LARGE.shape
    assert planned(minutes=1, shape="large").shape == LARGE.shape
    sized = planned(hidden=8, minutes=1)
    assert (sized.embedding, sized.hidden, sized.rate) == (LARGE.embedding, 8, LARGE.rate)
    assert planned(minutes=1, init=tiny.path).shape == tiny.network.shape


def test_the_choice_is_announced_and_a_resumed_run_keeps_it(cli, corpus, monkeypatch):
    monkeypatch.setattr(recipe, "MEDIUM_FROM", 100)
    monkeypatch.setattr(recipe, "LARGE_FROM", 100)
    monkeypatch.setattr(loop.Loop, "_seconds_per_step", lambda *_: 10)
    command = ["train", corpus, "--out", "out.safetensors", "--minutes", 1]
    with monkeypatch.context() as stopping:
        stopping.setattr(loop.Event, "is_set", lambda _: True)
        stopped = cli(*command)
    assert stopped.status == 130 and "--shape large gives the usual one" in stopped.err
    assert cli(*command, "--resume").status == 0
    assert nplm_tui.load("out.safetensors").network.shape == BRIEF.shape
