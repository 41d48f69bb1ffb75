"""A model as one file: weights, tokenizer, word counts and how it was trained."""

import zlib
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from nplm_tui.core.arrays import Ints, zeros_in_one_block
from nplm_tui.core.kind import ModelKind
from nplm_tui.core.network.model import Network
from nplm_tui.core.network.shape import Shape
from nplm_tui.core.text.pieces import PieceTokenizer
from nplm_tui.core.text.tokenizer import LetterTokenizer, Tokenizer, WholeWordTokenizer
from nplm_tui.errors import FileError
from nplm_tui.files.container import Format, Tensors, as_tensor, is_companion
from nplm_tui.files.paths import PathName, user_path
from nplm_tui.files.safe_write import reporting

MODEL = Format("model", version=2)  # version 1 has no memory, and no joiners
BUNDLED = ("english", "names")


@dataclass(frozen=True)
class Evaluation:
    """One point of a training run's curve."""

    step: int
    loss: float  # the mean since the point before, in nats
    valid_perplexity: float


@dataclass(frozen=True, eq=False)
class StoredModel:
    network: Network
    tokenizer: Tokenizer
    token_counts: Ints  # (V,) how often each token is in the training text
    training: Mapping[str, Any] = field(default_factory=dict)
    format_version: int = MODEL.version  # of the file that it was read from

    @property
    def kind(self) -> ModelKind:
        return ModelKind(
            is_letters=self.tokenizer.kind == "letters",
            is_list=bool(self.training.get("is_list")),
            follows_counts=bool(self.training.get("attested")),
            has_voice=bool(self.training.get("voice")),
        )

    @property
    def history(self) -> list[Evaluation]:
        return [Evaluation(**row) for row in self.training.get("history", [])]

    def rounded(self) -> "StoredModel":
        """With its weights rounded to float16, as training stores them."""
        weights = {
            name: weight.astype(np.float16).astype(np.float32)
            for name, weight in self.network.weights.items()
        }
        return replace(self, network=Network(self.network.shape, **weights))

    def taught(self, network: Network, steps: int = 1) -> "StoredModel":
        """After a step by hand, or one taken back. The validation figure no longer holds."""
        training = {key: value for key, value in self.training.items() if key != "valid_perplexity"}
        training["taught_steps"] = training.get("taught_steps", 0) + steps
        return replace(self, network=network, training=training)


def model_path(name: PathName) -> Path:
    """A file or, where there is no file of that name, one of the BUNDLED models."""
    return bundled_path(name) if name in BUNDLED and not Path(name).is_file() else user_path(name)


def bundled_path(name: PathName = BUNDLED[0]) -> Path:
    """A wheel has the checkpoints inside the package, and a checkout has them beside it."""
    package = Path(__file__).resolve().parents[1]
    root = package if (package / "checkpoints").is_dir() else package.parent
    return root / "checkpoints" / f"{name}.safetensors"


def models_in(folder: Path) -> list[Path]:
    """The files of a folder that are named like models, without their companions."""
    with reporting("read", folder):
        found = sorted(folder.glob("*.safetensors"))
    return [path for path in found if not is_companion(path)]


def write_model(path: Path, model: StoredModel, *, exact: bool = False) -> None:
    """Write the weights as float16 or, if `exact`, as float32 wherever that would round them.

    Rounding costs a trained model nothing, but most of a step of teaching is smaller than it.
    """
    tensors: Tensors = {}
    for name, weight in model.network.weights.items():
        if not (np.abs(weight) <= np.finfo(np.float16).max).all():
            raise FileError(f"Cannot write {path}: the weights have diverged.")
        half = weight.astype(np.float16)
        tensors[name] = weight if exact and not np.array_equal(half, weight) else half
    tensors |= pack_tokenizer(model.tokenizer) | {"token_counts": model.token_counts}
    MODEL.write(path, tensors, {"shape": asdict(model.network.shape), "training": model.training})


def read_model(path: Path) -> StoredModel:
    with MODEL.read(path) as (tensors, header):
        shape, tokenizer = Shape(**header["shape"]), unpack_tokenizer(tensors)
        sizes = shape.tensors(len(tokenizer))
        stored = {name: tensors[name].reshape(size) for name, size in sizes.items()}
        weights = zeros_in_one_block(sizes, np.float32)
        for name, weight in weights.items():
            weight[...] = stored[name]
        counts = tensors["token_counts"].reshape(len(tokenizer))
        return StoredModel(
            Network(shape, **weights),
            tokenizer,
            counts,
            header["training"],
            header["format_version"],
        )


def stamp(model: StoredModel) -> dict[str, int]:
    """What a companion's header says of its model.

    Each save of a run, and a model taught since, has the same tokens counted in the same text.
    """
    text = zlib.crc32(np.ascontiguousarray(model.token_counts, "<i8").data)
    return {"tokenizer": model.tokenizer.fingerprint, "token_counts": text}


def belongs(header: Mapping[str, Any], model: StoredModel) -> bool:
    """Is this the header of a companion of the model? Version 1 counts name only a tokenizer."""
    return "tokenizer" in header and all(header.get(k, v) == v for k, v in stamp(model).items())


def pack_tokenizer(tokenizer: Tokenizer) -> Tensors:
    return {name: as_tensor(part) for name, part in tokenizer.parts().items()}


def unpack_tokenizer(tensors: Tensors) -> Tokenizer:
    def part(name: str) -> bytes:
        return tensors[name].tobytes() if name in tensors else b""

    terms, reads_joiners = tensors["terms"].tobytes().decode(), any(part("reads_joiners"))
    if part("letters"):
        return LetterTokenizer(terms.split("\n"))
    if sentencepiece := part("sentencepiece"):
        return PieceTokenizer(terms.split(), sentencepiece, part("rare_words"), reads_joiners)
    return WholeWordTokenizer(terms.split(), reads_joiners)
