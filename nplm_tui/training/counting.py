"""The counts that go with a model: of all that it has read, and of nothing twice."""

import numpy as np

from nplm_tui.core.arrays import Ints
from nplm_tui.core.text import seen
from nplm_tui.core.trigram import Trigram, count_tokens, count_trigrams
from nplm_tui.errors import TrainingError
from nplm_tui.files.counts_file import counts_path, write_counts
from nplm_tui.files.model_file import StoredModel, read_model
from nplm_tui.files.safe_write import check_writable
from nplm_tui.training.job import Job, encode_files


def count_after(
    parent: StoredModel, before: Ints, stream: Ints, as_parent_reads: Ints, V: int
) -> tuple[Ints, Ints]:
    """Each token's count in all that the model will have read, and the hashes of that.

    What its parent has read already, whose hashes are `before`, is not counted again.
    """
    counts, hashes = count_tokens(stream, V), paragraph_hashes(stream)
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


def paragraph_hashes(stream: Ints) -> Ints:
    return seen.hashes_of(stream) if len(stream) <= seen.MAX_TOKENS else seen.NOTHING


def rebuild_counts(job: Job) -> Trigram:
    """Count a text with the tokenizer of the model at `job.out`, and leave the model alone."""
    if not job.most_counts:
        raise TrainingError("--counts-only needs a --most-counts above 0.")
    model = read_model(job.out)
    check_writable(counts_path(job.out), force=job.force)
    stream = encode_files(job, job.files, model.tokenizer)
    trigram = count_trigrams(stream, len(model.tokenizer), job.most_counts)
    write_counts(counts_path(job.out), trigram, paragraph_hashes(stream), model)
    return trigram
