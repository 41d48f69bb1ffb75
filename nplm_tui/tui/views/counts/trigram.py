"""The n-gram's bars beside the network's, with the counts behind them."""

from textual.binding import Binding
from textual.content import Content

from nplm_tui.core.ngrams.counts import Order, count_orders
from nplm_tui.core.predict.prediction import Candidate
from nplm_tui.core.text.context import Context
from nplm_tui.display import fit, short, times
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
from nplm_tui.tui.widgets.view import ListView

VERDICTS = {
    3: "The n-gram counts what followed the last two tokens (order 3).",
    2: "It falls back to one token (order 2), and favours pairs met in many places.",
    1: "It falls back to no context (order 1), and favours words met in many places.",
}
CELL, WITH_BOTH_COUNTS = 8, 37  # widths


class TrigramView(ListView):
    TITLE = "N-gram"
    ABOUT = (
        "What counting says: a Kneser-Ney trigram beside the network. When the last two words were"
        " seldom seen it falls back to one, then none, where it goes by how many different words"
        " came before, not by plain counts. The mix slider blends it into the bars and into"
        " generation."
    )
    SHOWS = ("context", "mix")
    BINDINGS = [
        Binding("left", "app.mix(-1)", "Mix in less n-gram", show=False),
        Binding("right", "app.mix(1)", "Mix", key_display="←→", tooltip="Mix in more n-gram"),
        Binding("enter", "pick", "Add", tooltip="Add the n-gram's chosen word to the text"),
        Binding("c", "app.open('The curse')", "Why counts run out", tooltip="See the curse"),
    ]

    _chosen: int | None = None

    def draw(self, width: int, height: int) -> list[Content]:
        model, context = self.model, self.workspace.complete_context
        mix = self.workspace.sampling.mix
        self._chosen = None
        self.about((context, model.path))
        room = max(height - 5, 1)
        counted = model.predict(context, self.wanted(room), mix=1)
        network = model.predict(context, room, mix=mix)
        rows = self.rows(len(counted.candidates), room, offset=4)
        self._chosen = counted.candidates[self.cursor].id
        counts = model.counts(context, self._chosen)

        floor = counts.min_count
        pruned = f"counts are pruned: <{floor} is fewer than {floor} times"
        self.frame(
            "Network and n-gram, at temperature 1", pruned if floor > 1 else "counts are complete"
        )

        def seen(text: str, count: int | None) -> str:
            return f"“{text}” was {'never seen' if count == 0 else f'seen {times(count, floor)}'}"

        def followed(order: Order, token: str) -> str:
            return seen(f"{order.context} {token}", order.count)

        left = (width - 3) * 2 // 5
        right = width - 3 - left
        scale = shared_scale(network, counted)
        own = [line((f"{1 - mix:.0%} network, {mix:.0%} n-gram" if mix else "Network", HEADING))]
        own += [candidate_row(each, scale, left) for each in network.candidates]
        heading = "seen after  last 2" + "  last 1" * (right >= WITH_BOTH_COUNTS)
        theirs = [line((fit("N-gram", right - len(heading)) + heading, HEADING))]
        theirs += [
            self._row(context, counted.candidates[i], scale, right, i == self.cursor) for i in rows
        ]

        ending = ""
        if len(context.tokens) > 1:
            last = model.counts(Context(context.tokens[:-1]), context.tokens[-1])
            ending = followed(last.orders[-1], last.token) + "."
        return [
            line(ending),
            line(
                "; ".join(seen(each.context, each.context_count) for each in counts.orders[:0:-1])
                + "."
            ),
            line((VERDICTS[counts.order_used], MARK)),
            *columns((own, left), (theirs, right)),
            line((followed(counts.orders[-1], counts.token) + ".", QUIET)),
        ]

    def _row(
        self, context: Context, candidate: Candidate, scale: float, width: int, chosen: bool
    ) -> Content:
        trigram = self.model.predictor.trigram()
        orders = count_orders(trigram, self.model.tokenizer, context, candidate.id)[:0:-1]
        cells = [
            f"<{trigram.min_count}" if each.count is None else short(each.count) for each in orders
        ]
        figures = "".join(cell.rjust(CELL) for cell in cells).rjust(2 * CELL)
        figures = figures if width >= WITH_BOTH_COUNTS else figures[:CELL]
        bar = candidate_row(candidate, scale, width - len(figures), chosen, SECOND_BAR)
        return line(bar, (figures, QUIET))

    def action_pick(self) -> None:
        if self._chosen is not None:
            self.workspace.pick(self._chosen, self.workspace.complete_context)
