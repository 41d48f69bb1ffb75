"""The fast path gives the gradients of the plain one."""

from itertools import islice

import numpy as np
import pytest
import torch
from torch.nn.functional import cross_entropy

from nplm_tui.core.text.tokenizer import PAD, PARAGRAPH
from nplm_tui.training.batches import Batches, NextWords, SkipGrams
from nplm_tui.training.hardware import Hardware
from nplm_tui.training.losses import STUTTER_MARGIN, Losses, Negatives
from nplm_tui.training.network import TorchNetwork
from nplm_tui.training.recipe import Recipe
from tests.core.network.equation import the_x
from tests.support import SHAPES, random_network

EVERY_TOKEN = Negatives.by_frequency(np.arange(12), 12)


def gradients(shape, loss_of):
    network = TorchNetwork(shape, random_network(shape).weights)
    for weight in network.values():
        weight.grad = torch.zeros_like(weight)
    loss = loss_of(network)
    loss.backward()
    return [
        loss.item(),
        *torch.cat([weight.grad.flatten() for weight in network.values()]).tolist(),
    ]


@pytest.mark.parametrize("shape", SHAPES, ids=str)
@pytest.mark.parametrize(("dtype", "tolerance"), [(torch.float32, 1e-5), (torch.bfloat16, 0.03)])
def test_with_every_token_drawn_the_sampled_softmax_is_the_exact_one(shape, dtype, tolerance):
    rng = np.random.default_rng(0)
    recipe = Recipe(**vars(shape), batch=256, stutter=0.5)
    examples = NextWords(rng.integers(12, size=500), 12, recipe).take(
        0, 40 // recipe.run_length, rng
    )
    assert examples.is_stutter.any()

    def plainly(net):
        y, made_up = net.logits(examples.inputs).tensor_split([40])
        again = made_up.softmax(1)[range(len(made_up)), examples.stuttered][examples.is_stutter]
        return (
            cross_entropy(y, torch.tensor(examples.target))
            + (np.exp(STUTTER_MARGIN) * again / (1 - again)).log1p().sum() / 40
        )

    fast = gradients(
        shape, lambda net: sum(Losses(net, dtype, (0, 0)).next_word(examples, EVERY_TOKEN, rng))
    )
    plain = gradients(shape, plainly)
    assert fast == pytest.approx(plain, abs=tolerance)


def test_a_frozen_hidden_layer_gives_the_same_values():
    network = TorchNetwork(SHAPES[0], random_network(SHAPES[0]).weights)
    x = torch.linspace(-2, 2, 24).view(2, 12)
    expected = (1 + torch.tanh(network["d"] + x @ network["H"].T)) / 2
    network["H"].requires_grad = False
    assert torch.allclose(network.hidden(x), expected, atol=1e-6)


def test_the_company_loss_is_a_softmax_over_dot_products():
    rng = np.random.default_rng(0)
    tokens, near = rng.integers(12, size=(2, 5)), (rng.random((2, 5, 5)) < 0.5).astype(np.float32)
    keep = rng.uniform(0.1, 1, 12)

    def plain(net):
        group, centre, other = np.nonzero(near)
        y = net["C"][tokens[group, centre]] @ net["A"] @ net["C"].T + net["b_company"]
        return cross_entropy(y + torch.tensor(keep).log(), torch.tensor(tokens[group, other]))

    fast = gradients(
        SHAPES[0],
        lambda net: Losses(net, torch.float32, (0, 0)).skip_gram(
            tokens, near, keep, EVERY_TOKEN, rng
        ),
    )
    assert fast == pytest.approx(gradients(SHAPES[0], plain), abs=1e-5)


def test_with_few_tokens_drawn_the_sampled_softmax_is_still_near_the_exact_one():
    shape, rng = SHAPES[0], np.random.default_rng(0)
    network = TorchNetwork(shape, random_network(shape, 400).weights)
    recipe, stream = Recipe(**vars(shape)), rng.integers(3, 400, 999)
    examples = NextWords(stream, 400, recipe).take(0, 300, rng)
    negatives, losses = (
        Negatives.by_frequency(np.arange(400) + 100, 200),
        Losses(network, torch.float32, (0, 0)),
    )
    sampled = np.mean([losses.next_word(examples, negatives, rng)[0].item() for _ in range(30)])
    # The right token's score is corrected too, so the exact loss is higher by its -log chance.
    exact = cross_entropy(network.logits(examples.inputs), torch.tensor(examples.target)).item()
    assert sampled - np.log(negatives.chance[examples.target]).mean() == pytest.approx(
        exact, abs=0.03
    )


