"""Choosing a lesson, and describing a new step."""

from collections.abc import Callable, Sequence

from textual.app import ComposeResult
from textual.containers import HorizontalGroup, VerticalGroup
from textual.widgets import Button, Input, OptionList, Static

from nplm_tui.tui.widgets.dialogs import Answer, Popup
from nplm_tui.tui.widgets.drawing import QUIET, line
from nplm_tui.tui.widgets.inputs import PlainInput
from nplm_tui.tui.widgets.notice import as_notice
from nplm_tui.tui.widgets.paths import PathSuggester


class LessonMenu(Popup):
    """Each choice has a title, a sentence, and what it does."""

    def __init__(self, title: str, choices: Sequence[tuple[str, str, Answer]]) -> None:
        super().__init__()
        self._title, self._choices = title, choices

    def compose(self) -> ComposeResult:
        with VerticalGroup() as box:
            box.border_title = line(self._title)
            box.border_subtitle = line("↑↓ choose · Enter opens · Esc closes")
            rows = [line((title, "bold"), f"\n  {about}") for title, about, _ in self._choices]
            yield OptionList(*rows, compact=True)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        event.stop()
        if self.is_active:
            self.dismiss()
            self.app.call_later(self._choices[event.option_index][-1])


class NewStep(Popup):
    """It stays open after a refusal, so that nothing has to be typed twice."""

    def __init__(self, file: str, title: str, add: Callable[[str, str, str], None]) -> None:
        super().__init__()
        self._add = add
        self._inputs = {
            "The step's title": PlainInput(title, compact=True),
            "What it says": PlainInput(
                "", "such as: {best} leads, at {best_chance}.", compact=True
            ),
            "The lesson file to start or add to": PlainInput(
                file, suggester=PathSuggester(), compact=True
            ),
        }

    def compose(self) -> ComposeResult:
        with VerticalGroup() as box:
            box.border_title = line("Add this screen to a lesson")
            for label, each in self._inputs.items():
                yield Static(line((label, QUIET)))
                yield each
            yield HorizontalGroup(
                Button("Add", compact=True, action="screen.add"),
                Button("Cancel", compact=True, action="screen.close"),
            )

    def on_input_submitted(self, event: Input.Submitted) -> None:
        event.stop()
        if event.input is list(self._inputs.values())[-1]:
            self.action_add()
        else:
            self.focus_next()

    def action_add(self) -> None:
        if self.is_active:  # a second Enter may be on its way
            with as_notice(self):
                self._add(*(each.value.strip() for each in self._inputs.values()))
                self.dismiss()
