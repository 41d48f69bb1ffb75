"""A job's texts, made ready to train on. Nothing here needs PyTorch."""

import math
import zlib
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from nplm_tui.core.arrays import Ints
from nplm_tui.core.network.model import Network
from nplm_tui.core.text.stream import without_document_ends
from nplm_tui.core.text.tokenizer import Tokenizer
from nplm_tui.core.trigram import SLICE, Trigram, count_tokens, count_trigrams
from nplm_tui.errors import TrainingError
from nplm_tui.files.counts_file import read_seen
from nplm_tui.files.decisions import NOTE, log
from nplm_tui.files.model_file import StoredModel, read_model
from nplm_tui.files.safe_write import reporting
from nplm_tui.files.words_file import read_words, words_path
from nplm_tui.training.corpus import SpooledText, hold_out, is_list, on_disk
from nplm_tui.training.counting import count_after, paragraph_hashes
from nplm_tui.training.earlier_work import saved_run, settled_choices
from nplm_tui.training.job import Job, encode_files, read_text
from nplm_tui.training.new_words import with_frequent_terms, with_new_rows
from nplm_tui.training.progress_file import SavedRun
from nplm_tui.training.recipe import (
    MOST_PARAMETERS,
    Recipe,
    brief_recipe,
    choose_recipe,
    choose_vocabulary,
)
from nplm_tui.training.vocabulary import fit_letters, fit_tokenizer, fit_whole_words
from nplm_tui.training.weighting import WeightedFiles, mix, weigh

FEWEST_TOKENS = 200

Say = Callable[[str], None]


