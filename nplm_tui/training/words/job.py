"""Writing the words file of a model that is on disk."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path

from nplm_tui.core.words.fitted import FittedWords
from nplm_tui.errors import TrainingError
from nplm_tui.files.model_file import StoredModel, read_model
from nplm_tui.files.words_file import read_words, words_path, write_words
from nplm_tui.files.writing import check_writable, reporting
from nplm_tui.training.corpus import Text
from nplm_tui.training.job import Job, read_text
from nplm_tui.training.words.fitting import fit_words


def words_of(model: Path) -> FittedWords | None:
    return read_words(words_path(model), read_model(model)) if words_path(model).exists() else None


def add_words(out: Path, texts: Sequence[Text], inherited: FittedWords | None) -> None:
    """After a run. A little more training must not cost a model the words that it had."""
    model = read_model(out)
    still_valid = inherited if inherited and inherited.fit_in(model.network.C) else None
    if options := [each for each in (_fit(out, model, texts), still_valid) if each]:
        write_words(words_path(out), max(options, key=lambda each: len(each.spellings)), model)


def rebuild_words(job: Job) -> FittedWords:
    """Fit a text's words to the model at `job.out`, and leave the model alone."""
    model = read_model(job.out)
    check_writable(words_path(job.out), force=job.force)
    words = _fit(job.out, model, [read_text(job, job.files)])
    if words is None:
        raise TrainingError(
            "There is nothing to fit: the text is too small, or every word that it uses often"
            " has a token already."
        )
    write_words(words_path(job.out), words, model)
    return words


def _fit(out: Path, model: StoredModel, texts: Sequence[Text]) -> FittedWords | None:
    if model.tokenizer.kind == "letters":
        return None
    with reporting("write in", out.parent):
        return fit_words(chain.from_iterable(text.blocks() for text in texts), model, out.parent)
