"""The n-gram's bars beside the network's, with the counts behind them."""

from textual.binding import Binding
from textual.content import Content

from nplm_tui.core.counting import Counts, count_orders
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
    3: "The n-gram counts from both words (order 3).",
    2: "The n-gram falls back to the last token alone (order 2).",
    1: "The n-gram falls back to no context at all (order 1).",
}


class TrigramView(ListView):
    TITLE = "N-gram"
    ABOUT = (
        "What counting says: a Kneser-Ney trigram beside the network. When the last two words were"
        " seldom seen it falls back to one, then none. The mix slider blends the two, in every tab."
    )
    SHOWS = ("context", "mix")
    BINDINGS = [
        Binding("left", "app.mix(-1)", "Mix in less n-gram", show=False),
        Binding("right", "app.mix(1)", "Mix", key_display="←→", tooltip="Mix in more n-gram"),
        Binding("enter", "pick", "Add", tooltip="Add the n-gram's chosen word to the text"),
        Binding(
            "c",
            "app.open('The curse')",
            "Why counts run out",
            tooltip="See the curse of dimensionality",
        ),
    ]

    _chosen: int | None = None

    def draw(self, width: int, height: int) -> list[Content]:
        model, context, mix = (
            self.model,
            self.workspace.complete_context,
            self.workspace.sampling.mix,
        )
        self._chosen = None
        self.about((context, model.path))
        room = height - 5
        counted = model.predict(context, self.wanted(room), mix=1)
        rows = self.rows(len(counted.candidates), room, offset=3)
        network = model.predict(context, max(room, 1), mix=mix)
        self._chosen = counted.candidates[self.cursor].id
        counts = model.counts(context, self._chosen)

        floor = counts.min_count
        self.frame(
            "Network and n-gram, at temperature 1",
            (
                f"counts are pruned: <{floor} is fewer than {floor} times"
                if floor > 1
                else "counts are complete"
            ),
        )
        longest_first = counts.orders[:0:-1]
        seen = "; ".join(
            f'"{order.context}" {_seen(order.context_count, floor)}' for order in longest_first
        )

        left = (width - 3) * 2 // 5
        right = width - 3 - left
        scale = shared_scale(network, counted)
        own = [candidate_row(each, scale, left) for each in network.candidates]
        theirs = [
            line(
                candidate_row(
                    counted.candidates[i], scale, right - 14, i == self.cursor, SECOND_BAR
                ),
                (self._cells(counted.candidates[i].id, floor), QUIET),
            )
            for i in rows
        ]
        titles = (
            f"{1 - mix:.0%} network, {mix:.0%} n-gram" if mix else "Network",
            fit("N-gram", right - 21) + "seen after two    one".rjust(21),
        )
        return [
            line(seen + "."),
            line((VERDICTS[counts.order_used], MARK)),
            *columns(
                ([line((titles[0], HEADING)), *own], left),
                ([line((titles[1], HEADING)), *theirs], right),
            ),
            *self._in_words(counts),
        ]

    def _cells(self, token: int, floor: int) -> str:
        orders = count_orders(
            self.model.predictor.trigram(),
            self.model.tokenizer,
            self.workspace.complete_context,
            token,
        )
        cells = [
            f"<{floor}" if order.count is None else short(order.count) for order in orders[:0:-1]
        ]
        return "".join(cell.rjust(7) for cell in cells).rjust(14)

    def _in_words(self, counts: Counts) -> list[Content]:
        return [
            line(
                (f'"{order.context} {counts.token}" {_seen(order.count, counts.min_count)}.', QUIET)
            )
            for order in counts.orders[:0:-1]
        ]

    def action_pick(self) -> None:
        if self._chosen is not None:
            self.workspace.pick(self._chosen, self.workspace.complete_context)


def _seen(count: int | None, floor: int) -> str:
    return "was never seen" if count == 0 else f"was seen {times(count, floor)}"
