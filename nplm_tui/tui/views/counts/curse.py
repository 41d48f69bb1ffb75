"""The curse of dimensionality, in the loaded model's own numbers."""

import math

from textual.content import Content

from nplm_tui.display import bar, fit, large
from nplm_tui.language_model import Info
from nplm_tui.tui.widgets.drawing import BAR, BLANK, HEADING, SECOND_BAR, line, prose

TITLE = "Why counts run out: the curse of dimensionality"
CAPTION = "A bar's length is its number of digits. c goes back."


def curse_lines(info: Info, width: int) -> list[Content]:
    V, k = info.vocabulary, info.context
    longest = math.log10(max(V**k, info.training_tokens, info.parameters))

    def row(name: str, number: int, style: str) -> Content:
        figure = f"{number:,}" if number < 10**6 else large(number)
        digits = bar(math.log10(number) / longest, width - 34).rstrip()
        return line(fit(f"  {name}", 20), (digits, style), f" {figure}")

    lengths = sorted({min(n, k) for n in (1, 2, 3, k)})
    coverage = V**k // info.training_tokens
    verdict = (
        f"At best, the text holds 1 in {large(coverage)} of the contexts of {k} tokens, and counts"
        " say nothing about the rest. "
    ) * (coverage > 1)
    unit = "letter" if info.letters else "word"
    moral = (
        f"The network gives each token a vector of {info.embedding} numbers, so what it learns"
        f" about one context carries over to contexts made of similar {unit}s."
    )
    return [
        line((f"Possible contexts: each token multiplies them by {V:,}", HEADING)),
        *(row(f"{n} token{'s' * (n > 1)} long", V**n, BAR) for n in lengths),
        line(("What this model has", HEADING)),
        row("tokens of text", info.training_tokens, SECOND_BAR),
        row("parameters", info.parameters, SECOND_BAR),
        BLANK,
        *prose(verdict + moral, width),
    ]
