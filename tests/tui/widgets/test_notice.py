from pathlib import Path

from nplm_tui.files.lesson_file import read_lesson
from nplm_tui.tui.widgets.notice import notes_as_notices
from tests.tui.driving import using

LESSON = """format_version = 1
[[steps]]
title = "Le café"
view = "next-word"
say = "Voilà une leçon préparée à côté de la fenêtre, où les élèves étudient déjà."
"""


async def test_a_guess_about_a_file_becomes_a_notice(tiny):
    Path("old.toml").write_bytes(LESSON.encode("cp1252"))
    async with using(tiny) as user:
        with notes_as_notices(user.app):
            read_lesson(Path("old.toml"), lambda step: None)
        await user.settle()
        assert "old.toml" in user.notices and "1252" in user.notices
        assert "--encoding" not in user.notices
