"""Each view at both sizes, against its accepted picture. `--snapshot-update` accepts a change."""

from dataclasses import replace

import pytest

from nplm_tui.tui.app import NplmApp
from nplm_tui.tui.state.state import State
from nplm_tui.tui.views import VIEWS
from tests.tui.driving import User

TEXT = "Now the hen is sleeping by the well-known river. The cat is"
KEYS = {
    "network": ["right"] * 4,
    "teach": ["enter"] * 2,
    "toy": ["right"],
    "neighbors": ["down"],
    "softmax": ["down", "right"],
    "surprise": ["left"],
}
FIELDS = {"taught": "king", "second": "I am a"}


@pytest.mark.parametrize("size", [(80, 24), (160, 48)], ids=["small", "large"])
@pytest.mark.parametrize("view_id", VIEWS)
def test_view(snap_compare, remembering, view_id, size):
    async def arrange(pilot):
        user = User(pilot)
        await user.settle()
        await user.open(view_id)
        await user.press(*KEYS.get(view_id, ()))
        await user.watch()

    app = NplmApp(replace(State.opening(remembering, 1, TEXT), fields=FIELDS))
    assert snap_compare(app, terminal_size=size, run_before=arrange)
