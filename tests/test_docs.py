import pkgutil
import re
from pathlib import Path

import pytest

import nplm_tui

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("checkpoints/*.md")])


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor and target.suffix == ".md":
            assert anchor in anchors(target), f"{name}#{anchor}"


def test_the_changelog_starts_with_this_version():
    changelog = (ROOT / "CHANGELOG.md").read_text("utf-8")
    assert re.search(r"^## (.+)", changelog, re.MULTILINE)[1] == nplm_tui.__version__


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_a_name_that_links_to_a_module_is_in_it(page):
    for name, path in re.findall(r"\[`([\w.]+)`\]\(([^)]+\.py)\)", page.read_text("utf-8")):
        if not name.endswith(".py"):
            module = ".".join(
                (page.parent / path).resolve().relative_to(ROOT).with_suffix("").parts
            )
            assert pkgutil.resolve_name(f"{module}:{name}")
