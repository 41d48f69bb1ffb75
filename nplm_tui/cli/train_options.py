"""The options of `train`, and the job that they describe."""

import argparse
from dataclasses import fields
from pathlib import Path

from nplm_tui.cli.options import add_reading, number, reader
from nplm_tui.core.trigram import MAX_ENTRIES
from nplm_tui.files.model_file import bundled_path, model_path
from nplm_tui.files.paths import user_path
from nplm_tui.training.job import Job
from nplm_tui.training.recipe import SHAPES, Recipe

SWITCH = argparse.BooleanOptionalAction


def add_training(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "files",
        nargs="+",
        type=user_path,
        metavar="FILE",
        help="text files, tables, folders, .gz or .xz; - is stdin",
    )
    add("--out", required=True, type=user_path, metavar="PATH", help="the model file to write")
    add(
        "--valid",
        type=user_path,
        metavar="FILE",
        help="validation text (default: a twentieth is held out)",
    )
    add(
        "--weight",
        dest="weights",
        action="append",
        default=[],
        type=_weighted,
        metavar="FILE=N",
        help="go through this one of the texts N times in each epoch; N may be a fraction",
    )
    add(
        "--again",
        dest="weights",
        action="append",
        type=lambda name: (user_path(name), 2),
        metavar="FILE",
        help="go through it once more; may be repeated",
    )
    add(
        "--init",
        type=_model_path,
        metavar="MODEL",
        help="go on from this model: a file, or the bundled english or names",
    )
    add("--resume", action="store_true", help="go on with the unfinished run at --out")
    add("--force", action="store_true", help="replace what is at --out")
    add("--seed", type=number(int, 0), default=argparse.SUPPRESS, metavar="N", help="default: 0")
    add(
        "--watch",
        action="append",
        metavar="WORD",
        help="report this word's neighbours at each evaluation",
    )
    length = parser.add_mutually_exclusive_group().add_argument
    length(
        "--epochs",
        type=number(float, 0, 100_000, above=True),
        metavar="N",
        help="passes over the text (default: 1.25 to 12 by its length, or fewer if it gets worse)",
    )
    length(
        "--minutes",
        type=number(float, 0, 100_000, above=True),
        metavar="N",
        help="as many steps as fit in this time; on a long text, with a shape to suit it",
    )

    add = parser.add_argument_group("shape (default: chosen from the amount of text)").add_argument
    add(
        "--shape", choices=["auto", *SHAPES], default="auto", help="paper is MLP9 of the 2003 paper"
    )
    add("--order", type=number(int, 2, 65), metavar="N", help="n: the window holds n-1 tokens")
    add(
        "--embedding", type=number(int, 1, 2048), metavar="M", help="m: the size of a word's vector"
    )
    add("--hidden", type=number(int, 0, 8192), metavar="H", help="h: hidden units; 0 for none")
    add("--direct", action=SWITCH, help="the direct path, Wx")
    add("--tied", action=SWITCH, help="use C as the output table too")
    add("--company", action=SWITCH, help="the second head, for the words found near a word")
    add("--memory", action=SWITCH, help="fading sums of the last 128 tokens, across paragraphs")

    add = parser.add_argument_group("vocabulary and counts").add_argument
    add(
        "--vocabulary",
        type=number(int, 500, 500_000),
        metavar="N",
        help="at most about this many tokens",
    )
    add(
        "--min-count",
        type=number(int, 1),
        metavar="N",
        help="for a word to have a token of its own",
    )
    add(
        "--whole-words",
        action=SWITCH,
        help="the text is already split at spaces; rare words share one token",
    )
    add(
        "--letters",
        action=SWITCH,
        help="a token for each character (default: for a list of short items, such as names)",
    )
    add(
        "--most-counts",
        type=number(int, 0),
        default=MAX_ENTRIES,
        metavar="N",
        help="prune the n-grams to this many; 0 writes none (default: %(default)s)",
    )
    add(
        "--counts-only",
        action="store_true",
        help="rebuild the counts of the model at --out, without training",
    )
    add(
        "--words-only",
        action="store_true",
        help="refit that model's vectors for words with no token, without training",
    )

    add = parser.add_argument_group(
        "learning (default: chosen from the amount of text)"
    ).add_argument
    add("--batch", type=number(int, 16, 1 << 20), metavar="N", help="examples in a step")
    add(
        "--negatives",
        type=number(int, 16, 1 << 16),
        metavar="N",
        help="tokens in the sampled softmax",
    )
    add(
        "--rate",
        type=number(float, 0, above=True),
        metavar="R",
        help="peak learning rate of the matrices",
    )
    add(
        "--table-rate",
        type=number(float, 0, above=True),
        metavar="R",
        help="the same for word vectors and biases",
    )
    add("--decay", type=number(float, 0), metavar="D", help="weight decay of the matrices")
    add("--table-decay", type=number(float, 0), metavar="D", help="the same for word vectors")
    add("--table-momentum", type=number(float, 0, 0.999), metavar="B", help="AdamW's first beta")
    add("--table-epsilon", type=number(float, 0, above=True), metavar="E", help="AdamW's epsilon")
    add("--dropout", type=number(float, 0, 0.9), metavar="P", help="on the context's vectors")
    add("--hidden-dropout", type=number(float, 0, 0.9), metavar="P", help="on the hidden layer")
    add(
        "--fragments",
        type=number(float, 0, 1),
        metavar="P",
        help="share of examples whose window is cut short",
    )
    add(
        "--stutter",
        type=number(float, 0, 1),
        metavar="P",
        help="made-up examples for each real one, which teach it not to repeat a word",
    )
    add(
        "--averaging",
        type=number(float, 0, 1),
        metavar="P",
        help="keep a running mean of the weights over about this last share of the run",
    )
    add("--freeze-hidden", action=SWITCH, help="leave the hidden layer as it is, for speed")
    add("--company-weight", type=number(float, 0), metavar="W", help="of the company head's loss")
    add(
        "--device",
        choices=["auto", "cpu", "cuda", "mps"],
        default="auto",
        help="auto is CUDA if present, else the CPU",
    )
    add(
        "--precision",
        choices=["auto", "bfloat16", "float32"],
        default="auto",
        help="auto is bfloat16 where the processor has it",
    )
    add_reading(parser)


def job(args: argparse.Namespace) -> Job:
    given = vars(args) | {"context": args.order and args.order - 1}
    return Job(
        files=args.files,
        out=args.out,
        valid=args.valid,
        weights=args.weights,
        reader=reader(args),
        shape=args.shape,
        choices={f.name: given[f.name] for f in fields(Recipe) if given.get(f.name) is not None},
        minutes=args.minutes,
        init=args.init or args.model,
        resume=args.resume,
        force=args.force,
        most_counts=args.most_counts,
        device=args.device,
        precision=args.precision,
    )


def _weighted(text: str) -> tuple[Path, float]:
    name, _, weight = text.rpartition("=")
    if not name:
        raise argparse.ArgumentTypeError(f"must be like stories.txt=3, not {text}")
    return user_path(name), number(float, 0, 1000, above=True)(weight)


def _model_path(text: str) -> Path:
    return bundled_path() if text == "bundled" else model_path(text)
