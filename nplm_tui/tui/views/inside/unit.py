"""A hidden unit as a row of a list, and opened: what it favours, and what switches it on."""

from dataclasses import dataclass

from textual.content import Content

from nplm_tui.core.predict.hidden_units import HiddenUnit, Triggers
from nplm_tui.core.predict.prediction import Prediction
from nplm_tui.display import bar, ending, factor
from nplm_tui.tui.widgets.drawing import (
    BAR,
    BLANK,
    HEADING,
    QUIET,
    SECOND_BAR,
    as_many_as_fit,
    candidate_row,
    columns,
    halves,
    label,
    line,
    prose,
    shared_scale,
)

NAME, LEVEL = 13, 8  # widths of a row's first columns


@dataclass(frozen=True, eq=False)
class OpenedUnit:
    unit: HiddenUnit
    on: Prediction
    off: Prediction
    triggers: Triggers
    texts: list[tuple[str, str]]  # of each trigger: all but its last token, and that token
    is_writing: bool  # is there more of the model's own text to come?


def unit_row(unit: HiddenUnit, width: int, chosen: bool) -> Content:
    start = line(
        label(f"unit {unit.number}", NAME, chosen, "" if unit.activation > 0 else QUIET),
        (bar((unit.activation + 1) / 2, LEVEL), "$accent" if chosen else BAR),
        f" {unit.activation:+.2f}  ",
    )
    room = width - start.cell_length
    return line(start, line(("off", QUIET)) if unit.is_off else _favoured(unit, room))


def unit_lines(opened: OpenedUnit, width: int, height: int) -> list[Content]:
    unit, half = opened.unit, halves(width)
    state = "off" if unit.is_off else "on" if unit.activation > 0 else "partly on"
    verb = "would favour" if unit.is_off else "favours"
    verdict = f"It is {state} ({unit.activation:+.2f}), and {verb} "
    words = _favoured(unit, width - len(verdict), with_factors=True)

    gap = [BLANK] * (height >= 16)
    count = max((height - 3 - 2 * len(gap)) // 2, 2)
    scale = shared_scale(opened.on, opened.off)

    def bars(title: str, prediction: Prediction, style: str) -> tuple[list[Content], int]:
        rows = (candidate_row(each, scale, half, style=style) for each in prediction.candidates)
        return [line((title, HEADING)), *rows][: count + 1], half

    now = bars("The bars as they are", opened.off if unit.is_off else opened.on, BAR)
    switched = (
        bars("With this unit off (-1)", opened.off, SECOND_BAR)
        if not unit.is_off
        else bars("With this unit on (+1)", opened.on, SECOND_BAR)
    )
    above = [line(verdict, words), *gap, *columns(now, switched), *gap]
    return above + _triggers(opened, width, max(height - len(above) - 1, 2))


def _favoured(unit: HiddenUnit, width: int, with_factors: bool = False) -> Content:
    """Spaces part them, because a comma may be one of them."""
    words = (
        line((each.token, "bold"), (f" {factor(each.first / each.second)}" * with_factors, QUIET))
        for each in unit.favoured
    )
    return as_many_as_fit(words, width, gap="  ") or line(("nothing", QUIET))


def _triggers(opened: OpenedUnit, width: int, count: int) -> list[Content]:
    found = opened.triggers
    tally = f"  on after {found.times_on:,} of {found.searched:,} tokens"
    lines = [line(("What switches it on", HEADING), (tally * bool(found.searched), QUIET))]
    for trigger, (start, last) in list(zip(found.strongest, opened.texts, strict=True))[:count]:
        shown = line(ending(start, width - 8 - line(last).cell_length), (last, "bold $text-accent"))
        lines.append(
            line(" " * (width - 7 - shown.cell_length), shown, f"  {trigger.activation:+.2f}")
        )
    if not found.strongest:
        note = (
            "The model is writing some text to look through…"
            if opened.is_writing
            else "Nothing that the model wrote did. Change the context, and watch the unit."
        )
        lines += prose(note, width, QUIET)
    return lines
