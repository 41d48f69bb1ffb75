"""The first screen: a bar for each likely next word."""

from dataclasses import dataclass, replace

import numpy as np
from rich.cells import cell_len
from textual.binding import Binding
from textual.content import Content
from textual.geometry import Size

from nplm_tui.core.predict.prediction import Candidate, Prediction, WordProbability
from nplm_tui.display import fit, percent, shortened
from nplm_tui.errors import QueryError
from nplm_tui.tui.state.state import State, ViewState
from nplm_tui.tui.views.why import WhyView
from nplm_tui.tui.widgets.chart import PIN, Chart, ask_for_pin
from nplm_tui.tui.widgets.drawing import (
    BAR,
    BLANK,
    CHOSEN_BAR,
    FAINT,
    GAIN,
    HEADING,
    MARK,
    QUIET,
    SECOND_BAR,
    StyledText,
    bar_row,
    clickable,
    columns,
    is_large,
    line,
)
from nplm_tui.tui.widgets.view import Page, Picture, Shared, View

OTHERS = "all others"
MAX_BARS, MIN_BARS = 22, 2
PINS_IN_A_ROW = 3  # where a row each would crowd the bars out
FOLLOWERS = 3  # of each word, in the tree
BUDGET_BARS = 300  # beyond these, a token's share of the strip is under a cell
# By the filter that removed a token from among those above the dashed line.
SKIPPED = {
    "tidy": "skipped, to keep the writing tidy",
    "attested": "skipped: never seen here in training",
}


@dataclass(frozen=True)
class Bars:
    candidates: list[Candidate]
    page_size: int


