"""The generate command."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from itertools import chain

from nplm_tui.cli import options
from nplm_tui.cli.options import whole_number
from nplm_tui.cli.output import print_json, say
from nplm_tui.cli.progress import progress
from nplm_tui.core.predict.generation import MAX_SAMPLES, Sample, new_seed
from nplm_tui.core.predict.sampling import DEFAULT_PRESET, default_sampling
from nplm_tui.display import visible
from nplm_tui.language_model import load

MAX_TOKENS = 1_000_000
MAX_SENTENCES = 10_000
SEEN = {True: ", seen in training", False: ", new", None: ""}


def add_generating(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--samples",
        type=whole_number(MAX_SAMPLES, minimum=1),
        default=1,
        metavar="N",
        help="write N texts at once, each with a seed of its own (default: 1)",
    )
    parser.add_argument(
        "--seed", type=whole_number(), metavar="N", help="default: a new one, which is printed"
    )
    parser.add_argument(
        "--new", action="store_true", help="for a model of a list: only lines that it has not seen"
    )
    about = "where to end (default: after a few sentences, or one line of a list)"
    add = parser.add_argument_group(about).add_argument
    add("--sentences", type=whole_number(MAX_SENTENCES), metavar="N", help="after N sentences")
    add("--tokens", type=whole_number(MAX_TOKENS), metavar="N", help="after N tokens")
    add(
        "--stop",
        type=lambda text: text.replace(r"\n", "\n"),
        action="append",
        default=[],
        metavar="TEXT",
        help=r"sooner, just before TEXT; \n is a line break",
    )
    options.add_sampling(parser, DEFAULT_PRESET)


def generate(args: Namespace) -> None:
    model, seed = load(args.model), new_seed() if args.seed is None else args.seed
    request = {name: getattr(args, name) for name in ("text", "tokens", "sentences", "stop")}
    request |= {"seed": seed, "sampling": options.sampling(args, default_sampling(model.kind))}
    is_watched = sys.stdout.isatty() and not args.json
    if is_watched and args.samples == 1 and not (model.kind.is_list or args.new):
        return _print_as_written(args.text, model.stream(**request), seed)
    with progress("Writing") as bar:
        result = model.generate(**request, samples=args.samples, new=args.new, progress=bar.advance)
    if len(result.samples) < args.samples:
        say(f"Only {len(result.samples):,} samples were new; a higher temperature gives more.")
    return print_json(result) if args.json else _print_samples(args.text, result.samples)


def _print_as_written(prompt: str, pieces: Iterator[str], seed: int) -> None:
    first = next(pieces, "")  # so that a refusal does not come after the prompt
    try:
        for piece in chain([prompt, first], pieces):
            print(visible(piece), end="", flush=True)
    finally:  # after Ctrl+C too
        print(flush=True)
        say(f"seed {seed}")


def _print_samples(prompt: str, samples: Sequence[Sample]) -> None:
    """One on each line or, if any has several lines, with a blank line between them."""
    has_several_lines = any("\n" in prompt + sample.text for sample in samples)
    for place, sample in enumerate(samples):
        if place and has_several_lines:
            print()
        print(visible(prompt + sample.text), flush=True)
        say(f"seed {sample.seed}{SEEN[sample.seen]}")
