"""The command palette: every action by name, with the open view's listed first."""

from collections.abc import Callable
from functools import partial

from textual.command import DiscoveryHit, Hit, Hits, Provider

from nplm_tui.tui.shell.commands import Command, palette_commands
from nplm_tui.tui.shell.tabs import Pages
from nplm_tui.tui.widgets.drawing import line


class Palette(Provider):
    async def discover(self) -> Hits:
        prefix = f"{self.screen.query_one(Pages).view.TITLE}: "
        for each in sorted(palette_commands(), key=lambda each: not each.title.startswith(prefix)):
            yield DiscoveryHit(line(each.title), self._runner(each), each.title, _hint(each))

    async def search(self, query: str) -> Hits:
        matcher = self.matcher(query)
        for each in palette_commands():
            if score := matcher.match(each.title):
                yield Hit(
                    score, matcher.highlight(each.title), self._runner(each), help=_hint(each)
                )

    def _runner(self, command: Command) -> Callable[[], object]:
        return partial(self.app.run_action, command.action)


def _hint(command: Command) -> str:
    return command.about or command.key_names.replace("[", "left bracket")  # hints are markup
