"""Going from one model to another, which opens on examples of its own."""

from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from pathlib import Path

from textual.dom import DOMNode

from nplm_tui.files.model_file import bundled_path
from nplm_tui.language_model import LanguageModel, load
from nplm_tui.tui.state.opening import ENGLISH, Opening
from nplm_tui.tui.state.workspace import Workspace
from nplm_tui.tui.views.inside.teach import TAUGHT
from nplm_tui.tui.views.predict.compare import SECOND
from nplm_tui.tui.views.words.guess import SENTENCE
from nplm_tui.tui.views.words.query import QUERY
from nplm_tui.tui.views.words.two_uses import LEFT, RIGHT
from nplm_tui.tui.widgets.background import Background
from nplm_tui.tui.widgets.dialogs import confirm
from nplm_tui.tui.widgets.notice import as_notice

MADE_UP = "snarfle"


def opening_of(model: LanguageModel) -> Opening:
    """Slow, since any model but the bundled English one writes its own examples."""
    if model.path.resolve() == bundled_path():
        return ENGLISH
    examples = model.examples
    left, right = examples.two_uses
    fields = {
        SECOND: examples.second_text,
        QUERY: examples.word,
        LEFT: left,
        RIGHT: right,
        SENTENCE: f"{examples.text} {MADE_UP}" * (model.kind.unit == "word"),
        TAUGHT: examples.next_word,
    }
    return Opening(examples.text, fields)


class Switcher:
    """Reads a model in the background, and then hands it to `enter`."""

    def __init__(
        self, owner: DOMNode, workspace: Workspace, enter: Callable[[LanguageModel, Opening], None]
    ) -> None:
        self._owner, self._workspace, self._enter = owner, workspace, enter
        self._loader: Background[tuple[LanguageModel, Opening]] = Background(owner, self._arrive)
        self._wanted: Path | None = None

    @property
    def next_path(self) -> Path:
        """A second press does not wait for the model that the first one asked for."""
        return self._workspace.models.after(self._wanted)

    def open(self, path: Path, *, afresh: bool = False) -> None:
        """A model that was open before is as it was left, unless its file is read `afresh`."""
        self._wanted = path
        known = None if afresh else self._workspace.loaded_from(path)
        self._loader.request(partial(_read, known or path))
        if self._loader.busy:
            self._owner.app.notify("Opening the model…", timeout=1)

    def _arrive(self, reading: Future[tuple[LanguageModel, Opening]]) -> None:
        path, self._wanted = self._wanted, None
        with as_notice(self._owner):
            if path and reading.exception():
                self._workspace.models.pass_over(path)
            model, opening = reading.result()
            enter = partial(self._enter, model, opening)
            if self._workspace.would_lose_teaching(model):
                confirm(self._owner, "Unsaved teaching of that model will be lost.", "Open", enter)
            else:
                enter()


def _read(source: LanguageModel | Path) -> tuple[LanguageModel, Opening]:
    model = load(source) if isinstance(source, Path) else source
    opening = opening_of(model)
    model.lexicon.completions("a")  # sorts the vocabulary
    return model, opening
