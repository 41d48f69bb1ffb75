"""Why that word? Its score, split exactly among the words before it, and by path."""

from dataclasses import dataclass

import numpy as np
from rich.cells import cell_len
from textual.binding import Binding
from textual.content import Content
from textual.geometry import Size

from nplm_tui.core.network.explanation import Attribution, Paths, attribute, logits_through
from nplm_tui.core.network.shape import Shape
from nplm_tui.core.predict.sampling import RAW
from nplm_tui.core.text.context import Context, Span
from nplm_tui.display import percent, rounded_to_sum, shortened
from nplm_tui.errors import MissingPartError
from nplm_tui.tui.state.state import Field, State, ViewState
from nplm_tui.tui.widgets.canvas import Canvas
from nplm_tui.tui.widgets.chart import Chart
from nplm_tui.tui.widgets.diagram import terms
from nplm_tui.tui.widgets.drawing import (
    BAR,
    BLANK,
    CHOSEN_BAR,
    GAIN,
    HEADING,
    LOSS,
    MARK,
    QUIET,
    WARNING,
    clickable,
    columns,
    is_large,
    line,
    waterfall,
)
from nplm_tui.tui.widgets.view import Page, Picture, Shared, View

EXPLAINED = Field(
    "explained",
    "Any {unit}",
    hint="one that is not among the bars",
    completes="words",
    optional=True,
)
NONE = -1
MAX_BACK, MAX_TEXT = 400, 8000  # tokens that one can go back, and characters enough for them
MAX_ROWS, MAX_ARCS = 14, 8
EDGES = (0.03, 0.12, 0.4)  # fractions of the largest share
# Bold and underline say as much as the colours do, for a terminal that has none.
RAISES = ("", "on $success 15%", "bold on $success 30%", "bold on $success 50%")
LOWERS = ("", "on $error 15%", "underline on $error 30%", "underline on $error 50%")
LEGEND = line((" raises ", RAISES[-1]), " ", (" lowers ", LOWERS[-1]))


@dataclass(frozen=True)
class Question(ViewState):
    back: int = 0  # 0 asks about the next token, and 1 about the text's last
    is_on_text: bool = False  # is the text's own token explained, and not a bar?
    held: int = NONE  # the token to stay with while the switches reorder the bars
    bias: bool = True
    direct: bool = True
    hidden: bool = True
    tanh: bool = True

    @property
    def paths(self) -> Paths:
        return Paths(self.bias, self.direct, self.hidden, self.tanh)

    def for_subject(self, subject: object) -> "Question":
        """An experiment goes on while the text changes."""
        return Question(subject, **vars(self.paths))


@dataclass(frozen=True)
class Answer:
    token: int
    length: int  # of the text, in tokens, if the question is about one of them
    is_on_cursor: bool


