"""The text coloured by how much each word surprised the model, and the roads not taken."""

from bisect import bisect_right
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

from rich.cells import cell_len
from textual.binding import Binding
from textual.content import Content
from textual.geometry import Size

from nplm_tui.core.predict.prediction import Candidate
from nplm_tui.core.predict.sampling import Sampling
from nplm_tui.core.predict.scoring import SurpriseMeter, WordSurprisal
from nplm_tui.core.text.context import Span
from nplm_tui.display import percent, shortened
from nplm_tui.errors import QueryError
from nplm_tui.language_model import LanguageModel
from nplm_tui.tui.state.state import State, ViewState
from nplm_tui.tui.widgets.chart import Chart
from nplm_tui.tui.widgets.drawing import (
    BAR,
    BLANK,
    CHOSEN_BAR,
    HEADING,
    QUIET,
    bar_row,
    clickable,
    columns,
    halves,
    is_large,
    label,
    line,
)
from nplm_tui.tui.widgets.view import Page, Picture, Shared, View

MAX_TEXT = 6000  # characters at the end of the text that are measured
MAX_BARS = 12
EDGES = (3, 6, 10, 14)  # bits
BANDS = {
    "under 3": "$text-success",
    "3–6": "$foreground",
    "6–10": "italic $text-warning",
    "10–14": "bold $text-error",
    "over 14": "bold underline $text-error",
}
LEGEND = line("  ").join(map(line, [("Surprisal in bits:", QUIET), *BANDS.items()]))
COLUMN_BITS = 20  # fill a column to its top
MAX_SPREAD = 8  # cells by which a column can be wider than its word

# A meter remembers the bits of its last text, so that a key costs only the words that it changed.
_meters: WeakKeyDictionary[LanguageModel, SurpriseMeter] = WeakKeyDictionary()


@dataclass(frozen=True)
class Place(ViewState):
    from_end: int = 0  # which word is chosen; the cursor is on what was expected in its place


@dataclass(frozen=True)
class Passage:
    words: list[WordSurprisal]
    chosen: WordSurprisal
    expected: list[Candidate]


@dataclass(frozen=True)
class Placed:
    """One word on a line."""

    index: int
    text: str
    gap: str  # before it


