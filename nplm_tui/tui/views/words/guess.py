"""A vector for a word that the model has never met."""

from nplm_tui.core.words.contexts import Guess
from nplm_tui.tui.state.fields import Field
from nplm_tui.tui.state.snapshot import Snapshot
from nplm_tui.tui.views.words.query import require_words
from nplm_tui.tui.widgets.drawing import (
    HEADING,
    candidate_row,
    columns,
    halves,
    line,
    neighbor_heading,
    neighbor_row,
)
from nplm_tui.tui.widgets.painting import Painting, Viewport
from nplm_tui.tui.widgets.view import View

SENTENCE = Field(
    "sentence",
    "Sentence",
    "He poured himself a glass of snarfle",
    "a sentence that ends in a made-up word",
    hint_for_letters="for a model of words only",
)


class GuessView(View[Guess]):
    ID = "guess"
    TITLE = "Guess"
    ABOUT = (
        "The paper's way to give a new word a vector. The model predicts which words could have"
        " stood in its place, and their vectors are averaged, with the likelier ones counting for"
        " more. Only the words before it are used."
    )
    FIELDS = (SENTENCE,)
    SLOW = True  # the vectors are made on first use

    def compute(self, state: Snapshot, viewport: Viewport) -> Guess:
        require_words(state.model, "no whole word has a vector in it, so there is none to guess")
        return state.model.guess(state[SENTENCE], max(viewport.height - 1, 1))

    def paint(self, result: Guess, viewport: Viewport) -> Painting:
        half = halves(viewport.width)
        scale = max((each.probability for each in result.stand_ins), default=1)
        left = [
            line(("What could stand there", HEADING)),
            *(candidate_row(each, scale, half) for each in result.stand_ins),
        ]
        right = [
            neighbor_heading(("Nearest to the guess", HEADING), half),
            *(neighbor_row(each, half) for each in result.neighbors),
        ]
        return Painting(
            f"A vector for {result.word}, from the words before it",
            columns((left, half), (right, half)),
            "The guess is a weighted average of their vectors.",
        )
