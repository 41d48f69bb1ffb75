"""What an unfinished run or a starting model has settled, and what a new run may replace."""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from nplm_tui.errors import FileError, TrainingError
from nplm_tui.files.companions import check_replaceable
from nplm_tui.files.container import header_of
from nplm_tui.files.model_file import StoredModel, read_model
from nplm_tui.files.paths import same_file
from nplm_tui.files.safe_write import reporting
from nplm_tui.files.text import text_files
from nplm_tui.training.job import Job
from nplm_tui.training.progress_file import SavedRun, progress_path, read_progress


def saved_run(job: Job) -> SavedRun | None:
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


def _may_replace(progress: SavedRun, model: Path) -> bool:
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


def settled_choices(
    job: Job, parent: StoredModel | None, progress: SavedRun | None
) -> dict[str, Any]:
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
