"""A text's score, against the equation worked out a token at a time."""

import math
from dataclasses import replace
from pathlib import Path
from threading import Barrier

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

from nplm_tui.core.predict.scoring import in_batches, log_probabilities, score
from nplm_tui.core.text.tokenizer import PARAGRAPH, WholeWordTokenizer
from nplm_tui.core.trigram import count_trigrams
from nplm_tui.files.model_file import StoredModel
from nplm_tui.language_model import LanguageModel
from tests.core.network.equation import log_softmax, the_equation
from tests.support import SHAPES, random_network

TOKENIZER = WholeWordTokenizer(["café", *"abcdefgh"])
NETWORK = random_network(SHAPES[-2], len(TOKENIZER))  # with a memory
PREDICTOR = LanguageModel(StoredModel(NETWORK, TOKENIZER, np.ones(12, int)), Path("x")).predictor


def nats(network, tokens):
    return [
        -log_softmax(the_equation(network.weights, network.shape, tokens[:place]))[token]
        for place, token in enumerate(tokens)
    ]


@pytest.mark.parametrize("piece", [7, 1000])
def test_an_unknown_word_is_spelled_out_in_the_bits_but_not_in_the_perplexity(piece, monkeypatch):
    monkeypatch.setattr("nplm_tui.core.predict.scoring.PIECE", piece)
    paragraphs = ["a café b c d e f g", "h naïve a b"]
    tokens = [token for each in paragraphs for token in (*TOKENIZER.encode(each), PARAGRAPH)]
    total = sum(nats(NETWORK, tokens))

    result = score(PREDICTOR, [paragraphs], mix=0)
    assert (result.tokens, result.bytes, result.unknown) == (14, 33, 1)  # é and ï take two bytes
    assert result.perplexity == pytest.approx(math.exp(total / 14), rel=1e-5)
    assert result.bits_per_byte == pytest.approx((total / math.log(2) + 8 * 7) / 33, rel=1e-5)


def test_a_mixture_adds_probabilities_and_not_their_logs():
    tokens = [*TOKENIZER.encode("a b c a b d"), PARAGRAPH]
    trigram = count_trigrams(np.array(tokens), len(TOKENIZER))
    padded = np.array([PARAGRAPH, PARAGRAPH, *tokens])
    counted = [trigram.probabilities(padded[: at + 2])[token] for at, token in enumerate(tokens)]
    mixed = 0.75 * np.exp(-np.array(nats(NETWORK, tokens))) + 0.25 * np.array(counted)

    result = score(replace(PREDICTOR, trigram=lambda: trigram), [["a b c a b d"]], mix=0.25)
    assert result.perplexity == pytest.approx(np.exp(-np.log(mixed).mean()), rel=1e-5)


@pytest.mark.parametrize("shift", [-200, 200])
def test_scores_too_far_from_zero_for_exp_give_the_same_probabilities(shift):
    tokens, shifted = [3, 4, 5, 6], replace(NETWORK, b=NETWORK.b + shift)
    found = log_probabilities(shifted, np.array(tokens), np.arange(4))
    assert -found == pytest.approx(nats(NETWORK, tokens), abs=1e-3)


@pytest.mark.parametrize("cores", [1, 2])
@pytest.mark.parametrize("count", [0, 1, 10, 11, 51])
def test_batches_are_even_and_their_results_stay_in_order(cores, count):
    sizes = []
    with threadpool_limits(cores, user_api="blas"):
        halves = in_batches(lambda some: sizes.append(len(some)) or some / 2, np.arange(count), 10)
    assert halves.tolist() == [each / 2 for each in range(count)]
    assert all(0 < size <= min(10, min(sizes) + 1) for size in sizes)


def test_a_blas_that_cannot_be_seen_still_gets_several_threads(monkeypatch):
    monkeypatch.setattr("threadpoolctl.ThreadpoolController._load_libraries", lambda self: None)
    monkeypatch.setattr("os.cpu_count", lambda: 2)
    both_at_work = Barrier(2, timeout=60)

    def work(some):
        both_at_work.wait()
        return some

    assert in_batches(work, np.arange(20), 10).tolist() == list(range(20))
