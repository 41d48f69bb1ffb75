"""What import-linter cannot see, and the example in the contributors' page."""

import ast
import re
from collections import Counter
from functools import cache
from pathlib import Path

import nplm_tui.tui
from nplm_tui.tui.shell import tabs
from tests.tui.driving import using

APP = Path(nplm_tui.tui.__file__).parent
INSIDES = {"predictor", "tokenizer", "reader", "lexicon", "network", "stored", "vectors"}


@cache
def nodes(folder):
    trees = {path: ast.parse(path.read_text("utf-8")) for path in folder.rglob("*.py")}
    return [(path, node) for path, tree in trees.items() for node in ast.walk(tree)]


def attributes():
    for path, node in nodes(APP):
        if isinstance(node, ast.Attribute):
            yield path, ast.unparse(node.value), node.attr


def test_the_app_never_reaches_inside_a_model():
    reaches = [
        (path.name, name)
        for path, owner, name in attributes()
        if name in INSIDES and owner.endswith(("model", "loaded", "current"))
    ]
    assert reaches == []


def test_a_view_paints_from_its_result_alone():
    paints = [
        (path.name, node)
        for path, node in nodes(APP / "views")
        if isinstance(node, ast.FunctionDef) and node.name == "paint"
    ]
    assert len(paints) >= len(tabs.VIEWS)
    own_state = re.compile(r"\bself\.(?!worded)[a-z_]")
    assert [name for name, node in paints if own_state.search(ast.unparse(node))] == []


def test_textuals_private_names_are_used_in_one_module():
    private = [
        path.name
        for path, node in nodes(APP)
        if isinstance(node, ast.ImportFrom) and re.match(r"textual.*\._", node.module)
    ]
    private += [
        path.name
        for path, owner, name in attributes()
        if re.match("_[a-z]", name) and owner != "self" and path.parent.name != "state"
    ]
    assert set(private) == {"internals.py"}


def test_no_two_classes_share_a_name():
    names = Counter(node.name for _, node in nodes(APP.parent) if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []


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
