"""The nearest whole words, and a walk from one to the next."""

from dataclasses import dataclass

from textual.binding import Binding

from nplm_tui.core.words.neighbors import Neighbors, WordList
from nplm_tui.core.words.query import respell
from nplm_tui.display import bar, fit
from nplm_tui.errors import UnknownWordError
from nplm_tui.tui.state.snapshot import Snapshot
from nplm_tui.tui.views.words.guess import SENTENCE, GuessView
from nplm_tui.tui.views.words.query import QUERY, RETYPE, STAR, described, starred
from nplm_tui.tui.widgets.drawing import (
    BAR,
    BLANK,
    QUIET,
    WARNING,
    label,
    line,
    neighbor_heading,
    neighbor_row,
    prose,
)
from nplm_tui.tui.widgets.painting import Painting, Rows, Viewport
from nplm_tui.tui.widgets.view import View
from nplm_tui.tui.widgets.wording import worded

ALSO_TRY = "Also try: king - man + woman  ·  human, Homo sapiens"
ALSO_TRY_LETTERS = "Also try: several letters, with commas between them."
CAPTIONS = {
    "token": "Words used in similar ways have similar vectors. F1 says how.",
    "contexts": "It has no token, so its vector is fitted to the words around its uses.",
    "composed": "This vector is a sum of the vectors of its words.",
}


@dataclass(frozen=True)
class Nearest:
    found: Neighbors
    rows: Rows
    trail: tuple[str, ...]
    unit: str  # `word` or `letter`


@dataclass(frozen=True)
class Spellings:
    """What the user may have meant by a word that the model does not know."""

    word: str
    message: str
    queries: list[str]  # the row after them offers a guess
    rows: Rows


@dataclass(frozen=True)
class Similarities:
    found: WordList
    rows: Rows


class NeighborsView(View[Nearest | Spellings | Similarities]):
    ID = "neighbors"
    TITLE = "Neighbours"
    ABOUT = (
        "The model learns a list of numbers for each token, called its embedding or vector. Words"
        " that are used in similar ways get vectors that point the same way. The cosine measures"
        " that: 1 is the same direction, and 0 is unrelated. Before they are compared, the average"
        " vector is taken away, and the directions that tell most about a word's company are"
        " stretched. A rarer word or a common phrase has a vector fitted to the words around it in"
        " the training text. Try two words with a comma or, with the English model, a sum such"
        " as king - man + woman."
    )
    FIELDS = (QUERY,)
    SLOW = True  # the vectors are made on first use
    BINDINGS = [
        Binding("enter", "walk", "Walk there", tooltip="Walk to the chosen neighbour"),
        Binding(
            "backspace,left",
            "back",
            "Back",
            key_display="←",
            tooltip="Walk back to the word before",
        ),
        RETYPE,
        Binding("m", "app.open('map')", "Map", tooltip="See this word on a map"),
        Binding("c", "app.open('company')", "Company", tooltip="See this word's company"),
        Binding("s", "app.open('senses')", "Senses", tooltip="See this word's senses"),
    ]

    trail: tuple[str, ...] = ()  # the queries that were walked from

    def subject(self, state: Snapshot) -> object:
        return state[QUERY]

    def compute(self, state: Snapshot, viewport: Viewport) -> Nearest | Spellings | Similarities:
        model, query, room = state.model, state[QUERY], viewport.height - 2
        try:
            found = model.neighbors(query, viewport.wanted(room))
        except UnknownWordError as error:
            if model.kind.unit == "letter":  # no spelling is near, and there is nothing to guess
                raise
            queries = [respell(query, error.word, word) for word in error.suggestions]
            rows = viewport.rows(len(queries) + 1, len(queries) + 1)
            return Spellings(error.word, str(error), queries, rows)
        if isinstance(found, WordList):
            return Similarities(found, viewport.rows(len(found.pairs), viewport.height))
        return Nearest(
            found, viewport.rows(len(found.neighbors), room), self.trail, model.kind.unit
        )

    def paint(self, result: Nearest | Spellings | Similarities, viewport: Viewport) -> Painting:
        match result:
            case Nearest():
                return _paint_nearest(result, viewport.width)
            case Spellings():
                return _paint_spellings(result, viewport.width)
            case Similarities():
                return _paint_similarities(result, viewport.width)

    def reset(self) -> None:
        self.trail = ()

    def submit(self) -> None:
        self.focus()
        if isinstance(self.result, Spellings):
            self.action_walk()

    def clicked(self) -> None:
        self.post_message(self.Open(NeighborsView, typing=True))  # or letters would run as keys
        self.action_walk()

    def action_walk(self) -> None:
        fields = self.workspace.fields
        match self.result:
            case Nearest(found=found, rows=rows) if found.neighbors:
                self.trail += (fields[QUERY].strip(),)
                fields[QUERY] = found.neighbors[rows.chosen].word
            case Spellings(queries=queries, rows=rows) if rows.chosen < len(queries):
                fields[QUERY] = queries[rows.chosen]
            case Spellings(word=word):
                fields[SENTENCE] = word
                self.post_message(self.Open(GuessView, typing=True))

    def action_back(self) -> None:
        if self.trail:
            self.trail, query = self.trail[:-1], self.trail[-1]
            self.workspace.fields[QUERY] = query


def _paint_nearest(result: Nearest, width: int) -> Painting:
    found = result.found
    caption = worded(CAPTIONS[found.source], result.unit)
    if result.trail:
        caption = " → ".join([*result.trail[-3:], found.query])
    shown = [(found.neighbors[i], chosen) for i, chosen in result.rows]
    legend = f"  {STAR}" * any(each.source == "contexts" for each, _ in shown)
    lines = [
        neighbor_heading((legend, QUIET), width),
        *(neighbor_row(starred(each), width, chosen) for each, chosen in shown),
        line("  ", (ALSO_TRY if result.unit == "word" else ALSO_TRY_LETTERS, QUIET)),
    ]
    title = f"Nearest to {described(found.query, found.source, found.composed_from)}"
    return Painting(title, lines, caption, result.rows, rows_at=1)


def _paint_spellings(result: Spellings, width: int) -> Painting:
    above = [BLANK, *prose(result.message, width, WARNING), BLANK]
    choices = [*result.queries, f"Guess {result.word} from a sentence…"]
    offers = [label(choices[i], width, chosen) for i, chosen in result.rows]
    return Painting(NeighborsView.TITLE, above + offers, "", result.rows, len(above))


def _paint_similarities(result: Similarities, width: int) -> Painting:
    room = width // 2
    lines = [
        line(
            fit(f"  {p.first} ~ {p.second}", room),
            (bar(p.cosine, width - room - 6), BAR),
            f" {p.cosine:5.2f}",
        )
        for p in (result.found.pairs[i] for i in result.rows.shown)
    ]
    caption = "A cosine of 1 is the same direction; 0 is unrelated."
    if result.found.unknown:
        caption = f"Left out, with no vector: {', '.join(result.found.unknown)}"
    return Painting("Similarity", lines, caption, result.rows)
