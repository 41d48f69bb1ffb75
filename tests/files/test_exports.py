import bz2
import gzip
import lzma
from pathlib import Path

import pytest


@pytest.mark.parametrize(("suffix", "packer"), [(".gz", gzip), (".bz2", bz2), (".XZ", lzma)])
def test_an_export_is_packed_as_its_name_says(tiny, suffix, packer):
    for format, name in [("word2vec", "v.txt"), ("projector", "v.tsv")]:
        tiny.export(format, name)
        tiny.export(format, name + suffix)
    for name in ("v.txt", "v.tsv", "v.labels.tsv"):
        assert packer.decompress(Path(name + suffix).read_bytes()) == Path(name).read_bytes()


def test_an_npz_is_not_written_under_a_packed_name(cli, tiny):
    outcome = cli("export", "--format", "npz", "--out", "w.npz.gz", "--model", tiny.path)
    assert outcome.refuses("leave .gz off") and not Path("w.npz.gz").exists()
