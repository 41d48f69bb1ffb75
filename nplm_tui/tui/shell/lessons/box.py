"""The box under the view, with a step's sentences and its task."""

from textual.app import ComposeResult
from textual.containers import HorizontalGroup, VerticalGroup
from textual.content import Content
from textual.widgets import Static

from nplm_tui.errors import NplmError
from nplm_tui.tui.shell.controls import Links, link, linked
from nplm_tui.tui.shell.lessons.figures import Figures, figures_in, with_figures
from nplm_tui.tui.shell.lessons.steps import view_of
from nplm_tui.tui.state.state import Playing, Store
from nplm_tui.tui.widgets.background import Background
from nplm_tui.tui.widgets.drawing import GAIN, HEADING, MARK, QUIET, line

MAX_DOTS = 20


class LessonBox(VerticalGroup):
    """The words change at once. The figures in them follow, from a thread."""

    def __init__(self, store: Store) -> None:
        super().__init__()
        self._store, self.display = store, False
        self._step_id = self._view_id = ""
        self._title, self._keys, self._text = Links(id="step"), Links(), Static(id="sentences")
        self._figures: Figures = {}
        self._worker: Background[tuple[str, Figures]] = Background(self, self._take_figures)

    def compose(self) -> ComposeResult:
        yield HorizontalGroup(self._title, self._keys)
        yield self._text

    def redraw(self, view_id: str) -> None:
        state = self._store.state
        self.display, self._view_id = state.playing is not None, view_id
        if not (playing := state.playing):
            return
        if playing.id != self._step_id:
            self._step_id, self._figures, self._text.styles.min_height = playing.id, {}, 0
        self._draw_heading(playing)
        self._draw_sentences(playing)
        self._worker.request(lambda: (playing.id, figures_in(_said(playing), state)))

    def _draw_heading(self, playing: Playing) -> None:
        number, steps = playing.index + 1, len(playing.lesson.steps)
        title = line((f" {number}/{steps} {playing.step.title} ", f"reverse {MARK}"))
        onward = link("F2", "Finish" if playing.is_last else "Next", "step(1)")
        if playing.is_done or not playing.step.until:
            onward = linked(line((onward.plain, f"bold reverse {GAIN}")), "step(1)")
        back = [link("Shift+F2", "Back", "step(-1)")] if number > 1 else []
        keys = line(onward, *back, link("F4", "End", "lessons"))
        if steps <= min(self.app.size.width - title.cell_length - keys.cell_length - 1, MAX_DOTS):
            title = line(title, (" " + "●" * number, MARK), ("○" * (steps - number), QUIET))
        self._title.show(title)
        self._keys.show(keys)

    def _take_figures(self, answer: tuple[str, Figures] | NplmError) -> None:
        playing = self._store.state.playing
        if playing and isinstance(answer, tuple) and answer[0] == playing.id:
            self._figures = answer[1]
            self._draw_sentences(playing)

    def _draw_sentences(self, playing: Playing) -> None:
        view = view_of(playing.step)
        if self._view_id == view.ID:
            content = _sentences(playing, self._figures)
        else:
            title = self._store.state.worded(view.TITLE)
            content = line(f"This step is in {title}. Look around; F2 goes on when you like.")
        if content != self._text.content:
            # It never shrinks within a step, or the view above would jump.
            height, floor = len(content.wrap(self.app.size.width - 2)), self._text.styles.min_height
            self._text.styles.min_height = max(height, floor.value if floor else 0)
            self._text.update(content)


def _said(playing: Playing) -> str:
    return playing.step.then if playing.is_done and playing.step.then else playing.step.say


def _sentences(playing: Playing, figures: Figures) -> Content:
    runs, task = with_figures(_said(playing), figures), playing.step.task
    parts = [line(*(part for text, figure in runs for part in (text, (figure, HEADING))))]
    if task:
        parts.append(line((f"✓ {task}", GAIN) if playing.is_done else (f"▶ {task}", MARK)))
    return line("\n").join(filter(None, parts))
