"""The text coloured by how much each word surprised the model, and the roads not taken."""

from bisect import bisect_right
from dataclasses import replace

from rich.cells import cell_len
from textual import events
from textual.binding import Binding
from textual.content import Content

from nplm_tui.core.predict.scoring import SurpriseMeter, SurprisingWord
from nplm_tui.core.text.context import Span
from nplm_tui.display import fit, percent
from nplm_tui.errors import QueryError
from nplm_tui.language_model import LanguageModel
from nplm_tui.tui.state.workspace import Workspace
from nplm_tui.tui.widgets.drawing import HEADING, QUIET, Part, candidate_row, line, shared_scale
from nplm_tui.tui.widgets.view import ListView

LONGEST = 6000  # characters at the end of the text that are measured
EDGES = (3, 6, 10, 14)  # bits
STYLES = (
    "dim $text-success",
    "$foreground",
    "italic $text-warning",
    "bold $text-error",
    "bold underline $text-error",
)
BANDS = ("under 3", "3–6", "6–10", "10–14", "over 14")
LEGEND = line("  ").join(map(line, [("bits:", QUIET), *zip(BANDS, STYLES, strict=True)]))


class SurpriseView(ListView):
    TITLE = "Surprise"
    ABOUT = (
        "Each word coloured by its surprise in bits. Move to any word to see the bars at that"
        " point, and choose another: the text that you leave is kept as a branch."
    )
    SHOWS = ("context",)
    BINDINGS = [
        Binding("left", "walk(-1)", "Go to the word before", show=False),
        Binding("right", "walk(1)", "Word", key_display="←→", tooltip="Go to the next word"),
        Binding("enter", "branch", "Choose instead", tooltip="Choose another word at this point"),
        Binding("b", "next_branch", "Other branch", tooltip="Return to another branch of the text"),
    ]

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._meter: tuple[LanguageModel, SurpriseMeter] | None = None
        self._from_end = 0  # which word is chosen
        self._words: list[SurprisingWord] = []
        self._places: list[list[tuple[int, int]]] = []  # for each line shown: column, word
        self._alternative = 0

    @property
    def wants_focus(self) -> bool:
        return bool(self.workspace.draft.text)

    def draw(self, width: int, height: int) -> list[Content]:
        text, sampling = self.workspace.draft.text, self.workspace.sampling
        self._words, self._places = [], []
        spans, whole = self._spans(text)
        if not spans:
            raise QueryError(
                "Type or generate some text, and each word will be coloured by its surprise."
            )
        if self._meter is None or self._meter[0] is not self.model:
            self._meter = self.model, SurpriseMeter(self.model.predictor)
        surprise = self._meter[1].measure(spans, sampling.mix)
        self._words = surprise.words
        self._from_end = min(self._from_end, len(spans) - 1)
        word = self._words[-1 - self._from_end]
        self.about((word.span, word.context))

        branches = len(self.workspace.branches)
        caption = f"perplexity {surprise.perplexity:,.1f}"
        caption += "" if whole else f" over the last {len(spans):,} words"
        caption += f" · other branches: {branches}" if branches else ""
        self.frame("Surprise, at temperature 1", caption)

        name = fit(self._text_of(word, text), 20).rstrip()
        verdict = f"“{name}” had {percent(2**-word.bits)}, or {word.bits:.1f} bits."
        lines = [
            *self._passage(text, width, max(height // 2 - 2, 1)),
            LEGEND,
            line((f"{verdict} The bars at that point:", HEADING)),
        ]

        room = height - len(lines)
        prediction = self.model.predict(word.context, self.wanted(room), mix=sampling.mix)
        rows = self.rows(len(prediction.candidates), room, len(lines))
        self._alternative = prediction.candidates[self.cursor].id
        scale = shared_scale(prediction)
        return lines + [
            candidate_row(prediction.candidates[i], scale, width, i == self.cursor) for i in rows
        ]

    def _spans(self, text: str) -> tuple[list[Span], bool]:
        cut = max(len(text) - LONGEST, 0)
        spans = list(self.model.reader.spans(text[cut:]))
        if cut:
            spans = [
                replace(span, start=span.start + cut, end=span.end + cut)
                for span in spans[len(spans) > 1 :]
            ]
        return spans, not cut

    def _passage(self, text: str, width: int, height: int) -> list[Content]:
        """The lines of the text around the chosen word."""
        rows: list[list[tuple[int, int]]] = [[]]
        column = end = 0
        for index, word in enumerate(self._words):
            size = min(cell_len(self._text_of(word, text)), width - 2) + 2 * self._is_chosen(index)
            column += bool(column) and word.span.start > end
            if column and column + size > width:
                rows.append([])
                column = 0
            rows[-1].append((column, index))
            column, end = width if text[word.span.start] == "\n" else column + size, word.span.end

        chosen_row = next(
            i for i, row in enumerate(rows) if any(self._is_chosen(index) for _, index in row)
        )
        first = max(min(chosen_row - height // 2, len(rows) - height), 0)
        self._places = rows[first : first + height]
        return [self._row(row, text, width) for row in self._places]

    def _row(self, row: list[tuple[int, int]], text: str, width: int) -> Content:
        parts: list[Part] = []
        end = 0
        for column, index in row:
            word = self._words[index]
            shown = fit(self._text_of(word, text), width - 2).rstrip()
            style = STYLES[bisect_right(EDGES, word.bits)]
            if self._is_chosen(index):
                shown, style = f"[{shown}]", f"{style} reverse"
            parts += [" " * (column - end), (shown, style)]
            end = column + cell_len(shown)
        return line(*parts)

    def _is_chosen(self, index: int) -> bool:
        return index == len(self._words) - 1 - self._from_end

    @staticmethod
    def _text_of(word: SurprisingWord, text: str) -> str:
        return text[word.span.start : word.span.end]

    def on_click(self, event: events.Click) -> None:
        at = event.get_content_offset(self)
        if at is not None and at.y < len(self._places):
            index = max(index for column, index in self._places[at.y] if column <= at.x)
            self._from_end = len(self._words) - 1 - index
            self.redraw()

    def action_walk(self, by: int) -> None:
        self._from_end = max(self._from_end - by, 0)
        self.redraw()

    def action_branch(self) -> None:
        if self._words:
            word, self._from_end = self._words[-1 - self._from_end], 0
            self.workspace.branch(word.span.start, word.context, self._alternative)

    def action_next_branch(self) -> None:
        self.workspace.next_branch()
