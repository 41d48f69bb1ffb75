"""A run in progress, kept beside its model so that `--resume` can go on from it."""

from dataclasses import asdict, dataclass, field
from pathlib import Path

from nplm_tui.core.arrays import Floats, Ints
from nplm_tui.core.network.model import Network
from nplm_tui.core.text.tokenizer import Tokenizer
from nplm_tui.files.container import Format, beside
from nplm_tui.files.model_file import pack_tokenizer, unpack_tokenizer
from nplm_tui.files.run_origin import Origin
from nplm_tui.training.recipe import Recipe

PROGRESS = Format("training progress", version=2)


@dataclass
class BestEvaluation:
    """The best evaluation so far."""

    perplexity: float
    step: int = 0
    misses: int = 0  # clearly worse evaluations since


@dataclass(eq=False)
class SavedRun:
    recipe: Recipe
    tokenizer: Tokenizer
    token_counts: Ints
    text_checksum: int
    steps: int
    stops_early: bool
    best: Network
    record: BestEvaluation
    replaces: int | None = None  # the checksum of the model that --force let the run replace
    origin: Origin | None = None
    format_version: int = PROGRESS.version  # of the file that it was read from
    step: int = 0
    state: dict[str, Floats] = field(default_factory=dict)  # the trainer's


def progress_path(model: Path) -> Path:
    return beside(model, "resume")


def write_progress(path: Path, progress: SavedRun) -> None:
    groups = {"best": progress.best.weights, "state": progress.state}
    tensors = {f"{group}/{name}": w for group, part in groups.items() for name, w in part.items()}
    header = {
        "recipe": asdict(progress.recipe),
        "record": asdict(progress.record),
        "origin": progress.origin and asdict(progress.origin),
        "run": {
            key: getattr(progress, key)
            for key in ("text_checksum", "steps", "stops_early", "replaces", "step")
        },
    }
    rest = pack_tokenizer(progress.tokenizer) | {"token_counts": progress.token_counts}
    PROGRESS.write(path, tensors | rest, header)


def read_progress(path: Path) -> SavedRun:
    with PROGRESS.read(path) as (tensors, header):

        def group(prefix: str) -> dict[str, Floats]:
            return {
                name.removeprefix(prefix): t
                for name, t in tensors.items()
                if name.startswith(prefix)
            }

        recipe = Recipe(**{"memory": False} | header["recipe"])  # version 1 has no memory
        return SavedRun(
            recipe=recipe,
            tokenizer=unpack_tokenizer(tensors),
            token_counts=tensors["token_counts"],
            best=Network(recipe.shape, **group("best/")),
            state=group("state/"),
            record=BestEvaluation(**header["record"]),
            origin=Origin(**header["origin"]) if header.get("origin") else None,
            format_version=header["format_version"],
            **header["run"],
        )
