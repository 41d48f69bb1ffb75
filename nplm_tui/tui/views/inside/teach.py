"""One gradient step at a time, and what it moved."""

from pathlib import Path

from textual.binding import Binding
from textual.content import Content

from nplm_tui.core.arrays import largest
from nplm_tui.core.network.gradient import Lesson
from nplm_tui.core.text.context import Context
from nplm_tui.display import ending, fit, percent, visible
from nplm_tui.errors import QueryError
from nplm_tui.language_model import LanguageModel
from nplm_tui.tui.state.workspace import Workspace
from nplm_tui.tui.widgets.dialogs import ask_for_file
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
from nplm_tui.tui.widgets.field import Entry
from nplm_tui.tui.widgets.view import View


class TeachView(View):
    TITLE = "Teach"
    ABOUT = (
        "Name the right next word and take one gradient step. Contexts that were never taught move"
        " too, the more the more alike they are. Every tab then uses the taught weights; the file"
        " is never changed."
    )
    ENTRIES = (
        Entry(
            "taught",
            "Next word",
            "walking",
            "the word that should follow the context",
            completes="words",
        ),
        Entry("related", "Related", "the dog is", "a context like this one"),
        Entry("unrelated", "Unrelated", "in the year", "a context unlike it"),
    )
    SHOWS = ("context",)
    BINDINGS = [
        Binding("enter", "teach", "Take a step", tooltip="Take one gradient step"),
        Binding("u", "unteach", "Undo a step", tooltip="Undo the last gradient step"),
        Binding("r", "reset", "Undo all", tooltip="Undo all the teaching"),
        Binding("s", "save", "Save model", tooltip="Save the taught weights as a new model"),
    ]

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._chances: dict[tuple[LanguageModel, Context, int], float] = {}

    def draw(self, width: int, height: int) -> list[Content]:
        workspace, word = self.workspace, self.entry("taught")
        if not word:
            raise QueryError("Type the word that should come next, and press Enter.")
        tokens = self.model.predictor.tokens_of(word)
        name = self.model.tokenizer.label(tokens[0])
        steps = len(workspace.lessons)
        title = f"Teach {name}" + (f", the first token of {word}" if len(tokens) > 1 else "")
        self.frame(
            title,
            (
                f"{steps} step{'s' * (steps != 1)} taken; the file is unchanged"
                if steps
                else "Enter takes one gradient step"
            ),
        )

        room = width - 42
        lines = [
            line(
                (
                    fit(f"P({name}) after", room + 11) + " as loaded        now     ratio",
                    HEADING,
                )
            )
        ]
        contexts = [("taught", workspace.complete_context)]
        contexts += [
            (kind, self.model.reader.read(self.entry(kind))) for kind in ("related", "unrelated")
        ]
        self._look_up([context for _, context in contexts], tokens[0])
        lines += [self._probe(kind, context, tokens[0], room) for kind, context in contexts]
        if not workspace.lessons:
            note = (
                "The loss is -ln P, and a step moves every weight a little in the direction that"
                " lowers it. The other two contexts are never taught: change them to suit yours."
            )
            return [*lines, BLANK, *prose(note, width, QUIET)]
        return lines + self._last_step(workspace.lessons[-1][2], width, height - len(lines))

    def _look_up(self, contexts: list[Context], token: int) -> None:
        """A key changes one context at most, so the other probabilities carry over."""
        known, self._chances = self._chances, {}
        for model in {self.workspace.loaded, self.model}:
            for context in contexts:
                key = model, context, token
                self._chances[key] = known.get(key) or model.predictor.probability(context, token)

    def _probe(self, kind: str, context: Context, token: int, room: int) -> Content:
        before, now = (
            self._chances[model, context, token] for model in (self.workspace.loaded, self.model)
        )
        text = self.model.tokenizer.decode(context.tokens) or "¶"
        ratio = (
            f"× {now / before:,.{2 if now < 100 * before else 0}f}"
            if self.workspace.lessons and before
            else ""
        )
        return line(
            (fit(kind, 11), QUIET),
            fit(ending(text, room), room),
            f"{percent(before):>10}{percent(now):>11}",
            (f"{ratio:>10}", GAIN if now > before else LOSS),
        )

    def _last_step(self, lesson: Lesson, width: int, height: int) -> list[Content]:
        half, room = halves(width), max(height - 2, 2)
        inputs = sorted(lesson.as_inputs.items(), key=lambda item: -item[1])
        outputs = [
            (token, float(lesson.as_outputs[token]))
            for token in largest(lesson.as_outputs, room).tolist()
        ]
        scale = max(distance for _, distance in inputs + outputs) or 1

        def moved(title: str, rows: list[tuple[int, float]], style: str) -> list[Content]:
            label = self.model.tokenizer.label
            return [
                line((title, HEADING)),
                *(
                    bar_row(label(t), far / scale, f" {far:7.2g}", half, style=style)
                    for t, far in rows
                ),
            ]

        table = "C" if self.model.network.shape.tied else "U, W"
        return [
            line(
                ("Last step: ", HEADING),
                f"loss {lesson.loss_before:.3f} → {lesson.loss_after:.3f}",
                (f", at a learning rate of {lesson.rate:.2g}", QUIET),
            ),
            *columns(
                (moved("Rows of C moved as inputs", inputs, "$primary"), half),
                (moved(f"Rows of {table} moved most as outputs", outputs, SECOND_BAR), half),
            ),
        ]

    def submit(self) -> None:
        self.action_teach()
        self.focus()

    def undo(self) -> bool:
        if had_lessons := bool(self.workspace.lessons):
            self.action_unteach()
        return had_lessons

    def action_teach(self) -> None:
        self.workspace.teach(self.entry("taught"))

    def action_unteach(self) -> None:
        self.workspace.keep_lessons(max(len(self.workspace.lessons) - 1, 0))

    def action_reset(self) -> None:
        self.workspace.keep_lessons(0)

    def action_save(self) -> None:
        def save(path: Path) -> None:
            self.model.save(path, force=True)
            self.workspace.saved = self.model
            self.notify(visible(f"Saved the model as {path}."), markup=False)

        ask_for_file(self, "Save the model as", f"{self.model.name}-taught.safetensors", save)
