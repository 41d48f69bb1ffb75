"""What was asked for, and how its texts are read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from nplm_tui.core.arrays import Ints
from nplm_tui.core.text.tokenizer import Tokenizer
from nplm_tui.core.trigram import MAX_ENTRIES
from nplm_tui.files.safe_write import reporting
from nplm_tui.files.text import Reader
from nplm_tui.training.corpus import SpooledText


@dataclass(frozen=True)
class Job:
    files: Sequence[Path]
    out: Path
    valid: Path | None = None
    weights: Sequence[tuple[Path, float]] = ()  # parts of the text, and how often an epoch has each
    reader: Reader = field(default_factory=Reader)
    shape: str = "auto"
    choices: Mapping[str, Any] = field(default_factory=dict)  # fields of Recipe that the user set
    minutes: float | None = None
    init: Path | None = None
    resume: bool = False
    force: bool = False
    most_counts: int = MAX_ENTRIES  # 0 for no counts file
    device: str = "auto"
    precision: str = "auto"


def read_text(job: Job, files: Sequence[Path]) -> SpooledText:
    with reporting("write in", job.out.parent):
        return SpooledText(job.reader.documents(files), job.out.parent)


def encode_files(job: Job, files: Sequence[Path], tokenizer: Tokenizer) -> Ints:
    with reporting("write in", job.out.parent):
        return read_text(job, files).encode(tokenizer)