class NextWordView(View[ViewState, Bars]):
    ID = "next-word"
    TITLE = "Next {unit}"
    ABOUT = (
        "The model's probability for each {unit} that could come next. The strip at the bottom lays"
        " them end to end, since together they make 100%. Generate draws only from those above"
        " the dashed line. Enter or a click adds one to the text."
    )
    SHARED = Shared.EDITOR | Shared.TEMPERATURE | Shared.STYLE
    BINDINGS = [
        Binding("enter", "add", "Add", tooltip="Add the chosen {unit} to the text"),
        Binding("question_mark", "why", "Why", tooltip="See why it got its score"),
        Binding("equals_sign", "look_up", "Neighbours", tooltip="See its neighbours"),
        Binding("exclamation_mark", "teach", "Teach", tooltip="Teach it to the model"),
        PIN,
        Binding("right", "turn(1)", "More", tooltip="Go on to less likely {unit}s"),
        Binding("left", "turn(-1)", "Go back to the likelier {unit}s", show=False),
    ]

    @classmethod
    def subject(cls, state: State) -> object:
        return state.context

    @classmethod
    def draw(cls, state: State, own: ViewState, room: Size) -> Picture[Bars]:
        strip_rows = (10 if room.height >= 32 else 5) if is_large(room) else 1
        spare = room.height - strip_rows - (2 if is_large(room) else 0)
        spare -= 3 if state.sampling.truncates else 2  # the axis, all others and the dashed line
        pin_rows = max(min(len(state.pins), spare - MIN_BARS), -(-len(state.pins) // PINS_IN_A_ROW))
        size = min(max(spare - pin_rows, 1), MAX_BARS)

        top = max(Page.needs(own.cursor, size), BUDGET_BARS if is_large(room) else 0)
        prediction = state.model.predictor.predict(state.context, state.sampling, top, state.pins)
        page = Page.of(len(prediction.candidates), own.cursor, size)
        width = room.width * 4 // 7 if is_large(room) else room.width
        lines = _bars(state, prediction, page, pin_rows, width)
        if is_large(room):
            side = room.width - width - 3
            tree = _tree(state, prediction.candidates[page.cursor :], side, len(lines))
            heading = (
                f"All the bars end to end. Each row is {100 // strip_rows}% of the probability."
            )
            lines = [*columns((lines, width), (tree, side)), BLANK, line((heading, HEADING))]
        lines += _strip(prediction.candidates, page, room.width, strip_rows)

        half_typed = state.context.half_typed
        title = f"Likeliest completions of “{half_typed}”" if half_typed else f"Next {state.unit}"
        if page.rows.start:
            title += f", ranks {page.rows.start + 1:,} to {page.rows.stop:,}"
        caption = _entropy(prediction.unfiltered_entropy_bits, state.unit)
        return Picture(title, lines, caption, page, Bars(prediction.candidates, size))

    def stop(self) -> bool:
        has_turned = bool(self.picture.page and self.picture.page.rows.start)
        self.change(cursor=0)
        return has_turned

    def action_add(self, row: int | None = None) -> None:
        self.state = self.state.picked(self._chosen(row).id, self.state.context)

    def action_turn(self, pages: int) -> None:
        if (page := self.picture.page) and self.result:
            self.change(cursor=max(page.rows.start + pages * self.result.page_size, 0))

    def action_pin(self) -> None:
        chosen = self._chosen()
        ask_for_pin(self, chosen.token if self.state.model.tokenizer.is_term(chosen.id) else "")

    def action_why(self) -> None:
        self.state = WhyView.asking(self.state, self._chosen().id, self.own.cursor)
        self.visit(WhyView.ID)

    def action_look_up(self) -> None:
        self.visit("neighbors", query=self._whole_word(), among="")

    def action_teach(self) -> None:
        self.visit("teach", taught=self._whole_word())

    def _chosen(self, row: int | None = None) -> Candidate:
        if self.result is None or self.picture.page is None:
            raise QueryError("There is no bar to choose.")
        return self.result.candidates[self.picture.page.cursor if row is None else row]

    def _whole_word(self) -> str:
        chosen = self._chosen()
        if not self.state.model.tokenizer.is_term(chosen.id):
            raise QueryError(f"{chosen.token} is not a {self.state.unit}. Choose a bar that is.")
        return chosen.token


def _bars(
    state: State, prediction: Prediction, page: Page, pin_rows: int, width: int
) -> list[Content]:
    """The bars are the model's softmax. The filters only draw a line across them."""
    candidates, pins = prediction.candidates, prediction.words
    shown = [candidates[row] for row in page.rows]
    chart = Chart.holding([*(e.unfiltered for e in shown), *(e.unfiltered for e in pins)], width)
    lines = [
        clickable(_bar(chart, candidates[row], row == page.cursor).pad_right(1), f"add({row})")
        for row in page.rows
    ]
    if state.sampling.truncates:
        place = len(candidates) if prediction.line is None else prediction.line
        lines.insert(max(place - page.rows.start, 0), _dashed_line(prediction, page, width))

    count, share = prediction.beyond(page.rows.stop)
    if not state.context.half_typed:  # then the bars and the rest make up the whole vocabulary
        count += prediction.masked
    rest = f" shared by the other {count:,} tokens" if count > 1 else ""
    others = line(chart.name(OTHERS, style=QUIET), percent(share), (rest, QUIET))
    return [chart.axis(), *lines, clickable(others, "turn(1)"), *_pins(chart, pins, pin_rows)]


def _colour(candidate: Candidate, is_chosen: bool) -> str:
    if is_chosen:
        return CHOSEN_BAR
    return "$primary 45%" if candidate.removed else BAR


def _bar(chart: Chart, candidate: Candidate, is_chosen: bool) -> Content:
    token, style, note = candidate.token, QUIET if candidate.removed else "", ""
    if candidate.removed_by in SKIPPED:
        style, note = f"strike {QUIET}", SKIPPED[candidate.removed_by]
    elif token == "¶":
        token = "¶ (line ends)"
    elif token.endswith("…") and token[0].isalnum():
        note = "starts a longer word"
    elif token.startswith("…") and token[-1].isalnum():
        note = "joins the last word"
    name = chart.name(token, is_chosen, style)
    return chart.row(name, candidate.unfiltered, _colour(candidate, is_chosen), note)


def _dashed_line(prediction: Prediction, page: Page, width: int) -> Content:
    if prediction.line is not None and page.rows.start <= prediction.line <= page.rows.stop:
        words = " Generate draws only from the bars above this line "
    else:
        words = f" Generate draws only from the likeliest {prediction.kept:,} "
    return line(("╌", FAINT), (words, "$text-secondary"), ("╌" * (width - len(words) - 1), FAINT))


def _pins(chart: Chart, pins: list[WordProbability], rows: int) -> list[Content]:
    if rows == len(pins):
        return [
            chart.row(chart.pin(pin.word), pin.unfiltered, SECOND_BAR, f"rank {pin.rank:,}")
            for pin in pins
        ]
    across = -(-len(pins) // rows)
    width = chart.width // across

    def bare(pin: WordProbability) -> Content:
        figure = percent(pin.unfiltered, 7)
        text = f" {shortened(pin.word, width - 4 - len(figure))} {figure}"
        return line(("◆", GAIN), fit(text, width - 1))

    return [line(*map(bare, pins[i : i + across])) for i in range(0, len(pins), across)]


def _strip(candidates: list[Candidate], page: Page, width: int, rows: int) -> list[Content]:
    """The bars laid end to end from 0 to 100%, over some rows, and shading for what they leave."""
    room = width - len("0% " if rows == 1 else " 0% ") - len(" 100%")
    parts: list[StyledText] = []
    total, at = 0.0, 0
    for row, candidate in enumerate(candidates if rows > 1 else candidates[: page.rows.stop]):
        total += candidate.unfiltered
        end = min(round(total * room * rows), room * rows)
        if rows > 1 and candidate.unfiltered * room * rows < 1:
            break
        style = _colour(candidate, row == page.cursor)
        if rows > 1 and row % 2 and row != page.cursor:  # to tell it from those above and below
            style = "$primary 30%" if candidate.removed else "$primary 80%"
        while at < end:  # a long bar goes on in the next row
            size = min(end, (at // room + 1) * room) - at
            if rows > 1 and len(candidate.token) == cell_len(candidate.token) < size:
                ink = "$foreground" if candidate.removed and row != page.cursor else "auto"
                parts.append((candidate.token.center(size - 1), f"{ink} on {style}"))
            else:
                parts.append(("█" * (size - 1), style))
            parts.append(("▊", style))  # the gap parts it from the next
            at += size
    left = room * rows - at
    name = f" {OTHERS} " if len(OTHERS) + 4 <= min(left, room) else ""
    after = (min(left, room) - len(name)) // 2
    parts += [("░" * (left - len(name) - after), FAINT), (name, QUIET), ("░" * after, FAINT)]
    cells = line(*parts)
    return [
        line(
            (f"{100 * n // rows}% ".rjust(width - room - len(" 100%")), QUIET),
            cells[n * room : (n + 1) * room],
            (" 100%" if n == rows - 1 else "", QUIET),
        )
        for n in range(rows)
    ]


def _tree(state: State, candidates: list[Candidate], width: int, height: int) -> list[Content]:
    """What would come after each of the first candidates."""
    predictor, lines = state.model.predictor, [line(("And after that", HEADING))]
    candidates = candidates[: max(height // (FOLLOWERS + 1), 1)]
    contexts = [state.context.then(each.id) for each in candidates]
    sampling = replace(state.sampling, tidy=False)
    scores = predictor.network.logits(np.array([*map(predictor.history, contexts)]))
    for first, context, logits in zip(candidates, contexts, scores, strict=True):
        name = f"{shortened(first.token, 12)} ".ljust(14, "─")
        stem = line((name.rstrip("─"), MARK if first is candidates[0] else "bold"))
        stems = [line(stem, ("─" * (14 - stem.cell_length), FAINT)), line(" " * 14), line(" " * 14)]
        followers = predictor.predict(context, sampling, FOLLOWERS, logits=logits).candidates
        for start, fork, each in zip(stems, "┬├╰", followers, strict=False):
            name_of = line(start, (f"{fork}─ ", FAINT), fit(each.token, 13))
            lines.append(bar_row(name_of, each.unfiltered, percent(each.unfiltered, 7), width))
        lines.append(BLANK)
    return lines[:-1]


def _entropy(bits: float, unit: str) -> str:
    choices = 2**bits
    if choices < 1.05:
        return f"Entropy {bits:.1f} bits: all but certain"
    number = f"{choices:,.0f}" if choices >= 10 else f"{choices:.1f}"
    return f"Entropy {bits:.1f} bits: as unsure as a pick among {number} {unit}s"
