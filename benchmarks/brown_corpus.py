"""The Brown corpus as one stream of tokens, split as near to the paper's way as we can."""

import re
import tarfile
import zipfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from nplm_tui.core.arrays import Ints
from nplm_tui.core.text.tokenizer import UNKNOWN, WholeWordTokenizer

TRAIN, VALID = 800_000, 200_000  # tokens; the rest is the test text
MIN_COUNT = 4
TEXT_NAME = re.compile(r"c[a-r]\d\d")


@dataclass(frozen=True)
class Brown:
    vocabulary: int
    train: Ints
    valid: Ints
    test: Ints


def read_brown(path: Path) -> Brown:
    """From NLTK's folder, or a zip or tar archive of it."""
    texts = tagged_texts(path)
    if len(texts) != 500:
        raise SystemExit(f"{path} has {len(texts)} of the 500 files ca01 to cr09.")

    # The marks are ordinary tokens, so windows run across them, as they did in the paper.
    words: list[str] = []
    for _, text in sorted(texts.items()):
        for paragraph in re.split(r"\n\s*\n", text.strip()):
            words += [tagged.rpartition("/")[0] for tagged in paragraph.split()] + ["<paragraph>"]
        words.append("<file>")

    tokenizer = WholeWordTokenizer(
        [word for word, count in Counter(words).most_common() if count >= MIN_COUNT]
    )
    stream = np.array([tokenizer.term_ids.get(word, UNKNOWN) for word in words], np.uint16)
    return Brown(len(tokenizer), *np.split(stream, [TRAIN, TRAIN + VALID]))


def tagged_texts(path: Path) -> dict[str, str]:
    found: dict[str, bytes] = {}
    if path.is_dir():
        found = {file.name: file.read_bytes() for file in path.rglob("c*") if file.is_file()}
        for archive in path.glob("brown.*"):
            return tagged_texts(archive)
    elif zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as zipped:
            found = {Path(name).name: zipped.read(name) for name in zipped.namelist()}
    elif path.is_file() and tarfile.is_tarfile(path):
        with tarfile.open(path) as tar:
            found = {
                Path(each.name).name: file.read() for each in tar if (file := tar.extractfile(each))
            }
    return {
        name: data.decode("latin-1") for name, data in found.items() if TEXT_NAME.fullmatch(name)
    }
