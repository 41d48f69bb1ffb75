"""Running the app in a real terminal, and seeing that its work is saved however it ends."""

import codecs
import locale
import sys
from collections.abc import Iterable

from nplm_tui.errors import Message, NplmError, redirect_notes
from nplm_tui.files.lesson_file import Lesson
from nplm_tui.tui.app import NplmApp
from nplm_tui.tui.state.state import State
from nplm_tui.tui.widgets.dialogs import tell


def open_app(state: State, lesson: Lesson | None = None, notes: Iterable[Message] = ()) -> int:
    """Run the app until it ends, and return the exit status."""
    app = NplmApp(state, lesson)
    if sys.platform != "win32":  # whose console always takes Unicode
        from nplm_tui.tui.terminal.driver import PosixDriver

        _require_utf8()
        app.driver_class = PosixDriver
    for note in notes:
        app.call_later(tell, app, note.spell())
    try:
        with redirect_notes(lambda note: tell(app, note.spell())):
            app.run()
    finally:
        app.autosave.save(closing=True)
    return 1 if app.return_code is None else app.return_code  # a crash may leave it unset


def _require_utf8() -> None:
    encoding = locale.getpreferredencoding(do_setlocale=False)
    if codecs.lookup(encoding).name != "utf-8":
        raise NplmError(
            f"The app draws in UTF-8, and this locale is {encoding}. Set the terminal to UTF-8,"
            " and run: LC_ALL=C.UTF-8 nplm-tui"
        )
