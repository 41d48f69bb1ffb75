"""The one place where the app turns an error into a message."""

from collections.abc import Iterator
from contextlib import contextmanager

from textual.dom import DOMNode

from nplm_tui.display import visible
from nplm_tui.errors import NplmError


@contextmanager
def as_notice(node: DOMNode) -> Iterator[None]:
    try:
        yield
    except NplmError as error:
        node.app.notify(visible(str(error)), severity="warning", markup=False)
