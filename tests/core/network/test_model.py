"""The network, its explanations and its gradient, against the equation and against PyTorch."""

import numpy as np
import pytest
import torch

from nplm_tui.core.network import toy
from nplm_tui.core.network.explanation import Paths, attribute, explain, logits_through
from nplm_tui.core.network.inputs import read
from nplm_tui.core.network.teaching import gradient, teach, unteach
from nplm_tui.core.predict.scoring import log_probabilities
from nplm_tui.core.text.context import Context
from nplm_tui.core.text.tokenizer import PAD, PARAGRAPH, WholeWordTokenizer
from nplm_tui.training.network import TorchNetwork
from tests.core.network.equation import log_softmax, the_equation, the_scores, the_x
from tests.support import SHAPES, random_network

# Two paragraphs, with words that come again inside the window and beyond it.
TEXT = (9, 8, 6, 9, PARAGRAPH, 8, 3, 4, 7, 4)
TOKENIZER = WholeWordTokenizer(list("abcdefghi"))
every_shape = pytest.mark.parametrize("shape", SHAPES, ids=str)
every_text = pytest.mark.parametrize("text", [TEXT, TEXT[:6], TEXT[:1], ()], ids=str)


def history(shape, text=TEXT):
    return Context(text).window(shape.reach)


@every_shape
@every_text
def test_numpy_pytorch_and_the_equation_agree(shape, text):
    in_torch = TorchNetwork(shape, random_network(shape).weights)
    network, tokens = in_torch.to_numpy(), history(shape, text)
    expected = pytest.approx(log_softmax(the_equation(network.weights, shape, text)), abs=1e-5)
    assert log_softmax(network.logits(tokens)) == expected
    assert in_torch.logits(read(shape, tokens[None]))[0].log_softmax(0).tolist() == expected
    assert log_softmax(TorchNetwork(shape, network.weights).to_numpy().logits(tokens)) == expected


@pytest.mark.parametrize("shape", [SHAPES[0], SHAPES[4], *SHAPES[-2:]], ids=str)
@pytest.mark.parametrize("step", [1, 7], ids=["every position", "a few"])
def test_batched_scoring_is_the_exact_softmax(shape, step):
    network, rng = random_network(shape, vocabulary=1500), np.random.default_rng(0)
    stream = np.where(
        rng.random(1100) < 0.5, rng.integers(1, 20, 1100), rng.integers(1, 1500, 1100)
    )
    stream[[300, 310]] = PAD  # the ends of documents
    positions = np.arange(3, 1100, step)
    found = log_probabilities(network, stream, positions)
    for at, log_p in [*zip(positions, found, strict=True)][::9]:
        expected = log_softmax(the_equation(network.weights, shape, stream[:at]))
        assert log_p == pytest.approx(expected[max(stream[at], PARAGRAPH)], abs=1e-4)


@every_shape
@every_text
def test_the_terms_of_a_score_and_the_shares_of_its_words_sum_to_it(shape, text):
    network = random_network(shape)
    for paths in (Paths(), *(Paths(**{name: False}) for name in vars(Paths()))):
        result = attribute(network, history(shape, text), 5, paths)
        score, empty = (
            logits_through(network, history(shape, each), paths)[5] for each in (text, ())
        )
        assert (result.logit, result.baseline) == pytest.approx((score, empty), abs=1e-5)
        assert result.bias + result.direct + result.hidden == pytest.approx(result.logit)
        assert result.baseline + result.shares.sum() == pytest.approx(score, abs=1e-5)
    whole = explain(network, TOKENIZER, history(shape, text), 5)
    assert sum(each.direct for each in whole.context) == pytest.approx(whole.direct)
    total = whole.baseline + sum(each.share for each in whole.context)
    assert total == pytest.approx(whole.logit, abs=1e-5)


def test_a_share_is_the_integrated_gradient():
    shape = SHAPES[-2]
    network = random_network(shape)
    w = {name: torch.tensor(weight).double() for name, weight in network.weights.items()}
    x, empty, without_6 = (the_x(w["C"], shape, text, torch.cat) for text in (TEXT, (), TEXT[3:]))
    along = [(empty + t * (x - empty)).requires_grad_() for t in (np.arange(200) + 0.5) / 200]
    sum(the_scores(w, shape, each, torch.tanh)[5] for each in along).backward()
    expected = torch.stack([each.grad for each in along]).mean(0) @ (x - without_6)

    result = attribute(network, history(shape), 5, Paths())
    assert tuple(result.tokens) == TEXT
    assert result.shares[:3].tolist() == pytest.approx([0, 0, expected.item()], abs=1e-4)


def test_blanking_a_word_is_having_padding_in_its_place():
    network = random_network(SHAPES[0])
    whole, blanked = (
        explain(network, TOKENIZER, np.array(window), 5) for window in ([4, 7, 4], [PAD, 7, 4])
    )
    assert whole.context[0].blanked == pytest.approx(blanked.hidden - whole.hidden, abs=1e-6)
    assert [each.direct for each in whole.context[1:]] == [
        each.direct for each in blanked.context[1:]
    ]
    assert whole.context[0].direct != blanked.context[0].direct


