import numpy as np
import pytest

from nplm_tui.core.words import word_list


@pytest.mark.parametrize("words", [["one"], ["café", "ice cream", "東京", "a", "U.S."]])
def test_it_reads_as_the_list_that_it_was_made_from(words, monkeypatch):
    monkeypatch.setattr(word_list, "SLICE", 2)
    packed = word_list.WordList("\n".join(words).encode())
    assert list(packed) == [packed[place] for place in np.arange(len(packed))] == words
    assert (packed[-1], packed[1:4]) == (words[-1], words[1:4])
    with pytest.raises(IndexError):
        packed[len(words)]
