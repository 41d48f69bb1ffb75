"""The field that the views of this tab share, and the keys between them."""

from collections.abc import Sequence

from textual.binding import Binding

from nplm_tui.tui.state.fields import Completion, Field

QUERY = Field(
    "query", "Word", "bank", "a word, a phrase, king - man + woman, or cat, dog", Completion.WORDS
)
RETYPE = Binding(
    "slash", "app.focus_previous", "New word", key_display="/", tooltip="Type another word"
)


def described(form: str, parts: Sequence[str]) -> str:
    return f"{form} (composed from {' + '.join(parts)})" if parts else form
