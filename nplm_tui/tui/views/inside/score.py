"""Why that word? Its score, split exactly among the words before it, and by path."""

from dataclasses import dataclass, replace

from textual import events
from textual.binding import Binding
from textual.content import Content

from nplm_tui.core.network.explanation import Attribution, Paths, attribute, logits_through
from nplm_tui.core.network.shape import Shape
from nplm_tui.core.predict.prediction import Prediction
from nplm_tui.core.predict.sampling import RAW
from nplm_tui.core.text.context import Context
from nplm_tui.display import fit, percent, rounded_to_sum
from nplm_tui.errors import MissingPartError
from nplm_tui.tui.state.fields import Completion, Field
from nplm_tui.tui.state.snapshot import Snapshot
from nplm_tui.tui.views.inside.tints import LEGEND, coloured, tint
from nplm_tui.tui.widgets.drawing import (
    BLANK,
    HEADING,
    QUIET,
    SECOND_BAR,
    WARNING,
    candidate_row,
    columns,
    line,
    shared_scale,
    signed_bar,
)
from nplm_tui.tui.widgets.painting import Painting, Rows, Viewport
from nplm_tui.tui.widgets.view import Shared, View
from nplm_tui.tui.widgets.word_layout import Placed, lay_out, word_at

EXPLAINED = Field(
    "explained",
    "Any word",
    hint="a word that is not among the bars",
    completion=Completion.WORDS,
    optional=True,
)
FARTHEST = 400  # tokens back from the end of the text that one can go
ENOUGH_TEXT = 8000  # characters, for those and all that the earliest of them remembers


@dataclass(frozen=True, eq=False)
class Why:
    word: str
    probability: float | None  # None for a token that is never written
    score: Attribution
    shares: dict[int, float]  # by place in the text, for each token that the network can see
    labels: dict[int, str]  # of the same tokens
    place: int  # of the word itself
    from_end: int  # 0 for the next word, 1 for the text's last token
    text: list[list[Placed]]  # the lines in sight
    prediction: Prediction  # the network's own, at that place
    rows: Rows
    token: int
    paths: Paths
    shape: Shape
    unit: str  # word or letter


