"""Numbers, bars and users' text as both front ends show them."""

import math
from collections.abc import Sequence
from decimal import Decimal

import regex
from rich.cells import cell_len, set_cell_size

EIGHTHS = " ▏▎▍▌▋▊▉"
TINY = 1e-5  # a probability that is hard to read as a percentage
_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_CONTROL = regex.compile(
    r"(?!\n)[\p{Cc}\p{Cs}\p{Bidi_Control}\p{Zl}\p{Zp}\p{Noncharacter_Code_Point}]"
)
_LAST_NUMBER = regex.compile(r"[-+<>]?\d\S*$")


def visible(text: str) -> str:
    """Swap each character that would drive the terminal or spoil an SVG for a stand-in."""
    return _CONTROL.sub(lambda found: chr(0x2400 + ord(found[0])) if found[0] < " " else "␦", text)


def fit(text: str, width: int) -> str:
    """One line of exactly `width` cells."""
    text = visible(text).replace("\n", "¶")
    return (
        set_cell_size(text, width - 1) + "…"
        if cell_len(text) > width > 0
        else set_cell_size(text, max(width, 0))
    )


def shortened(text: str, width: int) -> str:
    """A line or, if it is wider than `width` cells, its start and a …, never half a number."""
    if cell_len(text) <= width:
        return text
    start = set_cell_size(text, max(width - 1, 0)).rstrip()
    is_whole = text[len(start)] == " "
    return (start if is_whole else _LAST_NUMBER.sub("", start)) + "…"


def ending(text: str, width: int) -> str:
    """A line or, if it is wider than `width` cells, as much of its end as fits after a …"""
    if cell_len(text) <= width:
        return text
    return "…" + set_cell_size(text[::-1], max(width - 1, 0))[::-1]


def bar(fraction: float, width: int) -> str:
    """`width` cells, filled to the nearest eighth. A bar that would overflow ends in ▶."""
    if fraction > 1 + 1e-9:
        return "█" * (width - 1) + "▶"
    whole, part = divmod(round(max(fraction, 0) * width * 8), 8)
    return ("█" * whole + EIGHTHS[part].strip()).ljust(width)


def gauge(fraction: float, width: int) -> str:
    return ("▓" * round(fraction * width)).ljust(width, "░")


def percent(probability: float, width: float = math.inf) -> str:
    """At least two significant figures, and never 0% or 100% for what is not.

    A tiny one reads `1 in 1.4 million` or, to fit in `width`, `1 in 1.4M` or else `<0.001%`.
    """
    value = 100 * probability
    if value <= 0 or value >= 100 - 1e-10:
        return f"{abs(value):.0f}%"
    if value >= 99.95:
        return ">99.9%"
    if probability < TINY:
        odds = 1 / Decimal(float(probability))
        forms = [large(odds), short(float(odds))] if odds < 10**12 else [large(odds)]
        return next((f"1 in {each}" for each in forms if len(each) + 5 <= width), "<0.001%")
    return f"{value:.{max(1, 1 - math.floor(math.log10(value)))}f}%"


def large(number: int | Decimal) -> str:
    """To two significant figures: 140,000, 1.4 million, 35 trillion, 1.3 × 10³⁶."""
    digits, _, exponent = f"{Decimal(number):.1e}".partition("e")
    power = int(exponent)
    if power < 6:
        return f"{float(digits) * 10**power:,.0f}"
    if power < 15:
        name = ("million", "billion", "trillion")[power // 3 - 2]
        return f"{float(digits) * 10 ** (power % 3):g} {name}"
    return f"{digits} × 10{str(power).translate(_SUPERSCRIPTS)}"


def short(count: float) -> str:
    """8.1M, 93M, 12k, 950."""
    for size, letter in ((1e9, "B"), (1e6, "M"), (1e3, "k")):
        if count >= 0.9995 * size:
            return f"{count / size:.{1 if count < 9.95 * size else 0}f}{letter}"
    return f"{count:.0f}"


def factor(ratio: float) -> str:
    """×1.25, ×12.7, ×950, ×12k."""
    return f"×{ratio:.{2 if ratio < 10 else 1}f}" if ratio < 100 else f"×{short(ratio)}"


def exp_of(power: float) -> str:
    """e to a power, even one too large for a float."""
    if not math.isfinite(power):
        return "0" if power < 0 else "–"
    tens = power / math.log(10)
    if -2 < tens < 6:
        return f"{math.exp(power):,.{3 if tens < 2 else 0}f}"
    digits, _, carry = f"{10 ** (tens % 1):.2e}".partition("e")
    return f"{digits}e{math.floor(tens) + int(carry)}"


def times(count: int | None, min_count: int = 1) -> str:
    """A count in words. What was pruned is unknown, so it is never "never"."""
    if count is None:
        return f"fewer than {min_count} times"
    return {0: "never", 1: "once"}.get(count, f"{count:,} times")


def duration(seconds: float) -> str:
    return f"{seconds:.0f} s" if seconds < 100 else f"{seconds / 60:.0f} min"


def rounded_to_sum(values: Sequence[float], digits: int, total: float | None = None) -> list[float]:
    """Round each value up or down so that, as printed, they add up to their rounded total."""
    scaled = [value * 10**digits for value in values]
    floors = [math.floor(value) for value in scaled]
    by_remainder = sorted(range(len(values)), key=lambda i: floors[i] - scaled[i])
    target = round(sum(scaled) if total is None else total * 10**digits)
    for i in by_remainder[: target - sum(floors)]:
        floors[i] += 1
    return [value / 10**digits for value in floors]
