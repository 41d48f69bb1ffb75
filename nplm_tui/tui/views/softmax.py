"""The softmax in three steps, score → exp → ÷ Z, with scores that can be pushed."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import regex
from textual.binding import Binding
from textual.content import Content
from textual.geometry import Size

from nplm_tui.core.predict.sampling import RAW
from nplm_tui.core.predict.softmax_steps import Scores, SoftmaxRow, Steps, softmax_steps
from nplm_tui.display import bar, exp_of, percent, shortened
from nplm_tui.tui.state.state import Field, State, ViewState
from nplm_tui.tui.widgets.canvas import Canvas, spread
from nplm_tui.tui.widgets.drawing import (
    BAR,
    BLANK,
    CHOSEN_BAR,
    FAINT,
    GAIN,
    HEADING,
    LOSS,
    MARK,
    QUIET,
    clickable,
    columns,
    halves,
    is_large,
    label,
    line,
    signed_bar,
)
from nplm_tui.tui.widgets.view import Page, Picture, Shared, View

SCORES = Field(
    "scores", "Your scores", hint="such as 2 1 0, or one {unit} for its company", optional=True
)
PUSH = 0.5
STRETCH, MAX_STRETCH = 0.25, 4
MAX_ROWS = 10
NAME, SCORE, EXP, SHARE, CHANGE = 14, 7, 9, 7, 8  # the widths of the columns of text
TEMPERATURES = np.geomspace(0.1, 10, 25)


@dataclass(frozen=True)
class Experiment(ViewState):
    """What the user has done to the scores."""

    pushes: Mapping[int, float] = field(default_factory=dict)  # by row
    stretch: float = 1.0  # of the context's vector

    @property
    def is_changed(self) -> bool:
        return any(self.pushes.values()) or self.stretch != 1


class SoftmaxView(View[Experiment, None]):
    ID = "softmax"
    TITLE = "Softmax"
    ABOUT = (
        "How the network's scores, also called logits, become probabilities. First exp makes every"
        " score positive. Then each is divided by their sum, Z, so that one can gain only what the"
        " others lose. Push a score, or type scores of your own. Type a {unit} instead, and the"
        " scores are for its company: what is found within a few tokens of it, as in skip-gram."
    )
    FIELDS = (SCORES,)
    SHARED = Shared.EDITOR | Shared.TEMPERATURE
    OWN = Experiment
    SLOW = True  # a word's company needs the word vectors
    BINDINGS = [
        Binding("left", "push(-1)", "Push the score down", show=False),
        Binding("right", "push(1)", "Push a score", key_display="←→", tooltip="Push the score up"),
        Binding("left_square_bracket", "stretch(-1)", "Shrink the context's vector", show=False),
        Binding(
            "right_square_bracket",
            "stretch(1)",
            "Stretch",
            key_display="[ ]",
            tooltip="Stretch the context's vector",
        ),
    ]

    @classmethod
    def subject(cls, state: State) -> object:
        return state[SCORES] or state.context

    @classmethod
    def draw(cls, state: State, own: Experiment, room: Size) -> Picture[None]:
        temperature, has_remark = state.sampling.temperature, room.height >= 7
        size = min(room.height - (4 if has_remark else 3), MAX_ROWS)
        wanted = max([Page.needs(own.cursor, size), *(row + 1 for row in own.pushes)])
        title, scores, ranked = _scores(state, wanted)
        page = Page.of(len(ranked), own.cursor, size)
        pushes = {ranked[row]: push for row, push in own.pushes.items() if row < len(ranked)}
        shown = [ranked[row] for row in page.rows]
        steps = softmax_steps(scores, shown, temperature, pushes, own.stretch)

        lines = _table(steps, page, own, temperature, min(room.width, 150))
        if has_remark:
            lines.append(_remark(steps, temperature))
        if (height := room.height - len(lines) - 2) >= 6 and math.isfinite(steps.log_Z):
            half = halves(room.width)
            exp_plot = _exp_plot(steps, page, temperature, half, height)
            entropy_plot = _entropy_plot(steps, temperature, half, height)
            if is_large(room) or len(page.rows) < size:
                lines += [BLANK, *columns((exp_plot, half), (entropy_plot, half))]
        caption = f"Entropy {steps.entropy_bits:.1f} bits"
        if own.is_changed:
            what = "stretched" if scores.from_vector is scores.values else "all but the bias"
            stretched = f", {what} × {own.stretch:g}" if own.stretch != 1 else ""
            caption = f"Your own changes{stretched}. Esc resets them. {caption}"
        return Picture(title, lines, caption, page)

    def stop(self) -> bool:
        was_changed = self.own.is_changed
        self.change(pushes={}, stretch=1.0)
        return was_changed

    def action_push(self, direction: int) -> None:
        if page := self.picture.page:
            pushes, row = self.own.pushes, min(self.own.cursor, page.length - 1)
            self.change(pushes={**pushes, row: pushes.get(row, 0) + direction * PUSH})

    def action_stretch(self, direction: int) -> None:
        self.change(stretch=min(max(self.own.stretch + direction * STRETCH, 0), MAX_STRETCH))


def _scores(state: State, wanted: int) -> tuple[str, Scores, list[int]]:
    """A title, the scores, and the tokens to list."""
    typed, predictor = state[SCORES], state.model.predictor
    if not typed:
        scores = predictor.scores(predictor.distribution(state.context, RAW), predictor.network.b)
        title = f"Softmax of the next {state.unit}"
        if state.sampling.mix:
            title += ", before the n-gram is mixed in"
    elif regex.match(r"[-−+.\d]", typed):
        scores = Scores.typed(typed)
        return "Softmax of your scores", scores, list(range(len(scores.values)))
    else:
        company = state.model.company(typed, 1)
        scores, title = (
            company.scores,
            f"Softmax of the {state.unit}s found around “{company.word}”",
        )
    return title, scores, scores.top(wanted)


def _table(
    steps: Steps, page: Page, own: Experiment, temperature: float, width: int
) -> list[Content]:
    """A heading, a line for each row and for the rest, and the totals."""
    bars = max((width - NAME - SCORE - EXP - SHARE - CHANGE - 3) // 3, 2)
    scores = [row.score for row in steps.rows]
    greatest = max(row.log_exp for row in steps.rows)

    def exp(power: float) -> str:
        """With as many decimals as the rest of its column, unless that would hide it."""
        decimals = 0 if greatest > math.log(1000) else 1 if greatest > math.log(100) else 2
        is_plain = -decimals - 0.3 < power / math.log(10) < 6 - decimals
        return f"{math.exp(power):,.{decimals}f}" if is_plain else exp_of(power)

    def figures(row: SoftmaxRow, style: str, name: Content) -> Content:
        if row is steps.others:
            score, growth = line(" " * (SCORE + 1 + bars)), 0.0
        else:
            length = signed_bar(row.score, min(scores), max(scores), bars, style)
            score = line((f"{row.score:{SCORE}.2f} ", MARK if row.pushed else ""), length)
            growth = math.exp(row.log_exp - greatest) if math.isfinite(greatest) else 0
        return line(
            name,
            score,
            f"{exp(row.log_exp):>{EXP}} ",
            (bar(growth, bars), style),
            f"{percent(row.probability, SHARE):>{SHARE}} ",
            (bar(row.probability, bars), style),
            _change(row.change) if own.is_changed else "",
        )

    second = "exp(score)" if temperature == 1 else "exp(score ÷ T)"
    heading = f"{'score':>{NAME + SCORE}} {'':{bars}}{'→ ' + second:<{EXP + 1 + bars}}"
    heading += f"{'→ ÷ Z':>{SHARE}} {'':{bars}}{'change' if own.is_changed else '':>{CHANGE}}"
    lines = [line((heading, HEADING))]
    for number, row in zip(page.rows, steps.rows, strict=True):
        is_chosen = number == page.cursor
        content = figures(row, CHOSEN_BAR if is_chosen else BAR, label(row.token, NAME, is_chosen))
        lines.append(clickable(content, f"point({number})"))
    if steps.others:
        lines.append(figures(steps.others, FAINT, label(steps.others.token, NAME, style=QUIET)))
    total = f"Z = {exp(steps.log_Z)}" if math.isfinite(steps.log_Z) else "the top score takes all"
    totals = (
        f"  total{total:>{NAME - 7 + SCORE + 1 + bars + EXP}}{steps.total:{1 + bars + SHARE}.1%}"
    )
    return [*lines, line((totals, "bold"))]


def _change(change: float) -> Content:
    """In percentage points."""
    points = 100 * change
    decimals = 1 if abs(points) >= 1 else 2 if abs(points) >= 0.1 else 3
    return line((f"{points:+{CHANGE}.{decimals}f}", GAIN if change > 0 else LOSS))


def _remark(steps: Steps, temperature: float) -> Content:
    """Only the gap between two scores matters. It is worked from the scores as they are shown."""
    if len(steps.rows) < 2 or not math.isfinite(steps.log_Z):
        return BLANK
    one, other = sorted(steps.rows[:2], key=lambda row: -row.score)
    gap = round(one.score, 2) - round(other.score, 2)
    power = f"{gap:.2f}" if temperature == 1 else f"({gap:.2f} ÷ {temperature:g})"
    ratio = (
        f"{math.exp(gap / temperature):.3g}" if gap / temperature < 6 else exp_of(gap / temperature)
    )
    name = shortened(one.token, 12)
    return line(
        (f"  {name} leads by {gap:.2f}, so it is e^{power} ≈ {ratio} times as likely.", QUIET)
    )


def _exp_plot(
    steps: Steps, page: Page, temperature: float, width: int, height: int
) -> list[Content]:
    """The curve of exp, with each listed token on it."""
    scores = np.array([row.score for row in steps.rows])
    along = np.linspace(scores.min() - 1, scores.max(), 50)
    everything = np.append(scores, along)
    xs = spread(everything, 2, width - 14)
    ys = (height - 2) * (1 - np.exp((everything - scores.max()) / temperature))
    canvas = _axes(width, height, f"{along[0]:.1f}", "score", f"{along[-1]:.1f}", xs[-1])
    canvas.curve(xs[len(scores) :], ys[len(scores) :], BAR)
    points = list(zip(page.rows, steps.rows, xs, ys, strict=False))
    for number, _, x, y in points:
        canvas.text(round(x), round(y), "●", MARK if number == page.cursor else "")
    for number, row, x, y in points:
        name = shortened(row.token, 12)
        canvas.label(x + 2, y, name, MARK if number == page.cursor else QUIET, f"point({number})")
    return [line(("exp widens the gaps", HEADING)), *canvas.lines()]


def _entropy_plot(steps: Steps, temperature: float, width: int, height: int) -> list[Content]:
    entropies = np.array(steps.entropy_curve((1 / TEMPERATURES).tolist()))
    most, last = max(entropies[-1], 1e-9), width - 14
    canvas = _axes(width, height, "0.1", "temperature", "10", last)
    canvas.curve(spread(np.log(TEMPERATURES), 2, last), (height - 2) * (1 - entropies / most), BAR)
    canvas.text(last + 2, 0, f"{most:.1f} bits", QUIET)
    x = round(np.interp(math.log10(temperature), (-1, 1), (2, last)))
    y = round((height - 2) * max(1 - steps.entropy_bits / most, 0))
    canvas.text(x, y, "●", MARK)
    canvas.label(x + 2, y, f"{steps.entropy_bits:.1f} bits", MARK)
    return [line(("Heat raises the entropy", HEADING)), *canvas.lines()]


def _axes(width: int, height: int, first: str, name: str, last: str, end: float) -> Canvas:
    """A canvas with an upright axis, and a level one that runs as far as `end`."""
    canvas = Canvas(width, height)
    for y in range(height - 1):
        canvas.text(0, y, "│", FAINT)
    room = round(end) - len(first) - len(last) - 3
    canvas.text(0, height - 1, f"╰ {first} {f' {name} ':─^{max(room, 1)}} {last}", QUIET)
    return canvas
