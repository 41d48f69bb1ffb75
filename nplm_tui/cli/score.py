"""The `score` command: one total, or a row for each line or word as soon as it is known."""

import csv
import sys
from argparse import Namespace
from collections import deque
from collections.abc import Iterator
from dataclasses import replace

from nplm_tui.cli import options
from nplm_tui.cli.output import as_json, print_json, print_rows, say, spreadsheet_safe
from nplm_tui.cli.progress import progress
from nplm_tui.core.predict import scoring
from nplm_tui.core.predict.line_scores import LineScore, stream_lines
from nplm_tui.display import bar, fit, visible
from nplm_tui.language_model import load

FULL_BAR = 20  # bits


def score(args: Namespace) -> None:
    predictor, mix = load(args.model).predictor, options.sampling(args).mix
    # Rows that stream onto the terminal are their own sign of progress.
    with progress("Scoring", shown=not (args.each and sys.stdout.isatty())) as shown:
        read = deque([0.0], maxlen=1)  # the share of the text, which runs ahead of its scores
        reader = replace(options.reader(args), progress=read.append)

        def caught_up() -> None:
            shown.advance(read[0])

        if not args.each:
            total = scoring.score(predictor, reader.documents(args.files), mix, caught_up)
        else:
            tally = scoring.Tally()
            lines = stream_lines(predictor, reader.lines(args.files), mix, tally, caught_up)
            if args.json:
                return _stream_json(lines, tally)
            (_show if sys.stdout.isatty() else _write_table)(lines, args.each)
            total = tally.score()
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
    return say(", ".join(map(" ".join, rows))) if args.each else print_rows(rows)


def _stream_json(lines: Iterator[LineScore], tally: scoring.Tally) -> None:
    """One object, with the totals last. Nothing is written for a file that cannot be read."""
    for number, line in enumerate(lines):
        print(", " if number else '{"lines": [', as_json(line), sep="", end="")
    print("], " + as_json(tally.score()).removeprefix("{"))


def _write_table(lines: Iterator[LineScore], each: str) -> None:
    table = csv.writer(sys.stdout, delimiter="\t", lineterminator="\n")
    for number, line in enumerate(lines, 1):
        if number == 1:
            table.writerow(["line", *(["text", "tokens"] if each == "line" else ["word"]), "bits"])
        if each == "line":
            table.writerow([number, spreadsheet_safe(line.text), line.tokens, f"{line.bits:.4f}"])
        else:
            table.writerows([number, spreadsheet_safe(w.word), f"{w.bits:.4f}"] for w in line.words)


def _show(lines: Iterator[LineScore], each: str) -> None:
    for number, line in enumerate(lines):
        if each == "word":
            print("" if number else f"{'word':<20}  {'bits':>6}")
            for word in line.words:
                drawn = bar(word.bits / FULL_BAR, 40).rstrip()
                print(f"{fit(word.word, 20)}  {word.bits:6.2f}  {drawn}")
        else:
            if not number:
                print(f"{'bits':>8}  tokens  text")
            print(f"{line.bits:8.2f}  {line.tokens:6}  {visible(' '.join(line.text.split()))}")
