"""What else could it have written? Several continuations, drawn as one batch."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from statistics import geometric_mean

from rich.cells import cell_len
from textual.binding import Binding
from textual.content import Content
from textual.geometry import Size

from nplm_tui.core.predict.ending import Ending
from nplm_tui.core.predict.generation import TextGenerator, WrittenToken, next_seed, seeds_from
from nplm_tui.display import ending, percent
from nplm_tui.tui.state.state import State, ViewState
from nplm_tui.tui.widgets.drawing import (
    BLANK,
    FAINT,
    GAIN,
    HEADING,
    MARK,
    QUIET,
    clickable,
    clipped,
    columns,
    is_large,
    line,
    prose,
)
from nplm_tui.tui.widgets.view import Page, Picture, Shared, View

STEPS_PER_SECOND = 20
STORY, ITEM = Ending(tokens=24, sentences=2), Ending(tokens=80, sentences=1)
STORY_ROWS = 3  # two of text, and a gap
MIN_STORIES, MAX_STORIES, MAX_ITEMS = 5, 13, 120
ITEM_WIDTH = 18  # at least
MARKS = {True: ("seen ", QUIET), False: ("new  ", GAIN), None: ("     ", "")}


@dataclass(frozen=True)
class Future:
    seed: int
    tokens: tuple[WrittenToken, ...] = ()
    seen: bool | None = None  # is this finished item in the training list? None if unknown

    @property
    def text(self) -> str:
        return "".join(each.text for each in self.tokens)


@dataclass(frozen=True)
class Futures(ViewState):
    futures: tuple[Future, ...] = ()
    is_complete: bool = False


class FuturesView(View[Futures, int]):
    ID = "futures"
    TITLE = "Futures"
    ABOUT = (
        "Several ways in which the text could go on, each drawn from its own seed. Enter or a click"
        " adds one to the text. The frame gives the chance that a typical token of the chosen one"
        " had of being drawn (the geometric mean). A model of a list fills the screen with whole"
        " items, and marks each as new or as seen in its training list."
    )
    SHARED = Shared.EDITOR | Shared.TEMPERATURE | Shared.STYLE
    OWN = Futures
    BINDINGS = [
        Binding("enter", "add", "Add to the text", tooltip="Add the chosen future to the text"),
        Binding("right", "draw_others", "Write others", tooltip="Write other futures"),
    ]

    @property
    def wants_focus(self) -> bool:
        return True

    @classmethod
    def subject(cls, state: State) -> object:
        taught = [(step.context, step.token) for step in state.taught]
        return state.context, state.path, taught, state.sampling, state.seed

    @classmethod
    def draw(cls, state: State, own: Futures, room: Size) -> Picture[int]:
        """The result is how many futures there is room for."""
        return _items(state, own, room) if state.model.kind.is_list else _stories(own, room)

    def drawn(self) -> None:
        wanted, own = self.result or 0, self.own
        if wanted and not self.is_playing and not (own.is_complete and wanted <= len(own.futures)):
            frames = _growing(self.state, seeds_from(self.state.seed, wanted))
            self.play(frames, self._show_growth, pause=1 / STEPS_PER_SECOND)

    def _show_growth(self, frame: tuple[tuple[Future, ...], bool]) -> None:
        self.change(futures=frame[0], is_complete=frame[1])

    def action_add(self, row: int | None = None) -> None:
        if not (self.picture.page and self.own.futures):
            return
        state = self.state.checkpoint()
        for token in self.own.futures[self.picture.page.cursor if row is None else row].tokens:
            state = state.appended(token)
        if state.model.kind.is_list:  # the next screenful starts on a new line
            state = replace(state, draft=state.draft.edited(f"{state.text}\n"))
        self.state = state

    def action_draw_others(self) -> None:
        last = seeds_from(self.state.seed, self.result or 1)[-1]
        self.state = self.state.with_seed(next_seed(last))


def _growing(state: State, seeds: Sequence[int]) -> Iterator[tuple[tuple[Future, ...], bool]]:
    """All the futures, again after each token, and whether they are complete."""
    end = ITEM if state.model.kind.is_list else STORY
    generator = TextGenerator(state.model.predictor, state.context, state.sampling, end)
    futures = tuple(map(Future, seeds))
    for step in generator.steps(seeds):
        futures = tuple(
            replace(future, tokens=(*future.tokens, token)) if token else future
            for future, token in zip(futures, step, strict=True)
        )
        yield futures, False
    yield tuple(replace(each, seen=generator.was_seen(each.text)) for each in futures), True


def _stories(own: Futures, room: Size) -> Picture[int]:
    size = min((room.height + 1) // STORY_ROWS, MAX_STORIES)
    count = max(size, MIN_STORIES)
    futures = own.futures[:count]
    page = Page.of(len(futures), own.cursor, size)
    width = room.width * 3 // 5 if is_large(room) else room.width
    lines = []
    for row in page.rows:
        story = _story(futures[row], row == page.cursor, width)
        lines += [*(clickable(each, f"add({row})") for each in story), BLANK]
    lines = lines[:-1]
    if is_large(room) and futures:
        side = room.width - width - 3
        heading = line(("Where they part, and the chance of each draw", HEADING))
        forks = _forks(futures, futures[page.cursor], 0)
        if 2 * len(forks) <= room.height:
            forks = [each for fork in forks for each in (_stems_above(fork), fork)][1:]
        lines = columns((lines, width), ([heading, BLANK, *forks][: room.height], side))

    title, caption = f"{count} ways to go on", ""
    if len(page.rows) < len(futures):
        title += f" ({page.rows.start + 1} to {page.rows.stop})"
    if futures and (chosen := futures[page.cursor]).tokens:
        typical = percent(geometric_mean(each.probability for each in chosen.tokens))
        caption = f"▸ Seed {chosen.seed}: a typical token had a chance of {typical}"
    return Picture(title, lines, caption, page, count)


def _story(future: Future, is_chosen: bool, width: int) -> list[Content]:
    text = future.text.replace("\n", " ¶ ").strip()
    if len(future.tokens) == STORY.tokens:
        text += " …"
    first = prose(text, width - 2)[0].plain.rstrip()
    style, marks = ("$text-accent", "▸ ") if is_chosen else ("", "· ")
    return [
        clipped(line((mark.ljust(2), MARK if is_chosen else QUIET), (part, style)), width)
        for mark, part in zip(marks, (first, text[len(first) :].strip()), strict=True)
    ]


def _forks(futures: Sequence[Future], chosen: Future, depth: int) -> list[Content]:
    """A tree of the futures' tokens from `depth` on, with a fork wherever they differ."""

    def likeliest_first(future: Future) -> tuple[float, int]:
        return -future.tokens[depth].probability, future.tokens[depth].token

    going_on = sorted((each for each in futures if len(each.tokens) > depth), key=likeliest_first)
    branches = [list(same) for _, same in groupby(going_on, lambda each: each.tokens[depth].token)]
    lines = []
    for branch in branches:
        end, tokens = depth + 1, branch[0].tokens
        while branch[1:] and all(_same_at(end, branch[0], each) for each in branch):
            end += 1
        text = "".join(each.text for each in tokens[depth:end]).replace("\n", " ¶").strip()
        is_last = branch is branches[-1]
        rest = "" if branch[1:] else "".join(each.text for each in tokens[end:]).replace("\n", " ¶")
        lines.append(
            line(
                ("╰─ " if is_last else "├─ ", FAINT),
                (f"{percent(tokens[depth].probability, 7)} ", QUIET),
                (text, MARK if chosen in branch else "bold"),
                (rest, FAINT),
            )
        )
        if branch[1:]:
            indent = line(("   " if is_last else "│  ", FAINT))
            lines += [line(indent, each) for each in _forks(branch, chosen, end)]
    return lines


