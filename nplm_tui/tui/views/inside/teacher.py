"""Takes gradient steps, and takes them back, without holding up the keys."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial

from textual.dom import DOMNode

from nplm_tui.core.text.context import Context
from nplm_tui.language_model import LanguageModel
from nplm_tui.tui.state.models import Models, TaughtStep
from nplm_tui.tui.widgets.background import Background

Taught = tuple[LanguageModel, tuple[TaughtStep, ...]]  # a model, and the steps that made it


class Teacher:
    """Each request waits for the one before. A change of model drops those that are left."""

    def __init__(self, owner: DOMNode, models: Models) -> None:
        self._models, self._pupil = models, models.current
        self._waiting: deque[Callable[[Taught], Taught]] = deque()
        self._worker: Background[Taught] = Background(owner, self._take_up)

    @property
    def busy(self) -> bool:
        return self._worker.busy

    def step(self, context: Context, token: int) -> None:
        self._ask(partial(with_step, context, token))

    def undo(self, *, everything: bool = False) -> None:
        self._ask(partial(_with_first_steps, self._models.loaded, 0 if everything else -1))

    def finish(self) -> None:
        while self.busy:
            self._worker.finish()

    def _ask(self, change: Callable[[Taught], Taught]) -> None:
        if self._models.current is not self._pupil:
            self._waiting.clear()
        self._waiting.append(change)
        if not self.busy or self._models.current is not self._pupil:
            self._begin_next()

    def _begin_next(self) -> None:
        self._pupil = self._models.current
        self._worker.request(partial(self._waiting.popleft(), (self._pupil, self._models.taught)))

    def _take_up(self, teaching: Future[Taught]) -> None:
        if self._models.current is not self._pupil:
            self._waiting.clear()
            return
        self._models.adopt_teaching(*teaching.result())
        if self._waiting:
            self._begin_next()


def with_step(context: Context, token: int, so_far: Taught) -> Taught:
    model, outcome = so_far[0].teach(context, token)
    return model, (*so_far[1], TaughtStep(context, token, outcome))


def _with_first_steps(model: LanguageModel, count: int, so_far: Taught) -> Taught:
    """Undoes the later ones exactly, by teaching the loaded model the earlier ones again."""
    kept = so_far[1][:count]
    for step in kept:
        model, _ = model.teach(step.context, step.token)
    return model, kept
