"""The n-gram's bars beside the network's, the counts behind them, and why counts run out."""

from dataclasses import dataclass

from textual.binding import Binding
from textual.content import Content

from nplm_tui.core.predict.prediction import Prediction
from nplm_tui.core.predict.sampling import Sampling
from nplm_tui.core.text.context import Context
from nplm_tui.core.trigram import Counts, Order, count_orders
from nplm_tui.display import ending, fit, large, short, times
from nplm_tui.language_model import Info
from nplm_tui.tui.state.snapshot import Snapshot
from nplm_tui.tui.views.counts import curse
from nplm_tui.tui.widgets.drawing import (
    BAR,
    HEADING,
    MARK,
    QUIET,
    SECOND_BAR,
    candidate_row,
    columns,
    halves,
    line,
    shared_scale,
)
from nplm_tui.tui.widgets.painting import Painting, Rows, Viewport
from nplm_tui.tui.widgets.pins import PIN, ask_for_pin, pin_row
from nplm_tui.tui.widgets.view import Shared, View

VERDICTS = {
    3: "The n-gram goes by what followed the last two tokens.",
    2: "The n-gram falls back to the last token alone.",
    1: "The n-gram falls back to no context at all.",
}
RUNS = {1: "tokens", 2: "pairs", 3: "triples"}
CELL, WIDE = 8, 76  # widths


@dataclass(frozen=True)
class SideBySide:
    context: Context
    mix: float
    network: Prediction  # with the mix
    counted: Prediction
    rows: Rows
    orders: dict[int, list[Order]]  # for each row in sight
    chosen: Counts
    ending: Counts | None  # of the text's own last token
    vocabulary: int


class TrigramView(View[SideBySide | Info]):
    ID = "n-gram"
    TITLE = "N-gram"
    ABOUT = (
        "The older way to predict, beside the network: count what followed the last two tokens in"
        " the training text. This is a Kneser-Ney trigram. If that pair was too rare, it falls"
        " back to one token and then to none, and favours words that follow many different words."
        " Each token of context multiplies the possible contexts by the size of the vocabulary, so"
        " counts soon run out: the curse of dimensionality. The slider mixes the n-gram into the"
        " network's bars and into Generate."
    )
    SHARED = Shared.EDITOR | Shared.MIX
    SLOW = True  # the counts are read on first use
    BINDINGS = [
        Binding("left", "app.mix(-1)", "Mix in less n-gram", show=False),
        Binding("right", "app.mix(1)", "Mix", key_display="←→", tooltip="Mix in more n-gram"),
        Binding("enter", "pick", "Add", tooltip="Add the n-gram's chosen word to the text"),
        Binding("c", "curse", "The curse", tooltip="See why counts run out, or go back"),
        PIN,
    ]

    shows_curse = False

    def subject(self, state: Snapshot) -> object:
        return state.complete_context, state.model.path

    def compute(self, state: Snapshot, viewport: Viewport) -> SideBySide | Info:
        if self.shows_curse:
            return state.model.info()
        model, context, mix = state.model, state.complete_context, state.sampling.mix
        room = max(viewport.height - 6 - len(state.pins), 1)
        counted = model.predict(
            context, viewport.wanted(room), state.pins, sampling=Sampling(mix=1)
        )
        rows = viewport.rows(len(counted.candidates), room)
        tokens = context.tokens
        return SideBySide(
            context=context,
            mix=mix,
            network=model.predict(context, len(rows.shown), state.pins, sampling=Sampling(mix=mix)),
            counted=counted,
            rows=rows,
            orders={
                i: count_orders(
                    model.predictor.trigram(), model.tokenizer, context, counted.candidates[i].id
                )
                for i in rows.shown
            },
            chosen=model.counts(context, counted.candidates[rows.chosen].id),
            ending=model.counts(Context(tokens[:-1]), tokens[-1]) if len(tokens) > 1 else None,
            vocabulary=len(counted.distribution.scores),
        )

    def paint(self, result: SideBySide | Info, viewport: Viewport) -> Painting:
        if isinstance(result, Info):
            return Painting(curse.TITLE, curse.curse_lines(result, viewport.width), curse.CAPTION)
        counts, floor = result.chosen, result.chosen.min_count
        above = [*_endings(result, viewport.width), line((VERDICTS[counts.order_used], MARK))]
        longest = counts.orders[-1]
        followed = f"“{longest.context} {counts.token}” was {_seen(longest.count, floor)}."
        lines = [*above, *_both_charts(result, viewport.width), line((followed, QUIET))]
        notes = ["Counts are of its last training text only."] * counts.last_text_only
        notes += [f"Counts below {floor} were not kept."] * (floor > 1)
        caption = " ".join(notes) or "Every count was kept."
        title = "The network and an n-gram, at temperature 1"
        return Painting(title, lines, caption, result.rows, len(above) + 1)

    def reset(self) -> None:
        self.shows_curse = False

    def stop(self) -> bool:
        if was_shown := self.shows_curse:
            self.action_curse()
        return was_shown

    def action_curse(self) -> None:
        self.shows_curse = not self.shows_curse
        self.redraw()

    def action_pin(self) -> None:
        ask_for_pin(self)

    def action_pick(self) -> None:
        if isinstance(result := self.result, SideBySide):
            chosen = result.counted.candidates[result.rows.chosen]
            self.workspace.prompt.pick(chosen.id, result.context)