class WhyView(View[Question, Answer]):
    ID = "score"
    TITLE = "Why that {unit}"
    ABOUT = (
        "Why a {unit} got its score, or logit. Choose a bar, type any {unit}, or go back to one in"
        " the text. It starts from the score that it has with no text at all, and each {unit}"
        " before it raises or lowers that. These shares add up exactly. The last line splits the"
        " same score into the equation's terms. 1, 2 and 3 switch those off, and 4 makes tanh a"
        " straight line, in this view only."
    )
    FIELDS = (EXPLAINED,)
    SHARED = Shared.EDITOR
    OWN = Question
    SLOW = True
    BINDINGS = [
        Binding("left", "walk(1)", "Go to the {unit} before", show=False),
        Binding(
            "right",
            "walk(-1)",
            "Move in the text",
            key_display="←→",
            tooltip="Go to the next {unit}",
        ),
        Binding(
            "1",
            "switch('bias')",
            "Switch a path off",
            key_display="1-4",
            tooltip="Switch the bias off or on",
        ),
        Binding("2", "switch('direct')", "Switch the direct path off or on", show=False),
        Binding("3", "switch('hidden')", "Switch the hidden path off or on", show=False),
        Binding("4", "switch('tanh')", "Make tanh a straight line, or bend it again", show=False),
    ]

    @property
    def wants_focus(self) -> bool:
        return True

    @classmethod
    def subject(cls, state: State) -> object:
        return state.text

    @classmethod
    def asking(cls, state: State, token: int, cursor: int) -> State:
        """Ask about one of the first screen's bars, which may complete a half-typed word."""
        back = len(_spans(state)[-1].tokens) if state.context.half_typed else 0
        state = state.with_field(EXPLAINED.id, "")
        return cls.changed(state, held=token, back=back, cursor=cursor, is_on_text=False)

    @classmethod
    def draw(cls, state: State, own: Question, room: Size) -> Picture[Answer]:
        predictor, tokens = state.model.predictor, _tokens(state, own.back)
        place = min(max(len(tokens) - own.back, 0), len(tokens))
        context = Context(tuple(tokens[:place]))
        history = predictor.history(context)
        result = predictor.distribution(
            context, RAW, logits_through(predictor.network, history, own.paths)
        )
        ranked = result.top(max(own.cursor, 0) + MAX_ROWS).tolist()
        token = on_cursor = ranked[Page.of(len(ranked), own.cursor, 1).cursor]
        if state[EXPLAINED]:
            token = predictor.tokens_of(state[EXPLAINED])[0]
        elif 0 <= own.held < len(predictor.tokenizer):
            token = own.held
        elif own.is_on_text and place < len(tokens):
            token = tokens[place]

        score = attribute(predictor.network, history, token, own.paths)
        seen = zip(reversed(range(place)), score.tokens[::-1], score.shares[::-1], strict=False)
        shares = {at: float(share) for at, read, share in seen if read == tokens[at]}
        texts = predictor.tokenizer.additions(
            [*tokens[:place], token, *tokens[place + 1 : place + 6]]
        )
        above = _passage(texts, place, len(tokens), shares, room)
        gap = [BLANK] if room.height >= 14 else []
        size = min(max(room.height - len(above) - 2 * len(gap) - 2, 3), MAX_ROWS)

        page, width = Page.of(len(ranked), own.cursor, size), min(room.width * 2 // 5, 56)
        chart = Chart(width, result.probabilities.item(ranked[page.rows.start]) or 1)
        bars = [line(("At that point" if own.back else f"The next {state.unit}", HEADING))]
        for row in page.rows:
            each = ranked[row]
            name = chart.name(predictor.tokenizer.label(each), each == token)
            bar = chart.row(
                name, result.probabilities.item(each), CHOSEN_BAR if each == token else BAR
            )
            bars.append(clickable(bar, f"point({row})"))
        rest = room.width - width - 3
        by_word = _by_word(state, score, tokens, shares, Size(rest, size))
        lines = [*above, *gap, *columns((bars, width), (by_word, rest)), *gap]
        lines.append(_by_path(score, predictor.network.shape, own.paths, room.width))
        if len(lines) + 4 <= room.height:
            lines += terms(score, predictor.network.shape, room.width)

        title = f"Why “{shortened(predictor.tokenizer.label(token), 24)}”?"
        if chance := result.probabilities.item(token):
            title += f" Its chance is {percent(chance)}."
        caption = LEGEND if own.paths == Paths() else "This is an experiment. Esc ends it."
        return Picture(title, lines, caption, page, Answer(token, len(tokens), token == on_cursor))

    def stop(self) -> bool:
        was_experiment = self.own.paths != Paths()
        self.change(held=NONE, **vars(Paths()))
        return was_experiment

    def action_move(self, by: int) -> None:
        """From a token that is not the cursor's, the first step is to the cursor."""
        if (page := self.picture.page) and self.result:
            cursor = min(self.own.cursor, page.length - 1)
            self.action_point(max(cursor + by, 0) if self.result.is_on_cursor else cursor)

    def action_point(self, row: int) -> None:
        self._ask(cursor=row, is_on_text=False)

    def action_walk(self, by: int) -> None:
        has_walked = self.own.back and self.result
        last = min(self.result.length, MAX_BACK) if has_walked and self.result else MAX_BACK
        self.action_choose(min(max(self.own.back + by, 0), last))

    def action_choose(self, back: int) -> None:
        self._ask(back=back, cursor=0, is_on_text=True)

    def action_switch(self, path: str) -> None:
        shape = self.state.model.network.shape
        if path == "direct" and not shape.direct:
            raise MissingPartError("This model has no direct path to switch.")
        if path in ("hidden", "tanh") and not shape.hidden:
            raise MissingPartError("This model has no hidden layer to switch.")
        held = self.result.token if self.result and not self.state[EXPLAINED] else NONE
        self.change(held=held, **{path: not getattr(self.own, path)})

    def _ask(self, **changes: int) -> None:
        self.state = self.changed(self.state.with_field(EXPLAINED.id, ""), held=NONE, **changes)


def _tokens(state: State, back: int) -> list[int]:
    """A context ends where the network's sight does, so to go back takes more of the text."""
    if not back:
        return list(state.complete_context.tokens)
    return [token for span in _spans(state) for token in span.tokens]


def _spans(state: State) -> list[Span]:
    return state.model.reader.spans(state.text[-MAX_TEXT:])


def _tint(share: float, shares: dict[int, float]) -> str:
    most = max(map(abs, shares.values())) or 1
    return (RAISES if share > 0 else LOWERS)[np.searchsorted(EDGES, abs(share) / most)]


def _passage(
    texts: list[str], place: int, length: int, shares: dict[int, float], room: Size
) -> list[Content]:
    """The end of the text, tinted by share. Lines are filled from the last, which has the arcs."""
    gaps = [" " if text.startswith(" ") else "" for text in texts]
    words = [shortened(text.strip() or "·", room.width // 3) for text in texts]
    words[place] = f"[{words[place]}]"
    rows: list[list[int]] = [[]]
    for at in reversed(range(len(words))):
        if sum(cell_len(gaps[each] + words[each]) for each in (at, *rows[0])) > room.width:
            rows.insert(0, [])
        rows[0].insert(0, at)

    has_arcs = room.height >= 30 and is_large(room) and place in rows[-1]
    if has_arcs:  # spread the last line out
        spare = room.width - sum(cell_len(gaps[at] + words[at]) for at in rows[-1])
        for at in rows[-1]:
            gaps[at] += " " * min(spare // len(rows[-1]), 12)

    def word(at: int) -> Content:
        style = _tint(shares[at], shares) if at in shares else QUIET
        text = line((words[at], f"{MARK} reverse" if at == place else style))
        return line(gaps[at], clickable(text, f"choose({length - at})"))

    lines = [line(*map(word, row)) for row in rows[-max(min(room.height // 7, 3), 1) :]]
    if not has_arcs:
        return lines
    ends = np.cumsum([cell_len(gaps[at] + words[at]) for at in rows[-1]])
    middles = {
        at: end - (cell_len(words[at]) + 1) / 2 for at, end in zip(rows[-1], ends, strict=True)
    }
    height = room.height - MAX_ROWS - len(lines) - 7
    return [*lines, *_arcs(middles, place, shares, Size(room.width, min(height, 16)))]


def _arcs(
    middles: dict[int, float], place: int, shares: dict[int, float], room: Size
) -> list[Content]:
    """An arc from each of the weightiest words to the one that is explained."""
    canvas, turn = Canvas(*room), np.linspace(0, np.pi, 60)
    sources = sorted(shares.keys() & middles.keys(), key=lambda at: -abs(shares[at]))[:MAX_ARCS]
    for rank, at in enumerate(sorted(sources, reverse=True), 1):
        start, end = middles[at], middles[place]
        depth, style = (room.height - 1) * rank / len(sources), GAIN if shares[at] > 0 else LOSS
        canvas.curve(start + (end - start) * (1 - np.cos(turn)) / 2, depth * np.sin(turn), style)
        canvas.label((start + end) / 2 - 2, depth, f"{shares[at]:+.1f}", f"bold {style}")
    if sources:
        canvas.text(round(middles[place]), 0, "▲", MARK)
    return canvas.lines()


def _by_word(
    state: State, score: Attribution, tokens: list[int], shares: dict[int, float], room: Size
) -> list[Content]:
    """The largest shares in reading order, and the rest as one."""
    places = sorted((at for at in shares if shares[at]), key=lambda at: -abs(shares[at]))
    count = len(places) if len(places) <= room.height - 2 else room.height - 3
    label = state.model.tokenizer.label
    steps = [(line(("with no text", QUIET)), score.baseline)]
    steps += [
        (line((shortened(label(tokens[at]), 14), _tint(shares[at], shares))), shares[at])
        for at in sorted(places[:count])
    ]
    if rest := places[count:]:
        steps.append((line((f"{len(rest)} others", QUIET)), sum(shares[at] for at in rest)))
    heading = line((f"What each {state.unit} adds to its score", HEADING))
    return [heading, *waterfall(steps, "its score", room.width)]


def _by_path(score: Attribution, shape: Shape, paths: Paths, width: int) -> Content:
    bias, direct, hidden = rounded_to_sum([score.bias, score.direct, score.hidden], 2)
    switches = [("1", "bias", f"{bias:+.2f}", paths.bias)]
    if shape.direct:
        switches.append(("2", "direct", f"{direct:+.2f}", paths.direct))
    if shape.hidden:
        switches += [
            ("3", "hidden", f"{hidden:+.2f}", paths.hidden),
            ("4", "tanh", "on", paths.tanh),
        ]
    parts = (
        line((key, MARK), f" {name} ", value if is_on else ("off", f"bold {WARNING}"))
        for key, name, value, is_on in switches
    )
    heading = line(("By path   ", HEADING)) if width >= 66 else BLANK
    return line(heading, line("   " if width >= 66 else "  ").join(parts))