def test_a_straight_line_in_place_of_tanh():
    network = random_network(SHAPES[0])
    expected = the_equation(network.weights, network.shape, TEXT, tanh=lambda z: z)
    found = logits_through(network, history(network.shape), Paths(tanh=False))
    assert found == pytest.approx(expected, abs=1e-5)


@every_shape
def test_the_gradient_and_the_step_match_autograd(shape):
    network = random_network(shape)
    before = {name: weight.copy() for name, weight in network.weights.items()}
    leaves = {name: torch.tensor(weight, requires_grad=True) for name, weight in before.items()}
    loss = -the_equation(leaves, shape, TEXT, torch.cat, torch.tanh).log_softmax(0)[5]
    loss.backward()

    ours = gradient(network, history(shape)[None], np.array([5]))
    taught, step = teach(network, history(shape), 5)
    assert ours.loss == pytest.approx(loss.item(), abs=1e-5)
    assert step.loss_after < step.loss_before
    for name, leaf in leaves.items():
        expected = np.zeros_like(before[name]) if leaf.grad is None else leaf.grad.numpy()
        assert ours.weights.get(name, expected * 0) == pytest.approx(expected, abs=1e-5)
        if name in ("P_U", "UW") and shape.hidden > 1:  # the step keeps U's row sums
            expected[:, : shape.hidden] -= expected[:, : shape.hidden].mean(axis=1, keepdims=True)
        assert taught.weights[name] == pytest.approx(before[name] - step.rate * expected, abs=1e-5)
        assert np.array_equal(network.weights[name], before[name])


@pytest.mark.parametrize(("push", "is_likely"), [(-5, False), (3, True)])
def test_a_step_aims_at_one_nat_or_half_the_loss(push, is_likely):
    network = random_network(SHAPES[0])
    network.b[5] += push
    taught, step = teach(network, history(network.shape), 5)
    assert (step.loss_before < 2) == is_likely
    # To first order the loss falls by the gradient times the move, and that is move² / rate.
    moves = (taught.weights[name] - weight for name, weight in network.weights.items())
    fall = sum(np.square(move).sum() for move in moves) / step.rate
    assert fall == pytest.approx(step.loss_before / 2 if is_likely else 1, rel=1e-3)


@every_shape
@pytest.mark.parametrize("target", [5, TEXT[-1]], ids=["new", "in sight"])
def test_the_rate_follows_from_the_whole_gradient(shape, target):
    network = random_network(shape)
    network.b[target] -= 5
    _, step = teach(network, history(shape), target)
    slope_squared = sum(np.square(slope).sum() for slope in step.gradient.weights.values())
    assert step.rate == pytest.approx(min(1 / slope_squared, 1), rel=1e-4)


@every_shape
def test_the_gradient_of_a_batch_is_the_mean_of_its_examples(shape):
    network, targets = random_network(shape), np.array([5, 9])
    histories = np.array([history(shape), history(shape, TEXT[:6])])
    one, other = (gradient(network, histories[[i]], targets[[i]]).weights for i in (0, 1))
    for name, both in gradient(network, histories, targets).weights.items():
        assert both == pytest.approx((one[name] + other[name]) / 2, abs=1e-5)


@pytest.mark.parametrize(("shape", "seen"), [(SHAPES[4], TEXT[-3:]), (SHAPES[-1], TEXT)], ids=str)
def test_with_a_free_table_only_the_rows_in_sight_move(shape, seen):
    network = random_network(shape)
    taught, _ = teach(network, history(shape), 5)
    moved = np.linalg.norm(taught.C - network.C, axis=1)
    assert set(np.flatnonzero(moved)) == set(seen)


@every_shape
def test_a_step_can_be_taken_back(shape):
    network = random_network(shape)
    restored = unteach(*teach(network, history(shape), 5))
    for name, weight in network.weights.items():
        assert restored.weights[name] == pytest.approx(weight, abs=1e-6)


@pytest.mark.parametrize("seed", range(3))
def test_the_toy_sorts_its_words_and_accepts_the_withheld_sentence(seed):
    end = toy.Toy.random(seed).trained(toy.STEPS)
    assert toy.WITHHELD not in toy.SENTENCES
    typical = end.probability(*toy.TYPICAL)
    assert end.probability(toy.WITHHELD) > 0.5 * typical > 1000 * end.probability(toy.SCRAMBLED)
    for kind in ("animal", "verb", "place"):
        for word in toy.KINDS[kind]:
            distances = {w: np.hypot(*(at - end.points[word])) for w, at in end.points.items()}
            assert sorted(distances, key=distances.get)[1] in toy.KINDS[kind]


def test_one_sentence_moves_just_its_own_words_and_becomes_likelier():
    start = toy.Toy.random(0)
    end = start.after_one_sentence()
    words = [guess.word for guess in end.last.guesses[:-1]]
    moved = {w: at - start.points[w] for w, at in end.points.items() if any(at != start.points[w])}
    assert moved.keys() == end.last.moves.keys() == set(words)
    assert all(moved[word] == pytest.approx(end.last.moves[word]) for word in words)
    before = start.probability(" ".join(words))
    assert np.prod([guess.chance for guess in end.last.guesses]) == pytest.approx(before)
    assert end.probability(" ".join(words)) > before
