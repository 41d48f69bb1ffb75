"""Streams the model's words into the text, and keeps the seed that would replay them."""

from collections.abc import Iterator

from textual.app import App
from textual.timer import Timer

from nplm_tui.core.predict.generation import (
    Written,
    next_seed,
    written,
)
from nplm_tui.core.predict.sampling import RAW
from nplm_tui.errors import QueryError
from nplm_tui.tui.state.draft import Draft
from nplm_tui.tui.state.workspace import Workspace

TOKENS_PER_SECOND = 30  # slow enough to see the bars move


class Writer:
    def __init__(self, app: App[None], workspace: Workspace) -> None:
        self._app, self._workspace = app, workspace
        self._timer: Timer | None = None
        self._spent_seed: int | None = None
        self._latest: Draft | None = None  # the text as a paragraph last left it

    @property
    def writing(self) -> bool:
        return self._timer is not None

    @property
    def can_replay(self) -> bool:
        """Is the text as the last paragraph left it?"""
        return self._workspace.draft is self._latest

    def word(self) -> None:
        """Finish a half-typed word, or else draw one."""
        workspace = self._workspace
        self._begin(fresh_seed=True)
        model, context = workspace.model, workspace.context
        for each in model.write_word(context, workspace.seed, sampling=workspace.sampling):
            workspace.append(each)

    def paragraph(self, *, fresh_seed: bool = True) -> None:
        workspace, predictor = self._workspace, self._workspace.model.predictor
        self._begin(fresh_seed)
        if (context := workspace.context).half_typed:
            likeliest = int(predictor.distribution(context, workspace.sampling).top(1)[0])
            workspace.append(written(predictor, context, likeliest))
        if workspace.sampling.temperature == 0:
            self._app.notify("Temperature 0 always takes the top word, so the text soon repeats.")
        elif workspace.sampling == RAW and self._latest is None:
            self._app.notify(
                "Raw draws wander. The prose preset reads better: click raw, or Ctrl+P."
            )
        seeds = [workspace.seed]
        steps = workspace.model.write(workspace.context, seeds, sampling=workspace.sampling)
        tokens = (each for [each] in steps if each)
        self._latest = workspace.draft
        self._timer = self._app.set_interval(1 / TOKENS_PER_SECOND, lambda: self._tick(tokens))
        workspace.on_change()

    def replay(self) -> None:
        """Write the last paragraph again from the seed on screen, in place if it is untouched."""
        if self._latest is None:
            raise QueryError("There is nothing to replay yet. Ctrl+G generates a paragraph.")
        if self.can_replay:
            self._workspace.undo()
        self.paragraph(fresh_seed=False)

    def use_seed(self, seed: int) -> None:
        self._workspace.seed, self._spent_seed = seed, None
        self._workspace.on_change()

    def stop(self) -> None:
        if self._timer:
            self._timer.stop()
            self._timer = None
            self._workspace.on_change()

    def _begin(self, fresh_seed: bool) -> None:
        self.stop()
        if fresh_seed and self._workspace.seed == self._spent_seed:
            self._workspace.seed = next_seed(self._workspace.seed)
        self._spent_seed = self._workspace.seed
        self._workspace.checkpoint()

    def _tick(self, tokens: Iterator[Written]) -> None:
        # Any other change to the text, by typing, undo or a new model, ends the paragraph.
        if self.writing and self._workspace.draft is self._latest and (token := next(tokens, None)):
            self._workspace.append(token)
            self._latest = self._workspace.draft
        else:
            self.stop()
