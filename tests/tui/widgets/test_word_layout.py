from nplm_tui.tui.widgets.word_layout import lay_out, styled, word_at

ADDITIONS = ["The", " cat", "'s", " 人生", ".", "\n", " It", " \x1b", " is", " walking", " home"]


def shown(lines):
    return [styled(words, lambda _: "").plain for words in lines]


def test_words_wrap_by_cells_and_a_paragraph_ends_its_line():
    lines = lay_out(ADDITIONS, 1, width=12, height=9, below=9)
    assert shown(lines) == ["The [cat]'s", "人生.¶", "It ␛ is", "walking home"]
    assert [word_at(lines[1], column) for column in (0, 3, 4, 11)] == [3, 3, 4, 5]


def test_the_lines_in_sight_follow_the_chosen_word():
    assert shown(lay_out(ADDITIONS, 6, width=12, height=2)) == ["人生.¶", "[It] ␛ is"]
    assert shown(lay_out(ADDITIONS, 6, width=12, height=2, below=1)) == [
        "[It] ␛ is",
        "walking home",
    ]


def test_what_touches_a_word_goes_down_with_it_unless_it_fills_the_line():
    additions = ["I", " saw", " the", " ze", "bra", ",", " too"]
    assert shown(lay_out(additions, 0, width=17, height=9, below=9)) == [
        "[I] saw the",
        "zebra, too",
    ]
    assert shown(lay_out(additions, 3, width=17, height=1)) == ["[ze]bra, too"]
    assert shown(lay_out([*"abcdefg"], 0, width=5, height=9, below=9)) == ["[a]bc", "defg"]
