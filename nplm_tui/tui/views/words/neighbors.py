"""The nearest whole words, and a walk from one to the next."""

from itertools import combinations

from textual.binding import Binding
from textual.content import Content

from nplm_tui.core.words.query import parse_list
from nplm_tui.display import bar, fit
from nplm_tui.errors import NplmError, QueryError, UnknownWordError
from nplm_tui.tui.state.workspace import Workspace
from nplm_tui.tui.views.words.query import QUERY, RETYPE, described
from nplm_tui.tui.widgets.drawing import (
    BAR,
    BLANK,
    QUIET,
    WARNING,
    WITH_COUNTS,
    label,
    line,
    neighbor_row,
    prose,
)
from nplm_tui.tui.widgets.view import ListView

MOST_COMPARED = 8
ALSO_TRY = "  Also try: king - man + woman  ·  human, Homo sapiens"
SPELLED = "  A word's letters say little of its meaning. The Guess view may do better."


class NeighborsView(ListView):
    TITLE = "Neighbours"
    ABOUT = (
        "The words whose vectors point the same way. A vector is a row of C, centred, and stretched"
        " where the company head draws like to like. Try a phrase, a sum such as king - man +"
        " woman, or two words with a comma between them for their similarity."
    )
    ENTRIES = (QUERY,)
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
        Binding("m", "app.open('Map')", "Map", tooltip="See this word on a map"),
        Binding("c", "app.open('Company')", "Company", tooltip="See this word's company"),
        Binding("s", "app.open('Senses')", "Senses", tooltip="See this word's senses"),
    ]

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.trail: list[str] = []
        self._words: list[str] = []
        self._offering = False  # spellings, in place of neighbours

    def draw(self, width: int, height: int) -> list[Content]:
        query = self.entry("query")
        self.about(query)
        self._words, self._offering = [], False
        if len(items := parse_list(query)) > 1:
            return self._similarities(items, width)

        result = self.model.neighbors(query.strip(", "), self.wanted(height - 2))
        self._words = [each.word for each in result.neighbors]
        caption = "vectors are rows of C, centred"
        if self.trail:
            caption = " → ".join([*self.trail[-3:], result.query])
        elif self.model.network.shape.company:
            caption += " and reshaped by the company head"
        self.frame(f"Nearest to {described(result.query, result.composed_from)}", caption)
        is_spelled = min(result.meaning.tokens) < self.model.tokenizer.first_term
        rows = self.rows(len(self._words), height - 2, offset=1)
        return [
            line((("cosine" + "  times seen" * (width >= WITH_COUNTS)).rjust(width), QUIET)),
            *(neighbor_row(result.neighbors[i], width, i == self.cursor) for i in rows),
            line((SPELLED, WARNING) if is_spelled else (ALSO_TRY, QUIET)),
        ]

    def draw_error(self, error: NplmError, width: int) -> list[Content]:
        lines = super().draw_error(error, width)
        if not isinstance(error, UnknownWordError):
            return lines
        lines += [
            *prose("The Guess view can estimate a vector for it from a sentence.", width, QUIET),
            BLANK,
        ]
        self._words = [self.entry("query").replace(error.word, word) for word in error.suggestions]
        self._offering = True
        rows = self.rows(len(self._words), len(self._words), offset=len(lines))
        return lines + [label(self._words[i], width, i == self.cursor) for i in rows]

    def _similarities(self, items: list[str], width: int) -> list[Content]:
        if len(items) > MOST_COMPARED:
            raise QueryError(f"Compare up to {MOST_COMPARED} words here; the Map view takes more.")
        meanings = [self.model.vectors.meaning(item) for item in items]
        names = {
            item: each.form + " (composed)" * each.composed
            for item, each in zip(items, meanings, strict=True)
        }
        pairs = sorted(
            ((self.model.similarity(a, b), a, b) for a, b in combinations(items, 2)), reverse=True
        )
        self.frame("Similarity", "cosine: 1 is the same direction, 0 is unrelated")
        room = width // 2
        rows = self.rows(len(pairs), self.size.height)
        return [
            line(
                fit(f"  {names[a]} ~ {names[b]}", room),
                (bar(cosine, width - room - 6), BAR),
                f" {cosine:5.2f}",
            )
            for cosine, a, b in pairs[rows.start : rows.stop]
        ]

    def reset(self) -> None:
        self.trail = []

    def submit(self) -> None:
        if self._offering:
            self.action_walk()
        self.focus()

    def clicked(self) -> None:
        self.action_walk()

    def action_walk(self) -> None:
        if self.cursor < len(self._words):
            self.trail += [] if self._offering else [self.entry("query")]
            self.workspace.enter(query=self._words[self.cursor])

    def action_back(self) -> None:
        if self.trail:
            self.workspace.enter(query=self.trail.pop())
