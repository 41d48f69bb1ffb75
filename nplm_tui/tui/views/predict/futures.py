"""What else could it have written? Several continuations, drawn as one batch."""

from collections.abc import Iterator
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial

from rich.cells import cell_len
from textual import events
from textual.binding import Binding
from textual.content import Content
from textual.timer import Timer

from nplm_tui.core.predict.generation import next_seed, seeds_from
from nplm_tui.display import percent, visible
from nplm_tui.tui.state.snapshot import Snapshot
from nplm_tui.tui.state.workspace import Workspace
from nplm_tui.tui.views.predict.continuations import TOKENS, Continuation, Continuations, growing
from nplm_tui.tui.views.predict.items import Items, items_to_fill, laid_out, paint_items
from nplm_tui.tui.widgets.background import Background
from nplm_tui.tui.widgets.chart import FAINT
from nplm_tui.tui.widgets.drawing import MARK, QUIET, clipped, line, prose
from nplm_tui.tui.widgets.painting import Painting, Rows, Viewport
from nplm_tui.tui.widgets.view import Shared, View

STEPS_PER_SECOND = 20
LULL = 4  # steps' worth of waiting before the first, so that nothing is drawn between quick keys
FEWEST, MOST = 5, 10
SHORT, TALL = 2, 3  # the height of each: a heading, and one or two lines of text
BESIDE_CHANCE = 42  # cells that the rest of a heading can take

AROUND_ITEMS = 4, 9  # columns and rows of the terminal that are not inside the frame


@dataclass(frozen=True)
class Futures:
    futures: Continuations
    rows: Rows
    is_complete: bool


