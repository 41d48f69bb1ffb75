"""Options that several commands share, and numbers that know their range."""

import argparse
import math
from collections.abc import Callable
from dataclasses import fields
from typing import Any, NoReturn

from nplm_tui.core.predict.sampling import PRESETS, Sampling
from nplm_tui.errors import SettingError
from nplm_tui.files.text import Reader
from nplm_tui.language_model import sampling_from


class Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        super().__init__(allow_abbrev=False, **options)  # or --top could mean --top-k

    def error(self, message: str) -> NoReturn:
        if message.startswith("unrecognized arguments") and " --" not in message:
            message += " (several words need quotes around them)"
        raise SettingError(f"{message.removeprefix('argument ')}. See {self.prog} --help.")


def number(
    kind: type[int] | type[float], least: float, most: float = math.inf, *, above: bool = False
) -> Callable[[str], float]:
    """An option's type: a finite number from `least`, or `above` it, to `most`."""
    span = f"above {least:,}" if above else f"of {least:,} or more"
    if most < math.inf:
        span = f"{span}, up to {most:,}" if above else f"from {least:,} to {most:,}"

    def parse(text: str) -> float:
        try:
            value = kind(text)
        except ValueError:
            value = math.nan
        if not least <= value <= most or value == math.inf or (above and value == least):
            noun = "a whole number" if kind is int else "a number"
            raise argparse.ArgumentTypeError(f"must be {noun} {span}, not {text}")
        return value

    return parse


def add_reading(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading text")
    group.add_argument(
        "--encoding", metavar="NAME", help="default: UTF-8, UTF-16 or Windows-1252, whichever fits"
    )
    group.add_argument(
        "--paragraphs",
        choices=["auto", "lines", "blocks"],
        default="auto",
        help=(
            "is a paragraph a line, or a block between blank lines? (default: blocks if"
            " hard-wrapped)"
        ),
    )
    group.add_argument(
        "--documents",
        choices=["files", "blocks", "lines"],
        default="files",
        help="memory starts afresh at each file (the default), block between blank lines, or line",
    )


def reader(args: argparse.Namespace) -> Reader:
    return Reader(args.encoding, args.paragraphs, args.documents)


def add_sampling(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("sampling", argument_default=argparse.SUPPRESS).add_argument
    add("--preset", choices=list(PRESETS), help="named settings, which the options below override")
    add(
        "--temperature",
        type=number(float, 0),
        metavar="T",
        help="0 always takes the likeliest (default: 1)",
    )
    add(
        "--top-k",
        type=number(int, 0),
        metavar="K",
        help="keep the K likeliest tokens (default: 0, off)",
    )
    add(
        "--top-p",
        type=number(float, 0, 1, above=True),
        metavar="P",
        help="keep the fewest that hold probability P (default: 1, off)",
    )
    add(
        "--min-p",
        type=number(float, 0, 1),
        metavar="P",
        help="keep those at least P times as likely as the best (default: 0, off)",
    )
    add("--mix", type=number(float, 0, 1), metavar="L", help="the n-gram's share (default: 0)")
    add(
        "--tidy",
        action=argparse.BooleanOptionalAction,
        help="remove starts of rare words, quotes, brackets and repeats (default: no)",
    )


def sampling(args: argparse.Namespace) -> Sampling:
    names = ["preset", *(field.name for field in fields(Sampling))]
    return sampling_from(**{name: getattr(args, name) for name in names if name in args})
