"""All that the app holds, as one immutable value.

Each method returns a new state. So a worker can read one without a lock, and to put the user's
work aside, for a lesson or another model, is just to keep the state that they had.
"""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Literal, Self
from uuid import uuid4

from nplm_tui.core.network.teaching import GradientStep
from nplm_tui.core.predict.generation import WrittenToken, new_seed, next_seed, written_token
from nplm_tui.core.predict.sampling import PRESETS, Sampling, default_sampling
from nplm_tui.core.text.context import Context
from nplm_tui.core.words.examples import OpeningExamples, example_word
from nplm_tui.core.words.neighbors import WordVectors
from nplm_tui.errors import NplmError, QueryError
from nplm_tui.files.lesson_file import Lesson, Step
from nplm_tui.files.model_file import bundled_path
from nplm_tui.files.saved_work import Work
from nplm_tui.language_model import LanguageModel
from nplm_tui.tui.state.draft import Draft, difference, with_plain_breaks
from nplm_tui.tui.state.layout import Layout

ENGLISH_EXAMPLE = "After dinner, my sister and I went to the"
MAX_PINS = 5
QUICK_UNDO = 50  # steps of teaching. Earlier ones are undone by teaching all over again.
MAX_UNDO_STEPS, MAX_UNDO_CHARACTERS = 500, 20_000_000


@dataclass(frozen=True)
class Field:
    """A one-line input above a view. Views that list the same field share its text."""

    id: str
    label: str  # {unit} and {Unit} in the label and the hint become "word" or "letter"
    english: str = ""  # its example for the bundled English model
    example: Callable[[OpeningExamples], str] = lambda _: ""  # and for any other model
    hint: str = ""
    completes: Literal["words", "paths", None] = None
    optional: bool = False


@dataclass(frozen=True)
class ViewState:
    """Where the user is in one view. A view that has more to remember subclasses this."""

    subject: object = None
    cursor: int = 0

    def for_subject(self, subject: object) -> Self:
        """What is left when the view's subject changes: by default, nothing."""
        return type(self)(subject)


@dataclass(frozen=True)
class TaughtStep:
    context: Context
    token: int
    outcome: GradientStep | None  # kept only for the latest steps


@dataclass(frozen=True, eq=False)
class Playing:
    """One step of a lesson, from the moment that it is set up."""

    lesson: Lesson
    index: int
    before: "State"  # what the user had before the lesson
    start: "State"  # the step as it was set up
    is_done: bool = False  # the task
    id: str = field(default_factory=lambda: uuid4().hex)

    @property
    def step(self) -> Step:
        return self.lesson.steps[self.index]

    @property
    def is_last(self) -> bool:
        return self.index == len(self.lesson.steps) - 1


