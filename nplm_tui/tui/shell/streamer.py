"""Streams the model's words into the text, at a pace that can be watched."""

from collections.abc import Iterator

from textual.app import App
from textual.timer import Timer

from nplm_tui.core.predict.generation import TextGenerator, WrittenToken, written_token
from nplm_tui.core.predict.sampling import DEFAULT_PRESET, RAW
from nplm_tui.errors import QueryError
from nplm_tui.tui.state.draft import Draft
from nplm_tui.tui.state.workspace import Workspace

TOKENS_PER_SECOND = 30  # slow enough to see the bars move


class Streamer:
    def __init__(self, app: App[None], workspace: Workspace) -> None:
        self._app, self._workspace = app, workspace
        self._prompt, self._settings = workspace.prompt, workspace.settings
        self._timer: Timer | None = None
        self._latest: Draft | None = None  # the text as a paragraph last left it

    @property
    def streaming(self) -> bool:
        return self._timer is not None

    @property
    def can_replay(self) -> bool:
        """Is the text as the last paragraph left it?"""
        return self._prompt.draft is self._latest

    def word(self) -> None:
        """Finish a half-typed word, or else draw one. A model of letters draws one letter."""
        seed, model = self._begin(), self._workspace.model
        generator = TextGenerator(model.predictor, self._prompt.context, self._settings.sampling)
        for each in generator.word(seed):
            self._prompt.append(each)

    def paragraph(self, *, same_seed: bool = False) -> None:
        seed, model = self._begin(same_seed), self._workspace.model
        sampling = self._settings.sampling
        if (context := self._prompt.context).half_typed:
            likeliest = model.predict(context, 1, sampling=sampling).candidates[0]
            self._prompt.append(written_token(model.tokenizer, context, likeliest.id))
        if sampling.temperature == 0:
            self._app.notify("Temperature 0 always takes the top word, so the text soon repeats.")
        elif sampling == RAW and self._latest is None:
            self._app.notify(
                f"Raw can draw any word, so it wanders. Try the {DEFAULT_PRESET} style."
            )
        steps = TextGenerator(model.predictor, self._prompt.context, sampling).steps([seed])
        tokens = (each for [each] in steps if each)
        self._latest = self._prompt.draft
        self._timer = self._app.set_interval(1 / TOKENS_PER_SECOND, lambda: self._tick(tokens))
        self._workspace.changes.announce()

    def replay(self) -> None:
        """Write the last paragraph again from the seed on screen, in place if it is untouched."""
        if self._latest is None:
            raise QueryError("There is nothing to replay yet. Ctrl+G generates some text.")
        if self.can_replay:
            self._prompt.undo()
        self.paragraph(same_seed=True)

    def stop(self) -> None:
        if self._timer:
            self._timer.stop()
            self._timer = None
            self._workspace.changes.announce()

    def _begin(self, same_seed: bool = False) -> int:
        self.stop()
        self._prompt.checkpoint()
        return self._settings.spend_seed(again=same_seed)

    def _tick(self, tokens: Iterator[WrittenToken]) -> None:
        # Any other change to the text, by typing, undo or a new model, ends the paragraph.
        if self.streaming and self.can_replay and (token := next(tokens, None)):
            with self._workspace.changes.together():
                self._prompt.append(token)
                self._latest = self._prompt.draft
        else:
            self.stop()
