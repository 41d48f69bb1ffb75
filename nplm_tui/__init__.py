"""See a neural probabilistic language model think.

>>> import nplm_tui
>>> model = nplm_tui.load()
>>> prediction = model.predict("the cat is", top=5)
"""

from collections.abc import Callable
from typing import Any

from nplm_tui.core.predict.sampling import Sampling
from nplm_tui.errors import NplmError, SettingError
from nplm_tui.files.paths import PathName
from nplm_tui.files.vector_file import load_vectors
from nplm_tui.language_model import LanguageModel, load
from nplm_tui.training.config import TrainingConfig
from nplm_tui.training.report import Event, Report

__version__ = "0.3.0"
__all__ = ["LanguageModel", "NplmError", "Sampling", "__version__", "load", "load_vectors", "train"]


def train(
    *files: PathName,
    out: PathName | None = None,
    report: Callable[[Report], object] | None = None,
    **options: Any,
) -> LanguageModel:
    """Train on some texts, and return the model. It needs PyTorch.

    `options` are those of the `train` command, such as `epochs=3` or `whole_words=True`.
    With no `out`, nothing is written until the model is saved. `report` is called as it goes.
    """
    from nplm_tui.training import run

    if report is not None and not callable(report):
        raise SettingError(f"report must be a function, not {report!r}.")

    def listen(event: Event) -> None:
        if report and isinstance(event, Report):
            report(event)

    config = TrainingConfig.parse(files=files, out=out, **options)
    return run.train(config, listen, previews=bool(config.watch))