class ScoreView(View[Why]):
    ID = "score"
    TITLE = "Why that word"
    ABOUT = (
        "Why a word got its score (its logit). Choose a bar, type any word, or go back to a word"
        " in the text. The word starts from the score that it has after an empty text, and each"
        " word before it raises or lowers that by its share. The shares add up exactly. A word"
        " that is only remembered counts once, at its latest place. The last line splits the same"
        " score another way: the word's bias b, the direct path Wx and the hidden path. You can"
        " switch each of those off, in this view only."
    )
    FIELDS = (EXPLAINED,)
    SHARED = Shared.EDITOR
    SLOW = True
    BINDINGS = [
        Binding("left", "walk(1)", "Go to the word before", show=False),
        Binding("right", "walk(-1)", "Word", key_display="←→", tooltip="Go to the next word"),
        Binding("1", "switch('bias')", "Bias", tooltip="Switch the bias off or on"),
        Binding("2", "switch('direct')", "Direct", tooltip="Switch the direct path off or on"),
        Binding("3", "switch('hidden')", "Hidden", tooltip="Switch the hidden path off or on"),
        Binding("4", "switch('tanh')", "tanh", tooltip="Replace tanh with a straight line"),
        Binding("r", "reset", "Reset", tooltip="Switch every path back on"),
    ]

    paths = Paths()
    _from_end = 0
    _held: int | None = None  # the token to stay with while the switches reorder the bars
    _is_on_text = False  # is the text's own word explained, and not a bar?

    def subject(self, state: Snapshot) -> object:
        return state.draft.text, state.model.path

    def leave_subject(self) -> None:
        self._from_end, self._held, self._is_on_text = 0, None, False

    def compute(self, state: Snapshot, viewport: Viewport) -> Why:
        model, paths, held, is_on_text = state.model, self.paths, self._held, self._is_on_text
        tokens, place = _text_and_place(state, self._from_end)
        context, from_end = Context(tuple(tokens[:place])), len(tokens) - place
        history, top = model.predictor.history(context), viewport.wanted(viewport.height)
        logits = logits_through(model.network, history, paths)
        prediction = model.predictor.predict(context, RAW, top, logits=logits)
        candidates = prediction.candidates
        if state[EXPLAINED]:
            token = model.predictor.tokens_of(state[EXPLAINED])[0]
        elif is_on_text and from_end:
            token = tokens[place]
        else:
            token = held or candidates[min(viewport.cursor, len(candidates) - 1)].id

        score = attribute(model.network, history, token, paths)
        seen = zip(range(place - 1, -1, -1), score.tokens[::-1], score.shares[::-1], strict=False)
        shares = {at: float(share) for at, read, share in seen if read == tokens[at]}
        additions = model.tokenizer.additions([*tokens[:place], token, *tokens[place + 1 :]])
        text = lay_out(additions, place, viewport.width, max((viewport.height - 2) // 3, 1))
        return Why(
            word=model.tokenizer.label(token),
            probability=float(prediction.distribution.probabilities[token]) or None,
            score=score,
            shares=shares,
            labels={at: model.tokenizer.label(tokens[at]) for at in shares},
            place=place,
            from_end=from_end,
            text=text,
            prediction=prediction,
            rows=viewport.rows(len(candidates), _room(viewport, text)),
            token=token,
            paths=paths,
            shape=model.network.shape,
            unit=model.kind.unit,
        )

    def paint(self, result: Why, viewport: Viewport) -> Painting:
        width, scale = viewport.width, shared_scale(result.prediction)
        left = _bars_width(width)
        right, room = width - left - 3, _room(viewport, result.text)
        above = [coloured(each, result.shares, result.place) for each in result.text]
        above += [BLANK] * _gap(viewport)
        bars = [
            line(
                (
                    "The bars at that point" if result.from_end else f"The next {result.unit}",
                    HEADING,
                )
            ),
            *(
                candidate_row(each, scale, left, each.id == result.token)
                for each in (result.prediction.candidates[row] for row in result.rows.shown)
            ),
        ]
        by_word = [
            line(("Attribution of its score  ", HEADING), LEGEND if right >= 38 else ""),
            *_by_word(result, right, room),
        ]
        lines = [*above, *columns((bars, left), (by_word, right)), *[BLANK] * _gap(viewport)]
        chance = f" It has {percent(result.probability)}." if result.probability else ""
        return Painting(
            f"Why “{result.word}”?{chance}",
            [*lines, _by_path(result, width)],
            self.worded(_caption(result.paths)),
            result.rows,
            len(above) + 1,
        )

    # Choosing the word

    def on_click(self, event: events.Click) -> None:
        at, why = event.get_content_offset(self), self.result
        if at is not None and why and at.y < len(why.text):
            event.prevent_default()
            self.action_walk(why.place - word_at(why.text[at.y], at.x))
        elif at is not None and at.x > _bars_width(self.size.width):
            event.prevent_default()  # it is on the shares

    def clicked(self) -> None:
        self._explain_a_bar()

    def action_move(self, by: int) -> None:
        """From a word that is not the cursor's, the first step is to the cursor."""
        why = self.result
        is_on_cursor = why and why.token == why.prediction.candidates[why.rows.chosen].id
        self._explain_a_bar()
        super().action_move(by if is_on_cursor else 0)

    def action_walk(self, back: int) -> None:
        from_end = why.from_end if (why := self.result) else 0
        self._from_end = min(max(from_end + back, 0), FARTHEST)
        self._held, self._is_on_text = None, True
        self.workspace.fields[EXPLAINED] = ""
        self.point_at(0)

    def submit(self) -> None:
        self.focus()

    def _explain_a_bar(self) -> None:
        self._held, self._is_on_text = None, False
        self.workspace.fields[EXPLAINED] = ""

    # The switches

    def action_switch(self, name: str) -> None:
        shape = self.workspace.model.network.shape
        if name == "direct" and not shape.direct:
            raise MissingPartError("This model has no direct path to switch.")
        if name in ("hidden", "tanh") and not shape.hidden:
            raise MissingPartError("This model has no hidden layer to switch.")
        self._held = (
            why.token if (why := self.result) and not self.workspace.fields[EXPLAINED] else None
        )
        self.paths = replace(self.paths, **{name: not getattr(self.paths, name)})
        self.redraw()

    def action_reset(self) -> None:
        self.paths, self._held = Paths(), None
        self.redraw()

    def reset(self) -> None:
        self.leave_subject()
        self.action_reset()


def _text_and_place(state: Snapshot, from_end: int) -> tuple[list[int], int]:
    """The tokens of the text's end, and the place among them of the word to explain."""
    if not from_end:
        return list(state.complete_context.tokens), len(state.complete_context.tokens)
    spans = state.model.reader.spans(state.draft.text[-ENOUGH_TEXT:])
    tokens = [token for span in spans for token in span.tokens]
    return tokens, max(len(tokens) - from_end, 0)


def _bars_width(width: int) -> int:
    return (width - 3) * 4 // 9


def _gap(viewport: Viewport) -> bool:
    return viewport.height >= 14


def _room(viewport: Viewport, text: list[list[Placed]]) -> int:
    """For the bars, and for the shares beside them."""
    return max(viewport.height - len(text) - 2 - 2 * _gap(viewport), 3)


def _by_word(why: Why, width: int, room: int) -> list[Content]:
    """The largest shares in reading order, and the rest as one."""
    places = sorted(
        (at for at in why.shares if why.shares[at]), key=lambda at: -abs(why.shares[at])
    )
    count = len(places) if len(places) <= room - 2 else room - 3
    largest = abs(why.shares[places[0]]) if places else 0
    rows = [("after no text", QUIET, why.score.baseline)]
    rows += [
        (why.labels[at], tint(why.shares[at], largest), why.shares[at])
        for at in sorted(places[:count])
    ]
    if rest := places[count:]:
        rows.append((f"{len(rest)} others", QUIET, sum(why.shares[at] for at in rest)))
    values = rounded_to_sum([value for *_, value in rows], 2, why.score.logit)
    rows.append(("= its score", HEADING, values[-1]))
    values.append(round(sum(values), 2))

    name = min(max(width // 3, 15), 22)
    return [
        line(
            line((fit(text, name - 1).rstrip(), style)).truncate(name, pad=True),
            f"{value:+6.2f} ",
            signed_bar(value, min(values), max(values), width - name - 7, SECOND_BAR),
        )
        for (text, style, _), value in zip(rows, values, strict=True)
    ]


def _by_path(why: Why, width: int) -> Content:
    score, shape, paths = why.score, why.shape, why.paths
    is_wide = width >= 76
    terms = (
        ("bias b" if is_wide else "bias", True, paths.bias),
        ("direct Wx" if is_wide else "direct", shape.direct, paths.direct),
        ("hidden Ua" if is_wide else "hidden", shape.hidden > 0, paths.hidden),
    )
    values = rounded_to_sum([score.bias, score.direct, score.hidden], 2, score.logit)
    parts = [
        line(
            f"{name} ", f"{value:+.2f}" if exists and on else ("off" if exists else "none", WARNING)
        )
        for (name, exists, on), value in zip(terms, values, strict=True)
    ]
    return line(("By path: ", HEADING), line(",  " if is_wide else ", ").join(parts))


def _caption(paths: Paths) -> str:
    if not (off := [name for name, on in vars(paths).items() if not on]):
        return "Choose a bar with ↑↓, or a word in the text with ←→"
    changes = ["tanh is a straight line" if name == "tanh" else f"{name} is off" for name in off]
    return f"An experiment: {', '.join(changes)}. Press r to end it."