@dataclass(frozen=True, eq=False)
class TrainingData:
    """All that a run needs from the disk."""

    recipe: Recipe
    brief: Recipe | None  # to use instead, if --minutes leaves little time
    tokenizer: Tokenizer
    texts: list[SpooledText]
    train: Ints
    valid: Ints
    token_counts: Ints
    trigram: Trigram | None
    seen: Ints  # hashes of the paragraphs that the model will have read
    start: Network | None  # from --init
    progress: SavedRun | None  # from --resume

    @property
    def checksum(self) -> int:
        """Of the text as the network reads it: only a memory notices where documents end."""
        checksum = 0
        for stream in (self.train, self.valid):
            for part in np.array_split(stream, len(stream) // SLICE + 1):
                read = part if self.recipe.memory else without_document_ends(part)
                checksum = zlib.crc32(read.data, checksum)
        return checksum


def prepare(job: Job, say: Say) -> TrainingData:
    sources = weigh(job.files, job.weights)
    progress = saved_run(job)
    parent = read_model(job.init) if job.init and not progress else None
    choices = settled_choices(job, parent, progress)

    say("Reading the text…")
    folder = job.out.parent
    with reporting("write in", folder):
        texts = {source: read_text(job, source.files) for source in sources}
        choices.setdefault("is_list", is_list(texts.values()))
        tokenizer = progress.tokenizer if progress else _tokenizer(job, texts, choices, parent, say)
        streams = [text.encode(tokenizer) for text in texts.values()]
        tokenizer.clear_cache()
        stream = streams[0] if len(streams) == 1 else on_disk(streams, folder)
        if job.valid:
            kept, valid = streams, encode_files(job, [job.valid], tokenizer)
        else:
            parts = [hold_out(each, folder) for each in streams]
            kept, valid = [each for each, _ in parts], np.concatenate([each for _, each in parts])
        if len(stream) < FEWEST_TOKENS or not len(valid):
            raise _too_little(texts.values(), tokenizer)
        train = on_disk(mix(sources, kept), folder) if job.weights else kept[0]

    tokens = sum(map(len, kept))
    recipe = choose_recipe(tokens, job.shape, choices, further=parent is not None)
    _check_size(recipe, len(tokenizer))

    say(f"Counting the n-grams of {len(stream):,} tokens…")
    if job.init and parent:
        again = _as_read_by(parent, tokenizer, texts.values(), stream, folder)
        before, words = read_seen(job.init, parent), read_words(words_path(job.init), parent)
        counts, read = count_after(parent, before, stream, again, len(tokenizer))
        start = with_new_rows(parent, tokenizer, stream, words)
    else:
        counts, read, start = count_tokens(stream, len(tokenizer)), paragraph_hashes(stream), None
    trigram = count_trigrams(stream, len(tokenizer), job.most_counts) if job.most_counts else None
    data = TrainingData(
        recipe=recipe,
        brief=None if parent else brief_recipe(tokens, job.shape, choices),
        tokenizer=tokenizer,
        texts=[*texts.values()],
        train=train,
        valid=valid,
        token_counts=counts,
        trigram=trigram,
        seen=read,
        start=start,
        progress=progress,
    )
    if progress:
        _check_same_text(progress, data.checksum, force=job.force)
    return data


def _check_size(recipe: Recipe, vocabulary: int) -> None:
    parameters = sum(map(math.prod, recipe.shape.tensors(vocabulary).values()))
    if parameters > MOST_PARAMETERS:
        raise TrainingError(
            f"That shape has {parameters:,} parameters, and the limit is {MOST_PARAMETERS:,}."
        )


def _as_read_by(
    parent: StoredModel, grown: Tokenizer, texts: Iterable[SpooledText], stream: Ints, folder: Path
) -> Ints:
    if len(grown) == len(parent.tokenizer):
        return stream
    with reporting("write in", folder):
        return on_disk([text.encode(parent.tokenizer) for text in texts], folder)


def _check_same_text(progress: SavedRun, checksum: int, *, force: bool) -> None:
    if progress.text_checksum == checksum:
        return
    if progress.format_version > 1:
        raise TrainingError("--resume needs the text that the run began with, and this differs.")
    if not force:
        raise TrainingError(
            "This text differs from the run's, or the earlier version that began the run read"
            " it differently. (--force with --resume goes on with it as it reads now.)"
        )
    progress.text_checksum = checksum


def _too_little(texts: Collection[SpooledText], tokenizer: Tokenizer) -> TrainingError:
    size, unit, useful = sum(text.words for text in texts), "words", 20_000
    if tokenizer.kind == "letters":
        size, unit, useful = sum(text.characters for text in texts), "letters", 5000
    return TrainingError(
        f"That is too little text: {size:,} {unit}. Training needs about {FEWEST_TOKENS} {unit},"
        f" and gives a useful model from about {useful:,}."
    )


def _tokenizer(
    job: Job,
    texts: Mapping[WeightedFiles, SpooledText],
    choices: dict[str, Any],
    parent: StoredModel | None,
    say: Say,
) -> Tokenizer:
    """For the texts as they are weighted. What is decided joins the `choices`, to be stored."""
    if choices["is_list"] and not ("letters" in choices or choices.get("whole_words")):
        choices["letters"] = True
        log.warning(
            f"{NOTE}This is a list of short items, so each letter is a token."
            " (--no-letters gives words their own tokens.)"
        )
    say(f"Choosing a vocabulary for {sum(text.words for text in texts.values()):,} words…")
    chunks: Counter[str] = Counter()
    for source, text in texts.items():
        counts = text.chunk_counts()
        chunks.update({chunk: math.ceil(n * source.weight) for chunk, n in counts.items()})
    fit = fit_whole_words if choices.get("whole_words") else fit_tokenizer
    if choices.get("letters"):
        fit, chunks[" "] = fit_letters, sum(each.words - each.paragraphs for each in texts.values())
        choices.setdefault("min_count", 1)
    min_count = choices.get("min_count", Recipe.min_count)
    if parent:
        tokenizer = with_frequent_terms(parent.tokenizer, chunks, min_count)
        if joined := tokenizer.terms[len(parent.tokenizer.terms) :]:
            log.warning(
                f"{NOTE}The vocabulary gains {len(joined):,} of the text's own"
                f" {'letters' if choices['letters'] else 'words'}: {', '.join(joined[:5])}"
                + ("…" if joined[5:] else ".")
            )
        return tokenizer
    characters = sum(text.characters for text in texts.values())
    size = choices.setdefault("vocabulary", choose_vocabulary(characters // 4, job.shape))
    return fit(chunks, size, min_count)
