"""A model's vectors, weights and training curve, in formats that other programs read."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, Any

import numpy as np

from nplm_tui.core.arrays import Floats
from nplm_tui.core.network.inputs import fading
from nplm_tui.core.network.model import Network
from nplm_tui.core.text.lexicon import Lexicon
from nplm_tui.core.text.tokenizer import Tokenizer
from nplm_tui.core.words.vectors import WordSpace
from nplm_tui.errors import FileError, MissingPartError, SettingError
from nplm_tui.files.decoding import packer_of
from nplm_tui.files.model_file import Evaluation, StoredModel
from nplm_tui.files.safe_write import check_writable, replacing

FORMATS = ("word2vec", "projector", "npz", "history")

Create = Callable[[Path], AbstractContextManager[IO[bytes]]]  # opens a file to write


@dataclass(frozen=True)
class Export:
    path: str
    words: int  # how many rows were written
    labels: str | None = None  # the Embedding Projector's second file


def export(model: StoredModel, format: str, path: Path, *, force: bool, private: bool) -> Export:
    if format not in FORMATS:
        raise SettingError(f"format must be one of {', '.join(FORMATS)}, not {format}.")
    create = partial(_create, force=force, private=private)
    if format == "history":
        return _write_history(path, model.history, create)
    if format == "npz":
        return _write_npz(path, model.network, model.tokenizer, create)
    lexicon = Lexicon(model.tokenizer, model.token_counts)
    vectors = WordSpace(model.network, lexicon)[lexicon.tokens]
    write = _write_word2vec if format == "word2vec" else _write_projector
    return write(path, lexicon.words, vectors, create)


def _write_word2vec(path: Path, words: Sequence[str], vectors: Floats, create: Create) -> Export:
    with create(path) as file:
        file.write(f"{len(words)} {vectors.shape[1]}\n".encode())
        for word, vector in zip(words, vectors, strict=True):
            file.write(f"{word} {_numbers(vector, ' ')}\n".encode())
    return Export(str(path), len(words))


def _write_projector(path: Path, words: Sequence[str], vectors: Floats, create: Create) -> Export:
    """Whole words start with a letter, so no spreadsheet takes a label for a formula."""
    packing = path.suffix if packer_of(path) else ""
    labels = path.parent / f"{Path(path.name.removesuffix(packing)).stem}.labels.tsv{packing}"
    with create(path) as vector_file, create(labels) as label_file:
        vector_file.writelines(f"{_numbers(vector, chr(9))}\n".encode() for vector in vectors)
        label_file.writelines(f"{word}\n".encode() for word in words)
    return Export(str(path), len(words), str(labels))


def _write_npz(path: Path, network: Network, tokenizer: Tokenizer, create: Create) -> Export:
    """The paper's matrices, with U and W multiplied out, and a label for each row."""
    if packer_of(path):
        raise FileError(f"An npz is a zip archive already; leave {path.suffix} off its name.")
    tokens = np.array(_distinct_labels(tokenizer))
    arrays: dict[str, Any] = {"C": network.C, "d": network.d, "U": network.U(), "b": network.b}
    window = network.shape.context * network.shape.embedding  # the memory's columns come after
    for name, matrix in (("H", network.H), ("W", network.W())):
        arrays[name] = matrix[:, :window]
        if network.shape.memory:
            arrays[f"{name}_memory"] = matrix[:, window:]
    if network.shape.memory:
        arrays["memory_weights"] = fading(1)[0, :, ::-1]  # (sums, age)
    with create(path) as file:
        np.savez(file, **arrays, tokens=tokens, format_version=2)
    return Export(str(path), len(tokens))


def _write_history(path: Path, history: Sequence[Evaluation], create: Create) -> Export:
    """CSV, with a row for each evaluation."""
    if not history:
        raise MissingPartError("This model has no history: its training curve was not kept.")
    with create(path) as file:
        file.write(b"step,loss,valid_perplexity\n")
        for row in history:
            file.write(f"{row.step},{row.loss},{row.valid_perplexity}\n".encode())
    return Export(str(path), len(history))


@contextmanager
def _create(path: Path, force: bool, private: bool) -> Iterator[IO[bytes]]:
    """A file that takes the place of `path`, packed if its name says so."""
    check_writable(path, force=force)
    packer = packer_of(path)
    with (
        replacing(path, private=private) as file,
        packer.open(file, "wb") if packer else nullcontext(file) as packed,
    ):
        yield packed


def _distinct_labels(tokenizer: Tokenizer) -> list[str]:
    """Pieces that read alike, such as the bytes of letters, are told apart by their row.

    A whole word keeps its plain label, and otherwise the first of the pieces does.
    """
    labels = [tokenizer.label(token) for token in range(len(tokenizer))]
    taken = set(tokenizer.terms)
    for token, label in enumerate(labels[: tokenizer.pieces.stop]):
        labels[token] = f"{label} #{token}" if label in taken or not label.isprintable() else label
        taken.add(label)
    return labels


def _numbers(vector: Floats, separator: str) -> str:
    return separator.join([f"{value:.9g}" for value in vector.tolist()])  # exact for float32
