"""The forward pass as one picture."""

from textual.binding import Binding
from textual.content import Content

from nplm_tui.core.inspection import ForwardPass, forward_pass, liveliest
from nplm_tui.display import fit, gauge, percent, rounded_to_sum
from nplm_tui.tui.widgets.drawing import BLANK, HEADING, MARK, QUIET, heat, line, prose
from nplm_tui.tui.widgets.view import View

NAME, SIZE, SHARE = 18, 9, 13  # widths of the columns around the strips


class ForwardView(View):
    TITLE = "Forward pass"
    ABOUT = (
        "From the context's tokens to the next word's probabilities, with each stage's real size"
        " and its share of the multiplications. A strip shows a vector's first numbers, low to"
        " high."
    )
    SHOWS = ("context", "temperature")
    BINDINGS = [
        Binding(
            "e", "app.open('Score')", "Explain a score", tooltip="Split a score into its terms"
        ),
        Binding("t", "app.open('Teach')", "Teach", tooltip="Teach the model a word"),
    ]

    def draw(self, width: int, height: int) -> list[Content]:
        model, shape, context = (
            self.model,
            self.model.network.shape,
            self.workspace.complete_context,
        )
        stages = forward_pass(model.network, model.tokenizer, model.predictor.window(context))
        strip = width - NAME - SIZE - SHARE
        self.frame(
            "y = b + "
            + " + ".join(["Wx"] * shape.direct + ["U tanh(d + Hx)"] * bool(shape.hidden)),
            "strips: first numbers, ▁ low █ high; for tanh, each run's highest",
        )

        costs = list(stages.multiplications)
        shares = dict(
            zip(costs, rounded_to_sum([stages.share(cost) for cost in costs], 2), strict=True)
        )

        def stage(name: str, picture: Content, size: int, cost: str = "") -> Content:
            share = shares.get(cost, 0)
            work = f" {gauge(share, 6)} {share:4.0%}" if share else ""
            return line(
                (fit(name, NAME), HEADING),
                picture.truncate(strip, pad=True),
                f"{size:>{SIZE},}",
                (work, MARK if share > 0.5 else ""),
            )

        result = model.predictor.distribution(context, self.workspace.sampling, stages.logits)
        best = [
            line((each.token, "bold"), f" {percent(each.probability)}   ")
            for each in model.predictor.candidates(result, result.top(8))
        ]
        while sum(each.cell_length for each in best) > width - NAME + 3:
            best.pop()
        paths = "+".join(["hidden"] * bool(shape.hidden) + ["direct"] * shape.direct)
        gap = [BLANK] * (height >= 26)
        lines = [
            *self._look_up(stages, width, rows=4 if height >= 26 else 1),
            line((f"{'numbers':>{width - SHARE}}{'arithmetic':>{SHARE - 1}}", QUIET)),
            stage("x: rows in a line", heat(stages.x, strip), len(stages.x)),
            *gap,
            stage(
                "tanh(d + Hx)",
                (
                    heat(liveliest(stages.hidden, strip), strip, 1)
                    if shape.hidden
                    else line("this model has no hidden layer")
                ),
                shape.hidden,
                "hidden",
            ),
            *gap,
            stage(f"v: {paths}", heat(stages.v, strip), len(stages.v), "v"),
            *gap,
            stage(
                "y = b + v·E",
                heat(stages.logits[model.lexicon.tokens[:strip]], strip),
                len(stages.logits),
                "scores",
            ),
            *gap,
            line((fit("softmax(y)", NAME), HEADING), *best),
            BLANK,
        ]
        note = (
            f"Every one of the {len(stages.logits):,} tokens needs a score, its row of E times v: "
            f"{stages.multiplications['scores']:,} multiplications. "
        )
        if shape.tied:
            note += (
                "With U and W stored whole, as in 2003, this stage would be"
                f" {percent(stages.paper_output_share)} of the work: its bottleneck."
            )
        return lines + prose(
            note + ("" if shape.direct else " This model has no direct path, Wx."), width, QUIET
        )

    def _look_up(self, stages: ForwardPass, width: int, rows: int) -> list[Content]:
        """Each token over the start of its row of C; the latest, if not all fit."""
        count = min(len(stages.tokens), (width - NAME) // 5)
        cell = min((width - NAME) // count, 17) - 1
        limit = float(abs(stages.rows).max())
        tokens = [fit(token, cell) + " " for token in stages.tokens[-count:]]
        lines = [line((fit(f"{len(stages.tokens)} tokens", NAME), HEADING), *tokens)]
        for row in range(min(rows, -(-stages.rows.shape[1] // cell))):
            strips = [
                part
                for vector in stages.rows[-count:]
                for part in (heat(vector[row * cell :], cell, limit / 2), " ")
            ]
            lines.append(
                line(
                    (fit("" if row else f"rows of C ({stages.rows.shape[1]})", NAME), HEADING),
                    *strips,
                )
            )
        return lines
