"""The same word in two sentences: one row of C, two hidden layers."""

from textual.content import Content

from nplm_tui.core.network.explanation import liveliest
from nplm_tui.core.words.usage import Use
from nplm_tui.tui.widgets.drawing import HEADING, candidate_row, columns, halves, heat, line
from nplm_tui.tui.widgets.field import Entry
from nplm_tui.tui.widgets.view import View


class TwoUsesView(View):
    TITLE = "In context"
    ABOUT = (
        "Two sentences that share a word. Its row of C is the same in both; only the hidden layer,"
        " which sees the words before it too, can tell the uses apart."
    )
    ENTRIES = (
        Entry("first_use", "Left", "She borrowed the money from a bank", completes="words"),
        Entry("second_use", "Right", "The boat drifted to the far bank", completes="words"),
    )

    def draw(self, width: int, height: int) -> list[Content]:
        sentences = self.entry("first_use"), self.entry("second_use")
        result = self.model.two_uses(
            *sentences, self.workspace.entries["query"], max(height - 5, 1)
        )
        half = halves(width)
        scale = max(use.candidates[0].probability for use in result.uses)
        self.frame(
            f"Just after reading {result.word}",
            "strips: C's first numbers; the highest of each run of hidden units",
        )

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
        return lines + both("The next word", bars(one), bars(other))
