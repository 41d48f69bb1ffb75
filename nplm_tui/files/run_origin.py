"""What an unfinished run began from, so that one can tell at once whether it will resume."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from nplm_tui.files.container import beside, header_of
from nplm_tui.files.safe_write import reporting
from nplm_tui.files.text import text_files

HEAD = 4096  # bytes of each file that are compared


@dataclass(frozen=True)
class Origin:
    texts: int | None  # their fingerprint; None if it takes options too to read them so again
    init: str | None = None  # the path of the model that it went on from


def fingerprint(paths: Sequence[Path]) -> int:
    """Of each file's size and start. The trainer goes on to check the whole text."""
    checksum = 0
    for file in filter(Path.is_file, text_files(paths)):
        with reporting("read", file), file.open("rb") as binary:
            checksum = zlib.crc32(b"%d" % file.stat().st_size + binary.read(HEAD), checksum)
    return checksum


def run_to_resume(model: Path, texts: Sequence[Path]) -> Origin | None:
    """The unfinished run beside a model, if it began with these texts."""
    header = header_of(beside(model, "resume"))
    if "run" not in header:
        return None
    own = fingerprint(texts)
    origin = header.get("origin") or {"texts": own}  # an older run does not say, and may resume
    return Origin(own, origin.get("init")) if origin.get("texts") == own else None
