"""Choosing a model, and going from one to another."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from textual.app import ComposeResult
from textual.dom import DOMNode
from textual.widgets import Input, OptionList

from nplm_tui.display import fit
from nplm_tui.errors import NplmError
from nplm_tui.files.model_file import BUNDLED, bundled_path, model_path, models_in
from nplm_tui.files.paths import typed_path
from nplm_tui.language_model import load
from nplm_tui.tui.state.state import State, Store
from nplm_tui.tui.widgets.background import Background
from nplm_tui.tui.widgets.dialogs import Popup, as_notice, confirm, framed, tell
from nplm_tui.tui.widgets.drawing import QUIET, line
from nplm_tui.tui.widgets.inputs import PathSuggester, PlainInput


def known_models(state: State) -> list[Path]:
    """The bundled models, and then those that have been opened."""
    bundled = [*map(bundled_path, BUNDLED)]
    return bundled + sorted(state.by_model.keys() - set(bundled))


class Switcher:
    """Reads a model in the background, makes it the one in use, and then calls `arrived`."""

    def __init__(self, owner: DOMNode, store: Store, arrived: Callable[[], None]) -> None:
        self._owner, self._store, self._arrived = owner, store, arrived
        # One thread, since each that has read a model keeps some 40 MB of heap for itself.
        self._reader: Background[State] = Background(owner, self._enter, ThreadPoolExecutor(1))
        self._asked: Path | None = None  # until it is open, so that the next is the one after it

    def open_next(self) -> None:
        """A model that was open before is as it was left."""
        state = self._store.state
        known = known_models(state)
        now = self._asked if self._asked in known else state.outside_lesson.path
        self.open(known[(known.index(now) + 1) % len(known)])

    def open(self, path: Path, *, afresh: bool = False) -> None:
        """With `afresh`, the file is read even if the model has been open."""
        self._asked, state = path, self._store.state
        left = None if afresh else state.by_model.get(path.resolve())
        self._reader.request(lambda: left or State.opening(load(path), state.seed))

    def _enter(self, other: State | NplmError) -> None:
        if self._reader.is_busy:  # another has been asked for since
            return
        if isinstance(other, NplmError):
            tell(self._owner, other.spell(), "warning")
            return
        self._asked = None
        earlier = self._store.state.by_model.get(other.path)
        if earlier and earlier.loaded is other.loaded:  # it may have changed while `other` waited
            self._switch(earlier)
        elif earlier and earlier.has_unsaved_teaching:
            warning = "Unsaved teaching of that model will be lost."
            confirm(self._owner, warning, "Open", partial(self._switch, other))
        else:
            self._switch(other)

    def _switch(self, other: State) -> None:
        self._store.state = self._store.state.switched_to(other)
        self._arrived()


class ModelPicker(Popup):
    """Lists the known models, and those in this folder or in one that the user names."""

    def __init__(self, state: State, switcher: Switcher) -> None:
        super().__init__()
        self._known, self._in_use, self._switcher = known_models(state), state.path, switcher
        self._paths: list[Path] = []
        self._list = OptionList(compact=True)
        self._lister: Background[list[Path]] = Background(self, self._show)  # a folder may be far

    def compose(self) -> ComposeResult:
        keys = "Enter opens · Tab types a path · Esc closes"
        with framed("Models: each keeps its own text and settings", keys):
            yield self._list
            hint = "The path of a model, or of a folder of them"
            yield PlainInput(placeholder=hint, suggester=PathSuggester(), compact=True)

    def on_mount(self) -> None:
        self._show(self._known)
        self._lister.request(partial(_models_near, self._known, Path()))

    def on_input_submitted(self, event: Input.Submitted) -> None:
        event.stop()
        with as_notice(self):
            path = typed_path(event.value.strip())
            if os.path.isdir(path):  # noqa: PTH112 (Path raises on a name that is too long)
                self._lister.request(partial(_models_near, self._known, path))
                self._list.focus()
            else:
                self._open(model_path(str(path)))

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        event.stop()
        self._open(self._paths[event.option_index])

    def _open(self, path: Path) -> None:
        if self.is_active:  # a second Enter may be on its way
            self.dismiss()
            self._switcher.open(path, afresh=not _is_bundled(path))

    def _show(self, paths: list[Path] | NplmError) -> None:
        if isinstance(paths, NplmError):
            tell(self, paths.spell(), "warning")
            return
        chosen, self._paths = self._list.highlighted, paths
        self._list.set_options(
            line(
                "● " if path == self._in_use else "  ",
                fit(path.name.removesuffix(".safetensors"), 24),
                (fit(f" {_place(path)}", 34), QUIET),
            )
            for path in paths
        )
        self._list.highlighted = chosen or 0


def _models_near(known: list[Path], folder: Path) -> list[Path]:
    nearby = [path.resolve() for path in models_in(folder)]
    return list(dict.fromkeys(known + nearby))


def _is_bundled(path: Path) -> bool:
    return path in map(bundled_path, BUNDLED)


def _place(path: Path) -> str:
    if _is_bundled(path):
        return "bundled"
    return "this folder" if path.parent == Path.cwd() else str(path.parent)
