"""The state alone, with no screen."""

import pytest

from nplm_tui.core.predict.sampling import RAW, Sampling
from nplm_tui.errors import MissingPartError
from nplm_tui.files.saved_work import Work
from nplm_tui.tui.state.draft import Draft
from nplm_tui.tui.state.state import ENGLISH_EXAMPLE, State


@pytest.fixture
def state(tiny):
    return State.opening(tiny, 1, "The cat", RAW)


def test_work_is_restored_whole(state):
    work = Work("The hen", Sampling(top_k=3, mix=0.5), 7, ("cat", "dog"), ("The fox",))
    assert state.with_work(work).work == work and state.text == "The cat"


def test_a_model_without_counts_drops_the_mix_and_refuses_another(bare):
    state = State.opening(bare).with_work(Work("The hen", Sampling(top_k=3, mix=0.5), 7))
    assert state.sampling == Sampling(top_k=3)
    with pytest.raises(MissingPartError):
        state.with_sampling(Sampling(mix=0.5))


def test_a_style_leaves_the_mix_as_it_is(state):
    mixed = state.with_sampling(Sampling(mix=0.5)).with_preset("faithful")
    assert (mixed.preset, mixed.mix_note) == ("faithful", " + 50% n-gram")
    assert mixed.with_preset("raw").sampling == Sampling(mix=0.5)


def test_typing_elsewhere_is_undone_by_itself(state):
    state = state.with_text("a ")
    for text in ("a c", "a ca", "a cat", "Sa cat", "Soa cat"):
        state = state.typed(text)
    assert (state.undone().text, state.undone().undone().text) == ("a cat", "a ")


def test_undo_takes_back_a_word_of_typing_at_a_time(state):
    for letter in " is here":
        state = state.typed(state.text + letter)
    assert state.undone().text == "The cat is "


def test_a_seed_is_used_once(state):
    first = state.spending_seed()
    assert first.seed == 1 != first.spending_seed().seed


def test_editing_keeps_the_models_words_marked():
    draft = Draft("one two three", ((4, 13),))
    assert draft.edited("zero one two three").generated == ((9, 18),)
    assert draft.edited("one two and three").generated == ((4, 8), (12, 17))
    assert draft.edited("on").generated == ()


def test_only_the_bundled_english_model_opens_on_a_fixed_example(english, tiny):
    assert State.opening(english).text == ENGLISH_EXAMPLE
    assert State.opening(tiny).text == tiny.examples.text
