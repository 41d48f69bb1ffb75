"""The `train` command: a progress bar for people, or a line of JSON for each report."""

import os
import sys
from argparse import Namespace
from contextlib import suppress
from dataclasses import asdict
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from nplm_tui.cli import train_options
from nplm_tui.cli.output import print_json, say
from nplm_tui.display import duration, fit, gauge, short, visible
from nplm_tui.errors import NO_PYTORCH, QueryError, TrainingError
from nplm_tui.files.counts_file import counts_path
from nplm_tui.files.model_file import StoredModel
from nplm_tui.language_model import LanguageModel
from nplm_tui.training.job import Job, prepare, rebuild_counts

if TYPE_CHECKING:
    from nplm_tui.training.run import Report

INTERRUPTED = 130


def train(args: Namespace) -> int:
    job = train_options.job(args)
    if args.counts_only:
        return _counts_only(job, args.json)
    if find_spec("torch") is None:
        raise TrainingError(NO_PYTORCH)
    material = prepare(job, say if os.environ.get("RANK", "0") == "0" else lambda _: None)

    from nplm_tui.training import run  # PyTorch is slow to import, so refusals come first

    def listen(report: "Report", stored: StoredModel | None) -> None:
        glimpse = _glimpse(LanguageModel(stored, job.out), args.watch) if stored else {}
        # A reader that has gone away, or a closed terminal, is no reason to lose the run.
        with suppress(OSError):
            if args.json:
                print_json(
                    {key: value for key, value in asdict(report).items() if value is not None}
                    | glimpse
                )
            else:
                _show(report, glimpse, job)

    return 0 if run.train(job, material, listen) else INTERRUPTED


def _counts_only(job: Job, as_json: bool) -> int:
    trigram = rebuild_counts(job)
    entries = len(trigram.bigrams) + len(trigram.trigrams)
    if as_json:
        print_json(
            {"path": str(counts_path(job.out)), "entries": entries, "min_count": trigram.min_count}
        )
    else:
        say(f"Wrote {entries:,} counts to {counts_path(job.out)}.")
    return 0


def _glimpse(model: LanguageModel, watched: list[str] | None) -> dict[str, Any]:
    """What the model writes, and where it puts a few words, as it stands."""
    words = model.lexicon.words
    # With none named, watch words past the very commonest, which say little.
    neighbors = {}
    for word in watched or words[min(100, len(words) // 4) :: 25][:3]:
        try:
            neighbors[word] = [each.word for each in model.neighbors(word, top=8).neighbors]
        except QueryError:
            neighbors[word] = []
    return {
        "sample": model.generate(tokens=50, seed=0, preset="prose").text,
        "neighbors": neighbors,
    }


def _show(report: "Report", glimpse: dict[str, Any], job: Job) -> None:
    on_terminal = sys.stderr.isatty()
    clear = "\r\x1b[K" if on_terminal else ""
    if report.event == "evaluation":
        print(
            f"{clear}step {report.step:>6,}  loss {report.loss:.3f}  validation perplexity"
            f" {report.valid_perplexity:,.1f}",
            file=sys.stderr,
        )
    if report.event in ("step", "evaluation"):
        if on_terminal:
            done = report.step / report.steps
            figures = (
                f"loss {report.loss:.2f}  {short(report.tokens_per_second)} tokens/s "
                f" {duration(report.seconds_left)} left"
            )
            print(
                f"{clear}{gauge(done, 24)} {done:4.0%}  {figures}",
                end="",
                file=sys.stderr,
                flush=True,
            )
        return

    print(clear, end="", file=sys.stderr)
    for word, near in glimpse.get("neighbors", {}).items():
        say(f"Near {word}: {', '.join(near) or 'the model does not know this word'}")
    if report.event == "stopped":
        say("Stopped and saved. The same command with --resume goes on from here.")
    if report.valid_perplexity:
        if glimpse:
            say(f"It writes: {fit(glimpse['sample'], 200).rstrip()}")
        print(
            visible(
                f"Wrote {job.out}, with a validation perplexity of {report.valid_perplexity:,.1f}."
            )
        )
        say(f"Explore it with: nplm-tui --model {job.out}")