@dataclass(frozen=True, eq=False)
class State:
    model: LanguageModel
    loaded: LanguageModel  # the same model, before any teaching
    path: Path  # of its file, resolved
    examples: OpeningExamples | None  # None for the bundled English model, whose are in the fields
    draft: Draft
    sampling: Sampling
    seed: int
    is_seed_spent: bool = False
    pins: tuple[str, ...] = ()
    undo: tuple[Draft, ...] = ()
    branches: tuple[str, ...] = ()  # whole texts that were left for another choice of word
    taught: tuple[TaughtStep, ...] = ()
    has_unsaved_teaching: bool = False
    fields: Mapping[str, str] = field(default_factory=dict)  # by id, where they are not examples
    views: Mapping[str, ViewState] = field(default_factory=dict)  # by id
    parked: Mapping[Path, "State"] = field(default_factory=dict)  # the other models, as left
    playing: Playing | None = None
    own_vectors: WordVectors | None = None  # from --vectors, in place of the model's
    layout: Layout = field(default_factory=Layout)  # of the atlas

    @classmethod
    def opening(
        cls,
        model: LanguageModel,
        seed: int | None = None,
        text: str | None = None,
        sampling: Sampling | None = None,
    ) -> "State":
        """A model as it first opens. Any but the bundled English one writes its own examples."""
        path = model.path.resolve()
        examples = None if path == bundled_path() else model.examples
        draft = Draft(examples.text if examples else ENGLISH_EXAMPLE, is_example=True)
        if text is not None:
            draft = Draft(with_plain_breaks(text))
        seed = new_seed() if seed is None else seed
        state = cls(model, model, path, examples, draft, default_sampling(model.kind), seed)
        return state.with_sampling(sampling) if sampling else state

    @property
    def unit(self) -> str:
        """What the screen calls a token: "word" or "letter"."""
        return self.model.kind.unit

    @property
    def vectors(self) -> WordVectors:
        """What the Words tab explores. A model's are made on first use, which is slow."""
        return self.own_vectors or self.model.vectors

    def with_vectors(self, vectors: WordVectors) -> "State":
        """For the Words tab alone, on someone else's vectors."""
        state = replace(self, own_vectors=vectors, layout=Layout())
        return state.with_field("query", example_word(vectors.words))

    def worded(self, template: str) -> str:
        """Fill in {unit} and {Unit}. It is for the app's own sentences, never the user's."""
        return template.format(unit=self.unit, Unit=self.unit.title())

    # The text

    @property
    def text(self) -> str:
        return self.draft.text

    @property
    def example(self) -> str:
        return self.examples.text if self.examples else ENGLISH_EXAMPLE

    @cached_property
    def context(self) -> Context:
        """What the model reads. The last word may be half typed."""
        return self.draft.exact or self.model.reader.read(self.text, typing=True)

    @cached_property
    def complete_context(self) -> Context:
        """The same, with the last word taken as finished."""
        return self.draft.exact or self.model.reader.read(self.text)

    def checkpoint(self) -> "State":
        """Mark the text as one that Undo comes back to."""
        draft = replace(self.draft, typing_at=None)
        steps = min(MAX_UNDO_STEPS, MAX_UNDO_CHARACTERS // (len(self.text) + 1) + 1)
        return replace(self, undo=(*self.undo[-steps:], draft))

    def undone(self) -> "State":
        return replace(self, draft=self.undo[-1], undo=self.undo[:-1]) if self.undo else self

    def typed(self, text: str) -> "State":
        """After a change by hand. Undo takes back a word's worth of typing at a time."""
        start, old_end, end = difference(self.text, text)
        is_one_key = (old_end - start) + (end - start) == 1
        state = self if is_one_key and old_end == self.draft.typing_at else self.checkpoint()
        typing_at = end if is_one_key and not text[end - 1 : end].isspace() else None
        return replace(state, draft=replace(self.draft.edited(text), typing_at=typing_at))

    def with_text(self, text: str) -> "State":
        return replace(self.checkpoint(), draft=self.draft.edited(with_plain_breaks(text)))

    def appended(self, written: WrittenToken) -> "State":
        """With one more token from the model."""
        is_mid_word = self.model.tokenizer.is_mid_word(written.token)
        exact = self.context.then(written.token) if is_mid_word else None
        return replace(self, draft=self.draft.extended(written, exact))

    def picked(self, token: int, context: Context, at: int | None = None) -> "State":
        """With a token that was chosen from the bars for `context`, which ends `at` that index."""
        stem = replace(self.draft.edited(self.text[:at]), exact=context)
        written = written_token(self.model.tokenizer, context, token)
        return replace(self.checkpoint(), draft=stem).appended(written)

    def branched(self, token: int, context: Context, at: int) -> "State":
        """Go on from earlier in the text with another token, and keep the text that was left."""
        branches = (*(other for other in self.branches if other != self.text), self.text)
        return replace(self.picked(token, context, at), branches=branches)

    def on_next_branch(self) -> "State":
        if not self.branches:
            raise QueryError("There is no other branch yet. Enter on one of the bars makes one.")
        text, *rest = self.branches
        return replace(self.with_text(text), branches=(*rest, self.text))

    # Fields

    def __getitem__(self, field: Field) -> str:
        """What is in a field, with no spaces around it."""
        return self.raw_field(field).strip()

    def raw_field(self, field: Field) -> str:
        if field.id in self.fields:
            return self.fields[field.id]
        return field.example(self.examples) if self.examples else field.english

    def with_field(self, field_id: str, text: str) -> "State":
        return replace(self, fields={**self.fields, field_id: text})

    # Settings

    def with_sampling(self, sampling: Sampling) -> "State":
        if sampling.mix or sampling.attested:
            self.model.predictor.trigram()  # refuses if the model has no counts
        return replace(self, sampling=sampling)

    def with_preset(self, name: str) -> "State":
        return self.with_sampling(replace(PRESETS[name], mix=self.sampling.mix))

    @property
    def preset(self) -> str:
        """The style's name. It stays when only the temperature has moved."""
        own = replace(self.sampling, mix=0)
        names = [name for name, each in PRESETS.items() if each == own]
        names += [
            name
            for name, each in PRESETS.items()
            if replace(each, temperature=own.temperature) == own
        ]
        return names[0] if names else "custom"

    @property
    def mix_note(self) -> str:
        """To show beside any figures that the n-gram has a share in."""
        return f" + {self.sampling.mix:.0%} n-gram" if self.sampling.mix else ""

    def with_seed(self, seed: int) -> "State":
        return replace(self, seed=seed, is_seed_spent=False)

    def spending_seed(self) -> "State":
        """Ready to write: with the seed on screen or, if that has been used, the next."""
        seed = next_seed(self.seed) if self.is_seed_spent else self.seed
        return replace(self, seed=seed, is_seed_spent=True)

    def with_pin_toggled(self, word: str) -> "State":
        if word in self.pins:
            return replace(self, pins=tuple(pin for pin in self.pins if pin != word))
        self.model.predictor.tokens_of(word)  # refuses what cannot be followed
        return replace(self, pins=(*self.pins, word)[-MAX_PINS:])

    # Teaching, which is slow

    def teaching(self, context: Context, token: int) -> "State":
        """After one more gradient step."""
        model, outcome = self.model.teach(context, token)
        steps = [*self.taught, TaughtStep(context, token, outcome)]
        if len(steps) > QUICK_UNDO:
            steps[-QUICK_UNDO - 1] = replace(steps[-QUICK_UNDO - 1], outcome=None)
        return replace(self, model=model, taught=tuple(steps), has_unsaved_teaching=True)

    def without_last_step(self) -> "State":
        earlier = self.taught[:-1]
        if earlier and (outcome := self.taught[-1].outcome):
            model = self.model.unteach(outcome)
            return replace(self, model=model, taught=earlier, has_unsaved_teaching=True)
        state = self.untaught()
        for step in earlier:
            state = state.teaching(step.context, step.token)
        return state

    def untaught(self) -> "State":
        return replace(self, model=self.loaded, taught=(), has_unsaved_teaching=False)

    def with_teaching(self, before: "State", after: "State") -> "State":
        """Take up what a worker did to a model, even if that has been put aside since."""
        step, step_before = (each.playing and each.playing.id for each in (self, before))
        if self.model is before.model and step == step_before:
            unsaved = after.has_unsaved_teaching
            return replace(
                self, model=after.model, taught=after.taught, has_unsaved_teaching=unsaved
            )
        if self.playing:
            waiting = self.playing.before.with_teaching(before, after)
            return replace(self, playing=replace(self.playing, before=waiting))
        parked = {path: each.with_teaching(before, after) for path, each in self.parked.items()}
        return replace(self, parked=parked)

    # Saved work

    @property
    def work(self) -> Work:
        """The part that is kept between visits."""
        return Work(self.text, self.sampling, self.seed, self.pins, self.branches)

    def with_work(self, work: Work) -> "State":
        """Take up saved work, leaving out any pin or setting that this model cannot follow."""
        state = self.with_text(work.text).with_seed(work.seed)
        sampling = replace(work.sampling, mix=0, attested=False)
        state = replace(state, sampling=sampling, pins=(), branches=work.branches)
        for pin in work.pins:
            with suppress(NplmError):
                state = state.with_pin_toggled(pin)
        with suppress(NplmError):
            state = state.with_sampling(work.sampling)
        return state

    # Other models

    @property
    def outside_lesson(self) -> "State":
        return self.playing.before if self.playing else self

    @property
    def by_model(self) -> dict[Path, "State"]:
        """What the user has with each model that they have opened."""
        own = self.outside_lesson
        return {**own.parked, own.path: replace(own, parked={})}

    def switched_to(self, other: "State") -> "State":
        """Park this model's state, and take up another's."""
        parked = self.by_model
        earlier = parked.pop(other.path, None)
        if earlier and earlier.loaded is not other.loaded:  # its file has been read again
            other = replace(other, fields=earlier.fields)
            if not earlier.draft.is_example:
                other = other.with_work(earlier.work)
        return replace(other, parked=parked)


class Store:
    """Holds the present state, and calls its listeners as soon as that is replaced.

    A Textual message would do the same, but would reach the screen a frame after the key.
    """

    def __init__(self, state: State) -> None:
        self._state = state
        self.listeners: list[Callable[[], None]] = []

    @property
    def state(self) -> State:
        return self._state

    @state.setter
    def state(self, state: State) -> None:
        self._state = state
        for listener in self.listeners:
            listener()
