"""The box under the view, with a step's sentences and its task."""

from functools import partial

from textual.app import ComposeResult
from textual.containers import HorizontalGroup, VerticalGroup
from textual.content import Content
from textual.widgets import Static

from nplm_tui.errors import NplmError
from nplm_tui.tui.shell.controls import Links, link, linked
from nplm_tui.tui.shell.lessons.figures import with_figures
from nplm_tui.tui.state.state import Playing, State, Store
from nplm_tui.tui.views import HOME, VIEWS
from nplm_tui.tui.widgets.background import Background
from nplm_tui.tui.widgets.drawing import GAIN, HEADING, MARK, QUIET, line
from nplm_tui.tui.widgets.view import WORKING

MAX_DOTS = 20


class LessonBox(VerticalGroup):
    def __init__(self, store: Store) -> None:
        super().__init__()
        self._store, self._step_id, self.display = store, "", False
        self._title, self._keys, self._text = Links(id="step"), Links(), Static(id="sentences")
        self._sentences: Background[tuple[str, Content]] = Background(self, self._show_sentences)

    def compose(self) -> ComposeResult:
        yield HorizontalGroup(self._title, self._keys)
        yield self._text

    def redraw(self, view_id: str) -> None:
        state = self._store.state
        self.display = state.playing is not None
        if not (playing := state.playing):
            return
        if playing.id != self._step_id:
            self._step_id, self._text.styles.min_height = playing.id, 0
            self._text.update(line((WORKING, QUIET)), layout=False)
        self._draw_heading(playing)
        self._sentences.request(partial(_sentences, state, playing, view_id))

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

    def _show_sentences(self, answer: tuple[str, Content] | NplmError) -> None:
        if isinstance(answer, tuple) and answer[0] == self._step_id:
            # It never shrinks within a step, or the view above would jump.
            height = len(answer[1].wrap(self.app.size.width - 2))
            floor = self._text.styles.min_height
            self._text.styles.min_height = max(height, floor.value if floor else 0)
            self._text.update(answer[1])


def _sentences(state: State, playing: Playing, view_id: str) -> tuple[str, Content]:
    """The step's id, and what it says now."""
    step = playing.step
    if view_id != (step.view or HOME):
        title = state.worded(VIEWS[step.view or HOME].TITLE)
        return playing.id, line(f"This step is in {title}. Look around; F2 goes on when you like.")
    sentences = step.then if playing.is_done and step.then else step.say
    runs = with_figures(sentences, state)
    parts = [line(*(part for text, figure in runs for part in (text, (figure, HEADING))))]
    if step.task:
        parts.append(
            line((f"✓ {step.task}", GAIN) if playing.is_done else (f"▶ {step.task}", MARK))
        )
    return playing.id, line("\n").join(filter(None, parts))
