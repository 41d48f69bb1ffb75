"""What import-linter cannot see, and the example in the contributors' page."""

import ast
import re
from pathlib import Path

import nplm_tui.tui
from nplm_tui.tui.shell import tabs
from tests.tui.driving import using

APP = Path(nplm_tui.tui.__file__).parent
INSIDES = {"predictor", "tokenizer", "reader", "lexicon", "network", "stored", "vectors"}


def attributes():
    for path in APP.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Attribute):
                yield path, ast.unparse(node.value), node.attr


def test_the_app_never_reaches_inside_a_model():
    reaches = [
        (path.name, name)
        for path, owner, name in attributes()
        if name in INSIDES and owner.endswith(("model", "loaded", "current"))
    ]
    assert reaches == []


async def test_the_documented_view_works(tiny, monkeypatch):
    page = (APP.parents[1] / "docs/contributing.md").read_text("utf-8")
    names = {"__name__": __name__}
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], names)
    view, best = names["BestView"], tiny.predict("The cat is").candidates[0].token
    monkeypatch.setitem(tabs.VIEWS, view.ID, view)
    monkeypatch.setattr(tabs, "TABS", (*tabs.TABS, tabs.Tab("New", (view,))))
    async with using(tiny) as user:
        await user.open("best")
        assert best in user.screen
        await user.press("enter")
        assert user.text == f"The cat is {best}"
