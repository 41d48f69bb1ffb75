import numpy as np
import pytest
from textual.geometry import Size

from nplm_tui.core.words.neighbors import WordVectors
from nplm_tui.core.words.vectors import unit
from nplm_tui.tui.state.state import State
from nplm_tui.tui.views.neighbors import QUERY, NeighborsView
from tests.tui.driving import using


def drawn(state, room=(76, 17), **fields):
    for name, text in fields.items():
        state = state.with_field(name, text)
    picture = NeighborsView.draw(state, NeighborsView.own_in(state), Size(*room))
    return picture, [line.plain for line in picture.lines]


async def test_the_cursor_walks_to_a_neighbour_and_back(tiny):
    first, second = tiny.neighbors("cat", 2).neighbors
    async with using(tiny) as user:
        await user.open("neighbors", query="cat")
        assert f"{first.cosine:.2f}" in user.line_with(f"▸ {first.word} ")
        assert "◆cat" in user.screen and "Often seen with" in user.screen
        await user.press("down", "enter")
        assert f"Near “{second.word}”" in user.screen
        await user.press("left", "equals_sign")
        assert user.state[QUERY] == "cat" and f"◆ {first.word}" in user.screen


async def test_letters_always_start_a_new_search(tiny):
    async with using(tiny) as user:
        await user.open("neighbors")
        await user.pilot.click(offset=(50, 2))
        await user.press(*"human")
        assert "Near “human”" in user.screen
        await user.press("enter", "ctrl+l", *"man, cat")
        assert user.view.picture.title == "man, cat"
        await user.press("enter", "m")
        assert user.view.ID == "neighbors" and user.state[QUERY] == "m"


async def test_only_the_misspelt_word_changes_in_a_suggestion(tiny):
    async with using(tiny) as user:
        await user.open("neighbors", query="garde - garden + river")
        await user.press("enter")
        assert user.state[QUERY] == "garden - garden + river"


async def test_an_unknown_word_gets_a_field_for_a_sentence_to_guess_it_from(tiny):
    guess = tiny.guess("The cat is snarfling")
    async with using(tiny) as user:
        await user.open("neighbors", query="cat")
        assert "Sentence" not in user.screen
        await user.paste("snarfling")
        await user.press("tab")
        await user.paste("The cat is snarfling today.")
        row = user.line_with(f"▸ {guess.neighbors[0].word} ")
        assert "A guess at “snarfling”" in user.screen and guess.stand_ins[0].token in row
        await user.press("enter", "enter")
        assert f"Near “{guess.neighbors[0].word}”" in user.screen and "Sentence" not in user.screen


def test_a_list_shows_each_pair_the_odd_one_out_and_what_was_left_out(tiny):
    _, lines = drawn(State.opening(tiny), query="cat, dog, zzyzx, garden")
    for one, other in (("cat", "dog"), ("cat", "garden"), ("dog", "garden")):
        [row] = [line for line in lines if f"{one}, {other} " in line]
        assert f"{tiny.similarity(one, other):.2f}" in row
    assert "no vector: zzyzx" in lines[-2] and lines[-1].startswith("Odd one out: garden")


def test_among_puts_each_word_on_the_side_of_its_pole(tiny):
    _, lines = drawn(State.opening(tiny), query="cat - garden", among="forest, dog")
    axis = lines[0]
    [dog], [forest] = ([line for line in lines if word in line] for word in ("dog", "forest"))
    assert axis.index("garden") < forest.index("●") < axis.index("┬") < dog.index("●")
    assert dog.index("●") < axis.index("cat")
    assert f"{tiny.similarity('cat - garden', 'dog'):+.2f}" in dog


def test_an_analogy_has_two_arrows_that_point_the_same_way(tiny):
    table = np.array([[3, 1, 1], [3, 1, -1], [3, -1, 1], [3, -1, -1]], np.float32)
    vectors = WordVectors(["man", "king", "woman", "queen"], unit(table))
    state = State.opening(tiny).with_vectors(vectors)
    picture, lines = drawn(state, query="man is to king as woman is to")
    assert picture.title == "king - man + woman: man is to king as woman is to queen"
    one, other = (each for each in "".join(lines) if each in "→↘↓↙←↖↑↗")
    assert one == other


def test_two_senses_have_the_same_signs_in_the_list_the_map_and_the_caption(english):
    picture, lines = drawn(State.opening(english), query="bank")
    screen = " ".join(" ".join(lines).split())
    assert all(each in screen for each in ("river ○", "○river", "cash ●", "●cash"))
    assert "river" in picture.caption.partition("●")[0]


@pytest.mark.parametrize("room", [(56, 5), (76, 12), (156, 41)])
def test_every_kind_of_answer_fits_its_room(tiny, room):
    many = ", ".join(tiny.vectors.words[:30])
    for fields in (
        {"query": "cat dog"},
        {"query": "2*cat - dog"},
        {"query": many + ", 我想去"},
        {"query": "cat - dog", "among": many},
        {"query": "cat - dog", "among": "zzyzx"},
        {"query": "cat", "among": "zzyzx"},
        {"query": "cat - dog + hen", "among": "fox"},
        {"query": "x" * 200},
        {"query": "zzyzx", "sentence": "The cat is zzyzx"},
    ):
        picture, lines = drawn(State.opening(tiny), room, **fields)
        assert max(line.rstrip().cell_length for line in picture.lines) <= room[0], fields
        assert len(lines) <= max(room[1], 12), fields
