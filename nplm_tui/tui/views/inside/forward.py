"""The forward pass as one picture, and under it the hidden units that are on."""

from concurrent.futures import Future
from dataclasses import dataclass
from functools import lru_cache, partial

from textual import events
from textual.binding import Binding
from textual.content import Content

from nplm_tui.core.network.explanation import forward_pass
from nplm_tui.core.predict.hidden_units import (
    HiddenUnit,
    SampledText,
    Triggers,
    find_triggers,
    inspect_units,
    most_active,
    sample_more,
)
from nplm_tui.core.predict.sampling import Sampling
from nplm_tui.core.text.context import Context
from nplm_tui.errors import MissingPartError, QueryError
from nplm_tui.language_model import LanguageModel
from nplm_tui.tui.state.fields import Field
from nplm_tui.tui.state.snapshot import Snapshot
from nplm_tui.tui.state.workspace import Workspace
from nplm_tui.tui.views.inside.stages import TALL, Stages, equation, stage_lines
from nplm_tui.tui.views.inside.unit import OpenedUnit, unit_lines, unit_row
from nplm_tui.tui.widgets.background import Background
from nplm_tui.tui.widgets.drawing import HEADING, QUIET, columns, line
from nplm_tui.tui.widgets.painting import Painting, Rows, Viewport
from nplm_tui.tui.widgets.view import Shared, View

UNIT = Field("unit", "Hidden unit", hint="a number, or choose one below", optional=True)
FEWEST_LISTED = 4
WIDE = 110  # columns, from which a tall terminal shows the chosen unit beside the list
STRIPS = "Strips show some of the numbers: ▁ is low, █ high."
OWN_TEXT = "The model wrote these contexts itself."


@dataclass(frozen=True, eq=False)
class Pass:
    stages: Stages
    listed: list[int]  # the units that are on, and perhaps a few more
    rows: Rows
    shown: list[HiddenUnit]  # of those rows
    opened: OpenedUnit | None


@dataclass(frozen=True, eq=False)
class TextByModel:
    by: LanguageModel | None
    text: SampledText


class ForwardView(View[Pass]):
    ID = "forward-pass"
    TITLE = "Forward pass"
    ABOUT = (
        "How the context becomes a prediction, and what a hidden unit does. Each token of the"
        " window is looked up in the embedding table C. A memory adds three sums of the rows of"
        " earlier tokens, which fade at three speeds. All of these, end to end, are x. The hidden"
        " layer a is worked out from x, and from both comes y, a score (logit) for every token."
        " Most hidden units rest near -1; those above 0 are on, and are listed with the words that"
        " they favour: of the 100 likeliest, those that the unit raises by the largest factor."
        " Open one to see the bars without it, and contexts that switch it on, found"
        " in text that the model writes itself. The hidden layer's strips show the highest unit of"
        " each group, and y's shows the commonest words, above or below their mean."
    )
    FIELDS = (UNIT,)
    SHARED = Shared.EDITOR | Shared.TEMPERATURE
    SLOW = True
    BINDINGS = [
        Binding("enter", "toggle_unit", "Open/close unit", tooltip="See what a hidden unit does"),
        Binding(
            "e", "app.open('score')", "Why that word", tooltip="See why a word scored as it did"
        ),
        Binding("t", "app.open('teach')", "Teach", tooltip="Teach the model a word"),
    ]

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._written = TextByModel(None, SampledText())
        self._writer: Background[TextByModel] = Background(self, self._wrote)

    def subject(self, state: Snapshot) -> object:
        return state.complete_context, state.loaded

    def compute(self, state: Snapshot, viewport: Viewport) -> Pass:
        model, context = state.model, state.complete_context
        stages = _stages(model, context, state.sampling.temperature, viewport.width)
        listed = most_active(stages.forward.hidden, FEWEST_LISTED)
        above = len(stage_lines(stages, viewport.width, viewport.height)) + 1
        rows = viewport.rows(len(listed), viewport.height - above)
        typed = _unit_number(state[UNIT], model) if state[UNIT] else None
        numbers = [listed[row] for row in rows.shown] + ([] if typed is None else [typed])
        units = inspect_units(model.predictor, context, stages.forward, numbers)
        opened = None
        if typed is not None or (listed and _has_room_for_both(viewport)):
            unit = units[-1 if typed is not None else rows.shown.index(rows.chosen)]
            opened = _opened(model, unit, self._text_by(state.loaded), viewport.height)
        return Pass(stages, listed, rows, units[: len(rows.shown)], opened)

    def paint(self, result: Pass, viewport: Viewport) -> Painting:
        opened, width, height = result.opened, viewport.width, viewport.height
        if opened and not _has_room_for_both(viewport):
            title = f"What hidden unit {opened.unit.number} does"
            caption = OWN_TEXT + " ↑↓ shows another unit." * (width >= 70)
            return Painting(title, unit_lines(opened, width, height), caption)

        shape = result.stages.shape
        title = equation(shape) + "  (this model has no direct path, Wx)" * (not shape.direct)
        lines = stage_lines(result.stages, width, height)
        if not result.listed:
            return Painting(title, lines, STRIPS)
        if not opened:
            return Painting(
                title, lines + _list(result, width), STRIPS, result.rows, len(lines) + 1
            )
        left = _list_width(viewport)
        detail = [
            line((f"What unit {opened.unit.number} does", HEADING)),
            *unit_lines(opened, width - left - 3, height - len(lines) - 1),
        ]
        below = columns((_list(result, left), left), (detail, width - left - 3))
        return Painting(title, lines + below, f"{STRIPS} {OWN_TEXT}", result.rows, len(lines) + 1)

    # The model's own text is written a part at a time, for as long as a unit is open

    def fill(self, result: Pass | None) -> None:
        if result and result.opened and result.opened.is_writing and not self._writer.busy:
            loaded = self.workspace.models.loaded
            self._writer.request(partial(_write_more, loaded, self._text_by(loaded)), patience=0)

    def _wrote(self, future: Future[TextByModel]) -> None:
        self._written = future.result()
        if self.is_on_screen:
            self.call_later(self.redraw)

    def _text_by(self, model: LanguageModel) -> SampledText:
        written = self._written
        return written.text if written.by is model else SampledText()

    # Choosing a unit

    def action_toggle_unit(self) -> None:
        if self.stop() or not (result := self.result):
            return
        if not result.listed:
            raise MissingPartError("This model has no hidden layer, so it has no units to open.")
        self.workspace.fields[UNIT] = str(result.listed[result.rows.chosen])

    def action_move(self, by: int) -> None:
        """With a unit open, go straight to the next."""
        if not (self.workspace.fields[UNIT] and (result := self.result) and result.opened):
            super().action_move(by)
            return
        number, listed = result.opened.unit.number, result.listed
        row = min(max(listed.index(number) + by, 0), len(listed) - 1) if number in listed else 0
        self.point_at(row)
        self.workspace.fields[UNIT] = str(listed[row])

    def on_click(self, event: events.Click) -> None:
        if _has_room_for_both(self._viewport) and event.x > _list_width(self._viewport):
            event.prevent_default()  # it is beside the list

    def clicked(self) -> None:
        if result := self.result:
            self.workspace.fields[UNIT] = str(result.listed[result.rows.chosen])

    def submit(self) -> None:
        self.focus()

    def stop(self) -> bool:
        if was_open := bool(self.workspace.fields[UNIT]):
            self.workspace.fields[UNIT] = ""
        return was_open


