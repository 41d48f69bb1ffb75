"""The envelope of every binary file: safetensors, a kind, a version and a checksum."""

import json
import os
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open

from nplm_tui.errors import FileError
from nplm_tui.files.safe_write import replacing, reporting

Tensors = dict[str, NDArray[Any]]
ENTRY = "nplm-tui"
SUFFIX = ".safetensors"
KINDS = (  # of a model's companion files
    "counts",  # the n-grams of its text
    "words",  # vectors for words that have no token
    "resume",  # its unfinished run
)


@dataclass(frozen=True)
class Format:
    kind: str
    version: int

    def write(self, path: Path, tensors: Tensors, header: Mapping[str, Any]) -> None:
        # safetensors writes wrong values for an array that is not contiguous.
        tensors = {name: np.ascontiguousarray(tensor) for name, tensor in tensors.items()}
        header = {"kind": self.kind, "format_version": self.version, **header}
        entry = json.dumps({**header, "checksum": _checksum(tensors, header)})
        with replacing(path) as file:
            file.write(safetensors.numpy.save(tensors, metadata={ENTRY: entry}))

    @contextmanager
    def read(self, path: Path) -> Iterator[tuple[Tensors, dict[str, Any]]]:
        """The file's contents. If the caller cannot make sense of them, it is damaged."""
        with reporting("read", path), path.open("rb") as raw:
            start = raw.read(9)
        if start[8:] != b"{":
            cause = "is empty" if not start else f"is not an nplm-tui {self.kind} file"
            raise FileError(f"{path} {cause}.")
        try:
            with safe_open(path, framework="numpy") as file:
                header = self._header(path, file.metadata() or {})
                tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
            if header.pop("checksum") != _checksum(tensors, header):
                raise FileError(f"{path} was altered or damaged: its checksum does not match.")
            yield tensors, header
        except SafetensorError as error:
            raise FileError(f"{path} is truncated or damaged; copy it again.") from error
        except (KeyError, TypeError, ValueError, RuntimeError, zlib.error) as error:
            raise FileError(f"{path} is damaged: its parts do not fit together.") from error

    def _header(self, path: Path, metadata: Mapping[str, str]) -> dict[str, Any]:
        if ENTRY not in metadata:
            raise FileError(
                f"{path} is another program's safetensors file, not an nplm-tui {self.kind} file."
            )
        header: dict[str, Any] = json.loads(metadata[ENTRY])
        if header["kind"] != self.kind:
            raise FileError(f"{path} is a {header['kind']} file, not a {self.kind} file.")
        if header["format_version"] > self.version:
            raise FileError(
                f"{path} has a newer format (version {header['format_version']}; this "
                f"program reads up to {self.version}). Upgrade nplm-tui."
            )
        return header


def as_tensor(data: bytes) -> NDArray[np.uint8]:
    return np.frombuffer(data, np.uint8)


def beside(model: Path, kind: str) -> Path:
    """Where a model's companion file lives: `mine.safetensors` -> `mine.counts.safetensors`.

    A link to a model has that model's companions, unless they are linked beside it too.
    """
    near, far = (
        path.parent / f"{path.name.removesuffix(SUFFIX)}.{kind}{SUFFIX}"
        for path in (model, Path(os.path.realpath(model)))
    )
    return far if os.path.islink(model) and not os.path.lexists(near) else near  # noqa: PTH114


def is_companion(path: Path) -> bool:
    return path.name.endswith(tuple(f".{kind}{SUFFIX}" for kind in KINDS))


def header_of(path: Path) -> dict[str, Any]:
    """A quick look, with nothing checked. Empty for anything that is not one of our files."""
    with suppress(OSError, SafetensorError, KeyError, TypeError, ValueError):
        if path.is_file():
            with safe_open(path, framework="numpy") as file:
                return dict(json.loads(file.metadata()[ENTRY]))
    return {}


def _checksum(tensors: Tensors, header: Mapping[str, Any]) -> int:
    checksum = zlib.crc32(json.dumps(header, sort_keys=True).encode())
    for name, tensor in sorted(tensors.items()):
        checksum = zlib.crc32(f"{name} {tensor.dtype} {tensor.shape}".encode(), checksum)
        checksum = zlib.crc32(tensor.reshape(-1).data, checksum)
    return checksum
