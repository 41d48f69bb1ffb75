"""The field that the views of this tab share, and how they say where a vector comes from."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from textual.binding import Binding

from nplm_tui.core.words.neighbors import Neighbor, Source
from nplm_tui.errors import QueryError, UnknownWordError
from nplm_tui.language_model import LanguageModel
from nplm_tui.tui.state.fields import Completion, Field

QUERY = Field(
    "query",
    "Word",
    "bank",
    "a word, a phrase, king - man + woman, or cat, dog",
    Completion.WORDS,
    hint_for_letters="a letter, or several with commas between them",
)
RETYPE = Binding(
    "slash", "app.focus_previous", "New word", key_display="/", tooltip="Type another word"
)
KINDS = {"token": "its own token", "contexts": "from its contexts", "composed": "composed"}
STAR = "* no token: fitted to its contexts"


def described(form: str, source: Source, parts: Sequence[str] = ()) -> str:
    return f"{form} ({KINDS[source]}{' from ' * bool(parts)}{', '.join(parts)})"


def starred(neighbor: Neighbor) -> Neighbor:
    return replace(neighbor, word=neighbor.word + "*" * (neighbor.source == "contexts"))


def require_words(model: LanguageModel, reason: str) -> None:
    if model.kind.unit == "letter":
        raise QueryError(f"This model reads letters, and {reason}. Ctrl+D opens another model.")


@contextmanager
def offering_a_guess(model: LanguageModel) -> Iterator[None]:
    try:
        yield
    except UnknownWordError as error:
        if model.kind.unit == "letter":
            raise
        offer = "The Guess view can estimate a vector for it from a sentence."
        raise QueryError(f"{error} {offer}") from error