def _stems_above(fork: Content) -> Content:
    """The line that spaces a fork from the one before."""
    return line((fork.plain.partition("─")[0][:-1] + "│", FAINT))


def _same_at(place: int, one: Future, other: Future) -> bool:
    is_in_both = place < min(len(one.tokens), len(other.tokens))
    return is_in_both and one.tokens[place].token == other.tokens[place].token


def _items(state: State, own: Futures, room: Size) -> Picture[int]:
    """Whole items of a list, in columns. Long items make for fewer columns."""
    start = state.text.rpartition("\n")[2]
    start = start.lstrip() if state.model.kind.is_letters else start.strip()
    spacing = 2 if is_large(room) else 1
    down = (room.height + spacing - 1) // spacing
    wanted = min(room.width // ITEM_WIDTH * down, MAX_ITEMS)
    longest = max((cell_len(start + each.text) for each in own.futures), default=0)
    across = max(room.width // max(longest + 7, ITEM_WIDTH), 1)
    futures, width = own.futures[: min(across * down, wanted)], room.width // across
    page = Page.of(len(futures), own.cursor, len(futures))

    def cell(row: int) -> Content:
        pointer, style = ("▸", MARK) if row == page.cursor else (" ", "")
        item = line((pointer, MARK), MARKS[futures[row].seen], (start + futures[row].text, style))
        return clickable(item, f"add({row})")

    down = max(-(-len(futures) // across), 1)
    blocks = [([*map(cell, page.rows[i : i + down])], width) for i in page.rows[::down]]
    lines = [each for row in columns(*blocks, gap="") for each in (row, BLANK)[:spacing]]
    title, caption, marks = f"{len(futures) or wanted} items", "", [each.seen for each in futures]
    if start:
        title += f" that start with “{ending(start, 16)}”. Ctrl+L clears the start."
    if own.is_complete and None in marks:
        caption = "This model has no record of which items it was trained on."
    elif own.is_complete:
        caption = f"{marks.count(False)} are new, and {marks.count(True)} are in the training list."
    return Picture(title, lines[: room.height], caption, page, wanted)
