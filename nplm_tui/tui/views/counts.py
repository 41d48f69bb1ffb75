"""A trigram's bars beside the network's, the counts behind them, and why counts run out."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from textual.binding import Binding
from textual.content import Content
from textual.geometry import Size

from nplm_tui.core.predict.prediction import Prediction
from nplm_tui.core.predict.sampling import Sampling
from nplm_tui.core.text.context import Context
from nplm_tui.core.trigram import Counts, Order
from nplm_tui.display import bar, ending, fit, large, short, times
from nplm_tui.tui.state.state import State, ViewState
from nplm_tui.tui.widgets.chart import PIN, Chart, ask_for_pin
from nplm_tui.tui.widgets.drawing import (
    BAR,
    BLANK,
    CHOSEN_BAR,
    HEADING,
    MARK,
    MAX_BAR,
    QUIET,
    SECOND_BAR,
    clickable,
    clipped,
    columns,
    halves,
    is_large,
    line,
    prose,
)
from nplm_tui.tui.widgets.view import Page, Picture, Shared, View

VERDICTS = {
    3: "So the n-gram can go by the last two tokens.",
    2: "So the n-gram has to go by the last token alone.",
    1: "So the n-gram has to ignore the text.",
}
RUNS = {1: "tokens", 2: "pairs", 3: "triples"}
CURSE = "Why counts run out: the curse of dimensionality"
MAX_BARS = 14


@dataclass(frozen=True)
class Counting(ViewState):
    shows_curse: bool = False

    def for_subject(self, subject: object) -> "Counting":
        return Counting(subject, shows_curse=self.shows_curse)


class CountsView(View[Counting, int]):
    ID = "n-gram"
    TITLE = "Counts"
    ABOUT = (
        "The older way to predict, beside the network: count what followed the last two tokens in"
        " the training text. This is a Kneser-Ney trigram. If that pair was too rare, it falls"
        " back to one token and then to none. Each token of context multiplies the possible"
        " contexts by the size of the vocabulary, so counts soon run out: the curse of"
        " dimensionality. The slider mixes the n-gram into the network's bars and into Generate."
    )
    SHARED = Shared.EDITOR | Shared.MIX
    OWN = Counting
    SLOW = True  # the counts are read on first use
    BINDINGS = [
        Binding("left", "app.mix(-1)", "Mix in less n-gram", show=False),
        Binding("right", "app.mix(1)", "Mix", key_display="←→", tooltip="Mix in more n-gram"),
        Binding("enter", "add", "Add", tooltip="Add the n-gram's chosen {unit} to the text"),
        Binding("question_mark", "curse", "Why counts run out", tooltip="See why counts run out"),
        PIN,
    ]

    @classmethod
    def subject(cls, state: State) -> object:
        return state.complete_context

    @classmethod
    def draw(cls, state: State, own: Counting, room: Size) -> Picture[int]:
        """The result is the n-gram's chosen token."""
        if own.shows_curse:
            return Picture(
                CURSE, _curse(state, room), "A bar's length is its number of digits. Esc goes back."
            )
        model, context, pins = state.model, state.complete_context, state.pins
        gap = [BLANK] if room.height >= 14 else []
        size = min(max(room.height - 5 - len(gap) - len(pins), 1), MAX_BARS)
        counted = model.predict(context, Page.needs(max(own.cursor, 0), size), pins, mix=1)
        page = Page.of(len(counted.candidates), own.cursor, size)
        network = model.predict(
            context, len(page.rows), pins, sampling=Sampling(mix=state.sampling.mix)
        )
        chosen = counted.candidates[page.cursor].id
        counts = model.counts(context, chosen)

        lines = [
            *_endings(state, counts, room.width),
            line((VERDICTS[counts.order_used], MARK)),
            *gap,
        ]
        lines += _charts(state, network, counted, page, counts, room.width)
        if is_large(room) and (spare := room.height - len(lines) - 2) >= 10:
            lines += [BLANK, line((CURSE, MARK)), *_curse(state, Size(room.width, spare))]
        notes = ["Only its last training text was counted."] if counts.last_text_only else []
        if counts.min_count > 1:
            notes.append(f"Counts below {counts.min_count} were not kept.")
        title = "The network beside a table of counts, at temperature 1"
        return Picture(title, lines, " ".join(notes), page, chosen)

    def stop(self) -> bool:
        return self.reset(shows_curse=False)

    def action_curse(self) -> None:
        self.change(shows_curse=not self.own.shows_curse)

    def action_pin(self) -> None:
        ask_for_pin(self)

    def action_add(self) -> None:
        if self.result is not None:
            self.state = self.state.picked(self.result, self.state.complete_context)


