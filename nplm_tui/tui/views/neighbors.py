"""The words nearest to a query, as a list and a map with one cursor."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Self

import regex
from rich.cells import cell_len
from textual.binding import Binding
from textual.content import Content
from textual.geometry import Size

from nplm_tui.core.words import picture as plane
from nplm_tui.core.words.contexts import NearbyToken
from nplm_tui.core.words.neighbors import Among, WordList
from nplm_tui.core.words.query import ANALOGY, respell
from nplm_tui.display import percent, shortened
from nplm_tui.errors import UnknownWordError
from nplm_tui.tui.state.state import Field, State, ViewState
from nplm_tui.tui.widgets.canvas import Canvas, spread
from nplm_tui.tui.widgets.drawing import (
    BAR,
    BLANK,
    CHOSEN,
    CHOSEN_BAR,
    FAINT,
    HEADING,
    HUES,
    MAX_BAR,
    QUIET,
    WARNING,
    bar_row,
    clickable,
    clipped,
    columns,
    halves,
    is_large,
    label,
    line,
    prose,
)
from nplm_tui.tui.widgets.inputs import FieldRow
from nplm_tui.tui.widgets.view import Page, Picture, View

QUERY = Field(
    "query",
    "{Unit}",
    "bank",
    lambda examples: examples.word,
    hint="a {unit}, a sum with + and -, or a list with commas",
    completes="words",
)
AMONG = Field(
    "among", "Among", hint="rank only these {unit}s, with commas between them", optional=True
)
SENTENCE = Field("sentence", "Sentence", hint="one with the word in it", optional=True)
ALSO_TRY = ANALOGY, "cat, dog, horse, spoon"  # with the bundled English model

TOP, ANSWERS = 60, 6  # neighbours of a word, and of an analogy
MAX_ROWS, MAX_NAME = 20, 18
LIKELIEST = 150  # tokens around a word, of which those with the most lift are often seen with it
SENSES = {None: ("•", ""), 0: ("○", HUES[0]), 1: ("●", HUES[1])}  # a sign and a colour for each


@dataclass(frozen=True)
class Walk(ViewState):
    trail: tuple[str, ...] = ()  # the queries that led here
    asks_sentence: bool = False

    def for_subject(self, subject: object) -> Self:
        """The field for a sentence stays until the answer is known, or it would flicker."""
        return type(self)(subject, asks_sentence=self.asks_sentence)


@dataclass(frozen=True)
class Choices:
    queries: Sequence[str]  # where Enter leads from each row
    can_guess: bool = False


class NeighborsView(View[Walk, Choices]):
    ID = "neighbors"
    TITLE = "Neighbours"
    ABOUT = (
        "Each {unit} is a list of numbers, called its vector or embedding. The cosine says how"
        " alike two are: 1 is the same direction, and 0 is unrelated. The map keeps the two"
        " directions in which the neighbours differ most, so it is only rough. You can also type a"
        " sum (a - b + c), an analogy (a is to b as c is to) or a list (a, b, c). Among ranks the"
        " {unit}s that you give it, and with a - b it lines them up from one to the other."
    )
    FIELDS = (QUERY, AMONG, SENTENCE)
    OWN = Walk
    SLOW = True  # the vectors are made on first use
    BINDINGS = [
        Binding("enter", "walk", "Look it up", tooltip="Look up the chosen {unit}"),
        Binding("left", "back", "Back", key_display="←", tooltip="Go back to the {unit} before"),
        Binding("equals_sign", "fly", "Find it in the Atlas", key_display="="),
    ]

    @classmethod
    def subject(cls, state: State) -> object:
        return state.raw_field(QUERY), state[AMONG]

    @classmethod
    def fields_in_use(cls, state: State) -> Sequence[Field]:
        if not cls.own_in(state).asks_sentence:
            return QUERY, AMONG
        return cls.FIELDS if state[AMONG] else (QUERY, SENTENCE)

    @classmethod
    def draw(cls, state: State, own: Walk, room: Size) -> Picture[Choices]:
        query = state.raw_field(QUERY)  # in a file of vectors, a label may start with a space
        if not query.strip():
            hint = state.worded(f"Type {QUERY.hint}.")
            return Picture(cls.TITLE, [BLANK, line(hint), *_also_try(state)], result=Choices(()))
        if _can_guess(state) and _up_to(query.strip(), state[SENTENCE]) == _trimmed(
            state[SENTENCE]
        ):
            return _guess(state, state[SENTENCE], own.cursor, room)
        try:
            drawn = _picture(state.vectors, query, TOP, state[AMONG])
        except UnknownWordError as error:
            if _can_guess(state) and (start := _up_to(error.word, state[SENTENCE])):
                return _guess(state, start, own.cursor, room)
            return _spellings(state, error, own.cursor, room)
        if isinstance(drawn.found, WordList):
            return _pairs(state, drawn, drawn.found, own.cursor, room)
        if drawn.kind == "axis" and isinstance(drawn.found, Among):
            return _poles(drawn, own.cursor, room)
        return _nearest(state, drawn, own.cursor, room)

    def drawn(self) -> None:
        """The field for a sentence comes with an unknown word, and stays while it is in use."""
        asks = self.result.can_guess if self.result else bool(self.state[SENTENCE])
        row = self.screen.focused and self.screen.focused.parent
        asks = asks or (isinstance(row, FieldRow) and row.field is SENTENCE)
        if asks != self.own.asks_sentence:
            self.change(asks_sentence=asks)

    def leave(self) -> None:
        super().leave()
        _picture.cache_clear()

    def action_walk(self) -> None:
        if query := self._chosen:
            trail = (*self.own.trail[-100:], self.state.raw_field(QUERY))
            self.state = self.changed(self.state.with_field(QUERY.id, query), trail=trail)

    def action_back(self) -> None:
        if trail := self.own.trail:
            self.state = self.changed(self.state.with_field(QUERY.id, trail[-1]), trail=trail[:-1])

    def action_fly(self) -> None:
        self.visit("atlas", place=self._chosen or self.state[QUERY])

    def action_choose(self, row: int) -> None:
        """A click chooses a word, and a second click looks it up."""
        if self.picture.page and self.picture.page.cursor == row:
            self.action_walk()
        else:
            self.action_point(row)

    def action_try(self, number: int) -> None:
        self.state = self.state.with_field(QUERY.id, ALSO_TRY[number])

    @property
    def _chosen(self) -> str | None:
        result, page = self.result, self.picture.page
        return result.queries[page.cursor] if result and result.queries and page else None


_picture = lru_cache(maxsize=1)(plane.picture)  # so that moving the cursor does not search again


# A picture for each kind of answer


def _nearest(state: State, drawn: plane.Picture, cursor: int, room: Size) -> Picture[Choices]:
    found, is_among = drawn.found, isinstance(drawn.found, Among)
    if drawn.kind == "analogy" and not is_among:
        drawn = replace(drawn, dots=drawn.dots[: 2 * ANSWERS if is_large(room) else ANSWERS])
    company = [] if is_among else _often_seen_with(state, drawn)
    notes = _left_out(drawn, room)
    if found.composed_from:
        parts = " + ".join(found.composed_from)
        notes += prose(f"A phrase with no vector of its own is a sum: {parts}", room.width, QUIET)
    if company and not is_large(room):
        names = ", ".join(each.token for each in company[:6])
        notes.append(clipped(line(("Often seen with: ", HEADING), names), room.width))
    if QUERY.id not in state.fields and room.height > 14:
        notes += _also_try(state)

    height, width = max(room.height - len(notes), 2), _list_width(room)
    page = Page.of(len(drawn.dots), cursor, min(height - 1, MAX_ROWS))
    rows = [
        (dot.word, each.cosine, dot.sense)
        for dot, each in zip(drawn.dots, found.neighbors, strict=False)
    ]
    left = [_heading("Nearest", "cosine", width), *_bars(rows, page, width)]
    if company and is_large(room) and height > len(left) + 4:
        left += [BLANK, *_lifts(company[: height - len(left) - 2], width)]
    canvas = _map(drawn, page, {page.cursor}, Size(room.width - width - 3, height))

    title, caption = f"Near “{found.query}”", _variance(drawn, state)
    if is_among:
        title = f"Your list, by nearness to “{found.query}”"
    elif drawn.arrows:
        (first, second), (third, best) = ((a.word, b.word) for a, b in drawn.arrows)
        title = f"{found.query}: {first} is to {second} as {third} is to {best}"
        caption = "The better the analogy holds, the more alike the two arrows are."
    elif drawn.senses:
        one, other = (", ".join(drawn.words_of(sense)[:2]) for sense in (0, 1))
        caption = f"Two groups: {SENSES[0][0]} {one}  {SENSES[1][0]} {other}"
    lines = [*columns((left, width), (canvas.lines(), canvas.width)), *notes]
    return Picture(title, lines, caption, page, Choices([word for word, _, _ in rows]))


def _pairs(
    state: State, drawn: plane.Picture, found: WordList, cursor: int, room: Size
) -> Picture[Choices]:
    """How near each word of a list is to each. The chosen pair is joined on the map."""
    notes = _left_out(drawn, room)
    if found.odd_one_out is not None:
        reason = f", with a mean cosine of {found.neighbors[-1].cosine:.2f} to the others"
        note = line(("Odd one out: ", HEADING), (found.odd_one_out, "bold"), (reason, QUIET))
        notes.append(clipped(note, room.width))
    height, width = max(room.height - len(notes), 2), _list_width(room) + 6
    page = Page.of(len(found.pairs), cursor, min(height - 1, MAX_ROWS))
    rows = [(f"{pair.first}, {pair.second}", pair.cosine, None) for pair in found.pairs]
    left = [_heading("Each pair", "cosine", width), *_bars(rows, page, width, MAX_NAME + 8)]
    if found.odd_one_out is not None and height > len(left) + len(found.neighbors) + 1:
        means = [(each.word, each.cosine, None) for each in found.neighbors]
        left += [BLANK, _heading("Each with the others", "mean cosine", width)]
        left += _bars(means, Page(range(len(means)), -1, len(means)), width, is_clickable=False)

    pair, everything = found.pairs[page.cursor], Page.of(len(drawn.dots), 0, len(drawn.dots))
    ends = {n for n, dot in enumerate(drawn.dots) if dot.word in (pair.first, pair.second)}
    canvas = _map(drawn, everything, ends, Size(room.width - width - 3, height))
    lines = [*columns((left, width), (canvas.lines(), canvas.width)), *notes]
    firsts = Choices([each.first for each in found.pairs])
    return Picture(found.query, lines, _variance(drawn, state), page, firsts)


def _poles(drawn: plane.Picture, cursor: int, room: Size) -> Picture[Choices]:
    """Some words on the line from one word to another, each on a row of its own."""
    found, notes = drawn.found, _left_out(drawn, room)
    low, high = (shortened(each.word, MAX_NAME) for each in drawn.anchors)
    names = [shortened(each.word, MAX_NAME) for each in found.neighbors]
    canvas = Canvas(room.width, room.height - len(notes))
    page = Page.of(len(names), cursor, canvas.height - 1)
    stride = min(max((canvas.height - 1) // max(page.length, 1), 1), 4)
    middle = room.width // 2
    reach = max(min(middle - max(map(cell_len, [low, high, *names])) - 9, MAX_BAR), 1)
    scale = reach / max([0.1, *(abs(each.cosine) for each in found.neighbors)])

    canvas.text(middle - reach - 4, 0, f"◀{'┬':─^{2 * reach + 7}}▶", FAINT)
    canvas.text(middle - reach - 5 - cell_len(low), 0, low, f"bold {HUES[1]}")
    canvas.text(middle + reach + 6, 0, high, f"bold {HUES[0]}")
    for y in range(1, stride * len(page.rows)):
        canvas.text(middle, y, "│", FAINT)
    for place, row in enumerate(page.rows, 1):
        cosine, name, y = found.neighbors[row].cosine, names[row], stride * place
        length, figure = round(abs(cosine) * scale), f"{cosine:+.2f}"
        if cosine >= 0:
            canvas.text(middle, y, ("├" + "─" * length)[:length] + "●", HUES[0])
            x = middle + length + 2
            canvas.text(x + cell_len(name) + 1, y, figure, QUIET)
        else:
            canvas.text(middle - length, y, "●" + ("─" * length + "┤")[1:], HUES[1])
            x = middle - length - 1 - cell_len(name)
            canvas.text(x - len(figure) - 1, y, figure, QUIET)
        canvas.text(x, y, name, CHOSEN if row == page.cursor else "", f"choose({row})")
    title = f"{found.query}: from “{low}” to “{high}”"
    caption = "Each number is a cosine with that difference. At 0 it leans neither way."
    words = Choices([each.word for each in found.neighbors])
    return Picture(title, [*canvas.lines(), *notes], caption, page, words)


def _spellings(state: State, error: UnknownWordError, cursor: int, room: Size) -> Picture[Choices]:
    """The query again with each close spelling of its unknown word."""
    queries = [respell(state[QUERY], error.word, each) for each in error.suggestions]
    lines = [BLANK, *prose(error.cause, room.width, WARNING)]
    if _can_guess(state):
        offer = f"The model can guess a vector. In Sentence, use “{error.word}” after a few words."
        lines += prose(offer, room.width)
    if queries:
        lines += [BLANK, line(("Did you mean", HEADING))]
    page = Page.of(len(queries), cursor, room.height - len(lines))
    for row in page.rows:
        name = label(queries[row], room.width, row == page.cursor)
        lines.append(clickable(name, f"choose({row})"))
    title = f"No vector for “{error.word}”"
    return Picture(title, lines, page=page, result=Choices(queries, _can_guess(state)))


def _guess(state: State, sentence: str, cursor: int, room: Size) -> Picture[Choices]:
    half, size = min(halves(room.width), 60), min(max(room.height - 1, 1), MAX_ROWS)
    guess = state.model.guess(sentence, size)
    page = Page.of(len(guess.neighbors), cursor, size)
    rows = [(each.word, each.cosine, None) for each in guess.neighbors]
    left = [_heading("What could stand there", "chance", half)]
    for each in guess.stand_ins:
        share = each.probability / guess.stand_ins[0].probability
        left.append(bar_row(label(each.token, 15), share, percent(each.probability, 7), half))
    right = [_heading("Nearest to the guess", "cosine", half), *_bars(rows, page, half)]
    return Picture(
        f"A guess at “{guess.word}”, from the words before it",
        columns((left, half), (right, half)),
        "The guess is the average of their vectors, weighted by their chances.",
        page,
        Choices([each.word for each in guess.neighbors], can_guess=True),
    )


# Their parts


def _list_width(room: Size) -> int:
    return 46 if is_large(room) else 31


def _heading(name: str, figure: str, width: int) -> Content:
    return line((f"  {name}", HEADING), (figure.rjust(width - len(name) - 2), QUIET))


def _bars(
    rows: Sequence[tuple[str, float, int | None]],
    page: Page,
    width: int,
    max_name: int = MAX_NAME,
    is_clickable: bool = True,
) -> list[Content]:
    """Each row is a name, its cosine and its sense."""
    names = min(max((cell_len(rows[row][0]) for row in page.rows), default=0), max_name) + 3
    names, longest = min(names, width - 14), max([0.1, *(cosine for _, cosine, _ in rows)])
    lines = []
    for row in page.rows:
        (word, cosine, sense), is_chosen = rows[row], row == page.cursor
        sign, hue = SENSES[sense]
        name = line(label(word, names, is_chosen), "" if sense is None else (f"{sign} ", hue))
        style = CHOSEN_BAR if is_chosen else f"{hue} 70%" if hue else BAR
        content = bar_row(name, cosine / longest, f"{cosine:.2f}", width + 2, style).truncate(width)
        lines.append(clickable(content, f"choose({row})") if is_clickable else content)
    return lines


def _lifts(company: Sequence[NearbyToken], width: int) -> list[Content]:
    lines = [_heading("Often seen with", "times as often as usual", width)]
    for each in company:
        share = each.lift / company[0].lift
        lines.append(bar_row(label(each.token, 15), share, f"×{each.lift:.1f}", width, FAINT))
    return lines


def _map(drawn: plane.Picture, page: Page, chosen: set[int], size: Size) -> Canvas:
    """The words on the list's page are named, and as many others as there is room for."""
    canvas, dots = Canvas(*size), [*drawn.dots, *drawn.anchors]
    if not dots:
        return canvas
    inset = size.height // 8 if len(dots) < 16 else 0
    xs = spread([dot.x for dot in dots], 1 + 2 * inset, size.width - 10 - 2 * inset)
    ys = spread([dot.y for dot in dots], inset, size.height - 1 - inset)
    cells = {dot: (round(x), round(y)) for dot, x, y in zip(dots, xs, ys, strict=True)}

    for start, end in drawn.arrows:
        (x0, y0), (x1, y1) = cells[start], cells[end]
        short = max(1 - 2.5 / max(abs(complex(x1 - x0, 2 * (y1 - y0))), 1), 0)  # of the label
        canvas.arrow((x0, y0), (x0 + short * (x1 - x0), y0 + short * (y1 - y0)), HEADING)
    if len(chosen) == 2:
        canvas.curve([xs[row] for row in chosen], [ys[row] for row in chosen], CHOSEN_BAR)
    for dot in drawn.anchors:
        canvas.label(*cells[dot], f"◆{shortened(dot.word, 2 * MAX_NAME)}", "bold")
    rest = [row for row in range(len(drawn.dots)) if row not in page.rows]
    for row in [*page.rows, *rest]:
        dot, (sign, hue) = dots[row], SENSES[dots[row].sense]
        style = CHOSEN if row in chosen else hue
        if row in page.rows:
            canvas.label(*cells[dot], sign + shortened(dot.word, MAX_NAME), style, f"choose({row})")
        else:
            text, style = sign + shortened(dot.word, MAX_NAME), f"{hue} 70%" if hue else QUIET
            reach = 5 if size.width > 60 else 0
            canvas.label(*cells[dot], text, style, f"choose({row})", within=reach)
    return canvas