class FuturesView(View[Futures | Items]):
    ID = "futures"
    TITLE = "Futures"
    ABOUT = (
        "Several ways in which the text could go on, each drawn from its own seed. The chance of"
        " one is the chances of its words multiplied together, so a longer one is far rarer. To"
        " compare them, use the chance of a typical token, which is the geometric mean. Enter"
        " or a click adds one to the text. A model of a list fills the screen with whole items, and"
        " marks each as new or as seen in its training list."
    )
    SHARED = Shared.EDITOR | Shared.TEMPERATURE | Shared.SETTINGS
    BINDINGS = [
        Binding("enter", "adopt", "Add to text", tooltip="Add the chosen future to the text"),
        Binding("right", "others", "New futures", key_display="→", tooltip="Draw new futures"),
    ]

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._futures: Continuations = ()
        self._steps: Iterator[Continuations] | None = None  # None once they have all ended
        self._writer: Background[tuple[object, Continuations | None]] = Background(
            self, self._extend
        )
        self._timer: Timer | None = None

    @property
    def wants_focus(self) -> bool:
        return True

    def subject(self, state: Snapshot) -> object:
        return state.context, state.model, state.sampling, state.seed, self._count

    def leave_subject(self) -> None:
        state = self.workspace.snapshot()
        seeds = seeds_from(state.seed, self._count)
        self._futures = tuple(map(Continuation, seeds))
        self._steps = growing(state, seeds)
        self._wait(LULL)

    def compute(self, state: Snapshot, viewport: Viewport) -> Futures | Items:
        if state.model.kind.is_list:
            start = state.draft.text.rpartition("\n")[2]
            start = start.strip() if state.model.kind.unit == "word" else start.lstrip()
            return laid_out(start, self._futures, self._steps is None, viewport)
        rows = viewport.rows(len(self._futures), viewport.height // SHORT)
        return Futures(self._futures, rows, is_complete=self._steps is None)

    def paint(self, result: Futures | Items, viewport: Viewport) -> Painting:
        if isinstance(result, Items):
            return paint_items(result)
        rows, count = result.rows, len(result.futures)
        spare = viewport.height - SHORT * len(rows.shown)
        fits = [cell_len(_words(each)) <= viewport.width - 2 for each in result.futures]
        tall = sorted(rows.shown, key=lambda i: (fits[i], i != rows.chosen))[: max(spare, 0)]
        blocks = {
            i: _block(result.futures[i], chosen, viewport.width, i in tall) for i, chosen in rows
        }
        lines = [each for block in blocks.values() for each in block]
        caption = "The chances of the draws multiply, so longer is rarer."
        if len(rows.shown) < count:
            caption = f"{rows.shown.start + 1} to {rows.shown.stop} of {count} · ↑↓ for the rest"
        targets = [i for i, block in blocks.items() for _ in block]
        return Painting(f"{count} ways to go on", lines, caption, rows, targets=targets)

    # Writing

    def fill(self, result: Futures | Items | None) -> None:
        if self._steps and not self._timer:
            self._wait(1)

    def _wait(self, steps: int) -> None:
        if self._timer:
            self._timer.stop()
        self._timer = self.set_timer(steps / STEPS_PER_SECOND, self._write_on)

    def _write_on(self) -> None:
        """Each step leads to a redraw, and that to the next step, while the view is open."""
        self._timer = None
        if self._steps and self.is_on_screen and not self._writer.busy:
            self._writer.request(partial(_next_step, self._steps), patience=0)

    def _extend(self, drawing: Future[tuple[object, Continuations | None]]) -> None:
        steps, step = drawing.result()
        if steps is self._steps:  # or the text or a setting has changed since
            if step:
                self._futures = step
            else:
                self._steps = None
        self.redraw()

    @property
    def _count(self) -> int:
        """By the terminal's height, which stays put while the text box grows."""
        if self.workspace.model.kind.is_list:
            return items_to_fill(*(self.app.size - AROUND_ITEMS))
        return min(max((self.app.size.height - 16) // TALL, FEWEST), MOST)

    # Keys

    def clicked(self) -> None:
        self.action_adopt()

    def on_click(self, event: events.Click) -> None:
        at, items = event.get_content_offset(self), self.result
        if isinstance(items, Items) and at is not None and (item := items.at(*at)) is not None:
            self.point_at(item)
            self.action_adopt()

    def on_key(self, event: events.Key) -> None:
        """No letter is a key here, so typing goes on at the end of the text."""
        prompt = self.workspace.prompt
        if event.is_printable and self.check_action("type", ()):
            prompt.type(f"{prompt.text}{event.character}")
        elif event.key == "backspace" and self.check_action("type", ()):
            prompt.type(prompt.text[:-1])

    def action_adopt(self) -> None:
        if result := self.result:
            prompt = self.workspace.prompt
            with self.workspace.changes.together():
                prompt.checkpoint()
                for token in result.futures[result.rows.chosen].tokens:
                    prompt.append(token)
                if isinstance(result, Items):  # the next screenful starts on a new line
                    prompt.end_line()

    def action_others(self) -> None:
        if self._futures:
            self.workspace.settings.use_seed(next_seed(self._futures[-1].seed))


def _next_step(steps: Iterator[Continuations]) -> tuple[object, Continuations | None]:
    return steps, next(steps, None)


def _words(future: Continuation) -> str:
    words = visible(future.text.replace("\n", " ¶ ")).strip()
    return words + " …" * (len(future.tokens) == TOKENS)


def _block(future: Continuation, chosen: bool, width: int, is_tall: bool) -> list[Content]:
    typical = whole = ""
    if future.tokens:
        typical = f"{percent(future.typical, 7)} per token"
        chance = percent(future.probability, width - BESIDE_CHANCE)
        whole = f", {chance} for all {len(future.tokens)} " + "tokens " * (width >= 70)
    seed = f" seed {future.seed}"
    heading = line(
        ("▸ " * chosen or "  ", MARK),
        (typical, MARK if chosen else "bold $text-primary"),
        (whole, QUIET),
        ("─" * (width - 2 - len(typical + whole + seed)), FAINT),
        (seed, QUIET),
    )
    words = _words(future)
    first = prose(words, width - 2)[0].plain.rstrip()
    texts = [first, words[len(first) :].strip()] if is_tall else [words]
    return [heading, *(clipped(line("  ", text), width) for text in texts)]
