import pickle

import pytest

from nplm_tui.cli.output import as_flag
from nplm_tui.errors import FileError, Hint, Option, UnknownWordError, note, redirect_notes

ERROR = FileError(
    "Pass ",
    Option("table_rate", 2),
    Hint(Option("column", metavar="NAME"), "chooses one"),
    " or not.",
    Hint(Option("memory", False), "forgets"),
)


def test_each_front_end_spells_an_option_in_its_own_way():
    assert str(ERROR) == "Pass table_rate=2 or not. (column= chooses one; memory=False forgets.)"
    assert ERROR.spell(as_flag) == (
        "Pass --table-rate 2 or not. (--column NAME chooses one; --no-memory forgets.)"
    )
    assert ERROR.spell() == "Pass table rate or not."
    assert as_flag(Option("column", "post body")) == '--column "post body"'


def test_a_note_is_logged_for_python_unless_it_is_redirected(caplog):
    received = []
    with redirect_notes(received.append):
        note("Done.", Hint(Option("force", True), "undoes it"))
    assert received[0].spell(as_flag) == "Note: Done. (--force undoes it.)"
    note("Done.", Hint(Option("force", True), "undoes it"))
    assert caplog.messages[-1] == "Note: Done. (force=True undoes it.)"


@pytest.mark.parametrize("error", [ERROR, UnknownWordError("cta", ["cat"], seen=True)])
def test_an_error_survives_pickling(error):
    copy = pickle.loads(pickle.dumps(error))
    assert (type(copy), str(copy), vars(copy)) == (type(error), str(error), vars(error))
