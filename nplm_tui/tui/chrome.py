"""The rows around a view: the tabs, the tab's views, and the keys that matter now."""

from textual.app import App
from textual.dom import DOMNode

from nplm_tui.display import fit, short
from nplm_tui.tui.tabs import TABS, Pages
from nplm_tui.tui.widgets.drawing import MARK, QUIET
from nplm_tui.tui.widgets.menu import Item
from nplm_tui.tui.workspace import Workspace

KEY_NAMES = {"enter": "⏎", "escape": "Esc"}


def tab_items(pages: Pages) -> list[Item]:
    name = Item(((" nplm-tui ", "bold"),))
    return [name, *(_choice(tab, tab == pages.tab, f"tab('{tab}')") for tab in TABS)]


def model_items(workspace: Workspace, width: int) -> list[Item]:
    model = workspace.model
    badge = (
        [Item(((" modified ", "bold reverse $text-warning"),), "open('Teach')")]
        if workspace.lessons
        else []
    )
    size = f" · {short(model.network.parameters)} "
    room = width - 51 - 10 * len(badge) - len(size)
    name = (
        [Item(((f" {fit(model.name, room - 1).rstrip()}{size}", QUIET),), "open('Models')")]
        if room > 4
        else []
    )
    return badge + name


def view_items(pages: Pages) -> list[Item]:
    return [
        _choice(view.TITLE, view is type(pages.view), f"open('{view.TITLE}')")
        for view in TABS[pages.tab]
    ]


def key_item(key: str, meaning: str, action: str, owner: DOMNode | None = None) -> Item:
    return Item(((f" {key} ", MARK), f"{meaning} "), action, owner)


def footer_items(app: App[None], general: list[Item]) -> list[Item]:
    """The focused widget's own keys, and then as many of the general ones as fit."""
    own: dict[str, Item] = {}
    for node, binding, _, _ in app.screen.active_bindings.values():
        if node is app.focused and binding.show:
            key = binding.key_display or KEY_NAMES.get(binding.key, binding.key)
            own.setdefault(binding.action, key_item(key, binding.description, binding.action, node))
    return [*own.values(), *general]


def _choice(title: str, chosen: bool, action: str) -> Item:
    return Item(((f" {title} ", "bold reverse $text-primary" if chosen else ""),), action)
