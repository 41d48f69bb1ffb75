"""One prediction, followed through the network a stage at a time."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from textual.binding import Binding
from textual.content import Content
from textual.geometry import Size

from nplm_tui.core.network.explanation import ForwardPass, attribute, forward_pass
from nplm_tui.core.predict import hidden_units
from nplm_tui.core.predict.distribution import Distribution
from nplm_tui.core.predict.hidden_units import HiddenUnit, SampledText, inspect_units
from nplm_tui.core.predict.prediction import Predictor
from nplm_tui.core.predict.sampling import RAW
from nplm_tui.display import ending, factor, fit, shortened
from nplm_tui.errors import QueryError
from nplm_tui.tui.state.state import State, ViewState
from nplm_tui.tui.widgets.canvas import Canvas
from nplm_tui.tui.widgets.chart import Chart
from nplm_tui.tui.widgets.diagram import ABOVE, ON, Diagram, Stage, Stages, colour_key, terms
from nplm_tui.tui.widgets.dialogs import ask
from nplm_tui.tui.widgets.drawing import (
    BAR,
    BLANK,
    CHOSEN_BAR,
    FAINT,
    HEADING,
    MARK,
    QUIET,
    SECOND_BAR,
    clickable,
    columns,
    halves,
    is_large,
    label,
    line,
    prose,
)
from nplm_tui.tui.widgets.view import Page, Picture, Shared, View

CLOSED = -1
MAX_ROWS = 16
PANEL_ROWS = 6  # on a small screen, for the two stages that have a panel


@dataclass(frozen=True)
class Spotlight(ViewState):
    stage: str = ""
    unit: int = CLOSED  # the hidden unit that is open
    written: SampledText = field(default_factory=SampledText)  # to search for what switches it on


@dataclass(frozen=True)
class Scene:
    """One prediction, which every panel draws from."""

    state: State
    forward: ForwardPass
    result: Distribution


@dataclass(frozen=True)
class Shown:
    stages: Stages
    units: list[int]  # that the cursor goes through


class NetworkView(View[Spotlight, Shown]):
    ID = "network"
    TITLE = "Network"
    ABOUT = (
        "The way from your text to the next {unit}, with the real values at each stage. ← and →"
        " light one stage at a time. A strip shows a sample of a vector's numbers, and the hidden"
        " layer has a green mark for each unit that is on. Enter opens a unit, to show what it"
        " favours and what switches it on."
    )
    SHARED = Shared.EDITOR
    OWN = Spotlight
    SLOW = True  # an open unit searches a long text
    BINDINGS = [
        Binding("left", "step(-1)", "Light the stage before", show=False),
        Binding("right", "step(1)", "Stages", key_display="←→", tooltip="Light the next stage"),
        Binding("enter", "open_unit", "Open a unit", tooltip="Open a hidden unit, or close it"),
        Binding("number_sign", "ask_for_unit", "Unit by number", tooltip="Open any hidden unit"),
    ]

    @property
    def wants_focus(self) -> bool:
        return True

    @classmethod
    def draw(cls, state: State, own: Spotlight, room: Size) -> Picture[Shown]:
        predictor, context = state.model.predictor, state.complete_context
        forward = forward_pass(predictor.network, predictor.history(context))
        scene = Scene(state, forward, predictor.distribution(context, RAW, forward.logits))
        is_open = 0 <= own.unit < len(forward.hidden)
        stages = Stages(_stages(scene), "hidden" if is_open else own.stage)
        stage, units = stages.lit.name, hidden_units.most_active(forward.hidden, 3)

        spare = PANEL_ROWS if stage in ("hidden", "output") else 0
        if is_large(room) or is_open:
            spare = max(room.height // 2, 2 * PANEL_ROWS)
        height = stages.height(room, spare)
        if stage == "output" and not height:  # its sentence says as much as its panel
            height = stages.height(room, 0)
        diagram = _diagram(scene, stages, Size(room.width, height)) if height else []
        key = colour_key(predictor.network.shape) if diagram else ""
        lines = stages.captioned(diagram, room)
        if is_open and not diagram:
            lines = lines[:1]
        below, half = Size(room.width, room.height - len(lines)), halves(room.width)
        page = Page.of(len(units), own.cursor, min(below.height - 1, MAX_ROWS))

        if is_open:
            lines += _opened_unit(scene, own, below)
        elif stage == "hidden":
            curve = _tanh(forward, units[page.cursor], Size(half, below.height))
            lines += columns((_unit_list(scene, units, page, half), half), (curve, half))
        elif is_large(room):
            panel = [*_score(scene, half), BLANK, *_work(scene, half), BLANK]
            first = Page.of(len(units), 0, below.height - len(panel) - 1)
            if units:
                panel += _unit_list(scene, units, first, half, has_cursor=False)
            curve = _tanh(forward, None, Size(half, below.height)) if units else []
            lines += columns((panel, half), (curve, half))
        elif stage == "output" and below.height >= 4:
            lines += [BLANK, *_work(scene, room.width)]
        elif not diagram and below.height >= 6:
            lines += [BLANK, *_score(scene, room.width)]
        title = f"Hidden unit {own.unit}" if is_open else stages.title
        cursor = page if stage == "hidden" else None
        return Picture(title, lines[: room.height], key, cursor, Shown(stages, units))

    def drawn(self) -> None:
        if self.own.unit != CLOSED and not (self.own.written.is_complete or self.is_playing):
            batches = _more_text(self.state.loaded.predictor, self.own.written)
            self.play(batches, lambda written: self.change(written=written))

    def stop(self) -> bool:
        self.stop_playing()
        return self.reset(unit=CLOSED, stage="" if self.own.unit == CLOSED else "hidden")

    def action_step(self, by: int) -> None:
        if self.result:
            self.action_light(self.result.stages.after(self.own.stage, by))

    def action_light(self, stage: str) -> None:
        self.change(stage=stage, unit=CLOSED)

    def action_move(self, by: int) -> None:
        if (page := self.picture.page) and self.result:
            cursor = Page.of(page.length, self.own.cursor + by, 1).cursor
            unit = CLOSED if self.own.unit == CLOSED else self.result.units[cursor]
            self.change(cursor=cursor, unit=unit)

    def action_open_unit(self, row: int | None = None) -> None:
        if not (self.result and (units := self.result.units)):
            raise QueryError("This model has no hidden layer.")
        cursor = min(self.own.cursor if row is None else row, len(units) - 1)
        unit = units[cursor] if self.own.unit == CLOSED else CLOSED
        self.change(stage="hidden", cursor=cursor, unit=unit)

    def action_ask_for_unit(self) -> None:
        count = self.state.model.network.shape.hidden
        if not count:
            raise QueryError("This model has no hidden layer.")
        numbering = f"The units are numbered from 0 to {count - 1}."

        def open_unit(text: str) -> None:
            if text not in map(str, range(count)):
                raise QueryError(numbering)
            self.change(stage="hidden", unit=int(text))

        ask(self, f"Which hidden unit? {numbering}", "", open_unit)


def _more_text(predictor: Predictor, written: SampledText) -> Iterator[SampledText]:
    while not written.is_complete:
        written = hidden_units.sample_more(predictor, written)
        yield written


def _stages(scene: Scene) -> list[Stage]:
    """Those that this model has."""
    forward, shape, unit = scene.forward, scene.state.model.network.shape, scene.state.unit
    V, memory = len(forward.logits), " and the memory" if shape.memory else ""
    work = f"That is {forward.output_share:.0%} of the work"
    if shape.tied:
        work += f" here, and would be {forward.paper_output_share:.0%} as built in 2003"
    stages = [
        Stage(
            "",
            f"From your text to the next {unit}",
            f"Each {unit} becomes numbers, the numbers are mixed, and out comes a score for every"
            f" {unit} that could follow. Press → to go through it stage by stage.",
        ),
        Stage(
            "embedding",
            "Look up the embeddings",
            f"Each of the last {shape.context} tokens picks its own row of the table C. That row is"
            f" its embedding: {shape.embedding} numbers, all found by training.",
            ("C",),
        ),
        Stage(
            "memory",
            "Add a memory",
            "The 2003 paper forgets all earlier tokens. We add a memory: three sums of the"
            f" last {shape.memory_length} tokens' rows, in which older tokens count for less.",
            ("memory",),
        ),
        Stage(
            "x",
            "Join them into x",
            f"The rows{memory} are laid end to end. These {len(forward.x):,} numbers, x, are"
            " all that the rest of the network knows of your text.",
            ("x",),
        ),
        Stage(
            "hidden",
            "The hidden layer",
            f"Each of {shape.hidden:,} units adds up x with its own weights, and tanh bends the sum"
            f" into -1 to 1. The bend lets a unit answer to {unit}s in combination.",
            ("hidden",),
        ),
        Stage(
            "direct",
            "The direct path",
            "W takes x straight to the scores, with no bend on the way. On this path each"
            f" {unit} of the text votes alone, whatever the others are.",
            ("W",),
        ),
        Stage(
            "output",
            "Score every token",
            f"Each of the {V:,} tokens needs its own score, or logit. {work}.",
            ("sum", "y"),
        ),
        Stage(
            "softmax",
            "Turn scores into probabilities",
            "The softmax raises e to each score and divides by the total, so that all"
            f" {V:,} results are positive and add up to 100%.",
            ("softmax",),
        ),
    ]
    has = {"memory": shape.memory, "hidden": shape.hidden, "direct": shape.direct}
    return [stage for stage in stages if has.get(stage.name, True)]


def _diagram(scene: Scene, stages: Stages, size: Size) -> list[Content]:
    logits, chances = scene.forward.logits, scene.result.probabilities
    diagram = Diagram(scene.state.model, scene.forward, stages, size)
    best = scene.result.top(diagram.rows)
    scores = [diagram.token_row(token, f"{logits[token]:.1f}") for token in best.tolist()]
    bars = [diagram.bar_row("softmax", p / chances.max(), p, BAR) for p in chances[best].tolist()]
    diagram.fill_inputs()
    diagram.fill("y", "scores y", scores, f"{len(logits):,}")
    diagram.fill("softmax", "softmax", bars, f"rest {scene.result.beyond(best):.0%}")
    return diagram.lines()


def _score(scene: Scene, width: int) -> list[Content]:
    predictor, token = scene.state.model.predictor, int(scene.result.top(1)[0])
    score = attribute(predictor.network, predictor.history(scene.state.complete_context), token)
    heading = f"How “{shortened(predictor.tokenizer.label(token), 20)}” got its score"
    return [line((heading, HEADING)), *terms(score, predictor.network.shape, width)]


def _work(scene: Scene, width: int) -> list[Content]:
    shares = {"here": scene.forward.output_share}
    if scene.state.model.network.shape.tied:
        shares = {
            "here, with U and W made from C": scene.forward.output_share,
            "in 2003, with both stored whole": scene.forward.paper_output_share,
        }
    lines, room = (
        [line(("The scores' share of all the multiplications", HEADING))],
        min(width - 38, 40),
    )
    for name, share in shares.items():
        filled = round(share * room)
        gauge = line(("▆" * filled, CHOSEN_BAR), ("▆" * (room - filled), "$foreground 15%"))
        lines.append(line(fit(name, max(map(len, shares)) + 1), gauge, f" {share:.0%}"))
    return lines


def _tanh(forward: ForwardPass, chosen: int | None, room: Size) -> list[Content]:
    """The curve with every unit on it, over a histogram of where they are."""
    z, is_on = forward.z, forward.hidden > 0
    low, high = min(float(z.min()), -3), max(float(z.max()), 3)
    tall = room.height // 5 if room.height >= 8 else 0  # the histogram's rows
    canvas, bottom = Canvas(*room), room.height - tall - 2

    def place(values: Any) -> tuple[Any, Any]:
        xs = np.interp(values, (low, high), (3, room.width - 1))
        return xs, (1 - np.tanh(values)) / 2 * bottom

    zero = round(float(place(0)[0]))
    canvas.curve(*place(np.linspace(low, high, 100)), FAINT)
    canvas.dots(*place(z[~is_on]), ABOVE)
    for x, y in zip(*place(z[is_on]), strict=True):
        canvas.text(round(x), round(y), "●", ON)
    if chosen is not None:
        x, y = (round(float(each)) for each in place(z[chosen]))
        canvas.text(x, y, "◆", MARK)

    counts, _ = np.histogram(place(z)[0], np.arange(room.width + 1) - 0.5)
    heights = np.ceil(8 * tall * counts / counts.max()).astype(int)
    for level in range(tall):
        cells = "".join(" ▁▂▃▄▅▆▇█"[each] for each in np.clip(heights - 8 * level, 0, 8))
        canvas.text(0, bottom + tall - level, cells[:zero], "$primary 60%")
        canvas.text(zero, bottom + tall - level, cells[zero:], ON)

    canvas.text(0, 0, "+1", QUIET)
    canvas.text(0, bottom, "-1", QUIET)
    canvas.text(4, 0, "tanh(d + Hx)", HEADING)
    canvas.text(4, bottom - 1, f"{(~is_on).sum():,} are off", ABOVE)
    canvas.label(zero + 3, bottom * 2 / 3, f"{is_on.sum():,} on", ON, within=6)
    canvas.text(3, room.height - 1, f"{low:.0f} ".ljust(zero - 4, "─") + " 0 ", QUIET)
    canvas.text(zero + 2, room.height - 1, f" {high:.0f}".rjust(room.width - zero - 2, "─"), QUIET)
    if zero > 18:
        canvas.text(zero // 2 - 2, room.height - 1, " d + Hx ", QUIET)
    return canvas.lines()


def _unit_list(
    scene: Scene, numbers: list[int], page: Page, width: int, *, has_cursor: bool = True
) -> list[Content]:
    predictor, context = scene.state.model.predictor, scene.state.complete_context
    units = inspect_units(predictor, context, scene.forward, [numbers[row] for row in page.rows])
    lines = [line(("  Unit  value  What it favours", HEADING))]
    for row, unit in zip(page.rows, units, strict=True):
        words = "  ".join(each.token for each in unit.favoured)  # a comma may be one of them
        content = line(
            label(str(unit.number), 8, has_cursor and row == page.cursor),
            (f"{unit.activation:+.2f}  ", ON if unit.activation > 0 else QUIET),
            prose(words, width - 15)[0],
        )
        lines.append(clickable(content, f"open_unit({row})"))
    return lines


def _opened_unit(scene: Scene, own: Spotlight, room: Size) -> list[Content]:
    """What it favours, the bars with it on and off, and the contexts that switch it on."""
    state, is_wide = scene.state, room.width >= 110
    predictor = state.model.predictor
    (unit,) = inspect_units(predictor, state.complete_context, scene.forward, [own.unit])
    mode = "off" if unit.is_off else "on" if unit.activation > 0 else "partly on"
    verb = "would favour" if unit.is_off else "favours"
    words = [f"{each.token} {factor(each.first / each.second)}" for each in unit.favoured]
    start = f"Unit {unit.number} is {mode} ({unit.activation:+.2f}), and {verb}"
    while words[1:] and line(start, "   ".join(words)).cell_length + 1 > room.width:
        words.pop()
    verdict = line((start, "bold"), " ", ("   ".join(words) or "nothing", ON))

    width = (room.width - 6) // 4 if is_wide else halves(room.width)
    count = min(max(room.height - 3 if is_wide else (room.height - 3) // 2, 1), MAX_ROWS)
    on, off = (predictor.listing(each, count).candidates for each in (unit.on, unit.off))
    chart, blocks = Chart(width, max(on[0].probability, off[0].probability)), []
    for title, candidates, style in (("on", on, SECOND_BAR), ("off", off, BAR)):
        bars = [chart.row(chart.name(each.token), each.probability, style) for each in candidates]
        blocks.append(([line((f"With the unit {title}", HEADING)), *bars], width))
    if is_wide:
        rest = room.width - 2 * width - 6
        triggers = _triggers(state, unit, own.written, rest, count)
        return [verdict, BLANK, *columns(*blocks, (triggers, rest))]
    triggers = _triggers(state, unit, own.written, room.width, room.height - count - 3)
    return [verdict, *columns(*blocks), *triggers]


def _triggers(
    state: State, unit: HiddenUnit, written: SampledText, width: int, count: int
) -> list[Content]:
    found = hidden_units.find_triggers(state.model.network, written, unit.number, count)
    tally = f"  on after {found.times_on:,} of {found.searched:,} tokens that the model wrote"
    lines = [line(("What switches it on", HEADING), (tally if found.searched else "", QUIET))]
    for trigger in found.strongest:
        *start, last = state.model.tokenizer.additions(trigger.context.tokens)
        text = line(ending("".join(start), width - 8 - line(last).cell_length), (last, MARK))
        lines.append(
            line((f"{trigger.activation:+.2f}", ON), " " * (width - 5 - text.cell_length), text)
        )
    if not found.strongest:
        note = (
            "Nothing there did." if written.is_complete else "The model is writing text to search…"
        )
        lines.append(line((note, QUIET)))
    return lines
