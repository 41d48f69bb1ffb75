"""What a user can ask of a training run: from the command, from Python or in the app."""
# ruff: noqa: RUF009 (`option` returns a dataclass field)

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from numbers import Integral, Real
from pathlib import Path
from typing import Any, Self

from nplm_tui.core.trigram import MAX_ENTRIES
from nplm_tui.errors import Option, SettingError
from nplm_tui.files.model_file import model_path
from nplm_tui.files.paths import user_path
from nplm_tui.files.text import Documents, Layout, Reader
from nplm_tui.training.recipe import SHAPES, Recipe

# The headings under which the options are listed.
COMMON = "the options that most people need"
SHAPE = "shape (default: chosen from the amount of text)"
TOKENS = "vocabulary and counts"
LEARNING = "learning (default: chosen from the amount of text)"
HARDWARE = "hardware"


@dataclass(frozen=True)
class Range:
    """The numbers that an option takes."""

    type: type[int] | type[float]
    min: float = 0
    max: float = math.inf
    above: bool = False  # is `min` itself left out?

    def __str__(self) -> str:
        noun = "a whole number" if self.type is int else "a number"
        if self.max == math.inf:
            return f"{noun} above {self.min:,}" if self.above else f"{noun} of {self.min:,} or more"
        if self.above:
            return f"{noun} above {self.min:,}, up to {self.max:,}"
        return f"{noun} from {self.min:,} to {self.max:,}"

    def check(self, name: str, value: Any) -> Any:
        """Return the value as a plain number. It may be text, as a person typed it."""
        wanted: Any = Integral if self.type is int else Real
        try:
            if isinstance(value, wanted | str) and not isinstance(value, bool):
                number = self.type(value)
                is_over_min = number > self.min if self.above else number >= self.min
                if is_over_min and number <= self.max and math.isfinite(number):
                    return number
        except (ValueError, OverflowError):
            pass
        raise SettingError(Option(name), f" must be {self}, not {value}.")


# What an option takes: numbers, one of some names, a switch, a path, or a list.
Values = Range | tuple[str, ...] | type[bool] | type[Path] | type[list[Any]]
POSITIVE, SHARE = Range(float, above=True), Range(float, 0, 1)
LENGTH, WEIGHT = Range(float, 0, 100_000, above=True), Range(float, 0, 1000, above=True)


def option(group: str, values: Values, help: str, default: Any = None, metavar: str = "") -> Any:
    metadata = {"group": group, "values": values, "help": help, "metavar": metavar}
    return field(default=default, metadata=metadata)


