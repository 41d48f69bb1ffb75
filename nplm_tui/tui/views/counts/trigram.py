"""The n-gram's bars beside the network's, with the counts behind them."""

from dataclasses import dataclass

from textual.binding import Binding
from textual.content import Content

from nplm_tui.core.ngrams.counts import Counts, Order
from nplm_tui.core.predict.prediction import Prediction
from nplm_tui.core.predict.sampling import Sampling
from nplm_tui.core.text.context import Context
from nplm_tui.display import fit, short, times
from nplm_tui.tui.state.snapshot import Snapshot
from nplm_tui.tui.widgets.drawing import (
    HEADING,
    MARK,
    QUIET,
    SECOND_BAR,
    candidate_row,
    columns,
    line,
    shared_scale,
)
from nplm_tui.tui.widgets.painting import Painting, Rows, Viewport
from nplm_tui.tui.widgets.view import Shared, View

VERDICTS = {
    3: "The n-gram counts what followed the last two tokens (order 3).",
    2: "It falls back to one token (order 2), and favours pairs met in many places.",
    1: "It falls back to no context (order 1), and favours words met in many places.",
}
CELL, WITH_BOTH_COUNTS = 8, 37  # widths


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


class TrigramView(View[SideBySide]):
    ID = "n-gram"
    TITLE = "N-gram"
    ABOUT = (
        "What counting says: a Kneser-Ney trigram beside the network. When the last two words were"
        " seldom seen it falls back to one, then none, where it goes by how many different words"
        " came before, not by plain counts. The mix slider blends it into the bars and into"
        " generation."
    )
    SHARED = Shared.EDITOR | Shared.MIX
    SLOW = True  # the counts are read on first use
    BINDINGS = [
        Binding("left", "app.mix(-1)", "Mix in less n-gram", show=False),
        Binding("right", "app.mix(1)", "Mix", key_display="←→", tooltip="Mix in more n-gram"),
        Binding("enter", "pick", "Add", tooltip="Add the n-gram's chosen word to the text"),
        Binding("c", "app.open('curse')", "Why counts run out", tooltip="See the curse"),
    ]

    def subject(self, state: Snapshot) -> object:
        return state.complete_context, state.model.path

    def compute(self, state: Snapshot, viewport: Viewport) -> SideBySide:
        model, context, mix = state.model, state.complete_context, state.sampling.mix
        room = max(viewport.height - 5, 1)
        counted = model.predict(context, viewport.wanted(room), sampling=Sampling(mix=1))
        rows = viewport.rows(len(counted.candidates), room)
        tokens = context.tokens
        return SideBySide(
            context=context,
            mix=mix,
            network=model.predict(context, room, sampling=Sampling(mix=mix)),
            counted=counted,
            rows=rows,
            orders={i: model.count_orders(context, counted.candidates[i].id) for i in rows.shown},
            chosen=model.counts(context, counted.candidates[rows.chosen].id),
            ending=model.counts(Context(tokens[:-1]), tokens[-1]) if len(tokens) > 1 else None,
        )

    def paint(self, result: SideBySide, viewport: Viewport) -> Painting:
        counts, floor = result.chosen, result.chosen.min_count
        contexts = [_seen(each.context, each.context_count, floor) for each in counts.orders[:0:-1]]
        lines = [
            line(_followed(result.ending) if result.ending else ""),
            line("; ".join(contexts) + "."),
            line((VERDICTS[counts.order_used], MARK)),
            *_both_charts(result, viewport.width),
            line((_followed(counts), QUIET)),
        ]
        pruned = f"counts are pruned: <{floor} is fewer than {floor} times"
        caption = pruned if floor > 1 else "counts are complete"
        if counts.last_text_only:
            caption = "counts of its last training text only" + f"; {pruned}" * (floor > 1)
        return Painting("Network and n-gram, at temperature 1", lines, caption, result.rows, 4)

    def action_pick(self) -> None:
        if result := self.result:
            chosen = result.counted.candidates[result.rows.chosen]
            self.workspace.prompt.pick(chosen.id, result.context)


def _seen(text: str, count: int | None, floor: int) -> str:
    return f"“{text}” was {'never seen' if count == 0 else f'seen {times(count, floor)}'}"


def _followed(counts: Counts) -> str:
    longest = counts.orders[-1]
    return _seen(f"{longest.context} {counts.token}", longest.count, counts.min_count) + "."


def _both_charts(result: SideBySide, width: int) -> list[Content]:
    left = (width - 3) * 2 // 5
    right, mix = width - 3 - left, result.mix
    scale = shared_scale(result.network, result.counted)
    own = [line((f"{1 - mix:.0%} network, {mix:.0%} n-gram" if mix else "Network", HEADING))]
    own += [candidate_row(each, scale, left) for each in result.network.candidates]

    heading = "seen after  last 2" + "  last 1" * (right >= WITH_BOTH_COUNTS)
    theirs = [line((fit("N-gram", right - len(heading)) + heading, HEADING))]
    for i, chosen in result.rows:
        figures = _figures(result.orders[i], result.chosen.min_count, right)
        candidate = result.counted.candidates[i]
        bar = candidate_row(candidate, scale, right - len(figures), chosen, SECOND_BAR)
        theirs.append(line(bar, (figures, QUIET)))
    return columns((own, left), (theirs, right))


def _figures(orders: list[Order], floor: int, width: int) -> str:
    """The count after the last two tokens and, if there is room, after the last one."""
    cells = [f"<{floor}" if each.count is None else short(each.count) for each in orders[:0:-1]]
    figures = "".join(cell.rjust(CELL) for cell in cells).rjust(2 * CELL)
    return figures if width >= WITH_BOTH_COUNTS else figures[:CELL]
