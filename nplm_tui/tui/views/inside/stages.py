"""The stages of the forward pass, a strip for each, in the paper's letters."""

from dataclasses import dataclass
from functools import lru_cache

from textual.content import Content

from nplm_tui.core.arrays import Floats
from nplm_tui.core.network.explanation import ForwardPass, max_pool
from nplm_tui.core.network.shape import Shape
from nplm_tui.core.predict.prediction import Candidate
from nplm_tui.display import fit, gauge, percent
from nplm_tui.tui.widgets.drawing import (
    BLANK,
    HEADING,
    MARK,
    QUIET,
    as_many_as_fit,
    heat,
    line,
    prose,
)

NAME, SIZE, SHARE = 19, 8, 13  # widths of the columns around the strips
FADING = ("fast", "medium", "slow")  # the memory's sums
SHORT, TALL = 14, 28  # rows: below one d + Hx is left out, and from the other there are gaps


@dataclass(frozen=True, eq=False)
class Stages:
    forward: ForwardPass
    shape: Shape
    common_logits: Floats  # of the commonest words, as a sample of y
    temperature: float
    best: list[Candidate]  # at that temperature; the filters and the mix are no part of the network


def equation(shape: Shape, hidden: str = "U tanh(d + Hx)") -> str:
    return "y = " + " + ".join(["b", *["Wx"] * shape.direct, *[hidden] * bool(shape.hidden)])


@lru_cache(maxsize=1)  # the view counts them, and then paints them
def stage_lines(stages: Stages, width: int, height: int) -> list[Content]:
    forward, shape, strip = stages.forward, stages.shape, width - NAME - SIZE - SHARE
    output_share = round(forward.output_share, 2)

    def stage(name: str, picture: Content, size: int, share: float = 0) -> Content:
        work = f" {gauge(share, 6)} {share:4.0%}" if share else ""
        return line(
            (fit(name, NAME), HEADING),
            picture.truncate(strip, pad=True),
            f"{size:>{SIZE},}",
            (work, MARK if share > 0.5 else ""),
        )

    hidden = [line((fit("hidden layer", NAME), HEADING), "This model has none.")]
    if shape.hidden:
        z, a = (max_pool(values, strip) for values in (forward.z, forward.hidden))
        hidden = [stage("d + Hx", heat(z, strip), shape.hidden)] * (height >= SHORT)
        hidden += [stage("a = tanh(d + Hx)", heat(a, strip, 1), shape.hidden, 1 - output_share)]
    y = heat(stages.common_logits - stages.common_logits.mean(), strip)
    gap = [BLANK] * (height >= TALL)
    return [
        *_window(forward, width, rows=3 if gap else 1),
        line(
            _memory(forward, strip).truncate(NAME + strip, pad=True),
            (f"{'numbers':>{SIZE}}{'arithmetic':>{SHARE - 1}}", QUIET),
        ),
        stage("x: end to end", heat(forward.x, strip), len(forward.x)),
        *gap,
        *hidden,
        *gap,
        stage(equation(shape, "Ua"), y, len(forward.logits), output_share),
        _softmax(stages, width),
        *([BLANK, *prose(_bottleneck(forward, shape), width, QUIET), BLANK] if gap else []),
    ]


def _window(forward: ForwardPass, width: int, rows: int) -> list[Content]:
    """Each token over the start of its row of C; the latest, if not all fit."""
    tokens, m = forward.tokens, forward.rows.shape[1]
    count = min(len(tokens), (width - NAME) // 6)
    cell = min((width - NAME) // count, 28) - 1
    limit = float(abs(forward.rows).max()) / 2
    name = f"window: {count} of {len(tokens)}" if count < len(tokens) else "context window"
    lines = [line((fit(name, NAME), HEADING), *(fit(each, cell) + " " for each in tokens[-count:]))]
    for start in range(0, min(rows * cell, m), cell):
        strips = line(" ").join(heat(row[start:], cell, limit) for row in forward.rows[-count:])
        lines.append(line((fit("" if start else f"rows of C ({m})", NAME), HEADING), strips))
    return lines


def _memory(forward: ForwardPass, width: int) -> Content:
    """The sums of the remembered tokens' rows, the quickest to fade first."""
    if not len(forward.memory):
        return BLANK
    names = [f"{name} " * (width >= 30) for name in FADING]
    is_empty, (sums, m) = not forward.remembered, forward.memory.shape
    cell = (width - len(" ".join(names))) // len(names)
    limit = float(abs(forward.memory).max()) / 2
    strips = line(" ").join(
        line((name, QUIET), "·" * cell if is_empty else heat(row, cell, limit))
        for name, row in zip(names, forward.memory, strict=True)
    )
    return line((fit(f"memory ({sums} × {m})", NAME), HEADING), strips)


def _softmax(stages: Stages, width: int) -> Content:
    best = (line((each.token, "bold"), f" {percent(each.probability)}") for each in stages.best)
    name = "softmax(y)" if stages.temperature == 1 else "softmax(β × y)"
    return line((fit(name, NAME), HEADING), as_many_as_fit(best, width - NAME, gap="   "))


def _bottleneck(forward: ForwardPass, shape: Shape) -> str:
    note = f"Each of the {len(forward.logits):,} tokens needs a score of its own."
    if shape.tied:
        note += (
            " This model builds U and W from C, which is cheap. With them stored whole, as in 2003,"
            f" y would take {percent(forward.paper_output_share)} of the arithmetic."
        )
    return note
