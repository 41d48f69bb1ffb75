"""What the tabs share: one model, one text, one set of sampling settings."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import Any

from nplm_tui.core.network.gradient import Lesson
from nplm_tui.core.predict.generation import Written, written
from nplm_tui.core.predict.sampling import PRESETS, Sampling
from nplm_tui.core.text.context import Context, ContextReader
from nplm_tui.errors import NplmError, QueryError
from nplm_tui.files.saved_work import Work
from nplm_tui.language_model import LanguageModel
from nplm_tui.tui.state.draft import Draft, History, with_plain_breaks

MOST_PINS = 5


@lru_cache(maxsize=1)  # every widget asks, at every key
def _read_while_typing(reader: ContextReader, text: str) -> Context:
    return reader.read(text, typing=True)


class Workspace:
    """Every change ends in `on_change`, and the screen is then drawn from this alone."""

    def __init__(self, model: LanguageModel, text: str, sampling: Sampling, seed: int) -> None:
        self.on_change: Callable[[], None] = lambda: None
        self.model = self.loaded = model  # they differ once the model has been taught
        self.saved: LanguageModel | None = None  # the taught model that was last saved
        self.visited = [model.path]
        self.lessons: list[tuple[Context, int, Lesson]] = []
        self.draft = Draft(with_plain_breaks(text))
        self.sampling, self.seed = sampling, seed
        self.pins: tuple[str, ...] = ()
        self.branches: tuple[str, ...] = ()
        self.entries: dict[str, str] = {}  # what is typed in the one-line fields
        self._history = History()
        self._in_a_word = False

    @property
    def context(self) -> Context:
        return self.draft.exact or _read_while_typing(self.model.reader, self.draft.text)

    @property
    def complete_context(self) -> Context:
        """The context for views that have no use for a half-typed word."""
        return self.draft.exact or self.model.reader.read(self.draft.text)

    # The text

    def type(self, text: str) -> None:
        """A change by hand. Undo takes back a word's worth of typing at a time."""
        one_key = abs(len(text) - len(self.draft.text)) == 1
        if not (one_key and self._in_a_word):
            self.checkpoint()
        self._in_a_word = one_key and not text[-1:].isspace()
        self._show(self.draft.edited(text))

    def replace_text(self, text: str) -> None:
        self.checkpoint()
        self._show(self.draft.edited(with_plain_breaks(text)))

    def pick(self, token: int, context: Context | None = None) -> None:
        self.checkpoint()
        self.draft = replace(self.draft, exact=context or self.context)
        self.append(written(self.model.predictor, self.context, token))

    def append(self, addition: Written) -> None:
        tokenizer, token = self.model.tokenizer, addition.token
        mid_word = tokenizer.opens(token) or tokenizer.continues_word(token)
        self._show(self.draft.extended(addition, self.context.then(token) if mid_word else None))

    def checkpoint(self) -> None:
        self._history.remember(self.draft)
        self._in_a_word = False

    def undo(self) -> None:
        self._in_a_word = False
        self._show(self._history.recall() or self.draft)

    def branch(self, position: int, context: Context, token: int) -> None:
        """Go on from `position` with another token, and keep the text that was left."""
        self.checkpoint()
        text = self.draft.text
        self.branches = (*(other for other in self.branches if other != text), text)
        stem = self.draft.edited(text[:position])
        self.draft = replace(stem, exact=context)
        self.append(written(self.model.predictor, context, token))

    def next_branch(self) -> None:
        if not self.branches:
            raise QueryError(
                "There is no other branch yet. Choose another word with Enter to make one."
            )
        text, *rest = self.branches
        self.branches = (*rest, self.draft.text)
        self.replace_text(text)

    def _show(self, draft: Draft) -> None:
        self.draft = draft
        self.on_change()

    # The settings

    def adjust(self, **settings: Any) -> None:
        sampling = replace(self.sampling, **settings)
        if sampling.mix:
            self.model.predictor.trigram()  # refuses here if there are no counts
        self.sampling = sampling
        self.on_change()

    def use_preset(self, name: str) -> None:
        self.adjust(**vars(PRESETS[name]) | {"mix": self.sampling.mix})

    @property
    def preset(self) -> str:
        unmixed = replace(self.sampling, mix=0)
        return next((name for name, preset in PRESETS.items() if preset == unmixed), "custom")

    def toggle_pin(self, word: str) -> None:
        if word in self.pins:
            self.pins = tuple(pin for pin in self.pins if pin != word)
        else:
            self.model.predictor.tokens_of(word)  # refuses what cannot be followed
            self.pins = (*self.pins, word)[-MOST_PINS:]
        self.on_change()

    def enter(self, **entries: str) -> None:
        self.entries |= entries
        self.on_change()

    # The model

    @property
    def has_unsaved_teaching(self) -> bool:
        return bool(self.lessons) and self.model is not self.saved

    def teach(self, word: str) -> None:
        context, token = self.complete_context, self.model.predictor.tokens_of(word)[0]
        self.model, lesson = self.model.teach(context, token)
        self.lessons.append((context, token, lesson))
        self.on_change()

    def keep_lessons(self, count: int) -> None:
        """Undo the later ones exactly, by giving the earlier ones to the loaded model again."""
        del self.lessons[count:]
        self.model = self.loaded
        for context, token, _ in self.lessons:
            self.model, _ = self.model.teach(context, token)
        self.on_change()

    def switch_model(self, model: LanguageModel) -> None:
        self.model = self.loaded = model
        self.visited.append(model.path)
        self.lessons = []
        self.draft = replace(self.draft, exact=None)
        self._history.forget_tokens()
        self._settle(self.sampling, self.pins)

    # Saved work

    @property
    def work(self) -> Work:
        return Work(self.draft.text, self.sampling, self.seed, self.pins, self.branches)

    def restore(self, work: Work) -> None:
        self.seed, self.branches = work.seed, work.branches
        self._settle(work.sampling, work.pins)
        self.replace_text(work.text)

    def _settle(self, sampling: Sampling, pins: tuple[str, ...]) -> None:
        """Take up settings from elsewhere, as far as this model can follow them."""
        self.pins, self.sampling = (), replace(sampling, mix=0)
        for pin in pins:
            with suppress(NplmError):
                self.toggle_pin(pin)
        with suppress(NplmError):
            self.adjust(mix=sampling.mix)
        self.on_change()
