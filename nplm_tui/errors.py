"""Errors for people: each is one line that says what was wrong and what to do."""

from collections.abc import Sequence

NO_PYTORCH = (
    "Training needs PyTorch, which on Linux is about 3 GB to download. In the nplm-tui folder, run"
    ' `make train-setup`. If you installed with uv, run `uv tool install ".[train]"` there instead;'
    " with pipx, `pipx inject nplm-tui torch`."
)


class NplmError(Exception):
    """The base of every error that a front end turns into a message."""


class SettingError(NplmError):
    """An option is outside its range."""


class FileError(NplmError):
    """A file cannot be read or written."""


class QueryError(NplmError):
    """A question cannot be answered as it was asked."""


class UnknownWordError(QueryError):
    """The model has no vector for a word."""

    def __init__(self, word: str, suggestions: Sequence[str] = (), *, seen: bool = False) -> None:
        cause = (
            f'met "{word}" too seldom to give it a vector' if seen else f'does not know "{word}"'
        )
        hint = f" Did you mean {suggestions[0]}?" if suggestions else ""
        super().__init__(f"The model {cause}.{hint}")
        self.word = word
        self.suggestions = tuple(suggestions)


class MissingPartError(NplmError):
    """The model was made without the part that a question needs."""


class TrainingError(NplmError):
    """A training run cannot start or go on."""