@dataclass(frozen=True)
class TrainingConfig:
    """An option that is None is left to the trainer: see `recipe.py`."""

    files: tuple[Path, ...]

    out: Path | None = option(COMMON, Path, "the model file to write", metavar="PATH")
    init: Path | None = option(
        COMMON, Path, "go on from this model: english, names or a file", metavar="MODEL"
    )
    epochs: float | None = option(COMMON, LENGTH, "passes over the text (default: to suit it)")
    minutes: float | None = option(COMMON, LENGTH, "or as many steps as fit in this time")
    resume: bool = option(COMMON, bool, "go on with the model's unfinished run", False)
    force: bool = option(COMMON, bool, "replace the model file if it exists", False)
    shape: str = option(
        COMMON, ("auto", *SHAPES), "the network's size; paper is MLP9 of the 2003 paper", "auto"
    )
    valid: Path | None = option(
        COMMON, Path, "validation text (default: a twentieth is held out)", metavar="FILE"
    )
    watch: tuple[str, ...] = option(COMMON, list, "report this word's neighbours", (), "WORD")
    seed: int | None = option(COMMON, Range(int), "for the random numbers (default: 0)")

    order: int | None = option(SHAPE, Range(int, 2, 65), "n: the context window holds n-1 tokens")
    embedding: int | None = option(SHAPE, Range(int, 1, 2048), "m: the size of a token's vector")
    hidden: int | None = option(SHAPE, Range(int, 0, 8192), "h: hidden units; 0 for none")
    direct: bool | None = option(SHAPE, bool, "the direct path, Wx")
    tied: bool | None = option(SHAPE, bool, "use C as the output table too")
    company: bool | None = option(SHAPE, bool, "a skip-gram head, for the words near a word")
    memory: bool | None = option(SHAPE, bool, "fading sums of the last 128 tokens")

    vocabulary: int | None = option(TOKENS, Range(int, 500, 500_000), "about this many at most")
    min_count: int | None = option(TOKENS, Range(int, 1), "uses that earn a word its own token")
    whole_words: bool | None = option(
        TOKENS, bool, "the text is already split at spaces; rare words share one token"
    )
    letters: bool | None = option(
        TOKENS, bool, "a token for each character (default: for a list, or Chinese)"
    )
    most_counts: int = option(
        TOKENS, Range(int), f"keep this many n-grams (default: {MAX_ENTRIES:,})", MAX_ENTRIES
    )

    weight: tuple[tuple[Path, float], ...] = option(
        LEARNING, list, "go through this text N times an epoch; N may be a fraction", (), "FILE=N"
    )
    batch: int | None = option(LEARNING, Range(int, 16, 1 << 20), "examples in a step")
    negatives: int | None = option(LEARNING, Range(int, 16, 1 << 16), "in the sampled softmax")
    rate: float | None = option(LEARNING, POSITIVE, "peak learning rate of the matrices")
    table_rate: float | None = option(LEARNING, POSITIVE, "the same for word vectors and biases")
    decay: float | None = option(LEARNING, Range(float), "weight decay of the matrices")
    table_decay: float | None = option(LEARNING, Range(float), "the same for word vectors")
    table_momentum: float | None = option(LEARNING, Range(float, 0, 0.999), "AdamW's first beta")
    table_epsilon: float | None = option(LEARNING, POSITIVE, "AdamW's epsilon")
    dropout: float | None = option(LEARNING, Range(float, 0, 0.9), "on the context's vectors")
    hidden_dropout: float | None = option(LEARNING, Range(float, 0, 0.9), "on the hidden layer")
    fragments: float | None = option(LEARNING, SHARE, "share of examples with a shortened window")
    stutter: float | None = option(
        LEARNING, SHARE, "made-up examples for each real one, which teach it not to repeat a word"
    )
    averaging: float | None = option(
        LEARNING, SHARE, "keep the mean of the weights over about this last share of the run"
    )
    freeze_hidden: bool | None = option(LEARNING, bool, "leave the hidden layer as it is")
    company_weight: float | None = option(LEARNING, Range(float), "of the skip-gram head's loss")

    device: str = option(
        HARDWARE, ("auto", "cpu", "cuda", "mps"), "auto is CUDA if present, else the CPU", "auto"
    )
    precision: str = option(
        HARDWARE, ("auto", "bfloat16", "float32"), "auto is bfloat16 where it is fast", "auto"
    )

    # How the files are read. `score` has these too, and the reader checks them.
    encoding: str | None = None
    paragraphs: Layout = "auto"
    documents: Documents = "files"
    column: str | None = None
    header: bool | None = None
    trim: bool = True

    @classmethod
    def parse(cls, **options: Any) -> Self:
        """Check and convert options as a user gave them. None stands for the default."""
        if unknown := options.keys() - {each.name for each in fields(cls)}:
            raise SettingError(f"{min(unknown)} is not an option of training.")
        config = cls(**{k: _parse(k, v) for k, v in options.items() if v is not None})
        if not config.files:
            raise SettingError("Name at least one text to train on.")
        if config.epochs and config.minutes:
            raise SettingError("Give ", Option("epochs"), " or ", Option("minutes"), ", not both.")
        if config.resume and not config.out:
            raise SettingError(Option("resume", True), " needs ", Option("out"), " as well.")
        config.reader()
        return config

    def reader(self) -> Reader:
        return Reader(
            self.encoding, self.paragraphs, self.documents, self.column, self.header, self.trim
        )

    @property
    def overrides(self) -> dict[str, Any]:
        """The fields of `Recipe` that the user has set."""
        given = vars(self) | {"context": self.order and self.order - 1}
        names = (each.name for each in fields(Recipe))
        return {name: given[name] for name in names if given.get(name) is not None}

    @property
    def scratch_folder(self) -> Path | None:
        """Where the nameless working files go. None is the system's temporary folder."""
        return self.out.parent if self.out else None


OPTIONS = {each.name: each.metadata for each in fields(TrainingConfig) if each.metadata}


def _parse(name: str, value: Any) -> Any:
    values = OPTIONS[name]["values"] if name in OPTIONS else None
    match name:
        case "files":
            return tuple(map(user_path, value))
        case "init":
            return model_path(value)
        case "column":
            return str(value) if isinstance(value, int) else value
        case "watch":
            return tuple(map(str, _as_list(value)))
        case "weight":
            return _parse_weights(value)
    if isinstance(values, Range):
        return values.check(name, value)
    if isinstance(values, tuple) and value not in values:
        raise SettingError(Option(name), f" must be one of {', '.join(values)}, not {value}.")
    if values is bool and not isinstance(value, bool):
        raise SettingError(Option(name), f" must be True or False, not {value!r}.")
    return user_path(value) if values is Path else value


def _parse_weights(value: Any) -> tuple[tuple[Path, float], ...]:
    """From `{"a.txt": 2}`, or from `["a.txt=2"]`."""
    if isinstance(value, Mapping):
        pairs = list(value.items())
    else:
        pairs = [str(each).rpartition("=")[::2] for each in _as_list(value)]
    for name, weight in pairs:
        if not name:
            raise SettingError(Option("weight"), f" must be like stories.txt=3, not {weight}.")
    return tuple((user_path(name), WEIGHT.check("weight", weight)) for name, weight in pairs)


def _as_list(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]
