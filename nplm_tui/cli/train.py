"""The `train` command: a progress bar for people, or a line of JSON for each report."""

import shlex
import sys
from argparse import Namespace
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, replace
from importlib.util import find_spec
from typing import Any

from nplm_tui.cli import train_options
from nplm_tui.cli.output import is_first_process, print_json, say
from nplm_tui.cli.progress import Bar, progress
from nplm_tui.display import fit, short, visible
from nplm_tui.errors import NO_PYTORCH, QueryError, TrainingError
from nplm_tui.files.counts_file import counts_path
from nplm_tui.files.decisions import NOTE
from nplm_tui.files.model_file import StoredModel
from nplm_tui.files.words_file import words_path
from nplm_tui.language_model import LanguageModel
from nplm_tui.training.counting import rebuild_counts
from nplm_tui.training.data import prepare
from nplm_tui.training.job import Job
from nplm_tui.training.report import Listener, Report
from nplm_tui.training.words.job import add_words, rebuild_words, words_of

INTERRUPTED = 130
FITTING = "Fitting vectors for rarer words…"
PRIVATE = (
    "The model holds words of your text and can recite parts of it, so only you can read its"
    " files. Share it only as you would share the text."
)


def train(args: Namespace) -> int:
    job = train_options.job(args)
    if args.counts_only and args.words_only:
        raise TrainingError("Give --counts-only or --words-only, and then run it with the other.")
    if args.counts_only:
        return _counts_only(job, args.json)
    if args.words_only:
        return _words_only(job, args.json)
    speaks = is_first_process()
    # Lines of JSON on the same terminal would break into the bar.
    has_bar = speaks and sys.stderr.isatty() and not (args.json and sys.stdout.isatty())
    last: list[tuple[Report, dict[str, Any]]] = []

    def listen(report: Report, stored: StoredModel | None) -> None:
        glimpse = {}
        if stored and (args.json or report.event == "finished"):  # no one sees the others
            glimpse = _glimpse(LanguageModel(stored, job.out), args.watch)
        last[:] = [(report, glimpse)]
        figures = f"loss {report.loss:.2f}  {short(report.tokens_per_second)} tokens/s"
        bar.label = "Training"
        bar.advance(report.step / report.steps, figures)
        # A reader that has gone away, or a closed terminal, is no reason to lose the run.
        with suppress(OSError):
            if args.json:
                known = {key: value for key, value in asdict(report).items() if value is not None}
                print_json(known | glimpse)
            elif report.event == "evaluation":
                say(
                    f"step {report.step:>6,}  loss {report.loss:.3f}  validation perplexity"
                    f" {report.valid_perplexity:,.1f}"
                )

    with progress("Starting…", shown=has_bar) as bar:
        stage = say if speaks and not has_bar else bar.begin
        finished = run_job(_watched(job, bar), stage, listen)
    with suppress(OSError):
        for report, glimpse in last:
            if not args.json:
                _show_result(report, glimpse, job)
            if report.saved:
                say(NOTE + PRIVATE)
    return 0 if finished else INTERRUPTED


def run_job(job: Job, stage: Callable[[str], None], listen: Listener) -> bool:
    """True if the run finished, and False if it was stopped and saved."""
    if find_spec("torch") is None:
        raise TrainingError(NO_PYTORCH)
    data = prepare(job, stage)
    inherited = words_of(job.init) if job.init else None  # now, since --out may replace it
    stage("Starting PyTorch…")
    from nplm_tui.training import run  # PyTorch is slow to import, so refusals come first

    finished = run.train(job, data, listen)
    if finished and is_first_process() and not data.recipe.letters:
        stage(FITTING)
        add_words(job.out, data.texts, inherited)
    return finished


def _watched(job: Job, bar: Bar) -> Job:
    return replace(job, reader=replace(job.reader, progress=bar.advance))


def _counts_only(job: Job, as_json: bool) -> int:
    with progress("Counting…") as bar:
        trigram = rebuild_counts(_watched(job, bar))
    entries = len(trigram.bigrams) + len(trigram.trigrams)
    if as_json:
        print_json(
            {"path": str(counts_path(job.out)), "entries": entries, "min_count": trigram.min_count}
        )
    else:
        say(f"Wrote {entries:,} counts to {counts_path(job.out)}.")
    return 0


def _words_only(job: Job, as_json: bool) -> int:
    with progress(FITTING) as bar:
        spellings = rebuild_words(_watched(job, bar)).spellings
    path, phrases = words_path(job.out), sum(" " in each for each in spellings)
    words = len(spellings) - phrases
    if as_json:
        print_json({"path": str(path), "words": words, "phrases": phrases})
    else:
        say(f"Wrote vectors for {words:,} words and {phrases:,} phrases to {path}.")
    return 0


def _glimpse(model: LanguageModel, watched: list[str] | None) -> dict[str, Any]:
    """What the model writes, and where it puts a few words, as it stands."""
    words = model.lexicon.words
    # With none named, watch words past the very commonest, which say little.
    neighbors = {}
    usual = words if model.unit == "letter" else words[min(100, len(words) // 4) :: 25]
    for word in watched or usual[:3]:
        try:
            neighbors[word] = [each.word for each in model.neighbors(word, top=8).neighbors]
        except QueryError:
            neighbors[word] = []
    if model.is_list:
        sample = ", ".join(each.text for each in model.generate(seed=0, samples=12).samples)
    else:
        sample = model.generate(tokens=50, seed=0, preset="prose").text
    return {"sample": sample, "neighbors": neighbors}


def _show_result(report: Report, glimpse: dict[str, Any], job: Job) -> None:
    for word, near in glimpse.get("neighbors", {}).items():
        say(f"Near {word}: {', '.join(near) or 'the model does not know this word'}")
    if report.event == "stopped":
        say("Stopped and saved. The same command with --resume goes on from here.")
    if report.valid_perplexity:
        if glimpse:
            say(f"It writes: {fit(glimpse['sample'], 200).rstrip()}")
        figure = f"{report.valid_perplexity:,.1f}"
        print(visible(f"Wrote {job.out}, with a validation perplexity of {figure}."), flush=True)
        say(f"Explore it with: nplm-tui --model {shlex.quote(str(job.out))}")
