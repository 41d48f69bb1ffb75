"""One prediction, followed through the network a stage at a time."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import ArrayLike
from textual.binding import Binding
from textual.content import Content
from textual.geometry import Size

from nplm_tui.core.arrays import Floats
from nplm_tui.core.network.explanation import ForwardPass, attribute, forward_pass
from nplm_tui.core.network.inputs import fading
from nplm_tui.core.predict.distribution import Distribution
from nplm_tui.core.predict.hidden_units import (
    HiddenUnit,
    SampledText,
    find_triggers,
    inspect_units,
    most_active,
    sample_more,
)
from nplm_tui.core.predict.prediction import Predictor
from nplm_tui.core.predict.sampling import RAW
from nplm_tui.display import ending, factor, fit, percent, shortened
from nplm_tui.errors import QueryError
from nplm_tui.tui.state.state import State, ViewState
from nplm_tui.tui.widgets.canvas import Canvas
from nplm_tui.tui.widgets.chart import Chart
from nplm_tui.tui.widgets.diagram import (
    ABOVE,
    BELOW,
    ON,
    SUMS,
    Diagram,
    Stage,
    colour_key,
    find_stage,
    next_stage,
    sentence_and_height,
    strip,
    token_name,
    trail,
)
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
    bar_row,
    clickable,
    clipped,
    columns,
    halves,
    is_large,
    label,
    line,
    waterfall,
)
from nplm_tui.tui.widgets.view import Page, Picture, Shared, View

CLOSED = -1
MAX_UNITS = 12  # on a page
SPARK = " ▁▂▃▄▅▆▇"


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
    stages: list[Stage]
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
        stages, units = _stages(scene), most_active(forward.hidden, 3)
        is_open = 0 <= own.unit < len(forward.hidden)
        stage = find_stage(stages, "hidden" if is_open else own.stage)
        title = (
            f"{stages.index(stage)} of {len(stages) - 1}: {stage.title}"
            if stage.name
            else stage.title
        )
        if is_open:
            (unit,) = inspect_units(predictor, context, forward, [own.unit])
            stage, title = replace(stage, sentence=_verdict(unit)), f"Hidden unit {own.unit}"

        needs = 12 if is_open else 5 if stage.name == "hidden" else 0
        sentence, height = sentence_and_height(stage, room, needs)
        gap = [BLANK] if room.height >= 20 else []
        lines = (
            _diagram(scene, stage, Size(room.width, height)) if height else [trail(stages, stage)]
        )
        lines += [*gap, *sentence, *gap]
        below = Size(room.width, room.height - len(lines))
        page = Page.of(len(units), own.cursor, min(below.height - 1, MAX_UNITS))
        if is_open:
            lines += _opened_unit(state, unit, own.written, below)
        elif below.height >= 2:
            lines += _panels(scene, stage.name, units, page, below, is_large(room))
        key = colour_key(has_strips=True, has_memory=len(forward.memory) > 0) if height else ""
        has_cursor = stage.name == "hidden"
        return Picture(
            title, lines[: room.height], key, page if has_cursor else None, Shown(stages, units)
        )

    def drawn(self) -> None:
        if self.own.unit != CLOSED and not (self.own.written.is_complete or self.is_playing):
            batches = _more_text(self.state.loaded.predictor, self.own.written)
            self.play(batches, lambda written: self.change(written=written))

    def stop(self) -> bool:
        own = self.own
        self.stop_playing()
        self.change(unit=CLOSED, stage="hidden" if own.unit != CLOSED else "")
        return own.unit != CLOSED or own.stage != ""

    def action_step(self, by: int) -> None:
        if self.result:
            self.action_light(next_stage(self.result.stages, self.own.stage, by))

    def action_light(self, stage: str) -> None:
        self.change(stage=stage, unit=CLOSED)

    def action_light_part(self, part: str) -> None:
        stages = self.result.stages if self.result else []
        self.action_light(next((each.name for each in stages if part in each.parts), ""))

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
        written = sample_more(predictor, written)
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


def _diagram(scene: Scene, stage: Stage, size: Size) -> list[Content]:
    forward, chances = scene.forward, scene.result.probabilities
    diagram = Diagram(scene.state.model, forward, size, stage.parts)
    best = scene.result.top(diagram.rows).tolist()
    diagram.fill_inputs("rows of C", f"{forward.rows.shape[1]} each")
    scores = [diagram.named(t, f"{forward.logits[t]:.1f}", figure_style=QUIET) for t in best]
    diagram.fill("y", "scores y", scores, f"{len(chances):,}")
    bars = [diagram.chance(chances[t], chances[best[0]], BAR) for t in best]
    diagram.fill(
        "softmax", "softmax", bars, f"rest {percent(scene.result.beyond(np.array(best)), 6)}"
    )
    return diagram.lines()


# The panels under the diagram


def _panels(
    scene: Scene, stage: str, units: list[int], page: Page, room: Size, is_wide: bool
) -> list[Content]:
    """What the lit stage does. The tanh curve stands beside it wherever there is room."""
    has_curve = bool(units) and (is_wide or stage == "hidden")
    width = halves(room.width) if has_curve else room.width
    if stage == "hidden":
        panel = _unit_list(scene, units, page, width)
    else:
        size = Size(width, room.height)
        panels = PANELS[stage] if is_wide else PANELS[stage][:1]
        panel = [each for draw in panels for each in (*draw(scene, size), BLANK)]
        if stage in ("", "direct") and len(panel) > room.height + 1 and not is_wide:
            return []  # a sum with terms missing would mislead
    if not has_curve:
        return panel
    chosen = units[page.cursor] if stage == "hidden" else None
    return columns((panel, width), (_tanh(scene.forward, chosen, Size(width, room.height)), width))


def _rows_of_C(scene: Scene, room: Size) -> list[Content]:
    forward, count = scene.forward, (room.width - 14) // 6
    lines = [
        line(
            (fit(token_name(scene.state.model, token), 11), "bold"),
            *((f"{value:+6.2f}", ABOVE if value > 0 else BELOW) for value in row[:count]),
            (" …" if len(row) > count else "", QUIET),
        )
        for token, row in zip(forward.window.tolist(), forward.rows.tolist(), strict=True)
    ]
    return [line(("How each row begins", HEADING)), *lines[1 - room.height :]]


def _fading(scene: Scene, room: Size) -> list[Content]:
    weights = fading(1)[0, :, -(room.width - 9) :]
    lines = [
        line(fit(name, 8), ("".join(SPARK[round(7 * each / row[-1])] for each in row), BAR))
        for name, row in zip(SUMS, weights, strict=True)
    ]
    oldest = f"{weights.shape[1]} tokens ago".ljust(weights.shape[1] - 3)
    return [
        line(("How much a token counts in each sum", HEADING)),
        *lines,
        line((f"{'':8}{oldest}now", QUIET)),
    ]


def _x(scene: Scene, room: Size) -> list[Content]:
    forward = scene.forward
    names = [token_name(scene.state.model, token) for token in forward.window.tolist()]
    names = [*names[::-1], *SUMS[: len(forward.memory)]]
    width, limit = max(room.width // len(names), 2), 2 * float(forward.rows.std())
    strips = [line(*strip(row, width - 1, limit)) for row in forward.x.reshape(len(names), -1)]
    return [
        line(("The start of each part of x, with the latest token first", HEADING)),
        line(*(clipped(each, width) for each in strips)),
        line(*(fit(name, width - 1) + " " for name in names)),
    ]


def _terms(scene: Scene, room: Size) -> list[Content]:
    predictor, token = scene.state.model.predictor, int(scene.result.top(1)[0])
    score = attribute(predictor.network, predictor.history(scene.state.complete_context), token)
    terms = [("b, its bias", score.bias)]
    if predictor.network.shape.direct:
        terms.append(("Wx, the direct path", score.direct))
    if predictor.network.shape.hidden:
        terms.append(("U tanh(d + Hx)", score.hidden))
    heading = f"How “{shortened(predictor.tokenizer.label(token), 20)}” got its score"
    steps = [(line(name), value) for name, value in terms]
    return [line((heading, HEADING)), *waterfall(steps, "y, its score", room.width)]


def _work(scene: Scene, room: Size) -> list[Content]:
    shares = {"in this model": scene.forward.output_share}
    if scene.state.model.network.shape.tied:
        shares["as built in 2003"] = scene.forward.paper_output_share
    lines = [line(("The scores' share of all the multiplications", HEADING))]
    width = min(room.width - 24, 50)
    for name, share in shares.items():
        filled = round(share * width)
        lines.append(
            line(
                fit(name, 18),
                ("▇" * filled, CHOSEN_BAR),
                ("▇" * (width - filled), "$foreground 15%"),
                f" {share:.0%}",
            )
        )
    if len(shares) > 1:
        lines.append(
            line(
                (
                    "This model saves work by making U and W from C. The paper stores them whole.",
                    QUIET,
                )
            )
        )
    return [wrapped for each in lines for wrapped in each.wrap(room.width)]


def _softmax(scene: Scene, room: Size) -> list[Content]:
    scores, label_of = scene.result.scores.astype(float), scene.state.model.tokenizer.label
    best = scene.result.top(min(room.height - 1, 8)).tolist()
    Z = np.exp(scores).sum()
    return [line((f"{'':13}{'score':>7}{'e^score':>12}   ÷ the total, {Z:,.6g}", HEADING))] + [
        bar_row(
            line(fit(label_of(t), 13), f"{scores[t]:7.2f}{np.exp(scores[t]):12,.4g}   "),
            np.exp(scores[t] - scores[best[0]]),
            percent(np.exp(scores[t]) / Z, 7),
            min(room.width, 76),
        )
        for t in best
    ]


PANELS = {
    "": (_terms, _work),
    "embedding": (_rows_of_C,),
    "memory": (_fading,),
    "x": (_x, _rows_of_C),
    "direct": (_terms,),
    "output": (_work, _terms),
    "softmax": (_softmax,),
}


# The hidden layer


def _tanh(forward: ForwardPass, chosen: int | None, room: Size) -> list[Content]:
    """The curve with every unit on it, over a histogram of where they are."""
    z, is_on = forward.z, forward.hidden > 0
    low, high = min(float(z.min()), -3), max(float(z.max()), 3)
    tall = room.height // 5 if room.height >= 8 else 0  # the histogram's rows
    canvas, bottom = Canvas(*room), room.height - tall - 2

    def place(values: ArrayLike) -> tuple[Floats, Floats]:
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
        cells = "".join(f"{SPARK}█"[each] for each in np.clip(heights - 8 * level, 0, 8))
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


def _unit_list(scene: Scene, numbers: list[int], page: Page, width: int) -> list[Content]:
    predictor, context = scene.state.model.predictor, scene.state.complete_context
    units = inspect_units(predictor, context, scene.forward, [numbers[row] for row in page.rows])
    lines = [line(("  Unit  value  What it favours", HEADING))]
    for row, unit in zip(page.rows, units, strict=True):
        start = line(
            label(str(unit.number), 8, row == page.cursor),
            (f"{unit.activation:+.2f}  ", ON if unit.activation > 0 else QUIET),
        )
        words = "  ".join(each.token for each in unit.favoured)  # a comma may be one of them
        words = next(iter(line(words).wrap(max(width - 15, 5))))
        lines.append(clickable(line(start, words), f"open_unit({row})"))
    return lines


def _verdict(unit: HiddenUnit) -> str:
    state = "off" if unit.is_off else "on" if unit.activation > 0 else "partly on"
    words = [f"{shortened(e.token, 14)} {factor(e.first / e.second)}" for e in unit.favoured[:3]]
    verb = "would favour" if unit.is_off else "favours"
    return f"It is {state} ({unit.activation:+.2f}), and {verb} {', '.join(words) or 'nothing'}."


def _opened_unit(state: State, unit: HiddenUnit, written: SampledText, room: Size) -> list[Content]:
    """The bars with the unit on and off, and the contexts that switch it on."""
    is_wide = room.width >= 110
    width = (room.width - 6) // 4 if is_wide else halves(room.width)
    count = min(room.height - 1 if is_wide else (room.height - 2) // 2, MAX_UNITS)
    on, off = (
        state.model.predictor.listing(each, max(count, 1)).candidates
        for each in (unit.on, unit.off)
    )
    chart = Chart(width, max(on[0].probability, off[0].probability))
    sides = (("With the unit on", on, SECOND_BAR), ("With the unit off", off, BAR))
    blocks = [
        (
            [
                line((title, HEADING)),
                *(chart.row(chart.name(e.token), e.probability, style) for e in bars),
            ],
            width,
        )
        for title, bars, style in sides
    ]
    if is_wide:
        rest = room.width - 2 * width - 6
        return columns(*blocks, (_triggers(state, unit, written, rest, count), rest))
    return [
        *columns(*blocks),
        *_triggers(state, unit, written, room.width, room.height - count - 2),
    ]


def _triggers(
    state: State, unit: HiddenUnit, written: SampledText, width: int, count: int
) -> list[Content]:
    found = find_triggers(state.model.network, written, unit.number, count)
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
