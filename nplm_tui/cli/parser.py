"""Every command and its options."""

import argparse
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

from nplm_tui import __version__
from nplm_tui.cli import commands, options, train
from nplm_tui.cli.generate import add_generating, generate
from nplm_tui.cli.options import Parser, add_sampling, whole_number
from nplm_tui.cli.score import add_scoring, score
from nplm_tui.core.predict.sampling import DEFAULT_PRESET, default_sampling
from nplm_tui.errors import Message, NplmError, SettingError, redirect_notes
from nplm_tui.files.exports import FORMATS
from nplm_tui.files.lesson_file import BUNDLED
from nplm_tui.files.model_file import model_path
from nplm_tui.files.paths import user_path
from nplm_tui.files.text import STDIN, Reader
from nplm_tui.language_model import load

SPELLINGS = {"neighbors": ["neighbours"]}
MODEL = "a model file, or a bundled model: english (the default) or names"
CONTEXT = "the words so far, in quotes; - reads them from standard input"


def parse(words: Sequence[str]) -> argparse.Namespace:
    """Options before a command are read as its own, so it refuses any that it would ignore."""
    parser, rest = _build_parser(), list(words)
    args = parser.parse_args(words)
    if args.command is not None:
        rest.remove(args.command)
        args = parser.parse_args([args.command, *rest])
    vars(args).update({name: _as_text(value) for name, value in vars(args).items()})
    if vars(args).get("text") == "-" and list(words[-2:]) != ["--", "-"]:
        args.text = Reader().whole(STDIN).rstrip("\n")  # as a shell's $(...) would
    return args


def _as_text(value: object) -> object:
    """Python leaves a surrogate for each byte that the locale could not read. Paths keep them."""
    if isinstance(value, list):
        return list(map(_as_text, value))
    try:
        return value.encode(errors="surrogateescape").decode() if isinstance(value, str) else value
    except UnicodeError:
        raise SettingError(f"{value} is not UTF-8 text; check your terminal's encoding.") from None


def _build_parser() -> Parser:
    parser = Parser(
        prog="nplm-tui",
        description="See a language model think. With no command, this opens the app.",
    )
    parser.add_argument("--version", action="version", version=f"nplm-tui {__version__}")
    parser.add_argument("--model", type=model_path, metavar="PATH", help=MODEL)
    parser.add_argument(
        "--lesson",
        type=user_path,
        metavar="NAME|PATH",
        help=f"open the app on a lesson: {', '.join(BUNDLED)}, or a file",
    )
    parser.add_argument("--context", metavar="TEXT", help="the text that the app opens with")
    parser.add_argument(
        "--seed", type=whole_number(), metavar="N", help="of the app's first generation"
    )
    parser.add_argument("--json", action="store_true", help="with a command: print JSON")
    add_sampling(parser, DEFAULT_PRESET)
    options.add_vectors(parser)
    parser.set_defaults(run=_open_app)
    subparsers = parser.add_subparsers(title="commands", dest="command", metavar="COMMAND")

    def command(
        name: str, run: Callable[[argparse.Namespace], int | None], summary: str, top: bool = False
    ) -> Parser:
        sub: Parser = subparsers.add_parser(
            name, aliases=SPELLINGS.get(name, ()), help=summary, description=summary
        )
        sub.set_defaults(run=run)
        sub.add_argument("--model", type=model_path, metavar="PATH", help=MODEL)
        sub.add_argument("--json", action="store_true", help="print JSON, for scripts")
        if top:
            sub.add_argument(
                "--top",
                type=whole_number(),
                default=10,
                metavar="N",
                help="how many to list (default: 10)",
            )
        return sub

    sub = command("predict", commands.predict, "the likeliest next words", top=True)
    sub.add_argument("text", metavar="TEXT", help=CONTEXT)
    sub.add_argument(
        "--word",
        action="append",
        default=[],
        metavar="W",
        help="also give this word's or phrase's probability",
    )
    add_sampling(sub)

    sub = command("generate", generate, "continue a text")
    sub.add_argument("text", nargs="?", default="", metavar="TEXT", help=CONTEXT)
    add_generating(sub)

    sub = command(
        "neighbors", commands.neighbors, "the words nearest to a word, a phrase or a sum", top=True
    )
    sub.add_argument(
        "query",
        metavar="QUERY",
        help='such as bank, "king - man + woman", "man is to king as woman is to" or "cat, dog"',
    )
    sub.add_argument("--among", metavar="WORDS", help='rank only these, such as "nurse, pilot"')
    options.add_vectors(sub)

    sub = command("similarity", commands.similarity, "the cosine between two words or phrases")
    sub.add_argument("first", metavar="WORD")
    sub.add_argument("second", metavar="OTHER")
    options.add_vectors(sub)

    sub = command("company", commands.company, "the words found around a word", top=True)
    sub.add_argument("word", metavar="WORD")
    sub.add_argument("--by-lift", action="store_true", help="sort by how much likelier than usual")

    for name, run, summary in (
        (
            "explain",
            commands.explain,
            "why a word got its score, by path and by each word before it",
        ),
        ("counts", commands.counts, "how often a context, and a word after it, were seen"),
    ):
        sub = command(name, run, summary)
        sub.add_argument("text", metavar="TEXT", help=CONTEXT)
        sub.add_argument("--word", metavar="W", help="default: the likeliest")

    add_scoring(command("score", score, "how surprising a text is, in all or word by word"))

    sub = command("export", commands.export, "write the vectors or weights for other programs")
    sub.add_argument("--format", required=True, choices=FORMATS)
    sub.add_argument("--out", required=True, type=user_path, metavar="PATH")
    sub.add_argument("--force", action="store_true", help="replace what is at --out")

    summary = "train a model on your own text"
    train.add_training(
        subparsers.add_parser("train", help=summary, description=summary, add_help=False)
    )
    command("info", commands.info, "a model's shape and size")
    return parser


def _open_app(args: argparse.Namespace) -> int | None:
    if args.json:
        raise SettingError("--json needs a command, such as predict; --help lists them.")
    if args.vectors and (args.lesson or args.context is not None):
        raise SettingError("--lesson and --context need a model, and --vectors has none.")
    lesson = None
    if args.lesson:  # first, so that a file can be checked with no terminal
        from nplm_tui.tui.shell.lessons.steps import find_lesson

        lesson = find_lesson(args.lesson)
    if not (sys.stdin and sys.stdin.isatty() and sys.stdout.isatty()):
        raise NplmError(
            'The app needs a terminal. From a script use a command, such as nplm-tui predict "the'
            ' cat is"; --help lists them.'
        )
    notes: list[Message] = []
    with redirect_notes(notes.append):  # the app would cover them
        vectors = options.vectors(args)
    with ThreadPoolExecutor() as background:  # the weights load while Textual is imported
        loading = background.submit(load, args.model)
        from nplm_tui.tui.state.state import State
        from nplm_tui.tui.terminal.launch import open_app

    model = loading.result()
    sampling = options.sampling(args, default_sampling(model.kind))
    state = State.opening(model, args.seed, args.context, sampling)
    return open_app(state.with_vectors(vectors) if vectors else state, lesson, notes)
