"""What a run began from, so that the runs on one text can be found without reading it."""

import zlib
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from nplm_tui.core.network.shape import Shape
from nplm_tui.files.container import beside, header_of
from nplm_tui.files.safe_write import reporting
from nplm_tui.files.text import Reader, text_files
from nplm_tui.training.config import TrainingConfig
from nplm_tui.training.report import Summary

FINGERPRINT_BYTES = 4096  # from the start of each file


@dataclass(frozen=True)
class Origin:
    texts: int | None = None  # their fingerprint; None if it takes options to read them so
    init: str | None = None  # the path of the model that it went on from

    @classmethod
    def of(cls, config: TrainingConfig) -> "Origin":
        is_plain = not (config.valid or config.weight) and config.reader() == Reader()
        texts = fingerprint(text_files(config.files)) if is_plain else None
        return cls(texts, str(config.init.absolute()) if config.init else None)


def fingerprint(files: Iterable[Path]) -> int:
    """A checksum of each file's size and start, which is quick however long the text is."""
    checksum = 0
    for file in filter(Path.is_file, files):
        with reporting("read", file), file.open("rb") as binary:
            start = b"%d" % file.stat().st_size + binary.read(FINGERPRINT_BYTES)
        checksum = zlib.crc32(start, checksum)
    return checksum


def unfinished_run(model: Path, texts: int) -> Origin | None:
    """The origin of the unfinished run beside a model, if it began with these texts."""
    header = header_of(beside(model, "resume"))
    if "run" not in header:
        return None
    origin = header.get("origin") or {"texts": texts}  # version 1 does not say, and may resume
    return Origin(texts, origin.get("init")) if origin.get("texts") == texts else None


def runs_on(texts: int, models: Iterable[Path]) -> dict[Path, Summary]:
    """Those of some models that were trained on these texts, and not taught since."""
    runs = {}
    for path in models:
        header = header_of(path)
        with suppress(KeyError, TypeError):
            if header["training"]["text_fingerprint"] == texts:
                runs[path] = Summary.of(Shape(**header["shape"]), header["training"])
    return runs
