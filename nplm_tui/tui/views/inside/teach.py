"""One gradient step at a time, how far it spreads, and what it moved."""

from dataclasses import dataclass
from pathlib import Path

from textual.binding import Binding
from textual.content import Content

from nplm_tui.core.arrays import largest
from nplm_tui.core.network.teaching import GradientStep
from nplm_tui.core.text.context import Context
from nplm_tui.core.words.substitutes import Change, Substitute, changes, substitutes, swappable
from nplm_tui.display import bar, ending, factor, fit, percent, shortened, visible
from nplm_tui.errors import QueryError
from nplm_tui.tui.state.fields import Completion, Field
from nplm_tui.tui.state.snapshot import Snapshot
from nplm_tui.tui.state.workspace import Workspace
from nplm_tui.tui.views.inside.teacher import Teacher
from nplm_tui.tui.widgets.dialogs import ask_for_model_file
from nplm_tui.tui.widgets.drawing import (
    BAR,
    BLANK,
    GAIN,
    HEADING,
    LOSS,
    MARK,
    QUIET,
    SECOND_BAR,
    bar_row,
    clipped,
    columns,
    halves,
    line,
    prose,
)
from nplm_tui.tui.widgets.painting import Painting, Viewport
from nplm_tui.tui.widgets.view import Shared, View
from nplm_tui.tui.widgets.wording import worded

TAUGHT = Field(
    "taught", "Next word", "river", "the word that should follow the context", Completion.WORDS
)
OTHER = Field("other", "Also try", hint="any other context, to see what it gains", optional=True)
BEFORE_ANY_STEP = (
    "Press Enter to take a gradient step: it moves every weight a little, so that {word} becomes"
    " likelier after the first context. The others are never taught."
)
COSINE, CHANCE, RATIO = 7, 11, 9  # widths of the columns


@dataclass(frozen=True)
class Probe:
    """A context, and what teaching has done to the word's probability after it."""

    text: tuple[str, str, str]  # before the swapped word, that word, and after it
    cosine: float | None  # with the word that it stands in for
    change: Change


@dataclass(frozen=True)
class LastStep:
    outcome: GradientStep
    inputs: list[tuple[str, float]]  # tokens, and how far their rows moved
    outputs: list[tuple[str, float]]
    output_tables: str  # the paper's letters for those that hold a token's output weights


@dataclass(frozen=True)
class Teaching:
    word: str
    tokens: list[str]  # of the word; the first is the one taught
    probes: list[Probe]  # the context itself, and then its substitutes from near to far
    median_gain: float | None  # None if the window has no word to swap
    other: Probe | None
    steps: int
    last: LastStep | None
    unit: str  # word or letter


