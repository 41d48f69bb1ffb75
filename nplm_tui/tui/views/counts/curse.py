"""The curse of dimensionality, in the loaded model's own numbers."""

import math
from decimal import Decimal

from textual.content import Content

from nplm_tui.display import bar, fit
from nplm_tui.language_model import Info
from nplm_tui.tui.state.snapshot import Snapshot
from nplm_tui.tui.widgets.drawing import BAR, BLANK, HEADING, QUIET, SECOND_BAR, line, prose
from nplm_tui.tui.widgets.painting import Painting, Viewport
from nplm_tui.tui.widgets.view import View

SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


class CurseView(View[Info]):
    ID = "curse"
    TITLE = "The curse"
    ABOUT = (
        "Why more text cannot rescue counting: each word of context multiplies the possible"
        " contexts by the size of the vocabulary."
    )

    def compute(self, state: Snapshot, viewport: Viewport) -> Info:
        return state.model.info()

    def paint(self, result: Info, viewport: Viewport) -> Painting:
        info, width = result, viewport.width
        V, k = info.vocabulary, info.context
        longest = math.log10(max(V**k, info.training_tokens, info.parameters))

        def row(name: str, number: int, style: str) -> Content:
            return line(
                fit(f"  {name}", 24),
                (bar(math.log10(number) / longest, width - 40), style),
                _large(number).rjust(16),
            )

        lengths = sorted({min(n, k) for n in (1, 2, 3, 4, k)})
        coverage = V**k // info.training_tokens
        verdict = (
            f"Even if no context ever came twice, the text would hold one in {_large(coverage)} of"
            f" the contexts of {k} tokens. "
            if coverage > 1
            else ""
        )
        moral = (
            "A table of counts knows nothing about the ones it missed. The network gives each"
            f" token {info.embedding} numbers, so what it learns about one context carries over to"
            " contexts made of similar words, and one more token of context adds to its size"
            " instead of multiplying it."
        )
        lines = [
            line((f"Possible contexts, with {V:,} tokens to choose from", HEADING)),
            *(row(f"{n} token{'s' * (n > 1)} long", V**n, BAR) for n in lengths),
            line(("What this model has", HEADING)),
            row("tokens of text", info.training_tokens, SECOND_BAR),
            row("parameters", info.parameters, SECOND_BAR),
            BLANK,
            *prose(verdict, width),
            *prose(moral, width, QUIET),
        ]
        caption = "bars are logarithmic: their length is the number of digits"
        return Painting("The curse of dimensionality", lines, caption)


def _large(number: int) -> str:
    if number < 10**12:
        return f"{number:,}"
    mantissa, _, exponent = f"{Decimal(number):.1e}".partition("e+")
    return f"{mantissa} × 10{exponent.translate(SUPERSCRIPTS)}"
