"""One gradient step at a time, and what it moved."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from textual.binding import Binding
from textual.content import Content

from nplm_tui.core.arrays import largest
from nplm_tui.core.network.gradient import GradientStep
from nplm_tui.core.text.context import Context
from nplm_tui.display import ending, fit, percent, visible
from nplm_tui.errors import QueryError
from nplm_tui.language_model import LanguageModel
from nplm_tui.tui.state.fields import Completion, Field
from nplm_tui.tui.state.snapshot import Snapshot
from nplm_tui.tui.widgets.dialogs import ask_for_model_file
from nplm_tui.tui.widgets.drawing import (
    BLANK,
    GAIN,
    HEADING,
    LOSS,
    QUIET,
    SECOND_BAR,
    bar_row,
    columns,
    halves,
    line,
    prose,
)
from nplm_tui.tui.widgets.painting import Painting, Viewport
from nplm_tui.tui.widgets.view import Shared, View

TAUGHT = Field(
    "taught", "Next word", "walking", "the word that should follow the context", Completion.WORDS
)
RELATED = Field("related", "Related", "the dog is", "a context like this one")
UNRELATED = Field("unrelated", "Unrelated", "in the year", "a context unlike it")
BEFORE_ANY_STEP = (
    "The loss is -ln P, and a step moves every weight a little in the direction that lowers it."
    " The other two contexts are never taught: change them to suit yours."
)


@dataclass(frozen=True)
class Probe:
    """The taught token's probability after one context."""

    kind: str
    text: str
    as_loaded: float
    now: float


@dataclass(frozen=True)
class LastStep:
    outcome: GradientStep
    inputs: list[tuple[str, float]]  # tokens, and how far their rows moved
    outputs: list[tuple[str, float]]
    tied: bool


@dataclass(frozen=True)
class Teaching:
    word: str
    tokens: list[str]  # of the word; the first is the one taught
    probes: list[Probe]
    steps: int
    last: LastStep | None


class TeachView(View[Teaching]):
    ID = "teach"
    TITLE = "Teach"
    ABOUT = (
        "Name the right next word and take one gradient step. Contexts that were never taught move"
        " too, the more the more alike they are. Every tab then uses the taught weights; the file"
        " is never changed."
    )
    FIELDS = (TAUGHT, RELATED, UNRELATED)
    SHARED = Shared.EDITOR
    BINDINGS = [
        Binding("enter", "teach", "Take a step", tooltip="Take one gradient step"),
        Binding("u", "unteach", "Undo a step", tooltip="Undo the last gradient step"),
        Binding("r", "reset", "Undo all", tooltip="Undo all the teaching"),
        Binding("s", "save", "Save model", tooltip="Save the taught weights as a new model"),
    ]

    def compute(self, state: Snapshot, viewport: Viewport) -> Teaching:
        text, word = state.model.text, state[TAUGHT]
        if not word:
            raise QueryError("Type the word that should come next, and press Enter.")
        tokens = text.tokens_of(word)
        contexts = {
            "taught": state.complete_context,
            "related": text.read(state[RELATED]),
            "unrelated": text.read(state[UNRELATED]),
        }
        probes = [
            Probe(
                kind,
                text.decode(context) or "¶",
                _probability(state.loaded, context, tokens[0]),
                _probability(state.model, context, tokens[0]),
            )
            for kind, context in contexts.items()
        ]
        last = _last_step(state, max(viewport.height - 6, 2)) if state.taught else None
        return Teaching(word, [*map(text.label, tokens)], probes, len(state.taught), last)

    def paint(self, result: Teaching, viewport: Viewport) -> Painting:
        name, steps, room = result.tokens[0], result.steps, viewport.width - 42
        heading = fit(f"P({name}) after", room + 11) + " as loaded        now     ratio"
        lines = [line((heading, HEADING)), *(_probe(each, steps, room) for each in result.probes)]
        title = f"Teach {name}" + f", the first token of {result.word}" * (len(result.tokens) > 1)
        if result.last is None:
            lines += [BLANK, *prose(BEFORE_ANY_STEP, viewport.width, QUIET)]
            return Painting(title, lines, "Enter takes one gradient step")
        caption = f"{steps} step{'s' * (steps != 1)} taken; the file is unchanged"
        return Painting(title, lines + _movements(result.last, viewport.width), caption)

    def submit(self) -> None:
        self.action_teach()
        self.focus()

    def undo(self) -> bool:
        if was_taught := bool(self.workspace.models.taught):
            self.action_unteach()
        return was_taught

    def action_teach(self) -> None:
        state = self.workspace.snapshot()
        token = state.model.text.tokens_of(state[TAUGHT])[0]
        self.workspace.models.teach(state.complete_context, token)

    def action_unteach(self) -> None:
        models = self.workspace.models
        models.keep_steps(max(len(models.taught) - 1, 0))

    def action_reset(self) -> None:
        self.workspace.models.keep_steps(0)

    def action_save(self) -> None:
        models = self.workspace.models

        def save(path: Path) -> None:
            models.current.save(path, force=True)
            models.mark_saved()
            self.notify(visible(f"Saved the model as {path}."), markup=False)

        ask_for_model_file(
            self, "Save the model as", f"{models.current.name}-taught.safetensors", save
        )


@lru_cache(maxsize=6)  # a key changes one context of three at most
def _probability(model: LanguageModel, context: Context, token: int) -> float:
    return model.probability(context, token)


def _last_step(state: Snapshot, room: int) -> LastStep:
    outcome, label = state.taught[-1].outcome, state.model.text.label
    inputs = sorted(outcome.as_inputs.items(), key=lambda item: -item[1])
    outputs = largest(outcome.as_outputs, room).tolist()
    return LastStep(
        outcome,
        [(label(token), distance) for token, distance in inputs],
        [(label(token), float(outcome.as_outputs[token])) for token in outputs],
        state.model.shape.tied,
    )


def _probe(probe: Probe, steps: int, room: int) -> Content:
    before, now = probe.as_loaded, probe.now
    ratio = f"× {now / before:,.{2 if now < 100 * before else 0}f}" if steps and before else ""
    return line(
        (fit(probe.kind, 11), QUIET),
        fit(ending(probe.text, room), room),
        f"{percent(before):>10}{percent(now):>11}",
        (f"{ratio:>10}", GAIN if now > before else LOSS),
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

    table = "C" if step.tied else "U, W"
    return [
        line(
            ("Last step: ", HEADING),
            f"loss {outcome.loss_before:.3f} → {outcome.loss_after:.3f}",
            (f", at a learning rate of {outcome.rate:.2g}", QUIET),
        ),
        *columns(
            (moved("Rows of C moved as inputs", step.inputs, "$primary"), half),
            (moved(f"Rows of {table} moved most as outputs", step.outputs, SECOND_BAR), half),
        ),
    ]