def _endings(state: State, counts: Counts, width: int) -> list[Content]:
    """The text's last one, two and three tokens: ever rarer, among ever more possibilities."""
    model, tokens = state.model, state.complete_context.tokens
    runs = [(each.context, each.context_count) for each in counts.orders[1:]]
    if len(runs) == 2 and len(tokens) > 1:
        last = model.counts(Context(tokens[:-1]), tokens[-1])
        runs += [(f"{e.context} {last.token}", e.count) for e in last.orders if e.n == 3]
    left = min(max(line(text).cell_length for text, _ in runs) + 2, width // 4 + 2)
    lines = []
    for n, (text, count) in enumerate(runs, 1):
        name = line((f"“{ending(text, left - 2)}”", "bold"))
        seen = " was never seen" if count == 0 else f" was seen {times(count, counts.min_count)}"
        number = large(len(model.tokenizer) ** n) if n > 1 else f"{len(model.tokenizer):,}"
        row = line(" " * (left - name.cell_length), name, seen.ljust(31))
        possible = line((f"one of {number} {RUNS[n]}", QUIET))
        lines.append(line(row, possible) if left + 31 + 26 <= width else row)
    return lines


def _charts(
    state: State, network: Prediction, counted: Prediction, page: Page, counts: Counts, width: int
) -> list[Content]:
    """The two are equally wide, so that bars of one length mean one probability."""
    model, context, mix = state.model, state.complete_context, state.sampling.mix
    cells = (20, 14) if width >= 110 else (10, 7) if width >= 76 else (8,)  # for the counts
    half = halves(width - sum(cells))
    bars = [each.probability for each in network.candidates + counted.candidates[page.rows.start :]]
    bars += [pin.probability for pin in network.words + counted.words]
    chart = Chart(half, max(bars) or 1)

    def aligned(texts: Iterable[str]) -> Content:
        """The longest context comes first."""
        pairs = zip(reversed([*texts][1:]), cells, strict=False)
        shown = ((line(ending(text, cell - 1)), cell) for text, cell in pairs)
        return line(*(text.pad_left(cell - text.cell_length) for text, cell in shown))

    def figures(token: int) -> Content:
        return aligned(
            _count(each, counts.min_count) for each in model.counts(context, token).orders
        )

    left = [line((f"{1 - mix:.0%} network, {mix:.0%} n-gram" if mix else "Network", HEADING))]
    left += [chart.row(chart.name(e.token), e.probability, BAR) for e in network.candidates]
    left += [chart.row(chart.pin(e.word), e.probability, BAR) for e in network.words]

    after = aligned(each.context for each in counts.orders).stylize("bold")
    right = [line((fit("N-gram", half - 11), HEADING), ("seen after:", QUIET), after)]
    for row in page.rows:
        each, is_chosen = counted.candidates[row], row == page.cursor
        name, style = chart.name(each.token, is_chosen), CHOSEN_BAR if is_chosen else SECOND_BAR
        content = line(clipped(chart.row(name, each.probability, style), half), figures(each.id))
        right.append(clickable(content, f"point({row})"))
    for pin in counted.words:
        first, *rest = model.predictor.tokens_of(pin.word)
        content = clipped(chart.row(chart.pin(pin.word), pin.probability, SECOND_BAR), half)
        right.append(content if rest else line(content, figures(first)))
    return columns((left, half), (right, half + sum(cells)))


def _count(order: Order, min_count: int) -> str:
    if order.count is None:
        return f"<{min_count}"
    return f"{order.count:,}" if order.count < 100_000 else short(order.count)


def _curse(state: State, room: Size) -> list[Content]:
    """In the loaded model's own numbers."""
    info = state.model.info()
    V, k = info.vocabulary, info.context
    longest = math.log10(max(V**k, info.training_tokens, info.parameters))

    def row(name: str, number: int, style: str) -> Content:
        digits = bar(math.log10(number) / longest, min(room.width - 36, MAX_BAR)).rstrip()
        return line(
            fit(name, 22),
            (digits, style),
            f" {number:,}" if number < 10**6 else f" {large(number)}",
        )

    moral = f"Each token of context multiplies the possibilities by {V:,}."
    if (coverage := V**k // max(info.training_tokens, 1)) > 1:
        moral += f" The text can hold only 1 in {large(coverage)} of those of {k} tokens."
    moral += (
        f" The network needs no count for each, as similar {state.unit}s have similar embeddings."
    )
    sentences = prose(moral, min(room.width, 100))
    lengths = (
        range(1, k + 1)
        if k + 3 + len(sentences) <= room.height
        else sorted({1, min(2, k), min(3, k), k})
    )
    lines = [
        row(f"contexts of {n} tokens" if n > 1 else "contexts of 1 token", V**n, CHOSEN_BAR)
        for n in lengths
    ]
    lines.append(row("tokens it was shown", max(info.training_tokens, 1), SECOND_BAR))
    lines.append(row("the network's weights", info.parameters, BAR))
    return [*lines, *([BLANK] if len(lines) + len(sentences) < room.height else []), *sentences]
