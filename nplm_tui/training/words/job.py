"""Writing the words file of a model that is on disk."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

from nplm_tui.core.words.fitted import FittedWords, landmarks_of
from nplm_tui.errors import TrainingError
from nplm_tui.files.model_file import StoredModel, read_model
from nplm_tui.files.safe_write import check_writable, reporting
from nplm_tui.files.words_file import read_words, words_path, write_words
from nplm_tui.training.corpus import SpooledText
from nplm_tui.training.job import Job, read_text
from nplm_tui.training.words.fitting import fit_words


@dataclass(frozen=True)
class Inherited:
    """The words of the model that a run starts from."""

    words: FittedWords
    vocabulary: int  # that model's

    def for_model(self, model: StoredModel) -> FittedWords | None:
        """Those that have no token now, unless the table has moved too far from them."""
        C = model.network.C
        if not self.words.fit_in(C[: self.vocabulary]):
            return None
        words = self.words.without(map(model.tokenizer.label, range(self.vocabulary, len(C))))
        if len(C) > self.vocabulary:
            words = replace(words, landmarks=landmarks_of(C))
        return words if words.spellings else None


def words_of(path: Path) -> Inherited | None:
    if not words_path(path).exists():
        return None
    model = read_model(path)
    words = read_words(words_path(path), model)
    return Inherited(words, len(model.tokenizer)) if words else None


def add_words(out: Path, texts: Sequence[SpooledText], inherited: Inherited | None) -> None:
    """After a run. A little more training must not cost a model the words that it had."""
    model = read_model(out)
    still_valid = inherited and inherited.for_model(model)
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


def _fit(out: Path, model: StoredModel, texts: Sequence[SpooledText]) -> FittedWords | None:
    if model.tokenizer.kind == "letters":
        return None
    with reporting("write in", out.parent):
        return fit_words(chain.from_iterable(text.blocks() for text in texts), model, out.parent)
