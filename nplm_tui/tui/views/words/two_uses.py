"""The same word in two sentences: one row of C, two hidden layers, two predictions."""

from textual.content import Content

from nplm_tui.core.network.explanation import max_pool
from nplm_tui.core.words.contexts import TwoUses, Use
from nplm_tui.display import fit, percent
from nplm_tui.tui.state.fields import Completion, Field
from nplm_tui.tui.state.snapshot import Snapshot
from nplm_tui.tui.views.words.query import QUERY
from nplm_tui.tui.widgets.drawing import (
    HEADING,
    QUIET,
    candidate_row,
    columns,
    halves,
    heat,
    label,
    line,
)
from nplm_tui.tui.widgets.painting import Painting, Viewport
from nplm_tui.tui.widgets.view import View

LEFT = Field("left", "Left", "She borrowed the money from a bank", completion=Completion.WORDS)
RIGHT = Field("right", "Right", "The boat drifted to the far bank", completion=Completion.WORDS)
CHANCE = 8  # the width of a probability


class TwoUsesView(View[TwoUses]):
    ID = "in-context"
    TITLE = "In context"
    ABOUT = (
        "Type two sentences that share a word. The word has one embedding, its row of C, whatever"
        " it means. Only the words before it can tell the two uses apart. The likeliest next words"
        " are often the same on both sides, so the words that differ most come first. The strips"
        " show the row's first numbers, and the highest of each group of hidden units. The hidden"
        " layers' cosine is measured from -1, where most units rest."
    )
    FIELDS = (LEFT, RIGHT)
    SLOW = True

    def compute(self, state: Snapshot, viewport: Viewport) -> TwoUses:
        return state.model.two_uses(state[LEFT], state[RIGHT], state[QUERY], viewport.height)

    def paint(self, result: TwoUses, viewport: Viewport) -> Painting:
        half, (one, other) = halves(viewport.width), result.uses
        scale = max(use.candidates[0].probability for use in result.uses)

        def both(title: str, left: list[Content], right: list[Content]) -> list[Content]:
            return [line((title, HEADING)), *columns((left, half), (right, half))]

        lines = both(
            f"Its row of C is identical on both sides (cosine {result.row_cosine:.2f})",
            [heat(one.row, half)],
            [heat(other.row, half)],
        )
        if len(one.hidden):
            lines += both(
                f"The hidden layer also sees the context (cosine {result.hidden_cosine:.2f})",
                [heat(max_pool(one.hidden, half), half, 1)],
                [heat(max_pool(other.hidden, half), half, 1)],
            )
        room = max(viewport.height - len(lines) - 3, 4)
        likeliest = room // 3
        lines += both(
            self.worded("The next words that differ most"),
            *(_favoured(use, half, room - likeliest) for use in result.uses),
        )
        lines += both(
            self.worded("The likeliest next words"),
            *(
                [candidate_row(each, scale, half) for each in use.candidates[:likeliest]]
                for use in result.uses
            ),
        )
        return Painting(f"Just after reading “{result.word}”", lines)


def _favoured(use: Use, width: int, count: int) -> list[Content]:
    if not use.favoured:
        return [line(("No word is likelier here.", QUIET))]
    name = min(width - 2 * CHANCE, 24)
    return [
        line((f"{fit('', name)}{'here':>{CHANCE}}{'there':>{CHANCE}}", QUIET)),
        *(
            line(
                label(each.token, name, style="bold"),
                percent(each.first, CHANCE - 1).rjust(CHANCE),
                (percent(each.second, CHANCE - 1).rjust(CHANCE), QUIET),
            )
            for each in use.favoured[:count]
        ),
    ]
