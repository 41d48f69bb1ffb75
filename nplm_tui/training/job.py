"""What was asked for, and the text made ready for it. Nothing here needs PyTorch."""

import math
import zlib
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from nplm_tui.core.arrays import Ints
from nplm_tui.core.network.model import Network
from nplm_tui.core.ngrams import seen
from nplm_tui.core.ngrams.trigram import MOST_ENTRIES, SLICE, Trigram, count_tokens, count_trigrams
from nplm_tui.core.text.stream import without_document_ends
from nplm_tui.core.text.tokenizer import Tokenizer
from nplm_tui.errors import FileError, TrainingError
from nplm_tui.files.companions import check_replaceable
from nplm_tui.files.container import header_of
from nplm_tui.files.counts_file import counts_path, read_seen, write_counts
from nplm_tui.files.decisions import NOTE, log
from nplm_tui.files.model_file import StoredModel, read_model
from nplm_tui.files.paths import same_file
from nplm_tui.files.text import Reader, text_files
from nplm_tui.files.words_file import read_words, words_path
from nplm_tui.files.writing import check_writable, reporting
from nplm_tui.training.corpus import Text, hold_out, is_list, on_disk
from nplm_tui.training.new_words import with_frequent_terms, with_new_rows
from nplm_tui.training.progress_file import Progress, progress_path, read_progress
from nplm_tui.training.recipe import MOST_PARAMETERS, Recipe, choose_recipe, choose_vocabulary
from nplm_tui.training.vocabulary import fit_letters, fit_tokenizer, fit_whole_words
from nplm_tui.training.weighting import Source, mix, weigh

FEWEST_TOKENS = 200

Say = Callable[[str], None]


@dataclass(frozen=True)
class Job:
    files: Sequence[Path]
    out: Path
    valid: Path | None = None
    weights: Sequence[tuple[Path, float]] = ()  # parts of the text, and how often an epoch has each
    reader: Reader = field(default_factory=Reader)
    shape: str = "auto"
    choices: Mapping[str, Any] = field(default_factory=dict)  # fields of Recipe that the user set
    minutes: float | None = None
    init: Path | None = None
    resume: bool = False
    force: bool = False
    most_counts: int = MOST_ENTRIES  # 0 for no counts file
    device: str = "auto"
    precision: str = "auto"


