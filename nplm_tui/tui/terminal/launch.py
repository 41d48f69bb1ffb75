"""Running the app in a real terminal, and seeing that its work is saved however it ends."""

import codecs
import gc
import locale
import sys

from nplm_tui.core.predict.sampling import Sampling
from nplm_tui.errors import NplmError
from nplm_tui.files.lesson_file import Lesson
from nplm_tui.language_model import LanguageModel
from nplm_tui.tui.app import NplmApp
from nplm_tui.tui.shell.switcher import opening_of
from nplm_tui.tui.widgets.notice import notes_as_notices


def open_app(
    model: LanguageModel,
    text: str | None,
    sampling: Sampling,
    seed: int | None,
    lesson: Lesson | None = None,
) -> int:
    app = NplmApp(model, text, sampling, seed, lesson, opening_of(model))
    if sys.platform != "win32":  # whose console always takes Unicode
        from nplm_tui.tui.terminal.driver import PosixDriver

        _require_utf8()
        app.driver_class = PosixDriver
    gc.freeze()  # or the collector walks every imported object again, between two keys
    try:
        with notes_as_notices(app):
            app.run()
    finally:
        app.save_work()
    return 1 if app.return_code is None else app.return_code  # a crash may leave it unset


def _require_utf8() -> None:
    encoding = locale.getpreferredencoding(do_setlocale=False)
    if codecs.lookup(encoding).name != "utf-8":
        raise NplmError(
            f"The app draws in UTF-8, and this locale is {encoding}. Set the terminal to UTF-8,"
            " and run: LC_ALL=C.UTF-8 nplm-tui"
        )
