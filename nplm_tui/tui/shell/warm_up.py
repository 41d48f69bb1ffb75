"""While nobody is typing, get ready what the other views will need."""

import asyncio
import gc
from contextlib import suppress
from functools import partial
from time import monotonic

from textual.worker import WorkType

from nplm_tui.errors import NplmError
from nplm_tui.language_model import LanguageModel
from nplm_tui.tui.shell.tabs import VIEWS, Pages

LULL = 0.4  # seconds without a key; longer than a typist leaves between two


class WarmUp:
    """It goes in small steps, each in a lull. A view that is opened first does its own."""

    def __init__(self, pages: Pages) -> None:
        self._pages, self._last_key = pages, monotonic()

    def postpone(self) -> None:
        self._last_key = monotonic()

    def begin(self, model: LanguageModel) -> None:
        self.postpone()
        steps: WorkType[None] = partial(self._steps, model)
        self._pages.run_worker(steps, group="warm-up", exclusive=True)

    async def _steps(self, model: LanguageModel) -> None:
        for step in (model.predictor.trigram, lambda: model.vectors.find("")):
            await self._lull()
            with suppress(NplmError):  # the view that needs it will say what is wrong
                await asyncio.to_thread(step)
        for view_id in VIEWS:
            await self._lull()
            await self._pages.build(view_id)
        gc.collect()
        gc.freeze()  # or the collector walks all those widgets again, between two keys

    async def _lull(self) -> None:
        await asyncio.sleep(0.005)  # for a key that came during the last step to be read
        while (wait := self._last_key + LULL - monotonic()) > 0:
            await asyncio.sleep(wait)
