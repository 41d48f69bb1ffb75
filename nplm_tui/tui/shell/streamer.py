"""Streams the model's words into the text, at a pace that can be watched."""

from collections.abc import Iterator
from functools import partial

from textual.app import App
from textual.timer import Timer

from nplm_tui.core.predict.generation import TextGenerator, WrittenToken, written_token
from nplm_tui.core.predict.sampling import RAW
from nplm_tui.errors import QueryError
from nplm_tui.tui.state.draft import Draft
from nplm_tui.tui.state.state import State, Store

TOKENS_PER_SECOND = 30  # slow enough to see the bars move


class Streamer:
    def __init__(self, app: App[None], store: Store) -> None:
        self._app, self._store = app, store
        self._timer: Timer | None = None
        self._latest: Draft | None = None  # the text as the last writing left it

    @property
    def is_streaming(self) -> bool:
        return self._timer is not None

    def add_one(self) -> None:
        """Finish a half-typed word, or else draw one. A model of letters draws one letter."""
        self.stop()
        state = self._store.state.checkpoint().spending_seed()
        for token in _generator(state).word(state.seed):
            state = state.appended(token)
        self._store.state = state

    def start(self) -> None:
        """Write a few sentences."""
        self.stop()
        state = self._store.state.checkpoint().spending_seed()
        model, sampling = state.model, state.sampling
        if state.context.half_typed:
            likeliest = model.predict(state.context, 1, sampling=sampling).candidates[0]
            state = state.appended(written_token(model.tokenizer, state.context, likeliest.id))
        if sampling.temperature == 0:
            self._app.notify("Temperature 0 always takes the top bar, so the text soon repeats.")
        elif sampling == RAW and self._latest is None:
            self._app.notify(f"Raw can draw anything, so it wanders. Try {model.kind.preset}.")
        tokens = (each for [each] in _generator(state).steps([state.seed]) if each)
        self._store.state, self._latest = state, state.draft
        self._timer = self._app.set_interval(1 / TOKENS_PER_SECOND, partial(self._tick, tokens))
        self._app.refresh_bindings()

    def replay(self) -> None:
        """Write again from the seed on screen, in place of the last writing if it is untouched."""
        if self._latest is None:
            raise QueryError("There is nothing to replay yet. Ctrl+G or F8 generates some text.")
        state = self._store.state
        state = state.undone() if state.draft is self._latest else state
        self._store.state = state.with_seed(state.seed)
        self.start()

    def stop(self) -> None:
        if self._timer:
            self._timer.stop()
            self._timer = None
            self._app.refresh_bindings()

    def _tick(self, tokens: Iterator[WrittenToken]) -> None:
        # Any other change to the text, by typing, undo or a new model, ends the writing.
        state = self._store.state
        if self.is_streaming and state.draft is self._latest and (token := next(tokens, None)):
            self._store.state = state = state.appended(token)
            self._latest = state.draft
        else:
            self.stop()


def _generator(state: State) -> TextGenerator:
    return TextGenerator(state.model.predictor, state.context, state.sampling)
