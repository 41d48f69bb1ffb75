"""An unfinished run, kept beside its model so that it can be resumed."""

from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np

from nplm_tui.core.arrays import Floats, Ints
from nplm_tui.core.network.model import Network
from nplm_tui.core.text.tokenizer import Tokenizer
from nplm_tui.errors import FileError, Hint, Option
from nplm_tui.files.companions import check_replaceable
from nplm_tui.files.container import Format, beside, header_of
from nplm_tui.files.model_file import pack_tokenizer, read_model, unpack_tokenizer
from nplm_tui.files.paths import same_file
from nplm_tui.files.safe_write import reporting
from nplm_tui.files.text import text_files
from nplm_tui.training.config import TrainingConfig
from nplm_tui.training.origin import Origin
from nplm_tui.training.recipe import Recipe

CHECKPOINT = Format("training progress", version=3)  # 2 has no history, and 1 no memory
RUN_FIELDS = ("text_checksum", "steps", "stops_early", "replaces", "step", "history", "loss_sum")


@dataclass
class BestEvaluation:
    perplexity: float
    step: int = 0  # 0 until the run has improved on its starting weights
    misses: int = 0  # clearly worse evaluations since


@dataclass(eq=False)
class Checkpoint:
    recipe: Recipe
    tokenizer: Tokenizer
    token_counts: Ints
    text_checksum: int
    steps: int
    stops_early: bool
    best: Network
    record: BestEvaluation
    origin: Origin
    replaces: int | None = None  # the checksum of the model that the run was allowed to replace
    format_version: int = CHECKPOINT.version  # of the file that it was read from
    step: int = 0
    history: list[dict[str, float]] = field(default_factory=list)  # a row for each evaluation
    loss_sum: float = 0  # of the steps since the last of those
    state: dict[str, Floats] = field(default_factory=dict)  # the trainer's


def checkpoint_path(model: Path) -> Path:
    return beside(model, "resume")


def write_checkpoint(path: Path, checkpoint: Checkpoint) -> None:
    groups = {"best": checkpoint.best.weights, "state": checkpoint.state}
    tensors = {f"{group}/{name}": w for group, part in groups.items() for name, w in part.items()}
    header = {
        "recipe": asdict(checkpoint.recipe),
        "record": asdict(checkpoint.record),
        "origin": asdict(checkpoint.origin),
        "run": {name: getattr(checkpoint, name) for name in RUN_FIELDS},
    }
    rest = pack_tokenizer(checkpoint.tokenizer) | {"token_counts": checkpoint.token_counts}
    CHECKPOINT.write(path, tensors | rest, header)


def read_checkpoint(path: Path) -> Checkpoint:
    with CHECKPOINT.read(path) as (tensors, header):

        def group(prefix: str) -> dict[str, Floats]:
            return {k.removeprefix(prefix): t for k, t in tensors.items() if k.startswith(prefix)}

        recipe = Recipe(**{"memory": False} | header["recipe"])
        return Checkpoint(
            recipe=recipe,
            tokenizer=unpack_tokenizer(tensors),
            token_counts=tensors["token_counts"],
            best=Network(recipe.shape, **group("best/")),
            state=group("state/"),
            record=BestEvaluation(**header["record"]),
            origin=Origin(**header.get("origin") or {}),
            format_version=header["format_version"],
            **header["run"],
        )


def checkpoint_to_resume(config: TrainingConfig) -> Checkpoint | None:
    """Check that the run may write its model, and return its checkpoint if it is resuming."""
    if not (out := config.out):
        return None
    path, force = checkpoint_path(out), Option("force", True)
    texts = text_files([*config.files, config.valid] if config.valid else config.files)
    with reporting("write", out):
        if any(same_file(out, text) for text in texts):
            raise FileError(f"{out} is one of the texts; choose another name for the model.")
        is_resuming = config.resume and path.exists()
        if config.resume and not is_resuming and out.exists() and not config.force:
            further = Hint(Option("init", str(out)), "trains it further")
            raise FileError(f"{out} has no unfinished run to resume.", further)
        if path.exists() and not (is_resuming or config.force):
            hints = Hint(Option("resume", True), "goes on with it"), Hint(force, "starts again")
            raise FileError(f"{out} has an unfinished run.", *hints)
    check_replaceable(out, force=config.force or is_resuming)
    if not is_resuming:
        return None
    checkpoint = read_checkpoint(path)
    if out.exists() and not (config.force or _may_replace(checkpoint, out)):
        raise FileError(
            f"{out} is not the model of the unfinished run beside it. Move it away to resume.",
            Hint(force, "resumes and replaces it"),
        )
    return checkpoint


def _may_replace(checkpoint: Checkpoint, model: Path) -> bool:
    """Did the run write this model, or was it allowed at its start to replace it?"""
    if checkpoint.replaces is not None and checkpoint.replaces == header_of(model).get("checksum"):
        return True
    stored = read_model(model)
    return (
        stored.tokenizer.fingerprint == checkpoint.tokenizer.fingerprint
        and np.array_equal(stored.token_counts, checkpoint.token_counts)
        and "taught_steps" not in stored.training
        and all(stored.training.get(k, v) == v for k, v in asdict(checkpoint.recipe).items())
    )
