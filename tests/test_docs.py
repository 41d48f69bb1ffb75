import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("checkpoints/*.md")]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_each_symbol_links_to_its_own_line():
    links = re.findall(r"\[`(\w+)`\]\((.+?)#L(\d+)\)", (ROOT / "docs/model.md").read_text("utf-8"))
    assert {"C", "H", "d", "U", "W", "b", "x"} <= {symbol for symbol, _, _ in links}
    for symbol, path, number in links:
        line = (ROOT / "docs" / path).read_text("utf-8").splitlines()[int(number) - 1]
        assert re.search(rf"\b{symbol}\b", line), symbol
