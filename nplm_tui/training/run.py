"""A training run from start to finish, and rebuilding a model's counts or fitted words alone."""

import os
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

from nplm_tui.core.text.tokenizer import UNSPACED
from nplm_tui.core.trigram import Trigram, count_trigrams
from nplm_tui.core.words.fitted import FittedWords
from nplm_tui.errors import Option, QueryError, TrainingError
from nplm_tui.files.companions import counts_path, words_path, write_counts, write_words
from nplm_tui.files.model_file import StoredModel, read_model
from nplm_tui.files.safe_write import check_writable
from nplm_tui.language_model import LanguageModel, load, unsaved_model
from nplm_tui.training.config import TrainingConfig
from nplm_tui.training.data import TrainingData, prepare, read_text
from nplm_tui.training.fine_tuning import paragraph_hashes
from nplm_tui.training.installing import require_pytorch
from nplm_tui.training.report import Listener, Report, Stage, Summary
from nplm_tui.training.word_fitting import fit_words

FITTING = Stage("Fitting vectors for rarer words…")
OPENING_WORDS, OPENING_CHARACTERS = 4, 5


def train(config: TrainingConfig, listen: Listener, *, previews: bool = False) -> LanguageModel:
    """Train a model, and write it if `config.out` is set.

    The last report has a sample and some neighbours. With `previews`, each evaluation's has too.
    A run that is stopped by a signal is saved, and then raises KeyboardInterrupt.
    """
    require_pytorch()
    data = prepare(config, listen)
    opening = _opening(data.texts[0].passage())

    def on_report(report: Report, stored: StoredModel | None) -> None:
        if stored:
            listen(Summary.of(stored.network.shape, stored.training))
        if stored and (previews or report.event == "finished"):
            model = unsaved_model(stored, data.trigram, data.seen, None)
            report = _with_preview(report, model, config.watch, opening)
        listen(report)

    listen(Stage("Starting PyTorch…"))
    from nplm_tui.training import loop  # PyTorch is slow to import, so refusals come first

    stored, words = loop.fit(config, data, on_report).rounded(), None
    is_main = os.environ.get("RANK", "0") == "0"  # under torchrun
    if is_main and not data.recipe.letters:
        listen(FITTING)
        words = _best_words(stored, data, config.scratch_folder)
    if not (config.out and is_main):
        return unsaved_model(stored, data.trigram, data.seen, words)
    if words:
        write_words(words_path(config.out), words, stored)
    return load(config.out)


def rebuild_counts(config: TrainingConfig, out: Path, listen: Listener) -> Trigram:
    """Count a text with the tokenizer of the model at `out`, and leave the model alone."""
    if not config.most_counts:
        raise TrainingError("To rebuild the counts, ", Option("most_counts"), " must be above 0.")
    model = read_model(out)
    check_writable(counts_path(out), force=config.force)
    stream = read_text(config, config.files, listen).encode(model.tokenizer)
    listen(Stage("Counting…"))
    trigram = count_trigrams(stream, len(model.tokenizer), config.most_counts)
    write_counts(counts_path(out), trigram, paragraph_hashes(stream), model)
    return trigram


def rebuild_words(config: TrainingConfig, out: Path, listen: Listener) -> FittedWords:
    """Fit a text's words to the model at `out`, and leave the model alone."""
    model = read_model(out)
    check_writable(words_path(out), force=config.force)
    text = read_text(config, config.files, listen)
    listen(FITTING)
    if not (words := fit_words(text.blocks(), model, config.scratch_folder)):
        raise TrainingError(
            "There is nothing to fit: the text is too small, or every word that it uses often"
            " has a token already."
        )
    write_words(words_path(out), words, model)
    return words


def _best_words(model: StoredModel, data: TrainingData, folder: Path | None) -> FittedWords | None:
    """Words fitted to this text, or the parent's if those are more and still fit."""
    fitted = fit_words(chain.from_iterable(text.blocks() for text in data.texts), model, folder)
    inherited = data.parent.words_for(model) if data.parent else None
    candidates = [words for words in (fitted, inherited) if words]
    return max(candidates, key=lambda words: len(words.spellings), default=None)


def _opening(passage: str) -> str:
    """A passage's first few words, for the model to go on from."""
    if UNSPACED.search(passage[:OPENING_CHARACTERS]):
        return passage[:OPENING_CHARACTERS]
    return " ".join(passage.split()[:OPENING_WORDS])


def _words_to_watch(model: LanguageModel) -> list[str]:
    """The text's distinctive words, or else its names, and words past the very commonest."""
    words, has_token = model.lexicon.words, model.lexicon.has_token
    if model.own_words:
        spellings: dict[str, str] = {}
        for word in model.own_words:  # `whale`, and not `Whale` as well
            spellings.setdefault(word.lower(), word)
        return list(spellings.values())
    if model.kind.is_letters:
        return words
    names = [word for word in words[:300] if len(word) > 3 and not has_token(word.lower())]
    return names[:2] + words[min(100, len(words) // 4) :: 25]


def _with_preview(
    report: Report, model: LanguageModel, watched: Sequence[str], opening: str
) -> Report:
    """Add what the model writes, and the neighbours of the watched words."""
    neighbors = {}
    for word in watched or _words_to_watch(model)[:3]:
        try:
            neighbors[word] = [each.word for each in model.neighbors(word, top=8).neighbors]
        except QueryError:
            neighbors[word] = []
    if model.kind.is_list:
        sample = ", ".join(each.text for each in model.generate(seed=0, samples=12).samples)
    else:
        sample = opening + model.generate(opening, tokens=50, seed=0).text
    return replace(report, sample=sample, neighbors=neighbors)