def test_a_right_token_that_was_not_drawn_joins_those_that_were():
    shape, rng = SHAPES[0], np.random.default_rng(0)
    network = TorchNetwork(shape, random_network(shape).weights)
    examples = NextWords(np.full(99, 11), 12, Recipe(**vars(shape))).take(0, 9, rng)
    negatives = Negatives.by_frequency(np.arange(12, 0, -1), 3)
    tokens = [11, *negatives.draw(np.random.default_rng(2))]
    assert len(set(tokens)) == 4
    y = network.logits(examples.inputs)[:, tokens] - torch.tensor(negatives.chance[tokens]).log()
    losses = Losses(network, torch.float32, (0, 0))
    sampled, _ = losses.next_word(examples, negatives, np.random.default_rng(2))
    assert sampled.item() == pytest.approx(-y.log_softmax(1)[:, 0].mean().item(), abs=1e-5)


def test_negatives_and_subsampling_follow_word2vec():
    chance = Negatives.by_frequency(np.array([1600] + [100] * 99), 5).chance
    assert chance[0] / chance[1] == pytest.approx(16**0.75, rel=0.01)
    keep = SkipGrams(np.zeros(1_000_000), np.array([10_000, 400, 50])).keep
    assert keep == pytest.approx([0.1, 0.5, 1], rel=0.01)


def test_negatives_are_distinct_and_drawn_with_their_chance():
    negatives = Negatives.by_frequency(10_000 // np.arange(1, 41) ** 2, 8)
    rng = np.random.default_rng(0)
    draws = np.array([negatives.draw(rng) for _ in range(4000)])
    assert (np.diff(draws) > 0).all()
    assert np.bincount(draws.ravel(), minlength=40) / 4000 == pytest.approx(
        negatives.chance, abs=0.03
    )


@pytest.mark.parametrize("memory", [False, True])
def test_an_epoch_visits_every_position_once_with_the_text_before_it(memory):
    stream, recipe = np.arange(3, 1027), Recipe(context=2, memory=memory, fragments=0)
    stream[[200, 1023]], stream[600] = PAD, PARAGRAPH
    examples = NextWords(stream, 1027, recipe).take(
        0, 2048 // recipe.run_length, np.random.default_rng(0)
    )
    once = sorted(np.maximum(stream, PARAGRAPH))
    assert sorted(examples.target[:1024]) == sorted(examples.target[1024:]) == once
    C = np.random.default_rng(0).normal(size=(1027, 2))
    for x, target in [*zip(examples.inputs.x(C).reshape(2048, -1), examples.target, strict=True)][
        ::7
    ]:
        if target != PARAGRAPH:
            assert x == pytest.approx(the_x(C, recipe.shape, stream[: target - 3]), abs=1e-5)


def test_a_fragment_forgets_all_that_was_cut_off():
    recipe = Recipe(context=4, fragments=1)
    inputs = NextWords(np.arange(3, 999), 999, recipe).take(0, 9, np.random.default_rng(0)).inputs
    in_window = (inputs.window != PAD).sum(axis=2)
    assert (inputs.remembered.sum(axis=2) == in_window).all() and in_window.max() == 3


def test_batches_drawn_ahead_are_the_same_batches(monkeypatch):
    stream = np.random.default_rng(0).integers(3, 50, 5000)

    def drawn():
        hardware = Hardware(torch.device("cpu"), torch.float32)
        batches = Batches(stream, np.bincount(stream), Recipe(batch=64), hardware)
        steps = islice(batches.starting_at(7), 9)
        return [(part.examples.inputs.window.tolist(), part.pairs[0].tolist()) for [part] in steps]

    in_turn = drawn()
    monkeypatch.setattr(Hardware, "spare_cores", 3)
    assert drawn() == in_turn and in_turn[0] != in_turn[1]


def test_company_pairs_are_near_and_in_one_paragraph():
    stream = np.arange(20_000)
    stream[::50] = PARAGRAPH
    tokens, near = SkipGrams(stream, np.bincount(stream)).take(512, np.random.default_rng(0))
    group, i, j = np.nonzero(near)
    one, other = tokens[group, i], tokens[group, j]
    assert set(np.abs(one - other)) == set(range(1, 9)) and (one // 50 == other // 50).all()
