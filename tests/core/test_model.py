"""The network, its explanations and its gradient, against the equation and against PyTorch."""

import numpy as np
import pytest
import torch

from nplm_tui.core.network.explanation import Paths, explain, logits_through
from nplm_tui.core.network.gradient import gradient, teach
from nplm_tui.core.network.toy import KINDS, STEPS, WITHHELD, Toy
from nplm_tui.core.predict.distribution import softmax
from nplm_tui.core.predict.scoring import log_probabilities
from nplm_tui.core.text.tokenizer import PAD, Tokenizer
from nplm_tui.training.network import TorchNetwork
from tests.support import SHAPES, random_network

WINDOW = np.array([4, 7, 4])
TOKENIZER = Tokenizer(list("abcdefghi"))
every_shape = pytest.mark.parametrize("shape", SHAPES, ids=str)


def the_equation(w, shape, window, cat=np.concatenate, tanh=np.tanh):
    """y = b + Wx + U tanh(d + Hx), with U and W written out."""
    x = cat([w["C"][token] for token in reversed(window.tolist())])
    U = w["C"] @ w["P_U"] if shape.tied else w["UW"][:, : shape.hidden]
    y = w["b"] + U @ tanh(w["d"] + w["H"] @ x)
    if shape.direct:
        W = w["C"] @ w["P_W"] if shape.tied else w["UW"][:, shape.hidden :]
        y = y + W @ x
    return y


@every_shape
def test_numpy_pytorch_and_the_equation_agree(shape):
    in_torch = TorchNetwork(shape, random_network(shape).weights)
    network = in_torch.to_numpy()
    expected = softmax(the_equation(network.weights, shape, WINDOW))
    assert softmax(network.logits(WINDOW)) == pytest.approx(expected, abs=1e-6)
    assert in_torch.logits(torch.tensor(WINDOW)).softmax(-1).tolist() == pytest.approx(
        expected, abs=1e-6
    )
    again = TorchNetwork(shape, network.weights).to_numpy()
    assert softmax(again.logits(WINDOW)) == pytest.approx(expected, abs=1e-6)


@every_shape
def test_batched_scoring_is_the_exact_softmax(shape):
    network = random_network(shape, vocabulary=2500)
    rng = np.random.default_rng(0)
    windows, tokens = rng.integers(2500, size=(1100, 3)), rng.integers(2500, size=1100)
    expected = np.log(softmax(network.logits(windows))[np.arange(1100), tokens])
    assert log_probabilities(network, windows, tokens) == pytest.approx(expected, abs=1e-4)


@every_shape
@pytest.mark.parametrize(
    "paths",
    [Paths(), Paths(bias=False), Paths(direct=False), Paths(hidden=False), Paths(tanh=False)],
)
def test_the_terms_of_a_score_sum_to_it(shape, paths):
    network = random_network(shape)
    result = explain(network, TOKENIZER, WINDOW, 5, paths)
    assert result.logit == pytest.approx(logits_through(network, WINDOW, paths)[5], abs=1e-5)
    assert result.bias + result.direct + result.hidden == result.logit
    assert sum(each.direct for each in result.context) == pytest.approx(result.direct)


def test_each_context_word_is_credited_with_its_own_part():
    network = random_network(SHAPES[0])
    whole, blanked = (
        explain(network, TOKENIZER, window, 5, Paths())
        for window in (WINDOW, np.array([PAD, 7, 4]))
    )
    assert whole.context[0].blanked == pytest.approx(blanked.hidden - whole.hidden, abs=1e-6)
    assert [each.direct for each in whole.context[1:]] == [
        each.direct for each in blanked.context[1:]
    ]
    assert whole.context[0].direct != blanked.context[0].direct


def test_a_straight_line_in_place_of_tanh():
    network = random_network(SHAPES[0])
    expected = the_equation(network.weights, network.shape, WINDOW, tanh=lambda z: z)
    assert logits_through(network, WINDOW, Paths(tanh=False)) == pytest.approx(expected, abs=1e-5)


@every_shape
def test_the_gradient_and_the_step_match_autograd(shape):
    network = random_network(shape)
    before = {name: weight.copy() for name, weight in network.weights.items()}
    leaves = {name: torch.tensor(weight, requires_grad=True) for name, weight in before.items()}
    loss = -the_equation(leaves, shape, WINDOW, torch.cat, torch.tanh).log_softmax(0)[5]
    loss.backward()

    ours = gradient(network, WINDOW[None], np.array([5]))
    taught, lesson = teach(network, WINDOW, 5)
    assert ours.loss == pytest.approx(loss.item(), abs=1e-5)
    assert lesson.loss_after < lesson.loss_before
    for name, leaf in leaves.items():
        expected = np.zeros_like(before[name]) if leaf.grad is None else leaf.grad.numpy()
        assert ours.weights.get(name, expected * 0) == pytest.approx(expected, abs=1e-5)
        if name in ("P_U", "UW") and shape.hidden > 1:  # the step keeps U's row sums
            expected[:, : shape.hidden] -= expected[:, : shape.hidden].mean(axis=1, keepdims=True)
        assert taught.weights[name] == pytest.approx(
            before[name] - lesson.rate * expected, abs=1e-5
        )
        assert np.array_equal(network.weights[name], before[name])


def test_with_a_free_table_only_the_windows_rows_of_c_move():
    network = random_network(SHAPES[4])
    taught, lesson = teach(network, WINDOW, 5)
    moved = np.linalg.norm(taught.C - network.C, axis=1)
    assert {token: moved[token] for token in np.flatnonzero(moved)} == pytest.approx(
        lesson.as_inputs, abs=1e-6
    )
    assert np.linalg.norm(taught.E - network.E, axis=1) == pytest.approx(
        lesson.as_outputs, abs=1e-6
    )


@pytest.mark.parametrize("seed", range(3))
def test_the_toy_sorts_its_words_and_accepts_the_withheld_sentence(seed):
    toy = Toy(seed)
    toy.learn(STEPS)
    end = toy.snapshot()
    assert WITHHELD not in toy.sentences
    assert end.withheld > 0.5 * end.typical > 1000 * end.scrambled
    for kind in ("animal", "verb", "place"):
        for word in KINDS[kind]:
            others = (other for other in end.points if other != word)
            assert (
                min(
                    others,
                    key=lambda other: np.hypot(*np.subtract(end.points[other], end.points[word])),
                )
                in KINDS[kind]
            )
