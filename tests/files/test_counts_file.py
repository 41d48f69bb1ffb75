import numpy as np
import pytest

from nplm_tui.core.text import seen
from nplm_tui.core.trigram import count_trigrams
from nplm_tui.files import companions


@pytest.mark.parametrize("V", [20, 46_341])  # the larger needs more than 32 bits for a pair
def test_counts_that_are_read_again_give_the_same_probabilities(V, tiny, tmp_path):
    stream = V - 1 - np.random.default_rng(0).integers(6, size=300)
    written, path = count_trigrams(stream, V), tmp_path / "counts"
    companions.write_counts(path, written, seen.NOTHING, tiny.stored)
    read = companions.read_counts(path, tiny.stored)

    assert read.bigrams.tolist() == written.bigrams.tolist()
    assert read.trigrams.tolist() == written.trigrams.tolist()
    window, tokens = np.array([V - 1, V - 1]), np.arange(V - 8, V)
    expected = written.probabilities(window)[tokens]
    assert read.probabilities(window)[tokens] == pytest.approx(expected)
    assert read.probabilities_of(np.tile(window, (8, 1)), tokens) == pytest.approx(expected)