def _seen(count: int | None, floor: int) -> str:
    return "never seen" if count == 0 else f"seen {times(count, floor)}"


def _endings(result: SideBySide, width: int) -> list[Content]:
    """The text's last one, two and three tokens: ever rarer, among ever more possibilities."""
    runs = [(each.context, each.context_count) for each in result.chosen.orders[1:]]
    if len(runs) == 2 and result.ending and (three := result.ending.orders[-1]).n == 3:
        runs.append((f"{three.context} {result.ending.token}", three.count))
    lines = []
    for n, (text, count) in enumerate(runs, 1):
        seen = _seen(count, result.chosen.min_count)
        number = large(result.vocabulary**n) if n > 1 else f"{result.vocabulary:,}"
        possible = f"one of {number} {RUNS[n]}" * (width >= WIDE)
        left = width - 24 - 28 * bool(possible)
        name = fit(f"“{ending(text, left - 3)}”", left)
        lines.append(line((name, "bold"), seen, (possible.rjust(width - left - len(seen)), QUIET)))
    return lines


def _both_charts(result: SideBySide, width: int) -> list[Content]:
    """They are equally wide, so that bars of one length mean one probability."""
    counts, mix = 2 if width >= WIDE else 1, result.mix  # after the last two tokens, and the last
    half = halves(width - counts * CELL)
    scale = shared_scale(result.network, result.counted)
    own = [line((f"{1 - mix:.0%} network, {mix:.0%} n-gram" if mix else "Network", HEADING))]
    own += [candidate_row(each, scale, half) for each in result.network.candidates]
    own += [pin_row(each, scale, half, BAR) for each in result.network.words]

    heading = "times after" + "  last 2  last 1"[: counts * CELL]
    theirs = [line((fit("N-gram", half - 11), HEADING), (heading, QUIET))]
    for i, chosen in result.rows:
        figures = _figures(result.orders[i], result.chosen.min_count)[: counts * CELL]
        bar = candidate_row(result.counted.candidates[i], scale, half, chosen, SECOND_BAR)
        theirs.append(line(bar, (figures, QUIET)))
    theirs += [pin_row(each, scale, half) for each in result.counted.words]
    return columns((own, half), (theirs, half + counts * CELL))


def _figures(orders: list[Order], floor: int) -> str:
    cells = [f"<{floor}" if each.count is None else short(each.count) for each in orders[:0:-1]]
    return "".join(cell.rjust(CELL) for cell in cells).rjust(2 * CELL)
