import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy
from hypothesis import given
from hypothesis import strategies as st

import nplm_tui
from nplm_tui.core.text.tokenizer import WholeWordTokenizer
from nplm_tui.errors import FileError
from nplm_tui.files.companions import counts_path
from nplm_tui.files.model_file import MODEL, StoredModel, read_model, write_model
from tests.support import SHAPES, needs_modes, random_network

BAD = Path("bad.safetensors")


@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_every_shape_is_stored_whole(shape):
    network = random_network(shape)
    network = replace(network, C=np.asfortranarray(network.C))
    write_model(
        Path("model"), StoredModel(network, WholeWordTokenizer(list("abcdefghé")), np.arange(12))
    )
    stored = read_model(Path("model"))
    assert stored.network.shape == shape and stored.tokenizer.terms[-1] == "é"
    for name, weight in network.weights.items():
        assert np.array_equal(stored.network.weights[name], weight.astype(np.float16))


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda data: data[: len(data) // 2], "truncated"),
        (lambda data: data[:-1] + bytes([data[-1] ^ 1]), "altered"),
        (lambda data: data.replace(b'\\"seed\\": 0', b'\\"seed\\": 1'), "altered"),
        (lambda data: data.replace(b'version\\": 2', b'version\\": 3'), "newer format"),
        (lambda _: safetensors.numpy.save({"weight": np.ones(3)}), "another program"),
        (lambda _: b"Just some text, not a model.", "not an nplm-tui model"),
        (lambda _: b"", "empty"),
    ],
)
def test_a_damaged_model_gets_one_line_that_says_how(tiny, cli, damage, cause):
    BAD.write_bytes(damage(tiny.path.read_bytes()))
    assert cli("info", "--model", BAD).refuses(BAD, cause)


def test_the_wrong_file_or_none(tiny, cli):
    assert cli("info", "--model", counts_path(tiny.path)).refuses("is a counts file")
    assert cli("info", "--model", "absent").refuses("absent", "No such file")
    MODEL.write(BAD, {"C": np.ones(3)}, {})
    assert cli("info", "--model", BAD).refuses("do not fit")


@given(st.integers(0, 3000) | st.integers(0, 10**6), st.integers(1, 255))
def test_a_changed_byte_is_noticed_or_changes_nothing(tiny, position, flip):
    data = bytearray(tiny.path.read_bytes())
    data[position % len(data)] ^= flip
    path = Path("flipped")
    path.write_bytes(data)
    try:
        model = nplm_tui.load(path)
    except FileError:
        return
    assert model.predict("The cat") == tiny.predict("The cat")


def test_another_models_counts_are_refused(tiny, english, cli):
    shutil.copy(tiny.path, BAD)
    shutil.copy(counts_path(english.path), counts_path(BAD))
    assert cli("counts", "cat", "--model", BAD).refuses("another model")


def test_a_failed_write_leaves_the_old_file_and_no_litter(tiny, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    BAD.write_bytes(b"precious")
    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(FileError, match="No space left"):
        tiny.save(BAD, force=True)
    assert BAD.read_bytes() == b"precious" and list(Path().iterdir()) == [BAD]


@needs_modes
def test_a_private_file_stays_private_when_it_is_replaced(tiny):
    BAD.touch(0o600)
    tiny.save(BAD, force=True)
    assert BAD.stat().st_mode & 0o777 == 0o600
