"""A step's parts, each against PyTorch's own or a worked example."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from nplm_tui.training.hardware import Hardware
from nplm_tui.training.kernels import dropout
from nplm_tui.training.network import H_GAIN, TorchNetwork, untrained
from nplm_tui.training.optimizer import Optimizer, schedule
from nplm_tui.training.recipe import Recipe
from nplm_tui.training.trainer import Trainer
from tests.support import SHAPES, random_network

SHAPE = SHAPES[0]
RECIPE = Recipe(**vars(SHAPE), rate=0.02, decay=2, table_rate=0.05, table_decay=3, batch=256)


@pytest.mark.parametrize("share", [0.1, 0.35, 0.9])
def test_dropout_drops_its_share_and_keeps_the_mean(share):
    dropped = dropout(torch.ones(500, 1000), share, np.random.default_rng(0))
    assert (dropped == 0).float().mean().item() == pytest.approx(share, abs=0.005)
    assert dropped.mean().item() == pytest.approx(1, abs=0.015)


def test_the_optimizer_matches_pytorchs_muon_and_adamw():
    recipe = replace(RECIPE, table_momentum=0.5, table_epsilon=0.3)
    ours, theirs = (TorchNetwork(SHAPE, random_network(SHAPE).weights) for _ in range(2))

    def group(names, lr, decay):
        return {"params": [theirs[name] for name in names], "lr": lr / 2, "weight_decay": decay}

    matrices = [group(["H"], 0.02 * H_GAIN, 2 / H_GAIN), group(["P_U", "P_W", "A"], 0.02, 2)]
    rest = [group(["C"], 0.05, 3), group(["b", "d", "b_company"], 0.05, 0)]
    muon = torch.optim.Muon(matrices, adjust_lr_fn="match_rms_adamw")
    adamw = torch.optim.AdamW(rest, betas=(0.5, 0.99), eps=0.3)
    optimizer = Optimizer(ours, recipe, torch.float32)
    torch.manual_seed(0)
    for _ in range(5):
        for name, weight in ours.items():
            weight.grad = torch.randn_like(weight)
            theirs[name].grad = weight.grad.clone()
        optimizer.step(share=0.5)
        muon.step()
        adamw.step()
    for name, weight in ours.items():
        tolerance = 1e-3 if name in ("H", "P_U", "P_W", "A") else 1e-6  # its Muon is in bfloat16
        assert torch.allclose(weight, theirs[name], atol=tolerance), name
        assert not weight.grad.any()


def test_the_rate_warms_up_and_then_falls_in_a_straight_line():
    shares = [schedule(step, 100) for step in (0, 2, 5, 50, 100)]
    assert shares == pytest.approx([1 / 6, 0.5 * 0.98, 0.95, 0.5, 0])
    assert schedule(200, 100_000) == pytest.approx(0.998)
    assert schedule(100, 100, last=0.25) == pytest.approx(0.25)


def trainer(**changes):
    stream, hardware = np.arange(3000) % 9 + 3, Hardware(torch.device("cpu"), torch.float32)
    recipe = replace(RECIPE, **changes)
    return Trainer(random_network(SHAPE), stream, np.bincount(stream), recipe, 10, hardware)


def first_gradient(monkeypatch, **changes):
    monkeypatch.setattr(Optimizer, "step", lambda *_: None)
    (stepped := trainer(**changes)).step()
    return {name: weight.grad for name, weight in stepped.network.items()}


def test_the_trainer_follows_the_schedule(monkeypatch):
    shares, stepped = [], trainer(averaging=0.25)
    monkeypatch.setattr(Optimizer, "step", lambda _, share: shares.append(share))
    for _ in range(10):
        stepped.step()
    assert shares == [schedule(step, 10, last=0.25) for step in range(10)]


def test_the_running_mean_leans_to_the_last_share_of_the_steps():
    stepped = trainer(averaging=0.5)
    biases = [stepped.step() and stepped.network["b"].detach().clone() for _ in range(4)]
    expected = (biases[1] + 2 * biases[2] + 3 * biases[3]) / 6
    assert torch.allclose(stepped.result["b"], expected, atol=1e-6)


def test_an_untrained_network_starts_from_how_common_each_token_is():
    counts = np.arange(1, 13) * 1000
    assert np.exp(untrained(SHAPE, counts, 0).b) == pytest.approx(counts / counts.sum(), rel=1e-3)


def test_microbatches_add_up_to_the_whole_batch(monkeypatch):
    whole = first_gradient(monkeypatch, fragments=0)
    monkeypatch.setattr(Hardware, "microbatch", 100)
    assert torch.allclose(first_gradient(monkeypatch, fragments=0)["H"], whole["H"], atol=1e-6)


def test_the_skip_gram_loss_has_its_weight(monkeypatch):
    one, three = (first_gradient(monkeypatch, company_weight=w)["A"] for w in (1, 3))
    assert one.any() and torch.allclose(three, 3 * one, atol=1e-6)


def test_each_dropout_falls_on_its_own_layer(monkeypatch):
    calls = []

    def recorded(values, share, rng):
        calls.append((values.shape[1], share))
        return values

    monkeypatch.setattr("nplm_tui.training.losses.dropout", recorded)
    trainer(dropout=0.3, hidden_dropout=0.1).step()
    assert calls == [(SHAPE.context * SHAPE.embedding, 0.3), (SHAPE.hidden, 0.1)]
