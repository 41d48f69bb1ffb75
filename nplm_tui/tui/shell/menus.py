"""The menus around a view: the tabs, the tab's views, and the keys that matter now."""

from textual.dom import DOMNode
from textual.screen import Screen
from textual.widgets import Input

from nplm_tui.display import short, shortened
from nplm_tui.files.container import SUFFIX
from nplm_tui.tui.shell.streamer import Streamer
from nplm_tui.tui.shell.tabs import HOME, TABS, Pages
from nplm_tui.tui.state.models import Models
from nplm_tui.tui.views.inside.teach import TeachView
from nplm_tui.tui.views.train.models import ModelsView
from nplm_tui.tui.widgets.drawing import CHOSEN, MARK, QUIET
from nplm_tui.tui.widgets.editor import Editor
from nplm_tui.tui.widgets.menu import MenuItem

TABS_WIDTH = 51  # with the name of the app
KEY_NAMES = {"enter": "⏎", "escape": "Esc"}


def key_item(key: str, meaning: str, action: str, owner: DOMNode | None = None) -> MenuItem:
    return MenuItem(((f" {key} ", MARK), f"{meaning} "), action, owner)


GENERATE, REPLAY = key_item("^g/F8", "Generate", "generate"), key_item("^r", "Replay", "replay")
ONE_MORE = {unit: key_item("^n", unit.title(), "one_word") for unit in ("word", "letter")}
UNDO = key_item("^z", "Undo", "undo")
NEXT_TAB = key_item("^t", "Next tab", "next_tab")
PALETTE = key_item("^p/F12", "Commands", "command_palette")
ALWAYS = [key_item("F1/F9", "Help", "help"), key_item("^q", "Quit", "quit")]
NEXT_VIEW, LESSONS = key_item("^o", "Next", "next_view"), key_item("F4", "Lessons", "lessons")
TIGHT_NEXT_VIEW = MenuItem((("^o", MARK), " Next"), "next_view")  # leaves room for every view
TOUR_OFFER = MenuItem(
    (
        (" New here? ", QUIET),
        ("F2", "bold"),
        (" starts a short tour of how the model works.", QUIET),
    ),
    "step(1)",
)
RESTORE_OFFER = MenuItem(
    (
        (" Your work from last time is saved. ", QUIET),
        ("F5", "bold"),
        (" or ", QUIET),
        ("Shift+F5", "bold"),
        (" restores it.", QUIET),
    ),
    "restore",
)


def tab_items(pages: Pages) -> list[MenuItem]:
    name = MenuItem(((" nplm-tui ", "bold"),))
    tabs = [
        _choice(pages.view.worded(tab.title), tab == pages.tab, f"tab({n})")
        for n, tab in enumerate(TABS)
    ]
    return [name, *tabs]


def model_items(models: Models, width: int) -> list[MenuItem]:
    model = models.current
    badge = MenuItem(((" modified ", "bold reverse $text-warning"),), f"open({TeachView.ID!r})")
    items = [badge] if models.taught else []
    other = shortened(models.after().name.removesuffix(SUFFIX), 8)
    room = width - TABS_WIDTH - sum(each.content.cell_length for each in items)
    switch = key_item("^d", other, "next_model")
    if switch.content.cell_length > room:
        switch = MenuItem(((" ^d", MARK), " Model"), "next_model")
    room -= switch.content.cell_length
    size = f" · {short(model.network.parameters)}"
    if room > 6:
        size *= room > len(size) + 8
        name = f" {shortened(model.name, room - 2 - len(size))}{size} "
        items.append(MenuItem(((name, QUIET),), f"open({ModelsView.ID!r})"))
    items += [switch] * (room >= 0)
    return items


def view_items(pages: Pages) -> list[MenuItem]:
    return [
        _choice(pages.view.worded(view.TITLE), view is type(pages.view), f"visit({view.ID!r})")
        for view in pages.tab.views
    ]


def footer_items(screen: Screen[None], pages: Pages, streamer: Streamer) -> list[MenuItem]:
    """The focused widget's own keys, and then the general ones, most useful first."""
    view = pages.view
    items: list[MenuItem] = []
    for node, binding, _, _ in screen.active_bindings.values():
        if node in (screen.focused, view) and binding.show:
            key = binding.key_display or KEY_NAMES.get(binding.key, binding.key)
            if binding.action not in [item.action for item in items]:
                items.append(key_item(key, view.worded(binding.description), binding.action, node))

    if streamer.streaming:
        items.insert(0, key_item("Esc", "Stop", "escape"))
    elif isinstance(screen.focused, Editor):
        onward = key_item("Tab", "Bars" if view.ID == HOME else "Panel", "focus_next")
        again = REPLAY if streamer.can_replay else ONE_MORE[view.workspace.model.kind.unit]
        return [*items, GENERATE, again, onward, NEXT_TAB, UNDO, PALETTE]
    elif isinstance(screen.focused, Input):
        is_last = screen.focused is pages.page.last_input
        items.append(key_item("↓", "Down to the panel" if is_last else "Next field", "focus_next"))
    return [*items, NEXT_TAB, PALETTE]


def _choice(title: str, chosen: bool, action: str) -> MenuItem:
    return MenuItem(((f" {title} ", CHOSEN if chosen else ""),), action)
