"""A model as one file: weights, tokenizer, word counts and how it was trained."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from nplm_tui.core.arrays import Ints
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


@dataclass(frozen=True, eq=False)
class StoredModel:
    network: Network
    tokenizer: Tokenizer
    token_counts: Ints  # (V,) how often each token is in the training text
    training: Mapping[str, Any] = field(default_factory=dict)
    format_version: int = MODEL.version  # of the file that it was read from

    @property
    def is_list(self) -> bool:
        return bool(self.training.get("is_list"))

    def taught(self, network: Network) -> "StoredModel":
        """After one gradient step by hand. The validation figure no longer describes it."""
        training = {key: value for key, value in self.training.items() if key != "valid_perplexity"}
        training["taught_steps"] = training.get("taught_steps", 0) + 1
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


def write_model(path: Path, model: StoredModel) -> None:
    weights = model.network.weights
    if not all((np.abs(weight) <= np.finfo(np.float16).max).all() for weight in weights.values()):
        raise FileError(f"Cannot write {path}: the weights have diverged.")
    tensors: Tensors = {name: weight.astype(np.float16) for name, weight in weights.items()}
    tensors |= pack_tokenizer(model.tokenizer) | {"token_counts": model.token_counts}
    MODEL.write(path, tensors, {"shape": asdict(model.network.shape), "training": model.training})


def read_model(path: Path) -> StoredModel:
    with MODEL.read(path) as (tensors, header):
        shape, tokenizer = Shape(**header["shape"]), unpack_tokenizer(tensors)
        sizes = shape.tensors(len(tokenizer))
        weights = {
            name: tensors.pop(name).astype(np.float32).reshape(size) for name, size in sizes.items()
        }
        counts = tensors["token_counts"].reshape(len(tokenizer))
        return StoredModel(
            Network(shape, **weights),
            tokenizer,
            counts,
            header["training"],
            header["format_version"],
        )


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
