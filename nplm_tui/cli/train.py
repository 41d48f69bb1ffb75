"""The `train` command: its options, and a bar for people or a line of JSON for each report."""

import sys
from argparse import SUPPRESS, ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

from nplm_tui.cli.options import add_reading
from nplm_tui.cli.output import is_first_process, print_json, say
from nplm_tui.cli.progress import Bar, progress
from nplm_tui.display import fit, short, visible
from nplm_tui.errors import SettingError, note
from nplm_tui.files.companions import counts_path, words_path
from nplm_tui.training.config import COMMON, OPTIONS, TOKENS, Range, TrainingConfig
from nplm_tui.training.installing import command_line
from nplm_tui.training.report import PRIVACY, Event, Passage, Report, Stage


def add_training(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s FILE [FILE ...] --out PATH [options]"
    parser.set_defaults(run=train)
    headings = dict.fromkeys(option["group"] for option in OPTIONS.values())
    groups = {heading: parser.add_argument_group(heading) for heading in headings}
    groups[COMMON].add_argument(
        "files", nargs="+", metavar="FILE", help="text files, tables or folders; - is stdin"
    )
    for name, option in OPTIONS.items():
        flag, arguments = "--" + name.replace("_", "-"), _arguments(option)
        if option["values"] is bool and getattr(TrainingConfig, name) is False:
            arguments["action"] = "store_true"
        groups[option["group"]].add_argument(flag, required=name == "out", **arguments)
    only = groups[TOKENS].add_mutually_exclusive_group().add_argument
    only("--counts-only", action="store_true", help="just rebuild the counts of the model at --out")
    only("--words-only", action="store_true", help="just refit its vectors for words with no token")
    add_reading(parser)
    # These come last here, so that the help opens with what most people need.
    other = parser.add_argument_group("other options").add_argument
    other("--json", action="store_true", help="print a line of JSON for each report")
    other("--model", default=SUPPRESS, metavar="MODEL", help="the same as --init")
    other("-h", "--help", action="help", help="show this help")


def _arguments(option: Mapping[str, Any]) -> dict[str, Any]:
    """Argparse's keywords for an option. The values are checked by `TrainingConfig.parse`."""
    values = option["values"]
    if values is bool:
        return {"help": option["help"], "action": BooleanOptionalAction}
    metavar = "N" if isinstance(values, Range) else option["metavar"] or "|".join(values)
    action = "append" if values is list else "store"
    return {"help": option["help"], "action": action, "metavar": metavar}


def train(args: Namespace) -> None:
    from nplm_tui.training import run

    given = vars(args) | {"init": args.init or args.model}
    config = TrainingConfig.parse(**{f.name: given.get(f.name) for f in fields(TrainingConfig)})
    if not (out := config.out):
        raise SettingError("--out needs the name of a file.")
    # Lines of JSON on the same terminal would break into the bar.
    has_bar = is_first_process() and sys.stderr.isatty() and not (args.json and sys.stdout.isatty())
    display, summary = None, None
    try:
        with progress("Starting…", shown=has_bar) as bar:
            display = Display(bar, has_bar, args.json)
            if args.counts_only:
                trigram = run.rebuild_counts(config, out, display.show)
                path, entries = counts_path(out), len(trigram.bigrams) + len(trigram.trigrams)
                result = {"path": str(path), "entries": entries, "min_count": trigram.min_count}
                summary = f"Wrote {entries:,} counts to {path}."
            elif args.words_only:
                spellings = run.rebuild_words(config, out, display.show).spellings
                path, phrases = words_path(out), sum(" " in each for each in spellings)
                words = len(spellings) - phrases
                result = {"path": str(path), "words": words, "phrases": phrases}
                summary = f"Wrote vectors for {words:,} words and {phrases:,} phrases to {path}."
            else:
                run.train(config, display.show, previews=args.json)
    finally:  # a stopped run has a result too
        if display and display.last:
            with suppress(OSError):
                _show_result(display.last, out, args.json)
    if summary and args.json:
        print_json(result)
    elif summary:
        say(summary)


class Display:
    def __init__(self, bar: Bar, has_bar: bool, as_json: bool) -> None:
        self._bar, self._has_bar, self._as_json = bar, has_bar, as_json
        self.last: Report | None = None  # the report that ended the run

    def show(self, event: Event) -> None:
        # A reader that has gone away, or a closed terminal, is no reason to lose the run.
        with suppress(OSError):
            match event:
                case Stage(label, None):
                    self._bar.begin(label)
                    if is_first_process() and not self._has_bar:
                        say(label)
                case Stage(_, float(done)):
                    self._bar.advance(done)
                case Passage(text):
                    note(f"One passage, as it was read: {text}")
                case Report():
                    self._show_report(event)

    def _show_report(self, report: Report) -> None:
        if report.event in ("finished", "stopped"):
            self.last = report
        figures = f"loss {report.loss:.2f}  {short(report.tokens_per_second)} tokens/s"
        self._bar.label = "Training"
        self._bar.advance(report.step / report.steps, figures)
        if self._as_json:
            print_json({key: value for key, value in asdict(report).items() if value is not None})
        elif report.event == "evaluation":
            say(
                f"step {report.step:>6,}  loss {report.loss:.3f}  validation perplexity"
                f" {report.valid_perplexity:,.1f}"
            )


def _show_result(report: Report, out: Path, as_json: bool) -> None:
    if not as_json:
        for word, near in (report.neighbors or {}).items():
            say(f"Near {word}: {', '.join(near) or 'the model does not know this word'}")
        if report.sample:
            say(f"It writes: {fit(report.sample, 200).rstrip()}")
        if report.event == "stopped":
            say("Stopped and saved. The same command with --resume goes on from here.")
        if report.valid_perplexity:
            figure = f"{report.valid_perplexity:,.1f}"
            print(visible(f"Wrote {out}, with a validation perplexity of {figure}."), flush=True)
            say(f"Explore it with: {command_line('nplm-tui', '--model', str(out))}")
    if report.saved:
        note(PRIVACY)
