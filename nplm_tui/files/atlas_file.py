"""A finished atlas, stored beside its model so that it opens at once."""

import zlib
from pathlib import Path

import numpy as np

from nplm_tui.core.arrays import Floats
from nplm_tui.core.words.atlas import Atlas
from nplm_tui.core.words.neighbors import WordVectors
from nplm_tui.files.container import Format, Tensors, beside

ATLAS = Format("atlas", version=1)
FINGERPRINT_ROWS = 32  # words whose cosines with each other identify the vectors
MAX_DRIFT = 0.05  # of those cosines, which teaching moves a little


def atlas_path(model: Path) -> Path:
    return beside(model, "atlas")


def write_atlas(path: Path, atlas: Atlas, vectors: WordVectors) -> None:
    tensors: Tensors = {
        "rows": np.array([vectors.rows[word] for word in atlas.words], np.int32),
        "points": atlas.points,
        "regions": atlas.regions.astype(np.uint8),
        "colors": atlas.colors.astype(np.uint8),
        "fingerprint": _fingerprint(vectors),
    }
    ATLAS.write(path, tensors, {"words": _checksum(vectors)})


def read_atlas(path: Path, vectors: WordVectors) -> Atlas | None:
    """Return None if there is no such file, or it was made from other vectors."""
    if not path.exists():
        return None
    with ATLAS.read(path) as (tensors, header):
        if header["words"] != _checksum(vectors):
            return None
        if not np.allclose(tensors["fingerprint"], _fingerprint(vectors), atol=MAX_DRIFT):
            return None
        words = [vectors.words[row] for row in tensors["rows"].tolist()]
        return Atlas(words, tensors["points"], tensors["regions"], tensors["colors"])


def _checksum(vectors: WordVectors) -> int:
    return zlib.crc32("\n".join(vectors.words).encode())


def _fingerprint(vectors: WordVectors) -> Floats:
    """Cosines and not vectors, since the axes may point either way on another machine."""
    sample = vectors.table[:: len(vectors.words) // FINGERPRINT_ROWS + 1]
    return sample @ sample.T
