"""The one place where the app turns an error or a note into a message."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from textual.app import App
from textual.dom import DOMNode

from nplm_tui.display import visible
from nplm_tui.errors import NplmError, redirect_notes


@contextmanager
def as_notice(node: DOMNode) -> Iterator[None]:
    try:
        yield
    except NplmError as error:
        node.app.notify(visible(error.spell()), severity="warning", markup=False)


def notes_as_notices(app: App[None]) -> AbstractContextManager[None]:
    """What is decided about a file, on whichever thread, would otherwise go unseen."""
    return redirect_notes(lambda note: app.notify(visible(note.spell()), markup=False))
