"""How the state says that it has changed."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager


class Changes:
    """Listeners are called at once. A message would reach the screen a frame after the key."""

    def __init__(self) -> None:
        self._listeners: list[Callable[[], None]] = []
        self._held = False

    def subscribe(self, listener: Callable[[], None]) -> None:
        self._listeners.append(listener)

    def unsubscribe(self, listener: Callable[[], None]) -> None:
        self._listeners.remove(listener)

    def announce(self) -> None:
        if not self._held:
            for listener in self._listeners:
                listener()

    @contextmanager
    def together(self) -> Iterator[None]:
        """Several changes are announced as one, so that nobody sees them half made."""
        was_held, self._held = self._held, True
        try:
            yield
        finally:
            self._held = was_held
            self.announce()