@dataclass(frozen=True, eq=False)
class Material:
    """All that a run needs from the disk."""

    recipe: Recipe
    tokenizer: Tokenizer
    texts: list[Text]
    train: Ints
    valid: Ints
    token_counts: Ints
    trigram: Trigram | None
    seen: Ints  # hashes of the paragraphs that the model will have read
    start: Network | None  # from --init
    progress: Progress | None  # from --resume

    @property
    def checksum(self) -> int:
        """Of the text as the network reads it: only a memory notices where documents end."""
        checksum = 0
        for stream in (self.train, self.valid):
            for part in np.array_split(stream, len(stream) // SLICE + 1):
                read = part if self.recipe.memory else without_document_ends(part)
                checksum = zlib.crc32(read.data, checksum)
        return checksum


def prepare(job: Job, say: Say) -> Material:
    sources = weigh(job.files, job.weights)
    progress = _saved_progress(job)
    parent = read_model(job.init) if job.init and not progress else None
    choices = _choices(job, parent, progress)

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
            kept, valid = streams, _encode(job, [job.valid], tokenizer)
        else:
            parts = [hold_out(each, folder) for each in streams]
            kept, valid = [each for each, _ in parts], np.concatenate([each for _, each in parts])
        if len(stream) < FEWEST_TOKENS or not len(valid):
            raise _too_little(texts.values(), tokenizer)
        recipe = choose_recipe(sum(map(len, kept)), job.shape, choices, further=parent is not None)
        train = on_disk(mix(sources, kept), folder) if job.weights else kept[0]

    parameters = sum(map(math.prod, recipe.shape.tensors(len(tokenizer)).values()))
    if parameters > MOST_PARAMETERS:
        raise TrainingError(
            f"That shape has {parameters:,} parameters, and the limit is {MOST_PARAMETERS:,}."
        )

    say(f"Counting the n-grams of {len(stream):,} tokens…")
    counts, read, start = count_tokens(stream, len(tokenizer)), _hashes(stream), None
    if job.init and parent:
        as_parent_reads = stream
        if len(tokenizer) > len(parent.tokenizer):
            with reporting("write in", folder):
                again = [text.encode(parent.tokenizer) for text in texts.values()]
                as_parent_reads = on_disk(again, folder)
        before = read_seen(job.init, parent)
        counts, read = _count_after(parent, before, stream, as_parent_reads, len(tokenizer))
        start = with_new_rows(parent, tokenizer, stream, read_words(words_path(job.init), parent))
    trigram = count_trigrams(stream, len(tokenizer), job.most_counts) if job.most_counts else None
    material = Material(
        recipe, tokenizer, [*texts.values()], train, valid, counts, trigram, read, start, progress
    )
    if progress and progress.text_checksum != material.checksum:
        if progress.format_version > 1:
            raise TrainingError(
                "--resume needs the text that the run began with, and this differs."
            )
        if not job.force:
            raise TrainingError(
                "This text differs from the run's, or the earlier version that began the run read"
                " it differently. (--force with --resume goes on with it as it reads now.)"
            )
        progress.text_checksum = material.checksum
    return material


def _too_little(texts: Collection[Text], tokenizer: Tokenizer) -> TrainingError:
    size, unit, useful = sum(text.words for text in texts), "words", 20_000
    if tokenizer.kind == "letters":
        size, unit, useful = sum(text.characters for text in texts), "letters", 5000
    return TrainingError(
        f"That is too little text: {size:,} {unit}. Training needs about {FEWEST_TOKENS} {unit},"
        f" and gives a useful model from about {useful:,}."
    )


def _count_after(
    parent: StoredModel, before: Ints, stream: Ints, as_parent_reads: Ints, V: int
) -> tuple[Ints, Ints]:
    """Each token's count in all that the model will have read, and the hashes of that.

    What its parent has read already, whose hashes are `before`, is not counted again.
    """
    counts, hashes = count_tokens(stream, V), _hashes(stream)
    earlier = np.pad(parent.token_counts, (0, V - len(parent.token_counts)))
    if len(before) and len(hashes):
        known_as = seen.hashes_of(as_parent_reads)
        is_new = seen.are_new(known_as, before)
        again = count_tokens(seen.only(as_parent_reads, ~is_new), V)
        hashes = hashes[is_new | (hashes != known_as)]
        return np.maximum(earlier - again, 0) + counts, np.concatenate([before, hashes])
    if (count_tokens(as_parent_reads, V) >= earlier).all():  # the sign of its text and more
        return counts, hashes
    return earlier + counts, np.concatenate([before, hashes])


def _hashes(stream: Ints) -> Ints:
    return seen.hashes_of(stream) if len(stream) <= seen.MOST_TOKENS else seen.NOTHING


def rebuild_counts(job: Job) -> Trigram:
    """Count a text with the tokenizer of the model at `job.out`, and leave the model alone."""
    if not job.most_counts:
        raise TrainingError("--counts-only needs a --most-counts above 0.")
    model = read_model(job.out)
    check_writable(counts_path(job.out), force=job.force)
    stream = _encode(job, job.files, model.tokenizer)
    trigram = count_trigrams(stream, len(model.tokenizer), job.most_counts)
    write_counts(counts_path(job.out), trigram, _hashes(stream), model)
    return trigram


def read_text(job: Job, files: Sequence[Path]) -> Text:
    with reporting("write in", job.out.parent):
        return Text(job.reader.documents(files), job.out.parent)


def _encode(job: Job, files: Sequence[Path], tokenizer: Tokenizer) -> Ints:
    with reporting("write in", job.out.parent):
        return read_text(job, files).encode(tokenizer)


def _tokenizer(
    job: Job,
    texts: Mapping[Source, Text],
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


def _saved_progress(job: Job) -> Progress | None:
    """The run to go on with, if any, once it is clear that the output can be written."""
    saved = progress_path(job.out)
    inputs = text_files([*job.files, job.valid] if job.valid else job.files)
    with reporting("write", job.out):
        if any(same_file(job.out, path) for path in inputs):
            raise FileError(f"{job.out} is one of the texts; choose another name for --out.")
        resuming = job.resume and saved.exists()
        if job.resume and not resuming and job.out.exists() and not job.force:
            raise FileError(f"{job.out} has no unfinished run to resume; --init trains it further.")
        if saved.exists() and not (resuming or job.force):
            raise FileError(
                f"{job.out} has an unfinished run; pass --resume, or --force to start again."
            )
    check_replaceable(job.out, force=job.force or resuming)
    progress = read_progress(saved) if resuming else None
    if progress and job.out.exists() and not (job.force or _may_replace(progress, job.out)):
        raise FileError(
            f"{job.out} is not the model of the unfinished run beside it. Move it away to resume."
            " (--force with --resume replaces it.)"
        )
    return progress


def _may_replace(progress: Progress, model: Path) -> bool:
    """Did the run write this model, or was it told at its start that it may replace it?"""
    if progress.replaces is not None and progress.replaces == header_of(model).get("checksum"):
        return True
    stored = read_model(model)
    return (
        stored.tokenizer.fingerprint == progress.tokenizer.fingerprint
        and np.array_equal(stored.token_counts, progress.token_counts)
        and "taught_steps" not in stored.training
        and all(stored.training.get(k, v) == v for k, v in asdict(progress.recipe).items())
    )


def _choices(job: Job, parent: StoredModel | None, progress: Progress | None) -> dict[str, Any]:
    """The user's choices, with those that an earlier model or run has made already."""
    if progress:
        _refuse_changes(job.choices, asdict(progress.recipe), "--resume keeps the run's settings")
        return asdict(progress.recipe)
    if parent:
        kind = parent.tokenizer.kind
        fixed = asdict(parent.network.shape)
        fixed |= {"whole_words": kind == "whole words", "letters": kind == "letters"}
        fixed |= {
            name: parent.training[name]
            for name in ("vocabulary", "min_count")
            if name in parent.training
        }
        _refuse_changes(job.choices, fixed, "--init keeps the model's shape and tokens")
        if job.shape != "auto":
            raise TrainingError("--init keeps the model's shape, so leave out --shape.")
        return {**job.choices, **fixed}
    return dict(job.choices)


def _refuse_changes(choices: Mapping[str, Any], fixed: Mapping[str, Any], reason: str) -> None:
    for name, value in choices.items():
        if fixed.get(name, value) != value:
            raise TrainingError(
                f"{reason}, where {name.replace('_', ' ')} is {fixed[name]}, not {value}."
            )
