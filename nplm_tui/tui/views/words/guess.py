"""A vector for a word that the model has never met."""

from textual.content import Content

from nplm_tui.tui.widgets.drawing import HEADING, candidate_row, columns, halves, line, neighbor_row
from nplm_tui.tui.widgets.field import Entry
from nplm_tui.tui.widgets.view import View


class GuessView(View):
    TITLE = "Guess"
    ABOUT = (
        "The paper's idea for a new word: average the vectors of the words that could have stood"
        " in its place, each weighted by its probability there. Only the words before it count."
    )
    ENTRIES = (
        Entry(
            "sentence",
            "Sentence",
            "He poured himself a glass of snarfle",
            "a sentence that ends in a made-up word",
        ),
    )

    def draw(self, width: int, height: int) -> list[Content]:
        result, half = self.model.guess(self.entry("sentence"), max(height - 1, 1)), halves(width)
        self.frame(
            f"A vector for {result.word}, from the words before it",
            "the sum over words of P(word | context) × its vector",
        )
        scale = max((each.probability for each in result.stand_ins), default=1)
        left = [
            line(("What could stand there", HEADING)),
            *(candidate_row(each, scale, half) for each in result.stand_ins),
        ]
        right = [
            line(("Nearest to the guess", HEADING)),
            *(neighbor_row(each, half) for each in result.neighbors),
        ]
        return columns((left, half), (right, half))