class SurpriseView(View[Place, Passage]):
    ID = "surprise"
    TITLE = "Surprise"
    ABOUT = (
        "Each {unit} is coloured by its surprisal: 1 bit for a chance of 1 in 2, and 10 bits for 1"
        " in 1,024. Perplexity is the average, as a number of equally likely choices. Move to a"
        " {unit} to see what the model expected there. Enter goes on with one of those instead, and"
        " keeps the text that you leave as a branch."
    )
    SHARED = Shared.EDITOR
    OWN = Place
    SLOW = True  # a long text takes seconds
    BINDINGS = [
        Binding("left", "walk(-1)", "Go to the {unit} before", show=False),
        Binding("right", "walk(1)", "Move", key_display="←→", tooltip="Go to the next {unit}"),
        Binding("home", f"walk(-{MAX_TEXT})", "Go to the first {unit}", show=False),
        Binding("end", f"walk({MAX_TEXT})", "Go to the last {unit}", show=False),
        Binding("enter", "branch", "Choose instead", tooltip="Go on with the chosen bar instead"),
        Binding("slash", "next_branch", "Other branch", tooltip="Return to a text that you left"),
    ]

    @property
    def wants_focus(self) -> bool:
        return bool(self.state.text)

    @classmethod
    def subject(cls, state: State) -> object:
        return state.text

    @classmethod
    def draw(cls, state: State, own: Place, room: Size) -> Picture[Passage]:
        model, text, mix = state.model, state.text, state.sampling.mix
        if not (spans := _last_spans(model, text)):
            raise QueryError(f"Type some text, and each {state.unit} will be coloured by surprise.")
        meter = _meters.setdefault(model, SurpriseMeter(model.predictor))
        surprise = meter.measure(spans, mix, model.reader.read(text[: spans[0].start]))
        words, index = surprise.words, max(len(spans) - 1 - own.from_end, 0)
        chosen = words[index]

        if is_large(room):
            height = room.height - min(room.height // 3, MAX_BARS) - 3
            passage = _passage(text, words, index, Size(room.width, height), is_tall=True)
            passage = [LEGEND, *passage]
        else:
            passage = _passage(text, words, index, Size(room.width, max(room.height // 2 - 2, 1)))
            passage += [LEGEND, BLANK] if room.height >= 12 else [LEGEND]
        size = min(room.height - len(passage) - 2, MAX_BARS)
        top = Page.needs(own.cursor, size)
        expected = model.predictor.predict(chosen.context, Sampling(mix=mix), top).candidates
        page = Page.of(len(expected), own.cursor, size)
        name = shortened(_text_of(chosen.span, text), 16)
        verdict = f"“{name}” had {percent(2**-chosen.bits, 12)}, or {chosen.bits:.1f} bits."
        heading = line((f"{verdict} It expected:", HEADING))
        if is_large(room):
            half = halves(room.width)
            left, right = [heading, *_bars(expected, page, half)], _ranked(text, words, size, half)
            lines = [*passage, *columns((left, half), (right, half))]
        else:
            lines = [*passage, heading, *_bars(expected, page, room.width)]

        caption = f"Perplexity {surprise.perplexity:,.1f}"
        if len(text) > MAX_TEXT:
            caption += f" over the last {len(words):,} {state.unit}s"
        elif state.branches:
            caption += f" · other branches: {len(state.branches)}"
        else:
            caption += f": a typical token had 1 chance in {surprise.perplexity:,.0f}"
        title = f"How much each {state.unit} surprised the model{state.mix_note}, at temperature 1"
        return Picture(title, lines, caption, page, Passage(words, chosen, expected))

    def action_walk(self, by: int) -> None:
        last = len(self.result.words) - 1 if self.result else MAX_TEXT
        self.change(from_end=min(max(self.own.from_end - by, 0), last), cursor=0)

    def action_choose(self, from_end: int) -> None:
        self.change(from_end=from_end, cursor=0)

    def action_branch(self) -> None:
        if (passage := self.result) and (page := self.picture.page):
            instead, word = passage.expected[page.cursor], passage.chosen
            self.state = self.state.branched(instead.id, word.context, word.span.start)

    def action_next_branch(self) -> None:
        self.state = self.state.on_next_branch()


def _last_spans(model: LanguageModel, text: str) -> list[Span]:
    cut = max(len(text) - MAX_TEXT, 0)
    spans = model.reader.spans(text[cut:])
    if cut and len(spans) > 1:
        spans = spans[1:]  # the first may have been cut in two
    return [replace(span, start=span.start + cut, end=span.end + cut) for span in spans]


def _text_of(span: Span, text: str) -> str:
    return text[span.start : span.end].replace("\n", "¶")


def _style(word: WordSurprisal) -> str:
    return list(BANDS.values())[bisect_right(EDGES, word.bits)]


def _wrapped(text: str, words: list[WordSurprisal], chosen: int, width: int) -> list[list[Placed]]:
    lines: list[list[Placed]] = [[]]
    column = end = 0
    for index, word in enumerate(words):
        shown = shortened(_text_of(word.span, text), width - 2)
        shown = f"[{shown}]" if index == chosen else shown
        gap = " " if column and word.span.start > end else ""
        spare = 3 if gap else 0  # so that a comma has room beside its word
        if column and column + cell_len(gap + shown) + spare > width:
            lines.append([])
            column, gap = 0, ""
        lines[-1].append(Placed(index, shown, gap))
        end = word.span.end
        column = width if text[word.span.start] == "\n" else column + cell_len(gap + shown)
    return lines


def _spread(words: list[Placed], width: int) -> list[Placed]:
    """Widen the words of a short text, so that their columns fill the line."""
    spare = width - sum(cell_len(word.text) + 1 for word in words)
    if (extra := min(spare // len(words), MAX_SPREAD)) < 1:
        return words
    return [replace(word, text=word.text.center(len(word.text) + extra), gap=" ") for word in words]


def _passage(
    text: str, words: list[WordSurprisal], chosen: int, room: Size, *, is_tall: bool = False
) -> list[Content]:
    """The lines around the chosen word. Where they are tall, each word has a column of its bits."""
    wrapped = _wrapped(text, words, chosen, room.width)
    if is_tall and len(wrapped) == 1:
        wrapped = [_spread(wrapped[0], room.width)]
    rise = max(room.height // len(wrapped) - 2, 3) if is_tall else 0
    fit = max(room.height // (rise + 2) if is_tall else room.height, 1)
    at = max(number for number, on in enumerate(wrapped) if on[0].index <= chosen)
    first = max(min(at + 1 + (fit - 1) // 2, len(wrapped)) - fit, 0)

    def column(each: Placed, level: int) -> Content:
        eighths = round(8 * (words[each.index].bits * rise / COLUMN_BITS - level))
        cells = " ▁▂▃▄▅▆▇█"[min(max(eighths, 0), 8)] * cell_len(each.text)
        colour = CHOSEN_BAR if each.index == chosen else _style(words[each.index]).split()[-1]
        return line(each.gap, (cells, f"{colour} 70%"))

    def word(each: Placed) -> Content:
        style = _style(words[each.index]) + (" reverse" if each.index == chosen else "")
        action = f"choose({len(words) - 1 - each.index})"
        before, shown, after = each.text.partition(each.text.strip() or each.text)
        return line(each.gap, clickable(line(before, (shown, style), after), action))

    lines = []
    for on in wrapped[first : first + fit]:
        lines += [line(*(column(each, level) for each in on)) for level in reversed(range(rise))]
        lines.append(line(*map(word, on)))
        if is_tall:
            lines.append(BLANK)
    return lines


def _bars(expected: list[Candidate], page: Page, width: int) -> list[Content]:
    chart = Chart.holding((expected[row].probability for row in page.rows), width)
    lines = [chart.axis()]
    for row in page.rows:
        name = chart.name(expected[row].token, row == page.cursor)
        style = CHOSEN_BAR if row == page.cursor else BAR
        lines.append(clickable(chart.row(name, expected[row].probability, style), f"point({row})"))
    return lines


def _ranked(text: str, words: list[WordSurprisal], count: int, width: int) -> list[Content]:
    order = sorted(range(len(words)), key=lambda index: -words[index].bits)[:count]
    lines = [line(("The biggest surprises", HEADING)), BLANK]
    for index in order:
        word, most = words[index], max(words[order[0]].bits, COLUMN_BITS)
        name, colour = label(_text_of(word.span, text), 18), _style(word).split()[-1]
        row = bar_row(name, word.bits / most, f"{word.bits:.1f} bits", width - 2, f"{colour} 70%")
        lines.append(clickable(row, f"choose({len(words) - 1 - index})"))
    return lines
