"""Options that several commands share, and numbers that know their range."""

import argparse
import math
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, NoReturn

from nplm_tui.cli.progress import progress
from nplm_tui.core.predict.sampling import (
    DEFAULT_PRESET,
    PRESETS,
    RAW,
    SETTINGS,
    Sampling,
    Setting,
    sampling_from,
)
from nplm_tui.core.words.neighbors import WordVectors
from nplm_tui.errors import SettingError
from nplm_tui.files.paths import user_path
from nplm_tui.files.text import Reader
from nplm_tui.files.vector_file import load_vectors


class Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        super().__init__(allow_abbrev=False, **options)  # or --top could mean --top-k

    def error(self, message: str) -> NoReturn:
        if message.startswith("unrecognized arguments") and " --" not in message:
            message += " (several words need quotes around them)"
        raise SettingError(f"{message.removeprefix('argument ')}. See {self.prog} --help.")


def whole_number(maximum: float = math.inf, minimum: int = 0) -> Callable[[str], int]:
    """The type of an option that has a range."""
    span = f"from {minimum} to {maximum:,}" if maximum < math.inf else f"of {minimum} or more"

    def parse(text: str) -> int:
        with suppress(ValueError):
            if minimum <= int(text) <= maximum:
                return int(text)
        raise argparse.ArgumentTypeError(f"must be a whole number {span}, not {text}")

    return parse


def add_vectors(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("other people's vectors, in place of a model")
    group.add_argument(
        "--vectors",
        type=user_path,
        metavar="FILE",
        help="word2vec, GloVe, fastText's .vec, the Embedding Projector's TSV or a .npy",
    )
    group.add_argument(
        "--labels", type=user_path, metavar="FILE", help="for a TSV or a .npy: one on each line"
    )


def vectors(args: argparse.Namespace) -> WordVectors | None:
    """Read the file that --vectors names, if it names one."""
    if args.vectors is None:
        if args.labels is not None:
            raise SettingError("--labels needs --vectors FILE, which has the numbers.")
        return None
    if args.model is not None:
        raise SettingError("Give either --model or --vectors, and not both.")
    with progress(f"Reading {args.vectors.name}") as bar:
        return load_vectors(args.vectors, args.labels, bar.advance)


def add_reading(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading text")
    group.add_argument("--encoding", metavar="NAME", help="default: found from the file's bytes")
    group.add_argument(
        "--column", metavar="NAME", help="a table's text column, such as 2, body or messages.text"
    )
    group.add_argument(
        "--header",
        action=argparse.BooleanOptionalAction,
        help="does a table's first row name its columns? (default: judged from that row)",
    )
    group.add_argument(
        "--trim",
        action=argparse.BooleanOptionalAction,
        default=True,
        help="leave out front matter, and Project Gutenberg's header and licence (default: on)",
    )
    group.add_argument(
        "--paragraphs",
        choices=["auto", "lines", "blocks"],
        default="auto",
        help=(
            "is a paragraph a line, or a block between blank lines? (default: lines, unless it is"
            " plainly wrapped prose)"
        ),
    )
    group.add_argument(
        "--documents",
        choices=["files", "blocks", "lines"],
        default="files",
        help="memory starts afresh at each file (the default), block between blank lines, or line",
    )


def reader(args: argparse.Namespace) -> Reader:
    return Reader(
        args.encoding, args.paragraphs, args.documents, args.column, args.header, args.trim
    )


def add_sampling(parser: argparse.ArgumentParser, preset: str = "raw") -> None:
    """`preset` is the default that the help names."""
    default = preset
    if preset == DEFAULT_PRESET:
        default += ", but a list or a small model has its own"
    group = parser.add_argument_group("sampling")
    group.add_argument(
        "--preset",
        default=argparse.SUPPRESS,
        choices=list(PRESETS),
        help=f"Named settings; each option below changes one of them. (default: {default})",
    )
    for name in SETTINGS:
        add_setting(group.add_argument, name, PRESETS[preset])


def add_setting(add_argument: Callable[..., object], name: str, default: Sampling = RAW) -> None:
    setting = SETTINGS[name]
    about = f"{setting.about} (default: {setting.show(getattr(default, name))})"
    add = partial(add_argument, f"--{setting.label}", default=argparse.SUPPRESS, help=about)
    if setting.is_switch:
        add(action=argparse.BooleanOptionalAction)
    else:
        add(type=partial(_setting_value, setting), metavar="N")


def _setting_value(setting: Setting, text: str) -> float:
    try:
        return setting.parse(text)
    except SettingError:
        raise argparse.ArgumentTypeError(f"must be {setting.allowed}, not {text}") from None


def sampling(args: argparse.Namespace, default: Sampling = RAW) -> Sampling:
    given = {name: getattr(args, name) for name in SETTINGS if name in args}
    return sampling_from(default, getattr(args, "preset", None), given)
