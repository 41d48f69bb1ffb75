"""The `score` command: one total, or a row for each line, word or token as soon as it is known."""

import csv
import sys
from argparse import ArgumentParser, Namespace
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from typing import get_args

import regex

from nplm_tui.cli import options
from nplm_tui.cli.output import as_json, print_json, print_rows, say, spreadsheet_safe
from nplm_tui.cli.progress import progress
from nplm_tui.core.predict import scoring
from nplm_tui.core.predict.line_scores import Each, LineScore, LineScorer
from nplm_tui.display import bar, fit, visible
from nplm_tui.errors import Hint, Option, note
from nplm_tui.files.paths import user_path
from nplm_tui.language_model import load

FULL_BAR = 20  # bits
COLUMNS = {
    "line": ["line", "text", "tokens", "bits"],
    "word": ["line", "word", "bits", "position"],
    "token": ["line", "token", "bits", "position", "word"],
}
_NUMBER_OR_SIGN = regex.compile(r"[-+]?([\d.,]+([eE][-+]?\d+)?%?)?")


def add_scoring(parser: ArgumentParser) -> None:
    parser.add_argument(
        "files",
        nargs="+",
        type=user_path,
        metavar="FILE",
        help="text files, tables or folders, packed or not; - is standard input",
    )
    parser.add_argument(
        "--each", choices=get_args(Each), help="give the bits of each, with every line read alone"
    )
    parser.add_argument(
        "--by",
        action="extend",
        default=[],
        type=lambda names: names.split(","),
        metavar="COLUMNS",
        help="read consecutive records that agree in these columns, such as item,condition, as"
        " one text",
    )
    options.add_setting(parser.add_argument, "mix")
    options.add_reading(parser)


def score(args: Namespace) -> None:
    predictor, mix = load(args.model).predictor, options.sampling(args).mix
    each: Each | None = args.each or ("line" if args.by else None)
    # Rows that stream onto the terminal are their own sign of progress.
    with progress("Scoring", shown=not (each and sys.stdout.isatty())) as shown:
        read = deque([0.0], maxlen=1)  # the share of the text, which runs ahead of its scores
        reader = replace(options.reader(args), for_scoring=True, progress=read.append)

        def caught_up() -> None:
            shown.advance(read[0])

        if each:
            scorer = LineScorer(predictor, mix, each, scores_ends=not args.by)
            lines = scorer.stream(reader.records(args.files, args.by), caught_up)
            if args.json:
                return _write_json(lines, scorer.tally)
            (_show if sys.stdout.isatty() else _write_table)(lines, each)
            total = scorer.tally.score()
        else:
            total = scoring.score(predictor, reader.documents(args.files), mix, caught_up)
    if args.json:
        return print_json(total)
    rows = [(name, f"{getattr(total, name):,}") for name in ("paragraphs", "tokens", "bytes")]
    rows.append(("bits per byte", f"{total.bits_per_byte:.4f}"))
    rows.append(("perplexity", f"{total.perplexity:,.1f}"))
    if total.unknown:
        rows.append(("unknown", f"{total.unknown:,}"))
        say(
            f"The model does not know {total.unknown:,} of these words. Bits pay for spelling"
            " them; perplexity does not, and so flatters such a text."
        )
    return say(", ".join(map(" ".join, rows))) if each else print_rows(rows)


def _write_json(lines: Iterator[LineScore], tally: scoring.Tally) -> None:
    """One object, with the totals last. Nothing is written for a file that cannot be read."""
    for number, line in enumerate(lines):
        print(", " if number else '{"lines": [', as_json(line), sep="", end="")
    print("], " + as_json(tally.score()).removeprefix("{"))


def _write_table(lines: Iterator[LineScore], each: str) -> None:
    """Our columns and then the input's, with tabs between them."""
    table, ours = csv.writer(sys.stdout, delimiter="\t", lineterminator="\n"), COLUMNS[each]
    theirs: list[str] = []
    missed: set[str] = set()
    for number, line in enumerate(lines):
        if number == 0:
            theirs = list(line.columns)
            table.writerow(map(_cell, _header(ours, theirs)))
        for name in line.columns.keys() - theirs - missed:
            missed.add(name)
            note(
                f'The column "{name}" first comes in record {line.line:,}, too late for the table.',
                Hint(Option("json", True), "keeps every column"),
            )
        carried = [_cell(line.columns.get(name, "")) for name in theirs]
        for scored in [line] if each == "line" else line.words:
            values = vars(scored) | {"line": line.line}
            table.writerow([*(_our_cell(values[name]) for name in ours), *carried])


def _header(ours: list[str], theirs: list[str]) -> list[str]:
    """An input's column that has the name of one of ours gets `input_` before it."""
    names = [*ours, *theirs]
    for place, name in enumerate(theirs, len(ours)):
        if name in ours:
            while name in names:
                name = f"input_{name}"
            names[place] = name
    return names


def _our_cell(value: str | float) -> str:
    if isinstance(value, str):
        return spreadsheet_safe(value)
    return f"{value:.4f}" if isinstance(value, float) else str(value)


def _cell(text: str) -> str:
    """The text as it is, unless a spreadsheet would run it or it would drive a terminal."""
    text = "\t".join(map(visible, text.split("\t")))
    is_formula = spreadsheet_safe(text) != " ".join(text.split())
    return f"'{text}" if is_formula and not _NUMBER_OR_SIGN.fullmatch(text) else text


def _show(lines: Iterator[LineScore], each: str) -> None:
    for number, line in enumerate(lines):
        if each == "line":
            if number == 0:
                print(f"{'line':>6}  {'bits':>8}  tokens  text")
            text = visible(" ".join(line.text.split()))
            print(f"{line.line:6}  {line.bits:8.2f}  {line.tokens:6}  {text}")
            continue
        if number == 0:
            print(f"{'line':>6}  {each:<20}  {'bits':>6}")
        for word in line.words:
            start = line.line if word.position == 1 else ""
            drawn = bar(word.bits / FULL_BAR, 40).rstrip()
            print(f"{start:>6}  {fit(getattr(word, each), 20)}  {word.bits:6.2f}  {drawn}")
