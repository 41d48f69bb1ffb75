import gc
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import nplm_tui

SHAPE = {"order": 4, "embedding": 16, "hidden": 24, "batch": 256, "negatives": 64}
SHAPE |= {"memory": False, "averaging": 0}


def test_python_trains_the_model_that_the_command_does(corpus, tiny, capsys):
    reports = []
    model = nplm_tui.train(corpus, out="m", epochs=4, report=reports.append, force=False, **SHAPE)
    assert Path("m").read_bytes() == tiny.path.read_bytes()
    assert reports[-1].valid_perplexity == model.info().training["valid_perplexity"]
    assert capsys.readouterr() == ("", "")


def test_with_no_file_named_nothing_is_left_behind(corpus):
    with ThreadPoolExecutor() as other_thread:
        options = SHAPE | {"epochs": 1, "direct": False, "weight": {corpus: 0.5}}
        model = other_thread.submit(nplm_tui.train, corpus, **options).result()
    assert not model.info().direct and model.counts("cat is").probability > 0
    folder = model.path.parent
    del model
    gc.collect()
    assert not folder.exists() and not list(Path().iterdir())


@pytest.mark.parametrize(
    "options",
    [{"epochs": -1}, {"hidden": 2.5}, {"epoch": 1}, {"force": "no"}, {"help": True}, {"out": 3}],
    ids=str,
)
def test_a_bad_option_is_refused(corpus, options):
    with pytest.raises(nplm_tui.NplmError):
        nplm_tui.train(corpus, **options)
