"""What holds for all of the views."""

import random
import re
from contextlib import suppress
from pathlib import Path

import pytest
from textual.color import Color
from textual.geometry import Size

import nplm_tui
from nplm_tui.core.predict.sampling import Sampling
from nplm_tui.errors import NplmError
from nplm_tui.tui.shell.lessons.choices import limits
from nplm_tui.tui.state.state import State
from nplm_tui.tui.views import VIEWS
from nplm_tui.tui.widgets.background import attempt
from nplm_tui.tui.widgets.view import View
from tests.tui.driving import using

# What a view has of an 80×24 terminal, with and without a lesson, and of 160×48.
ROOMS = [Size(76, 13), Size(76, 9), Size(156, 38)]
TEXTS = ["", "The cat is", "[/] 我想 \x1b[31m😀\n" * 9 + "x" * 200]
DRAWN = [view for view in VIEWS.values() if view.draw.__func__ is not View.draw.__func__]


@pytest.fixture(scope="module", params=["remembering", "bare", "names"])
def model(request):
    name = request.param
    return nplm_tui.load(name) if name == "names" else request.getfixturevalue(name)


@pytest.mark.parametrize("view", DRAWN, ids=lambda view: view.ID)
def test_a_view_fits_its_room_or_says_what_is_missing(view, model):
    for text in TEXTS:
        state = State.opening(model, 1, text)
        for room in ROOMS:
            picture = attempt(lambda: view.draw(state, view.own_in(state), room))  # noqa: B023
            if isinstance(picture, NplmError):
                assert picture.spell().endswith((".", "?")), picture
                continue
            for line in picture.lines:
                assert line.rstrip().cell_length <= room.width, (room, line.plain)
                assert "\x1b" not in line.plain and "\n" not in line.plain


@pytest.mark.parametrize("view", DRAWN, ids=lambda view: view.ID)
def test_a_view_draws_or_refuses_in_any_room_with_any_fields_and_choices(view, model):
    rng = random.Random(view.ID)
    typed = ["", "", "cat", "a", "cat, cat", "a, e, o", "cat - cat", "a - e", "zzz", "1000 0", "¶"]
    opening = State.opening(model, 1)
    for height in (1, 2, 3, 5, 7, 9, 13, 22, 31, 60):
        state = opening.with_text(rng.choice([*TEXTS, "\n", "The cat is walki"]))
        state = state.with_sampling(Sampling(rng.choice([0, 1e-3, 1, 1e6])))
        for field in view.FIELDS:
            state = state.with_field(field.id, rng.choice(typed))
        choices = {name: rng.choice(allowed) for name, allowed in limits(view).items()}
        state = view.changed(state, **choices)
        with suppress(NplmError):
            view.draw(state, view.own_in(state), Size(rng.choice([56, 76, 110, 156]), height))


async def test_text_stands_out_from_a_light_background(tiny):
    async with using(tiny, size=(160, 48)) as user:
        user.app.theme = "textual-light"
        for view_id in VIEWS:
            await user.open(view_id)
            for strip in user.app.screen._compositor.render_strips():
                for text, style, _ in strip:
                    if any(map(str.isalnum, text)):
                        ink, paper = map(Color.from_rich_color, (style.color, style.bgcolor))
                        assert abs(ink.brightness - paper.brightness) > 0.25, (view_id, text)


async def test_keys_are_harmless_in_a_terminal_that_starts_too_small(tiny):
    async with using(tiny, size=(40, 12)) as user:
        await user.press("tab", "enter", "n", "?", "ctrl+t", "enter")
        assert "60×20" in user.screen and user.text == "The cat is"


def test_the_contributors_view_draws(tiny):
    page = Path(__file__).parents[3] / "docs" / "contributing.md"
    names = {}
    exec(re.search(r"```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL)[1], names)
    view, state = names["BestView"], State.opening(tiny, 1, "The cat is")
    picture = view.draw(state, view.own_in(state), ROOMS[0])
    assert picture.result == tiny.predict("The cat is").candidates[0].id
