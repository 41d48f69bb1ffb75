from string import ascii_lowercase

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import OSA

from nplm_tui.core.text.slips import LONG, SLICE, SpellingIndex

spellings = st.text("abB é語", min_size=1, max_size=LONG + 3)


@given(st.lists(spellings, max_size=40), spellings, st.integers(0, LONG), spellings)
def test_it_finds_what_comparing_with_every_word_would(words, typed, cut, slip):
    words = [*words, typed, typed[:cut] + slip[:2] + typed[cut + 2 :], typed[1:] + slip[0]]
    slips = [OSA.distance(typed.casefold(), word) for word in words]
    expected = [(n, place) for place, n in enumerate(slips) if n <= 1 + (len(typed) >= LONG)]
    assert SpellingIndex(words).close_to(typed) == expected


@pytest.mark.parametrize("length", [30, 32, 33, 60])
def test_a_very_long_word_is_found_too(length):
    word = (ascii_lowercase * 3)[:length]
    assert SpellingIndex([word[2:], "éß" + word, word[3:]]).close_to(word) == [(2, 0), (2, 1)]


def test_places_count_on_across_slices():
    assert SpellingIndex(["other"] * 2 * SLICE + ["bank"]).close_to("Bnak") == [(1, 2 * SLICE)]
    assert SpellingIndex([]).close_to("bank") == []