class TeachView(View[Teaching]):
    ID = "teach"
    TITLE = "Teach"
    ABOUT = (
        "Name the right next word, and take one gradient step, as training does. Below your context"
        " are others that are never taught: one word is swapped for substitutes, from near to far"
        " by the cosine of their rows of C. Even a far word gains, because the taught word's own"
        " weights moved and the rest of the context is the same. Only what a near word gains beyond"
        " the median word is due to similarity. Every tab uses the taught weights until you undo"
        " them. The model's file is never changed."
    )
    FIELDS = (TAUGHT, OTHER)
    SHARED = Shared.EDITOR
    SLOW = True
    BINDINGS = [
        Binding("enter", "teach", "Step", tooltip="Take one gradient step"),
        Binding("u", "unteach", "Undo", tooltip="Undo the last gradient step"),
        Binding("r", "reset", "Undo all", tooltip="Undo all the teaching"),
        Binding("w", "swap", "Swap another", tooltip="Try substitutes for another word"),
        Binding("s", "save", "Save", tooltip="Save the taught weights as a new model"),
    ]

    _swaps = 0  # how often another word has been asked for

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._teacher = Teacher(self, workspace.models)

    def subject(self, state: Snapshot) -> object:
        return state.complete_context

    def leave_subject(self) -> None:
        self._swaps = 0

    def reset(self) -> None:
        self.leave_subject()

    def compute(self, state: Snapshot, viewport: Viewport) -> Teaching:
        model, word, context = state.model, state[TAUGHT], state.complete_context
        if not word:
            raise QueryError(self.worded("Type the word that should come next, and press Enter."))
        tokens = model.predictor.tokens_of(word)
        other = _probe(state, model.reader.read(state[OTHER]), tokens[0]) if state[OTHER] else None
        if words := swappable(state.model.predictor, context):
            swapped = words[self._swaps % len(words)]
            count = max(min(viewport.height - 8, viewport.height // 2) - bool(other), 3)
            found = substitutes(
                state.loaded.predictor, state.model.network, context, swapped, tokens[0], count
            )
            place = len(context.tokens) - 1 - context.tokens[::-1].index(swapped)
            probes = [_substitute(state, each, place) for each in found.listed]
            median_gain = found.median_gain
        else:
            probes, median_gain = [_probe(state, context, tokens[0])], None
        room = max(viewport.height - len(probes) - bool(other) - 7, 5)
        last = _last_step(state, room) if state.taught else None
        labels = [*map(model.tokenizer.label, tokens)]
        return Teaching(
            word, labels, probes, median_gain, other, len(state.taught), last, state.model.kind.unit
        )

    def paint(self, result: Teaching, viewport: Viewport) -> Painting:
        name, steps, width = result.tokens[0], result.steps, viewport.width
        title = f"Teach “{name}”" + f", the first token of “{result.word}”" * (
            len(result.tokens) > 1
        )
        unit = result.unit
        lines = _table(result, width, unit)
        if result.last is None:
            note = prose(BEFORE_ANY_STEP.format(word=f"“{name}”"), width, QUIET)
            return Painting(title, [*lines, BLANK, *note], "Enter takes one gradient step.")
        gap = [BLANK] * (viewport.height >= 20)
        lines += [
            *gap,
            *prose(_verdict(result, unit), width),
            *gap,
            *_movements(result.last, width),
        ]
        caption = f"{steps} step{'s' * (steps != 1)} taken. The model's file is unchanged."
        return Painting(title, lines, caption)

    def submit(self) -> None:
        self.action_teach()
        self.focus()

    def undo(self) -> bool:
        if was_taught := bool(self.workspace.models.taught or self._teacher.busy):
            self.action_unteach()
        return was_taught

    def action_teach(self) -> None:
        state = self.workspace.snapshot()
        token = state.model.predictor.tokens_of(state[TAUGHT])[0]
        self._teacher.step(state.complete_context, token)

    def action_unteach(self) -> None:
        self._teacher.undo()

    def action_reset(self) -> None:
        self._teacher.undo(everything=True)

    def action_swap(self) -> None:
        self._swaps += 1
        self.redraw()

    def action_save(self) -> None:
        self._teacher.finish()
        models = self.workspace.models

        def save(path: Path) -> None:
            models.current.save(path, force=True)
            models.mark_saved()
            self.notify(visible(f"Saved the model as {path}."), markup=False)

        ask_for_model_file(
            self, "Save the model as", f"{models.current.name}-taught.safetensors", save
        )


def _probe(state: Snapshot, context: Context, token: int) -> Probe:
    histories = state.model.predictor.history(context)[None]
    [change] = changes(state.loaded.network, state.model.network, histories, token)
    return Probe(
        (state.model.tokenizer.one_line(context.tokens) or "(no text)", "", ""), None, change
    )


def _substitute(state: Snapshot, substitute: Substitute, place: int) -> Probe:
    additions = state.model.tokenizer.additions(substitute.context.tokens)
    text = "".join(additions[:place]), additions[place], "".join(additions[place + 1 :])
    return Probe(text, substitute.cosine, substitute.change)


def _last_step(state: Snapshot, room: int) -> LastStep:
    outcome, label = state.taught[-1].outcome, state.model.tokenizer.label
    inputs = sorted(outcome.as_inputs.items(), key=lambda item: -item[1])[:room]
    outputs, shape = largest(outcome.as_outputs, room).tolist(), state.model.network.shape
    return LastStep(
        outcome,
        [(label(token), distance) for token, distance in inputs],
        [(label(token), float(outcome.as_outputs[token])) for token in outputs],
        "C" if shape.tied else ", ".join(["U"] * bool(shape.hidden) + ["W"] * shape.direct),
    )


def _table(result: Teaching, width: int, unit: str) -> list[Content]:
    others = [result.other] if result.other else []
    most = max(1, *(each.change.gain for each in result.probes + others))
    bars = max((width - 50) // 2, width - 80) if width >= 70 else 0
    room = width - COSINE - 2 * CHANCE - RATIO - bars

    def gain(ratio: float, style: str) -> Content:
        if not result.steps:
            return BLANK
        return line(
            (factor(ratio).rjust(RATIO - 1), GAIN if ratio > 1 else LOSS),
            (" " + bar(ratio / most, bars) * bool(bars), style),
        )

    def row(probe: Probe, style: str) -> Content:
        change = probe.change
        return line(
            _context(probe, room),
            ("" if probe.cosine is None else f"{probe.cosine:.2f}").rjust(COSINE),
            *(percent(p, CHANCE - 2).rjust(CHANCE) for p in (change.before, change.after)),
            gain(change.gain, style),
        )

    heading = f"{'cosine':>{COSINE}}{'at first':>{CHANCE}}{'now':>{CHANCE}}{'gain':>{RATIO - 1}}"
    taught, *substitutes = result.probes
    lines = [line((fit("Its chance after", room) + heading, HEADING)), row(taught, "$accent")]
    lines += [row(each, BAR) for each in substitutes]
    if result.steps and result.median_gain:
        name = fit(f"the median {unit} in that place", room + COSINE + 2 * CHANCE)
        lines.append(line((name, QUIET), gain(result.median_gain, SECOND_BAR)))
    return lines + [row(each, SECOND_BAR) for each in others]


def _context(probe: Probe, width: int) -> Content:
    before, word, after = probe.text
    after = shortened(after, width // 2)
    before = ending(before, max(width - line(word, after).cell_length, 1))
    return clipped(line(before, (word, MARK), after), width)


def _verdict(result: Teaching, unit: str) -> str:
    if not result.median_gain or len(result.probes) < 2:
        return worded("The window has no whole word to swap for others.", unit)
    nearest = result.probes[1]
    return (
        f"“{nearest.text[1].strip()}” gains {nearest.change.gain / result.median_gain:.2f} times"
        f" as much as the median {unit}."
    )


def _movements(step: LastStep, width: int) -> list[Content]:
    half, outcome = halves(width), step.outcome
    scale = max(distance for _, distance in step.inputs + step.outputs) or 1

    def moved(title: str, rows: list[tuple[str, float]], style: str) -> list[Content]:
        return [
            line((title, HEADING)),
            *(
                bar_row(token, far / scale, f" {far:7.2g}", half, style=style)
                for token, far in rows
            ),
        ]

    tables = step.output_tables
    return [
        line(
            ("Last step: ", HEADING),
            f"loss {outcome.loss_before:.3f} → {outcome.loss_after:.3f}",
            (f", at a learning rate of {outcome.rate:.2g}", QUIET),
        ),
        *columns(
            (moved("Rows of C moved most as inputs", step.inputs, "$primary"), half),
            (moved(f"Rows of {tables} moved most as outputs", step.outputs, SECOND_BAR), half),
        ),
    ]