def _variance(drawn: plane.Picture, state: State) -> str:
    dimensions = state.vectors.table.shape[1]
    return f"The map shows {drawn.variance:.0%} of their variance in {dimensions:,} dimensions."


def _left_out(drawn: plane.Picture, room: Size) -> list[Content]:
    if not (isinstance(drawn.found, Among) and drawn.found.unknown):
        return []
    note = f"Left out, with no vector: {', '.join(drawn.found.unknown)}"
    return [clipped(line((note, WARNING)), room.width)]


def _also_try(state: State) -> list[Content]:
    if state.examples or state.own_vectors:
        return []
    links = (clickable(line(query), f"try({n})") for n, query in enumerate(ALSO_TRY))
    return [line(("Also try: ", HEADING), line(("  or  ", QUIET)).join(links))]


def _often_seen_with(state: State, drawn: plane.Picture) -> list[NearbyToken]:
    """Lift alone would favour rare words, and probability alone `the` and `of`."""
    model, query = state.model, drawn.found.query
    if state.own_vectors or drawn.kind != "word" or not model.network.shape.company:
        return []
    own = query.casefold().split()
    likeliest = model.company(state[QUERY], LIKELIEST).candidates
    words = [each for each in likeliest if model.tokenizer.word_mask[each.id] and each.lift > 1]
    others = [each for each in words if each.token.casefold() not in own]
    return sorted(others, key=lambda each: -each.lift)[:10]


def _can_guess(state: State) -> bool:
    return not (state.own_vectors or state.model.kind.is_letters)


def _trimmed(sentence: str) -> str:
    return regex.sub(r"\W+$", "", sentence)


def _up_to(word: str, sentence: str) -> str | None:
    """The sentence as far as the word's last use in it."""
    found = regex.match(rf"(?is).*(?<!\w){regex.escape(word)}(?!\w)", sentence)
    return found[0] if found else None
