"""The rows around a view: the tabs, the tab's views, and the keys that matter now."""

from textual.dom import DOMNode
from textual.screen import Screen
from textual.widgets import Input

from nplm_tui.display import fit, short
from nplm_tui.tui.shell.tabs import TABS, Pages
from nplm_tui.tui.shell.writer import Writer
from nplm_tui.tui.state.workspace import Workspace
from nplm_tui.tui.widgets.drawing import MARK, QUIET
from nplm_tui.tui.widgets.editor import Editor
from nplm_tui.tui.widgets.menu import Item

KEY_NAMES = {"enter": "⏎", "escape": "Esc"}


def key_item(key: str, meaning: str, action: str, owner: DOMNode | None = None) -> Item:
    return Item(((f" {key} ", MARK), f"{meaning} "), action, owner)


GENERATE, REPLAY = key_item("^g", "Generate", "generate"), key_item("^r", "Replay", "replay")
ONE_WORD, UNDO = key_item("^n", "Word", "one_word"), key_item("^z", "Undo", "undo")
GENERAL = [key_item("^t", "Next tab", "next_tab"), key_item("^p", "Commands", "command_palette")]
ALWAYS = [key_item("F1", "Help", "help"), key_item("^q", "Quit", "quit")]
NEXT_VIEW = key_item("^o", "Next", "next_view")
TOUR_OFFER = Item(
    (
        (" New here? ", QUIET),
        ("F2", "bold"),
        (" starts a short tour of how the model works.", QUIET),
    ),
    "tour(1)",
)
RESTORE_OFFER = Item(
    ((" Your work from last time is saved. ", QUIET), ("F5", "bold"), (" restores it.", QUIET)),
    "restore",
)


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


def footer_items(screen: Screen[None], at_home: bool, writer: Writer) -> list[Item]:
    """The focused widget's own keys, and then the general ones, most useful first."""
    items: list[Item] = []
    for node, binding, _, _ in screen.active_bindings.values():
        if node is screen.focused and binding.show:
            key = binding.key_display or KEY_NAMES.get(binding.key, binding.key)
            if binding.action not in [item.action for item in items]:
                items.append(key_item(key, binding.description, binding.action, node))

    if writer.writing:
        items.insert(0, key_item("Esc", "Stop", "escape"))
    elif isinstance(screen.focused, Editor):
        items += [GENERATE, REPLAY if writer.can_replay else ONE_WORD, UNDO]
        items += [key_item("Tab", "Bars" if at_home else "Panel", "focus_next")]
    elif isinstance(screen.focused, Input):
        items.append(key_item("↓", "Down to the panel", "focus_next"))
    return items + GENERAL


def _choice(title: str, chosen: bool, action: str) -> Item:
    return Item(((f" {title} ", "bold reverse $text-primary" if chosen else ""),), action)
