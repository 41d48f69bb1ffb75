"""The forward pass as one picture."""

from dataclasses import dataclass

from textual.binding import Binding
from textual.content import Content

from nplm_tui.core.arrays import Floats
from nplm_tui.core.network.explanation import ForwardPass, liveliest
from nplm_tui.core.network.shape import Shape
from nplm_tui.core.predict.prediction import Candidate
from nplm_tui.core.predict.sampling import Sampling
from nplm_tui.display import fit, gauge, percent, rounded_to_sum
from nplm_tui.tui.state.snapshot import Snapshot
from nplm_tui.tui.widgets.drawing import BLANK, HEADING, MARK, QUIET, heat, line, prose
from nplm_tui.tui.widgets.painting import Painting, Viewport
from nplm_tui.tui.widgets.view import Shared, View

NAME, SIZE, SHARE = 18, 9, 13  # widths of the columns around the strips


def shares_of_work(stages: ForwardPass) -> dict[str, float]:
    """In whole percentages that add up to 100."""
    names = list(stages.multiplications)
    return dict(zip(names, rounded_to_sum([*map(stages.share, names)], 2), strict=True))


@dataclass(frozen=True, eq=False)
class Stages:
    forward: ForwardPass
    shape: Shape
    common_logits: Floats  # of the commonest words, as a sample of y
    temperature: float
    best: list[Candidate]  # at that temperature; the filters and the mix are no part of the network


class ForwardView(View[Stages]):
    ID = "forward-pass"
    TITLE = "Forward pass"
    ABOUT = (
        "From the context's tokens to the next word's probabilities, with each stage's real size"
        " and its share of the multiplications. A strip shows a vector's first numbers, low to"
        " high."
    )
    SHARED = Shared.EDITOR | Shared.TEMPERATURE
    BINDINGS = [
        Binding(
            "e", "app.open('score')", "Explain a score", tooltip="Split a score into its terms"
        ),
        Binding("t", "app.open('teach')", "Teach", tooltip="Teach the model a word"),
    ]

    def compute(self, state: Snapshot, viewport: Viewport) -> Stages:
        model, context, temperature = (
            state.model,
            state.complete_context,
            state.sampling.temperature,
        )
        forward = model.forward_pass(context)
        common = model.text.commonest_words(viewport.width)
        best = model.predict_from(context, forward.logits, 8, Sampling(temperature)).candidates
        return Stages(forward, model.shape, forward.logits[common], temperature, best)

    def paint(self, result: Stages, viewport: Viewport) -> Painting:
        stages, shape, width, height = result.forward, result.shape, viewport.width, viewport.height
        strip = width - NAME - SIZE - SHARE
        shares = shares_of_work(stages)

        def stage(name: str, picture: Content, size: int, cost: str = "") -> Content:
            share = shares.get(cost, 0)
            work = f" {gauge(share, 6)} {share:4.0%}" if share else ""
            return line(
                (fit(name, NAME), HEADING),
                picture.truncate(strip, pad=True),
                f"{size:>{SIZE},}",
                (work, MARK if share > 0.5 else ""),
            )

        paths = "+".join(["hidden"] * bool(shape.hidden) + ["direct"] * shape.direct)
        hidden = line("this model has no hidden layer")
        if shape.hidden:
            hidden = heat(liveliest(stages.hidden, strip), strip, 1)
        gap = [BLANK] * (height >= 26)
        lines = [
            *_look_up(stages, width, rows=4 if height >= 26 else 1),
            line((f"{'numbers':>{width - SHARE}}{'arithmetic':>{SHARE - 1}}", QUIET)),
            stage("x: rows in a line", heat(stages.x, strip), len(stages.x)),
            *gap,
            stage("tanh(d + Hx)", hidden, shape.hidden, "hidden"),
            *gap,
            stage(f"v: {paths}", heat(stages.v, strip), len(stages.v), "v"),
            *gap,
            stage(
                "y = b + v·E",
                heat(result.common_logits, strip),
                len(stages.logits),
                "scores",
            ),
            *gap,
            _softmax(result, width),
            BLANK,
            *prose(_note(stages, shape), width, QUIET),
        ]
        terms = ["b", *["Wx"] * shape.direct, *["U tanh(d + Hx)"] * bool(shape.hidden)]
        caption = "strips: first numbers, ▁ low █ high; for tanh, each run's highest"
        return Painting("y = " + " + ".join(terms), lines, caption)


def _look_up(stages: ForwardPass, width: int, rows: int) -> list[Content]:
    """Each token over the start of its row of C; the latest, if not all fit."""
    count = min(len(stages.tokens), (width - NAME) // 5)
    cell = min((width - NAME) // count, 17) - 1
    limit = float(abs(stages.rows).max())
    tokens = [fit(token, cell) + " " for token in stages.tokens[-count:]]
    name = f"{count} of " * (count < len(stages.tokens)) + f"{len(stages.tokens)} tokens"
    lines = [line((fit(name, NAME), HEADING), *tokens)]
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


def _softmax(result: Stages, width: int) -> Content:
    best = [line((each.token, "bold"), f" {percent(each.probability)}   ") for each in result.best]
    while sum(each.cell_length for each in best) > width - NAME + 3:
        best.pop()
    name = "softmax(y)" if result.temperature == 1 else "softmax(β × y)"
    return line((fit(name, NAME), HEADING), *best)


def _note(stages: ForwardPass, shape: Shape) -> str:
    note = (
        f"Every one of the {len(stages.logits):,} tokens needs a score, its row of E times v: "
        f"{stages.multiplications['scores']:,} multiplications. "
    )
    if shape.tied:
        note += (
            "With U and W stored whole, as in 2003, this stage would be"
            f" {percent(stages.paper_output_share)} of the work: its bottleneck."
        )
    return note + ("" if shape.direct else " This model has no direct path, Wx.")
