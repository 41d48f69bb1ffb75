"""From bytes to lines of text."""

import io
from collections.abc import Iterator
from typing import IO

from nplm_tui.errors import FileError, SettingError
from nplm_tui.files.decisions import Decisions

MOST_LINE = 100_000_000  # characters
MOST_TO_DETECT = 64_000_000  # bytes at the start of a file
LEAST_CONFIDENCE = 0.02  # chardet always guesses, and a few words of Windows-1252 score 0.03
DOCUMENTS = {
    b"%PDF-": "a PDF",
    b"PK\x03\x04": "a Word document, a spreadsheet or another zip archive",
    b"{\\rtf": "an RTF document",
}


def check_encoding(encoding: str) -> None:
    """A name, which may end in `:ignore` as in PYTHONIOENCODING."""
    try:
        "".encode(str.removesuffix(encoding, ":ignore"))
    except (LookupError, ValueError, TypeError) as error:
        raise SettingError(
            f"--encoding {encoding} is not a known encoding; try utf-8 or cp1251."
        ) from error


def decode(binary: IO[bytes], encoding: str | None, file: Decisions) -> Iterator[str]:
    start = binary.read(MOST_TO_DETECT)
    binary.seek(0)
    for signature, kind in DOCUMENTS.items():
        if start.startswith(signature):
            raise FileError(f"{file.name} is {kind}; save it as plain text first.")
    encoding, _, errors = (encoding or _detect(start, file)).partition(":")
    return _lines(io.TextIOWrapper(binary, encoding, errors or "strict"), file.name)


def _detect(data: bytes, file: Decisions) -> str:
    import chardet  # here, so that the app starts without it

    guess = chardet.detect(
        data,
        max_bytes=MOST_TO_DETECT,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        prefer_superset=False,
    )
    encoding = guess["encoding"] or "utf-8"
    if encoding.lower() in ("ascii", "utf-8", "utf-8-sig") or _is_mostly_utf8(data):
        return "UTF-8"
    if guess["confidence"] < LEAST_CONFIDENCE:
        raise FileError(
            f"{file.name} is not UTF-8, and its encoding is unclear. Save it as UTF-8."
            " (--encoding NAME reads it as it is.)"
        )
    file.add(f"it seems to be in {encoding}", "--encoding NAME sets another encoding")
    return encoding


def _is_mostly_utf8(data: bytes) -> bool:
    """One stray byte makes chardet sure of an old encoding, which would garble all the rest."""
    valid = data.decode(errors="ignore")
    stray_bytes = len(data) - len(valid.encode())
    whole_characters = len(valid) - len(data.decode("ascii", errors="ignore"))
    return stray_bytes <= whole_characters and b"\0" not in data  # which UTF-16 has


def _lines(text: io.TextIOWrapper, name: str) -> Iterator[str]:
    number = 0
    try:
        while line := text.readline(MOST_LINE + 1):
            number += 1
            if len(line) > MOST_LINE:
                raise FileError(f"{name} has a line of over {MOST_LINE:,} characters, the limit.")
            if "\0" in line:
                raise FileError(f"{name} is not text: line {number:,} has a NUL byte.")
            yield line.removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        if b"\0" in error.object:
            raise FileError(f"{name} is not text in {text.encoding}.") from error
        number += len(error.object[: error.start + 1].splitlines())
        raise FileError(
            f"{name} has a byte (0x{error.object[error.start]:02X}) that is not {text.encoding}"
            f" in line {number:,}. Retype that line. (--encoding {text.encoding}:ignore leaves"
            " such bytes out, and --encoding NAME sets another encoding.)"
        ) from error
    except UnicodeError as error:  # UTF-16 that lacks its byte-order mark
        raise FileError(f"{name} is not text in {text.encoding}.") from error
