"""Each token of a text, tinted by its share of a score."""

from bisect import bisect_right

from textual.content import Content

from nplm_tui.tui.widgets.drawing import QUIET, line
from nplm_tui.tui.widgets.word_layout import Placed, styled

EDGES = (0.03, 0.08, 0.35)  # fractions of the largest share
# Bold and underline say as much as the colours do, for a terminal that has none.
RAISES = ("", "on $success 15%", "bold on $success 30%", "bold on $success 50%")
LOWERS = ("", "on $error 15%", "underline on $error 30%", "underline on $error 50%")
LEGEND = line((" raises ", RAISES[-1]), " ", (" lowers ", LOWERS[-1]))
CHOSEN, UNSEEN = "bold reverse", QUIET


def tint(share: float, largest: float) -> str:
    return (RAISES if share > 0 else LOWERS)[bisect_right(EDGES, abs(share) / (largest or 1))]


def coloured(tokens: list[Placed], shares: dict[int, float], chosen: int) -> Content:
    """`shares` has the index of each token that the network can see."""
    largest = max(map(abs, shares.values()), default=0)

    def style_of(index: int) -> str:
        if index == chosen:
            return CHOSEN
        return tint(shares[index], largest) if index in shares else UNSEEN

    return styled(tokens, style_of)
