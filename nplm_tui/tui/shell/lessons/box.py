"""The box under the view, with a step's sentences and its task."""

from concurrent.futures import Future
from functools import partial

from rich.cells import cell_len
from textual.app import ComposeResult
from textual.containers import VerticalGroup
from textual.content import Content
from textual.widgets import Static

from nplm_tui.display import shortened
from nplm_tui.files.lesson_file import Step
from nplm_tui.tui.shell.lessons.figures import with_figures
from nplm_tui.tui.shell.lessons.player import StepInPlay
from nplm_tui.tui.shell.menus import key_item
from nplm_tui.tui.shell.tabs import HOME, VIEWS, Pages
from nplm_tui.tui.state.snapshot import Snapshot
from nplm_tui.tui.state.workspace import Workspace
from nplm_tui.tui.widgets.background import Background
from nplm_tui.tui.widgets.drawing import GAIN, HEADING, MARK, QUIET, line, prose
from nplm_tui.tui.widgets.menu import Menu, MenuItem

MOST_DOTS = 20


class LessonBox(VerticalGroup):
    def __init__(self, workspace: Workspace, pages: Pages) -> None:
        super().__init__()
        self._workspace, self._pages = workspace, pages
        self._heading, self._text = Menu("lesson-heading"), Static()
        self._sentences: Background[Content] = Background(self, self._show_sentences)
        self._rows = 0  # it never shrinks within a step, or the view above would jump
        self.place: StepInPlay | None = None
        self.was_opened = self.display = False

    def compose(self) -> ComposeResult:
        yield self._heading
        yield self._text

    def show(self, place: StepInPlay | None) -> None:
        self.place, self._rows, self.display = place, 0, place is not None
        self.was_opened |= self.display

    def redraw(self) -> None:
        if place := self.place:
            self._draw_heading(place)
            is_here = (place.step.view or HOME) == self._pages.view.ID
            state, is_done = self._workspace.snapshot(), place.check_task()
            words = partial(_words, place.step, state, is_done) if is_here else None
            self._sentences.request(words or partial(_elsewhere, place.step))

    def on_resize(self) -> None:
        self.redraw()

    def _draw_heading(self, place: StepInPlay) -> None:
        number, steps = place.index + 1, len(place.lesson.steps)
        onward = key_item("F2", "Finish" if place.is_last else "Next", "step(1)")
        if place.check_task() or not place.step.until:
            onward = MenuItem(((onward.content.plain, f"bold reverse {GAIN}"),), onward.action)
        keys = [
            onward,
            *[key_item("F3", "Back", "step(-1)")] * (number > 1),
            key_item("F4", "End", "lessons"),
        ]
        room = self.app.size.width - sum(each.content.cell_length for each in keys)
        title = shortened(f" {number}/{steps} {place.step.title} ", room)
        parts = [(title, "bold reverse $text-accent")]
        if steps <= min(room - cell_len(title) - 1, MOST_DOTS):
            parts += [(" " + "●" * number, "$text-accent"), ("○" * (steps - number), QUIET)]
        self._heading.show([MenuItem(tuple(parts))], keys)

    def _show_sentences(self, answer: Future[Content]) -> None:
        lines = prose(answer.result(), self.app.size.width - 2)
        grows = len(lines) > self._rows
        if grows:
            self._rows = self._text.styles.height = len(lines)
        self._text.update(Content("\n").join(lines), layout=grows)


def _words(step: Step, state: Snapshot, is_done: bool) -> Content:
    sentences = step.then if is_done and step.then else step.say
    runs = with_figures(sentences, state)
    said = line(*(part for text, figure in runs for part in (text, (figure, HEADING))))
    if not step.task:
        return said
    task = line((f"✓ {step.task}", GAIN) if is_done else (f"▶ {step.task}", MARK))
    return line(said, "\n", task) if sentences else task


def _elsewhere(step: Step) -> Content:
    title = VIEWS[step.view or HOME].TITLE
    return line(f"This step is in the {title} view. Look around; F2 goes on when you like.")
