"""One gradient step at a time: the guess, its error, the rows that move, and how far it spreads."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from textual.binding import Binding
from textual.content import Content
from textual.geometry import Size

from nplm_tui.core.arrays import Floats, largest, log_softmax
from nplm_tui.core.network.explanation import ForwardPass, forward_pass
from nplm_tui.core.text.context import Context
from nplm_tui.core.words.substitutes import Change, changes, substitutes, swappable
from nplm_tui.display import ending, factor, fit, percent, shortened
from nplm_tui.errors import NplmError, QueryError
from nplm_tui.tui.state.state import Field, State, Store, ViewState
from nplm_tui.tui.widgets.background import Background
from nplm_tui.tui.widgets.chart import Chart
from nplm_tui.tui.widgets.diagram import Diagram, Stage, Stages, colour_key
from nplm_tui.tui.widgets.dialogs import ask_for_model_file, tell
from nplm_tui.tui.widgets.drawing import (
    BAR,
    BLANK,
    CHOSEN_BAR,
    FAINT,
    HEADING,
    LOSS,
    MARK,
    QUIET,
    SECOND_BAR,
    bar_row,
    clipped,
    columns,
    is_large,
    line,
)
from nplm_tui.tui.widgets.view import Picture, Shared, View

TAUGHT = Field(
    "taught",
    "Next {unit}",
    "river",
    lambda examples: examples.next_word,
    hint="the {unit} that should follow the text",
    completes="words",
)
OTHER = Field("other", "Also try", hint="any other text, to see what it gains", optional=True)
MAX_SUBSTITUTES = 15
FULL_MOVE = 0.03  # of a row's length, which fills its bar until another has moved farther


@dataclass(frozen=True)
class Teaching(ViewState):
    stage: str = ""
    swaps: int = 0  # how often another word of the window has been asked for


class TeachView(View[Teaching, Stages]):
    ID = "teach"
    TITLE = "Teach"
    ABOUT = (
        "Name the right next {unit}, and take one gradient step, as training does. ← follows the"
        " error back through the network. The texts below are never taught: each has one {unit}"
        " swapped for another, from near to far by the cosine of their embeddings. Even a far one"
        " gains, since the rest of the text is the same. Only what a near one gains beyond the"
        " median is due to similarity. Every tab uses the taught weights until you undo them, and"
        " the model's file is never changed."
    )
    FIELDS = (TAUGHT, OTHER)
    SHARED = Shared.EDITOR
    OWN = Teaching
    SLOW = True
    BINDINGS = [
        Binding("enter", "teach", "Teach", tooltip="Take one gradient step"),
        Binding("left", "step(1)", "Stages", key_display="←→", tooltip="Follow the error back"),
        Binding("right", "step(-1)", "Light the stage before", show=False),
        Binding("ctrl+z", "unteach", "Undo", tooltip="Undo the last gradient step"),
        Binding("minus", "unteach_all", "Undo all the teaching", show=False),
        Binding("slash", "swap", "Swap", tooltip="Try substitutes for another {unit} of the text"),
        Binding("ctrl+s", "save", "Save", tooltip="Save the taught weights as a new model"),
    ]

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._teacher: Background[Callable[[], None]] = Background(self, self._finish)

    @property
    def wants_focus(self) -> bool:
        return True

    @property
    def is_working(self) -> bool:
        """The next key waits for a step, so that none is dropped."""
        return super().is_working or self._teacher.is_busy

    @classmethod
    def fields_in_use(cls, state: State) -> Sequence[Field]:
        return cls.FIELDS if state[OTHER] or cls.own_in(state).stage == "transfer" else [TAUGHT]

    @classmethod
    def draw(cls, state: State, own: Teaching, room: Size) -> Picture[Stages]:
        model, target = state.model, _target(state)
        forward = forward_pass(model.network, model.predictor.history(state.complete_context))
        chances = np.exp(log_softmax(forward.logits.astype(float)))
        stages = Stages(_stages(state, target, chances), own.stage)

        spare = room.height // 2 if is_large(room) else 0
        if stages.lit.name == "transfer":
            spare = max(spare, 14)
        elif state.taught and not stages.lit.name and room.height >= 14:
            spare = max(spare, 6)
        size = Size(room.width, stages.height(room, spare))
        diagram = _diagram(state, forward, chances, stages, size) if size.height else []
        lines = stages.captioned(diagram, room)
        if (spare := room.height - len(lines)) >= 4:
            width = room.width * 3 // 5 if is_large(room) else room.width
            table = _transfer(state, own, Size(width, spare))
            if is_large(room):
                side = Size(room.width - width - 3, spare)
                table = columns((table, width), (_progress(state, side), side.width))
            lines += table

        title = f"Teach “{shortened(model.tokenizer.label(target), 20)}”"
        if len(model.predictor.tokens_of(state[TAUGHT])) > 1:
            title += f", the first token of “{shortened(state[TAUGHT], 20)}”"
        if stages.lit.name:
            title += f". {stages.title}"
        caption = colour_key(model.network.shape) if diagram else BLANK
        if state.taught:
            caption = line(f"Steps: {len(state.taught)}. Press - to undo them all.")
            if diagram and model.network.shape.memory:
                caption += "  * our addition to the paper"
        return Picture(title, lines[: room.height], caption, result=stages)

    def submit(self) -> None:
        self.action_teach()
        self.focus()

    def stop(self) -> bool:
        return self.reset(stage="")

    def action_step(self, by: int) -> None:
        if self.result:
            self.change(stage=self.result.after(self.own.stage, by))

    def action_light(self, stage: str) -> None:
        self.change(stage=stage)

    def action_swap(self) -> None:
        self.change(swaps=self.own.swaps + 1)

    def action_teach(self) -> None:
        self._start(lambda state: state.teaching(state.complete_context, _target(state)))

    def action_unteach(self) -> None:
        self._start(State.without_last_step)

    def action_unteach_all(self) -> None:
        self._start(State.untaught)

    def action_save(self) -> None:
        def save(path: Path) -> None:
            def saved(state: State) -> State:
                state.model.save(path, force=True)
                return replace(state, has_unsaved_teaching=False)

            self._start(saved, f"Saved the model as {path}.")

        name = f"{self.state.model.name}-taught.safetensors"
        ask_for_model_file(self, "Save the model as", name, save)

    def _start(self, change: Callable[[State], State], notice: str = "") -> None:
        """Change the model in a thread. Whatever else the user changes meanwhile is kept."""
        before = self.state

        def work() -> Callable[[], None]:
            after = change(before)

            def take_up() -> None:
                self.state = self.state.with_teaching(before, after)
                if notice:
                    tell(self, notice)

            return take_up

        self._teacher.request(work)

    def _finish(self, take_up: Callable[[], None] | NplmError) -> None:
        if isinstance(take_up, NplmError):
            tell(self, take_up.spell(), "warning")
        else:
            take_up()


def _target(state: State) -> int:
    if not state[TAUGHT]:
        raise QueryError(f"Type the {state.unit} that should come next, and press Enter.")
    return state.model.predictor.tokens_of(state[TAUGHT])[0]


def _stages(state: State, target: int, chances: Floats) -> list[Stage]:
    label, shape, unit = state.model.tokenizer.label, state.model.network.shape, state.unit
    word, best = (f"“{shortened(label(t), 14)}”" for t in (target, int(chances.argmax())))
    whole = f"Enter sends the error back, to make {word} likelier. ← shows how."
    if state.taught:
        first = _change(state, state.complete_context, target).before
        rise = f"from {percent(first, 9)} to {percent(chances[target], 9)}"
        whole = f"{word} went {rise}. Enter teaches it again."
    others = (
        "The others move too, as C also serves to score them."
        if shape.tied
        else "No other row moves."
    )
    return [
        Stage("", "", whole),
        Stage(
            "guess",
            "The guess",
            f"First the network guesses. It thinks {best} likeliest, and gives the right {unit},"
            f" {word}, a chance of {percent(chances[target])}.",
            ("softmax",),
        ),
        Stage(
            "error",
            "The error",
            f"The error is the guess minus the truth, which is 1 for {word} and 0 for all the rest."
            " Each score is to move the other way.",
            ("y",),
        ),
        Stage(
            "weights",
            "The error flows back",
            "The error flows back along the paths that the numbers came by, and nudges each"
            " weight on the way. This is backpropagation.",
            ("sum", "W", "hidden", "x"),
        ),
        Stage(
            "rows",
            "The rows of C move",
            "At last it reaches the rows of C that were read, and moves each by a small share"
            f" of its length. {others}",
            ("C", "memory"),
        ),
        Stage(
            "transfer",
            "It spreads",
            f"Only the first text is taught. Those with a similar {unit} give the network similar"
            " numbers, so they tend to gain more than the median does.",
        ),
    ]


def _diagram(
    state: State, forward: ForwardPass, chances: Floats, stages: Stages, size: Size
) -> list[Content]:
    diagram = Diagram(state.model, forward, stages, size, is_backward=True)
    tokens, target = largest(chances, diagram.rows).tolist(), _target(state)
    if target not in tokens:
        tokens[-1] = target
    errors, bars = [], []
    for token, chance in zip(tokens, chances[tokens].tolist(), strict=True):
        if token == target:
            errors.append(diagram.token_row(token, f"{chance - 1:+.2f}", MARK, f"bold {LOSS}"))
        else:
            errors.append(diagram.token_row(token, f"{chance:+.2f}"))
        style = CHOSEN_BAR if token == target else BAR
        bars.append(diagram.bar_row("softmax", chance / chances.max(), chance, style))
    diagram.fill("y", "error", errors, "guess - truth")
    diagram.fill("softmax", "guess", bars, f"loss {abs(np.log(chances[target])):.2f}")

    if state.taught:
        first = forward_pass(
            state.loaded.network, state.model.predictor.history(state.complete_context)
        )
        then, now = (np.vstack([each.rows, each.memory]) for each in (first, forward))
        moves = np.linalg.norm(now - then, axis=1) / (np.linalg.norm(then, axis=1) + 1e-12)
        most = max(moves.max(), FULL_MOVE)
        rows = [diagram.bar_row("C", move / most, move, SECOND_BAR) for move in moves.tolist()]
        diagram.fill_inputs(rows, "moved by")
    else:
        diagram.fill_inputs()
    return diagram.lines()


def _change(state: State, context: Context, target: int) -> Change:
    history = state.model.predictor.history(context)[None]
    return changes(state.loaded.network, state.model.network, history, target)[0]


def _transfer(state: State, own: Teaching, room: Size) -> list[Content]:
    """What the teaching has done for its own text, and for texts with one word swapped."""
    target = _target(state)
    model, context, left = state.model, state.complete_context, room.width * 2 // 5 - 3
    probes: list[tuple[Content, float | None, Change]] = []
    median = None
    if words := swappable(model.predictor, context):
        swapped = words[own.swaps % len(words)]
        count = min(max(room.height - 3 - bool(state[OTHER]), 1), MAX_SUBSTITUTES)
        found = substitutes(state.loaded.predictor, model.network, context, swapped, target, count)
        back = context.tokens[::-1].index(swapped) + 1
        probes = [
            (_swapped(state, e.context, back, left), e.cosine, e.change) for e in found.listed
        ]
        median = found.median_gain
    others = [] if words else [context]
    if state[OTHER]:
        others.append(model.reader.read(state[OTHER]))
    for each in others:
        text = ending(model.tokenizer.one_line(each.tokens) or "(no text)", left)
        probes.append((line(text), None, _change(state, each, target)))
    most = max(median or 1, *(change.gain for *_, change in probes))

    def row(start: Content, gain: float, style: str) -> Content:
        return (
            bar_row(start, gain / most, factor(gain), room.width, style) if state.taught else start
        )

    heading = (
        f"{'cosine':>7}{'before':>10}{'now':>10}  gain"
        if state.taught
        else f"{'cosine':>7}{'chance':>10}"
    )
    lines = [line((fit("After this text", left) + heading, HEADING))]
    for number, (name, cosine, change) in enumerate(probes):
        start = line(
            clipped(name, left),
            ("taught" if not number else "" if cosine is None else f"{cosine:.2f}").rjust(7),
            (percent(change.before, 9).rjust(10), QUIET if state.taught else ""),
            f"{percent(change.after, 9):>10}  " if state.taught else "",
        )
        lines.append(row(start, change.gain, BAR if number else CHOSEN_BAR))
    if median and state.taught:
        name = line((fit(f"the median {state.unit} in that place", left + 29), QUIET))
        lines.append(row(name, median, FAINT))
    return lines


def _swapped(state: State, context: Context, back: int, width: int) -> Content:
    """The end of a text, with the token that is so far `back` marked."""
    parts = state.model.tokenizer.additions(context.tokens[-back - 8 :])
    word, after = parts[-back], shortened("".join(parts[len(parts) - back + 1 :]), width // 2)
    before = ending("".join(parts[:-back]), max(width - line(word, after).cell_length, 1))
    return line((before, QUIET), (word, MARK), (after, QUIET))


def _progress(state: State, room: Size) -> list[Content]:
    """The chance of the right token after each of the latest steps, which keep their outcomes."""
    heading = line((f"The right {state.unit}'s chance, step by step", HEADING))
    latest = list(enumerate(state.taught, 1))[-min(room.height - 2, MAX_SUBSTITUTES) :]
    steps = [(number, each.outcome) for number, each in latest if each.outcome]
    if not steps:
        return [heading, line(("Enter takes the first step.", QUIET))]
    rows = [("before", np.exp(-steps[0][1].loss_before))]
    rows += [(f"step {number}", np.exp(-outcome.loss_after)) for number, outcome in steps]
    chart = Chart(room.width, max(chance for _, chance in rows))
    return [heading, *(chart.row(chart.name(name), p, CHOSEN_BAR) for name, p in rows)]
