"""A text's score, against the equation worked out a token at a time."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from nplm_tui.core.predict.scoring import log_probabilities, score
from nplm_tui.core.text.tokenizer import PARAGRAPH, WholeWordTokenizer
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


@pytest.mark.parametrize("shift", [-200, 200])
def test_scores_too_far_from_zero_for_exp_give_the_same_probabilities(shift):
    tokens, shifted = [3, 4, 5, 6], replace(NETWORK, b=NETWORK.b + shift)
    found = log_probabilities(shifted, np.array(tokens), np.arange(4))
    assert -found == pytest.approx(nats(NETWORK, tokens), abs=1e-3)
