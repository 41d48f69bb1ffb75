"""The first screen's chart. Its bars are the model's softmax; the filters only draw a line."""

from collections.abc import Sequence

from textual.content import Content

from nplm_tui.core.predict.prediction import Candidate, Prediction, WordProbability
from nplm_tui.core.predict.sampling import Sampling
from nplm_tui.display import fit, percent, shortened
from nplm_tui.tui.widgets.chart import FAINT, Chart, strip
from nplm_tui.tui.widgets.drawing import BAR, MARK, QUIET, SECOND_BAR, line
from nplm_tui.tui.widgets.painting import Rows
from nplm_tui.tui.widgets.pins import pinned

OTHERS = "all others"
FEWEST_BARS, MOST_IN_A_ROW = 2, 3  # the second is of pins
OPEN, BACK = "turn(1)", "turn(-1)"  # the actions of the lines that can be clicked

Target = int | str | None  # what a click on a line chooses: a row, an action or nothing


def room_for_bars(height: int, sampling: Sampling, pins: int) -> int:
    """The axis, the line, all others and the strip take a row each."""
    spare = height - 3 - sampling.truncates
    return max(spare - _rows_for_pins(pins, spare), 1)


def _rows_for_pins(pins: int, spare: int) -> int:
    """A row each or, where that would crowd the bars out, two or three to a row."""
    return max(min(pins, spare - FEWEST_BARS), -(-pins // MOST_IN_A_ROW))


def bar_chart(
    prediction: Prediction, rows: Rows, width: int, height: int
) -> list[tuple[Content, Target]]:
    candidates, pins = prediction.candidates, prediction.words
    above, shown = candidates[: rows.shown.start], [candidates[i] for i in rows.shown]
    chart = Chart.holding(
        [each.unfiltered for each in shown] + [pin.unfiltered for pin in pins], width
    )
    likelier = sum(each.unfiltered for each in above)

    lines: list[tuple[Content, Target]] = [
        (_bar(chart, candidates[i], chosen), i) for i, chosen in rows
    ]
    if prediction.distribution.sampling.truncates:
        place = len(candidates) if prediction.line is None else prediction.line
        lines.insert(max(place - len(above), 0), (_filters_line(chart, prediction, rows), None))
    lines.append((_others(chart, *prediction.beyond(rows.shown.stop)), OPEN))
    spare = height - 3 - prediction.distribution.sampling.truncates
    lines += [(each, None) for each in _pins(chart, pins, _rows_for_pins(len(pins), spare), width)]

    portions = [(likelier, FAINT)]
    portions += [(candidates[i].unfiltered, _colour(candidates[i], chosen)) for i, chosen in rows]
    axis = chart.axis(f"← top {len(above):,}" if above else "")
    lines = [(axis, BACK), *lines, (strip(portions, OTHERS, width), None)]
    dropped = (BACK, OPEN)[: max(len(lines) - height, 0)]  # the axis, and then all others
    return [(content, target) for content, target in lines if target not in dropped]


def _pins(chart: Chart, pins: Sequence[WordProbability], rows: int, width: int) -> list[Content]:
    def with_bar(pin: WordProbability) -> Content:
        note = f"rank {pin.rank:,}" + ", not drawn here" * bool(pin.removed_by)
        return chart.row(pinned(chart.name(pin.word)), pin.unfiltered, SECOND_BAR, note)

    if rows == len(pins):
        return [*map(with_bar, pins)]
    across = -(-len(pins) // rows)

    def bare(pin: WordProbability) -> Content:
        figure = percent(pin.unfiltered, 7)
        text = f"  {shortened(pin.word, width // across - 4 - len(figure))} {figure}"
        return pinned(line(fit(text, width // across)))

    return [line(*map(bare, pins[i : i + across])) for i in range(0, len(pins), across)]


def _colour(candidate: Candidate, chosen: bool) -> str:
    return "$accent" if chosen else "$primary 45%" if candidate.removed else BAR


def _bar(chart: Chart, candidate: Candidate, chosen: bool) -> Content:
    is_skipped = candidate.removed_by == "tidy"
    style = ("strike " * is_skipped + QUIET) * candidate.removed
    name = chart.name(candidate.token, chosen, style)
    note = "Generate skips it" if is_skipped else _meaning(candidate.token)
    if chosen and candidate.removed:
        note = f"left out by {candidate.removed_by}"
    return chart.row(name, candidate.unfiltered, _colour(candidate, chosen), note)


def _meaning(token: str) -> str:
    """Of a label that a newcomer could not guess."""
    if token == "¶":
        return "ends the line"
    if token.endswith("…") and token[0].isalnum():
        return "starts a longer word"
    return "joins the last word" * (token.startswith("…") and token[-1].isalnum())


def _filters_line(chart: Chart, prediction: Prediction, rows: Rows) -> Content:
    kept = f"Generate draws from {prediction.kept:,} token{'s' * (prediction.kept > 1)}"
    if prediction.line is None or prediction.line > rows.shown.stop:
        return chart.rule(kept, ", so the line is further down")
    if prediction.line < rows.shown.start:
        return chart.rule(kept, ", so the line is further up")
    chosen = prediction.candidates[rows.chosen]
    name = fit(chosen.token, 16).rstrip()
    aside = f": “{name}” in {percent(chosen.probability)} of draws" * (chosen.probability > 0)
    return chart.rule("Generate draws only above this line", aside)


def _others(chart: Chart, count: int, share: float) -> Content:
    """No bar: on this axis it would often run off the screen. The strip shows its size."""
    name = chart.name(OTHERS, style=QUIET)
    if not count:
        return line(name, ("none", QUIET))
    among = f" for {count:,} more token{'s' * (count > 1)}  "
    return line(name, percent(share), (among, QUIET), ("→", MARK), (" open", QUIET))