def _has_room_for_both(viewport: Viewport) -> bool:
    return viewport.width >= WIDE and viewport.height >= TALL


def _list_width(viewport: Viewport) -> int:
    return viewport.width * 2 // 5


def _stages(model: LanguageModel, context: Context, temperature: float, width: int) -> Stages:
    forward = forward_pass(model.network, model.tokenizer, model.predictor.history(context))
    best = model.predictor.predict(
        context, Sampling(temperature), 12, logits=forward.logits
    ).candidates
    common = forward.logits[model.lexicon.tokens[:width]]
    return Stages(forward, model.network.shape, common, temperature, best)


def _unit_number(typed: str, model: LanguageModel) -> int:
    if not (count := model.network.shape.hidden):
        raise MissingPartError("This model has no hidden layer. Press Esc to go back.")
    if not (typed.isdecimal() and len(typed) < 10 and int(typed) < count):
        raise QueryError(f"The units are numbered from 0 to {count - 1}. Press Esc to go back.")
    return int(typed)


def _opened(model: LanguageModel, unit: HiddenUnit, text: SampledText, top: int) -> OpenedUnit:
    triggers = _triggers(model, text, unit.number, top)
    texts = [model.tokenizer.additions(each.context.tokens) for each in triggers.strongest]
    return OpenedUnit(
        unit,
        model.predictor.listing(unit.on, top),
        model.predictor.listing(unit.off, top),
        triggers,
        [("".join(start), last) for *start, last in texts],
        not text.is_complete,
    )


@lru_cache(maxsize=1)  # typing changes the unit's state, but not what switches it on
def _triggers(model: LanguageModel, text: SampledText, unit: int, top: int) -> Triggers:
    return find_triggers(model.network, text, unit, top)


def _write_more(model: LanguageModel, so_far: SampledText) -> TextByModel:
    return TextByModel(model, sample_more(model.predictor, so_far))


def _list(result: Pass, width: int) -> list[Content]:
    hidden = result.stages.forward.hidden
    on = int((hidden > 0).sum())
    heading = f"{on:,} of {len(hidden):,} hidden units {'is' if on == 1 else 'are'} on"
    opened = result.opened and result.opened.unit.number
    return [
        line((heading, HEADING), (". The highest favour these:", QUIET)),
        *(
            unit_row(unit, width, unit.number == opened if result.opened else chosen)
            for unit, (_, chosen) in zip(result.shown, result.rows, strict=True)
        ),
    ]
