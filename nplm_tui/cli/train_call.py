"""`nplm_tui.train`. Its options go through the command's parser, so both check them alike."""

import shutil
import weakref
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

from nplm_tui.cli import train_options
from nplm_tui.cli.options import Parser
from nplm_tui.cli.train import PRIVATE, run_job
from nplm_tui.errors import SettingError
from nplm_tui.files.decisions import log
from nplm_tui.files.paths import PathName, user_path
from nplm_tui.language_model import LanguageModel, load

LISTS = ("weight", "again")  # options that may be repeated
NOT_FOR_PYTHON = ("help", "watch", "counts_only", "words_only")


def train(
    files: Sequence[PathName],
    out: PathName | None,
    report: Callable[[Any], object] | None,
    options: Mapping[str, Any],
) -> LanguageModel:
    if out is not None:
        return _train(files, user_path(out), report, options)
    folder = mkdtemp(prefix="nplm-tui-")  # the model's companions are read on first use
    try:
        model = _train(files, Path(folder, "model.safetensors"), report, options)
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    weakref.finalize(model.tokenizer, shutil.rmtree, folder, True)  # which a taught model shares
    return model


def _train(
    files: Sequence[PathName],
    out: Path,
    report: Callable[[Any], object] | None,
    options: Mapping[str, Any],
) -> LanguageModel:
    if report is not None and not callable(report):
        raise SettingError(f"report must be a function, not {report!r}.")
    parser = Parser(prog="nplm-tui train")
    parser.set_defaults(model=None, seed=None)  # which the command has from its parent
    train_options.add_training(parser)
    words = [word for option in options.items() for word in _words(parser, *option)]
    args = parser.parse_args([f"--out={out}", *words, "--", *map(str, map(user_path, files))])
    job = train_options.job(args)

    def listen(each: object, _model: object) -> None:
        if report:
            report(each)

    if not run_job(job, log.info, listen):
        raise KeyboardInterrupt
    log.info(PRIVATE)
    return load(out)


def _words(parser: Parser, name: str, value: Any) -> Iterator[str]:
    """`memory=False` as `--no-memory`, and `weight={"a.txt": 2}` as `--weight=a.txt=2`."""
    flag = name.replace("_", "-")
    if name in NOT_FOR_PYTHON:
        raise SettingError(f"{name} is an option of the command only.")
    if name in LISTS and isinstance(value, Mapping):
        yield from (f"--{flag}={path}={weight}" for path, weight in value.items())
    elif name in LISTS and isinstance(value, list | tuple):
        yield from (f"--{flag}={each}" for each in value)
    elif isinstance(value, bool):
        if value is not parser.get_default(name):
            yield f"--{flag}" if value else f"--no-{flag}"
    elif value is not None:
        yield f"--{flag}={value}"
