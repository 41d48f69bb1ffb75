"""Whatever Python passes, the answer is a result or an NplmError."""

import inspect
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pytest

import nplm_tui
from nplm_tui import LanguageModel, NplmError

METHODS = [name for name, each in vars(LanguageModel).items() if inspect.isfunction(each)]
GOOD = {"format": "npz", "sentence": "The ___ is"}
ODD = [None, -1, 2.5, float("nan"), b"cat", "", "\ud800", ["cat", 3], {}, object()]


@pytest.mark.parametrize("name", [name for name in METHODS if not name.startswith("_")])
def test_no_value_gets_a_raw_error(tiny, name, caplog):
    caplog.set_level("ERROR", "nplm_tui")  # pytest-xdist cannot report a note with a lone surrogate
    method = getattr(tiny, name)
    parameters = inspect.signature(method).parameters
    files = ["cat"] if "files" in parameters else []
    Path("cat").write_text("The cat")
    good = {
        key: GOOD.get(key, "cat")
        for key, each in parameters.items()
        if each.default is each.empty and each.kind is each.POSITIONAL_OR_KEYWORD
    }
    for key in [*parameters.keys() - {"files"}, "colour"]:
        for value in ODD:
            try:
                result = method(*files, **good | {key: value})
                if isinstance(result, Iterator):
                    next(result, None)
            except NplmError:
                pass
            except Exception as error:
                pytest.fail(f"{name}({key}={value!r}) raised {error!r}")


@pytest.mark.parametrize(
    ("call", "named"),
    [
        (lambda model: model.score("a.txt", paragraphs="block"), "paragraphs must be 'auto' or"),
        (lambda model: model.score(["a line"]), "files must be a string or a path"),
        (lambda model: model.explain("The", -1), "word must be"),
        (lambda model: model.teach("The", len(model.tokenizer)), "Token ids end at"),
        (lambda model: model.predict("The", top=2.5), "top must be a whole number"),
        (lambda model: model.predict("The", words=[3]), "each item is a string"),
        (lambda model: model.predict(None), "text must be a string"),
        (lambda model: model.predict("The", temp=1), "temp is not a setting"),
        (lambda model: model.save("copy", force="no"), "True or False"),
        (lambda model: nplm_tui.load(3), "not the name of a file"),
    ],
)
def test_a_bad_value_is_refused_by_name(tiny, call, named):
    with pytest.raises(NplmError, match=named):
        call(tiny)


def test_numpy_values_are_as_good_as_pythons(tiny):
    assert tiny.predict("The", np.int64(3), np.array(["cat"])) == tiny.predict("The", 3, ["cat"])
