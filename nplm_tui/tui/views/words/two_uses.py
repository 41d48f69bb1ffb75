"""The same word in two sentences: one row of C, two hidden layers."""

from textual.content import Content

from nplm_tui.core.network.explanation import liveliest
from nplm_tui.core.words.two_uses import TwoUses, Use
from nplm_tui.tui.state.fields import Completion, Field
from nplm_tui.tui.state.snapshot import Snapshot
from nplm_tui.tui.views.words.query import QUERY
from nplm_tui.tui.widgets.drawing import HEADING, candidate_row, columns, halves, heat, line
from nplm_tui.tui.widgets.painting import Painting, Viewport
from nplm_tui.tui.widgets.view import View

LEFT = Field("left", "Left", "She borrowed the money from a bank", completion=Completion.WORDS)
RIGHT = Field("right", "Right", "The boat drifted to the far bank", completion=Completion.WORDS)


class TwoUsesView(View[TwoUses]):
    ID = "in-context"
    TITLE = "In context"
    ABOUT = (
        "Two sentences that share a word. Its row of C is the same in both; only the hidden layer,"
        " which sees the words before it too, can tell the uses apart."
    )
    FIELDS = (LEFT, RIGHT)

    def compute(self, state: Snapshot, viewport: Viewport) -> TwoUses:
        top = max(viewport.height - 5, 1)
        return state.model.two_uses(state[LEFT], state[RIGHT], state[QUERY], top)

    def paint(self, result: TwoUses, viewport: Viewport) -> Painting:
        half = halves(viewport.width)
        scale = max(use.candidates[0].probability for use in result.uses)

        def both(title: str, left: list[Content], right: list[Content]) -> list[Content]:
            return [line((title, HEADING)), *columns((left, half), (right, half))]

        def bars(use: Use) -> list[Content]:
            return [candidate_row(each, scale, half) for each in use.candidates]

        one, other = result.uses
        lines = both(
            f"Its row of C is identical: cosine {result.row_cosine:.2f}",
            [heat(one.row, half)],
            [heat(other.row, half)],
        )
        if len(one.hidden):
            title = (
                f"The hidden layer sees more: cosine {result.hidden_cosine:.2f},"
                " taking its resting -1 as zero"
            )
            lines += both(
                title,
                [heat(liveliest(one.hidden, half), half, 1)],
                [heat(liveliest(other.hidden, half), half, 1)],
            )
        else:
            lines.append(line(("This model has no hidden layer.", HEADING)))
        return Painting(
            f"Just after reading {result.word}",
            lines + both("The next word", bars(one), bars(other)),
            "strips: C's first numbers; the highest of each run of hidden units",
        )
