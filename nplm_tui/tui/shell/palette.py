"""The command palette: every action by name, with the open view's listed first."""

from collections.abc import Callable
from functools import partial

from textual.command import DiscoveryHit, Hit, Hits, Provider

from nplm_tui.tui.shell.keys import Action, every_action, key_name
from nplm_tui.tui.shell.tabs import Pages
from nplm_tui.tui.widgets.drawing import line


class Palette(Provider):
    async def discover(self) -> Hits:
        prefix = f"{self.screen.query_one(Pages).view.TITLE}: "
        for each in sorted(every_action(), key=lambda each: not each.title.startswith(prefix)):
            yield DiscoveryHit(line(each.title), self._runner(each), each.title, _hint(each))

    async def search(self, query: str) -> Hits:
        matcher = self.matcher(query)
        for each in every_action():
            if score := matcher.match(each.title):
                yield Hit(
                    score, matcher.highlight(each.title), self._runner(each), help=_hint(each)
                )

    def _runner(self, action: Action) -> Callable[[], object]:
        return partial(self.app.run_action, action.action)


def _hint(action: Action) -> str:
    return action.about or key_name(action.key).replace("[", "left bracket")  # hints are markup
