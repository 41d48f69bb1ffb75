"""From the user's files to all that a run needs. Nothing here uses PyTorch."""

import math
import zlib
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from nplm_tui.core.arrays import Ints
from nplm_tui.core.network.model import Network
from nplm_tui.core.text.stream import without_document_ends
from nplm_tui.core.text.tokenizer import Tokenizer
from nplm_tui.core.trigram import SLICE, Trigram, count_tokens, count_trigrams
from nplm_tui.errors import Hint, Option, TrainingError, note
from nplm_tui.files.model_file import StoredModel
from nplm_tui.training import corpus, vocabulary
from nplm_tui.training.checkpoint import CHECKPOINT, Checkpoint, checkpoint_to_resume
from nplm_tui.training.config import TrainingConfig
from nplm_tui.training.corpus import Source, SpooledText
from nplm_tui.training.fine_tuning import Parent, paragraph_hashes
from nplm_tui.training.recipe import (
    ATTESTED_FROM,
    LARGE_FROM,
    MAX_PARAMETERS,
    Recipe,
    brief_recipe,
    choose_recipe,
    choose_vocabulary,
)
from nplm_tui.training.report import Listener, Passage, Stage

MIN_TOKENS = 200


@dataclass(frozen=True, eq=False)
class TrainingData:
    recipe: Recipe
    brief: Recipe | None  # to use instead, if the minutes that were given are few
    tokenizer: Tokenizer
    texts: list[SpooledText]
    train: Ints
    valid: Ints
    token_counts: Ints
    trigram: Trigram | None
    seen: Ints  # hashes of the paragraphs that the model will have read
    start: Network | None  # the weights to go on from; None for random ones
    parent: Parent | None
    checkpoint: Checkpoint | None  # to resume

    @property
    def checksum(self) -> int:
        """Of the text as the network reads it: only a memory notices where documents end."""
        checksum = 0
        for stream in (self.train, self.valid):
            for part in np.array_split(stream, len(stream) // SLICE + 1):
                read = part if self.recipe.memory else without_document_ends(part)
                checksum = zlib.crc32(read.data, checksum)
        return checksum


def prepare(config: TrainingConfig, listen: Listener) -> TrainingData:
    sources = corpus.weighted_sources(config.files, config.weight)
    checkpoint = checkpoint_to_resume(config)
    init = Parent.read(config.init) if config.init else None
    parent = init.model if init and not checkpoint else None  # a checkpoint has the weights
    overrides = _settled_overrides(config, parent, checkpoint)

    texts = {source: read_text(config, source.files, listen) for source in sources}
    listen(Passage(texts[sources[0]].passage()))
    overrides.setdefault("is_list", corpus.is_list(texts.values()))
    if checkpoint:
        tokenizer = checkpoint.tokenizer
    else:
        listen(Stage(f"Choosing a vocabulary for {_size(texts.values())}…"))
        tokenizer = _choose_tokenizer(config, texts, overrides, parent)

    folder = config.scratch_folder
    streams = {source: text.encode(tokenizer) for source, text in texts.items()}
    stream = corpus.on_disk(streams.values(), folder)
    kept, valid = _split(config, streams, tokenizer, listen)
    if len(stream) < MIN_TOKENS or not len(valid):
        raise _too_little(texts.values(), tokenizer)
    train = corpus.on_disk(corpus.weighted_epoch(kept), folder)

    tokens, V = sum(map(len, kept.values())), len(tokenizer)
    overrides.setdefault("attested", _writes_attested(tokens, texts.values(), overrides, parent))
    recipe = choose_recipe(tokens, config.shape, overrides, vocabulary=V, fine_tuning=bool(parent))
    _check_size(recipe, V)

    listen(Stage(f"Counting the n-grams of {len(stream):,} tokens…"))
    if init and not checkpoint:
        as_parent_reads = (text.encode(init.model.tokenizer) for text in texts.values())
        counts, seen = init.counts_after(stream, corpus.on_disk(as_parent_reads, folder), V)
        start = init.with_new_rows(tokenizer, stream)
        if recipe.voice and not init.model.kind.has_voice:  # one that has leans already
            start = init.leaning_to(train, start)
    else:
        counts, seen, start = count_tokens(stream, V), paragraph_hashes(stream), None
    data = TrainingData(
        recipe=recipe,
        brief=None if parent else brief_recipe(tokens, config.shape, overrides),
        tokenizer=tokenizer,
        texts=list(texts.values()),
        train=train,
        valid=valid,
        token_counts=counts,
        trigram=count_trigrams(stream, V, config.most_counts) if config.most_counts else None,
        seen=seen,
        start=start,
        parent=init,
        checkpoint=checkpoint,
    )
    if checkpoint:
        _check_same_text(checkpoint, data.checksum, force=config.force)
    return data


def read_text(config: TrainingConfig, files: Sequence[Path], listen: Listener) -> SpooledText:
    label = "Reading the text…"
    listen(Stage(label))
    reader = replace(config.reader(), progress=lambda done: listen(Stage(label, done)))
    return SpooledText(reader.documents(files), config.scratch_folder)


def _size(texts: Collection[SpooledText]) -> str:
    if all(text.is_unspaced() for text in texts):
        return f"{sum(text.characters for text in texts):,} characters"
    return f"{sum(text.words for text in texts):,} words"


def _split(
    config: TrainingConfig, streams: dict[Source, Ints], tokenizer: Tokenizer, listen: Listener
) -> tuple[dict[Source, Ints], Ints]:
    """Return the tokens to train on, from each source, and the tokens to validate on."""
    if config.valid:
        return streams, read_text(config, [config.valid], listen).encode(tokenizer)
    parts = [corpus.hold_out(stream, config.scratch_folder) for stream in streams.values()]
    kept, held_out = zip(*parts, strict=True)
    return dict(zip(streams, kept, strict=True)), np.concatenate(held_out)


def _settled_overrides(
    config: TrainingConfig, parent: StoredModel | None, checkpoint: Checkpoint | None
) -> dict[str, Any]:
    """The user's overrides, and what a resumed run or a starting model has settled already."""
    if checkpoint:
        settled, reason = asdict(checkpoint.recipe), "A resumed run keeps its settings"
    elif parent:
        kind, reason = parent.tokenizer.kind, "A model keeps its shape and tokens"
        settled = asdict(parent.network.shape)
        settled |= {"whole_words": kind == "whole words", "letters": kind == "letters"}
        settled |= {k: v for k, v in parent.training.items() if k in ("vocabulary", "min_count")}
        if config.shape != "auto":
            raise TrainingError(f"{reason}, so leave out ", Option("shape"), ".")
    else:
        return config.overrides
    for name, value in config.overrides.items():
        if settled.get(name, value) != value:
            setting = name.replace("_", " ")
            raise TrainingError(f"{reason}, where {setting} is {settled[name]}, not {value}.")
    return config.overrides | settled


def _choose_tokenizer(
    config: TrainingConfig,
    texts: Mapping[Source, SpooledText],
    overrides: dict[str, Any],
    parent: StoredModel | None,
) -> Tokenizer:
    """Fit tokens to the weighted texts, and add what was decided about them to `overrides`."""
    is_unspaced = all(text.is_unspaced() for text in texts.values())
    is_undecided = not ("letters" in overrides or overrides.get("whole_words"))
    if is_undecided and (overrides["is_list"] or is_unspaced):
        overrides["letters"] = True
        note(
            "This text has no spaces between its words, so each character is a token."
            if is_unspaced
            else "This is a list of short items, so each letter is a token.",
            Hint(Option("letters", False), "gives words their own tokens"),
        )
    if is_unspaced and overrides.get("letters"):  # every character, however short the text
        overrides.setdefault("vocabulary", Recipe.vocabulary)
    chunks: Counter[str] = Counter()
    for source, text in texts.items():
        counts = text.chunk_counts()
        chunks.update({chunk: math.ceil(n * source.weight) for chunk, n in counts.items()})
    fit = vocabulary.fit_whole_words if overrides.get("whole_words") else vocabulary.fit_tokenizer
    if overrides.get("letters"):
        fit = vocabulary.fit_letters
        chunks[" "] = sum(text.words - text.paragraphs for text in texts.values())
        overrides.setdefault("min_count", 1)
    min_count = overrides.get("min_count", Recipe.min_count)
    if not parent:
        characters = sum(text.characters for text in texts.values())
        size = overrides.setdefault("vocabulary", choose_vocabulary(characters // 4, config.shape))
        return fit(chunks, size, min_count)
    tokenizer = vocabulary.with_frequent_terms(parent.tokenizer, chunks, min_count)
    if new := tokenizer.terms[len(parent.tokenizer.terms) :]:
        unit = "letters" if overrides["letters"] else "words"
        examples = ", ".join(new[:5]) + ("…" if len(new) > 5 else ".")
        note(f"The vocabulary gains {len(new):,} of the text's own {unit}: {examples}")
    return tokenizer


def _writes_attested(
    tokens: int,
    texts: Collection[SpooledText],
    overrides: Mapping[str, Any],
    parent: StoredModel | None,
) -> bool:
    """Is this a model of one running text, which writes better along that text's n-grams?"""
    if parent and not parent.kind.follows_counts and tokens < ATTESTED_FROM:
        return False
    is_spelled = overrides.get("letters") and not all(text.is_unspaced() for text in texts)
    return tokens < LARGE_FROM and not (overrides["is_list"] or is_spelled)


def _check_size(recipe: Recipe, V: int) -> None:
    parameters = sum(map(math.prod, recipe.shape.tensors(V).values()))
    if parameters > MAX_PARAMETERS:
        raise TrainingError(
            f"That shape has {parameters:,} parameters, and the limit is {MAX_PARAMETERS:,}."
        )


def _check_same_text(checkpoint: Checkpoint, checksum: int, *, force: bool) -> None:
    if checkpoint.text_checksum == checksum:
        return
    if checkpoint.format_version == CHECKPOINT.version:
        raise TrainingError("To resume, a run needs the text that it began with, and this differs.")
    if not force:
        raise TrainingError(
            "This text differs from the run's, or the earlier version that began the run read"
            " it differently.",
            Hint(Option("force", True), "resumes with the text as it reads now"),
        )
    checkpoint.text_checksum = checksum


def _too_little(texts: Collection[SpooledText], tokenizer: Tokenizer) -> TrainingError:
    size, unit, useful = sum(text.words for text in texts), "words", 20_000
    if tokenizer.kind == "letters":
        size, unit, useful = sum(text.characters for text in texts), "letters", 5000
    return TrainingError(
        f"That is too little text: {size:,} {unit}. Training needs about {MIN_TOKENS} {unit},"
        f" and gives a useful model from about {useful:,}."
    )
