"""A training step, beside plain PyTorch."""

from dataclasses import replace

import numpy as np

from benchmarks.measuring import matrix_share, medians
from benchmarks.plain import PlainTrainer
from benchmarks.speed import table
from nplm_tui import load
from nplm_tui.core.arrays import Ints
from nplm_tui.training.hardware import use_hardware
from nplm_tui.training.network import untrained
from nplm_tui.training.recipe import BRIEF, Recipe
from nplm_tui.training.trainer import Trainer


def measure() -> None:
    """On tokens drawn with the bundled model's frequencies, next word only on both sides."""
    table.heading("Training, beside plain PyTorch (float32, full softmax, Adam)")
    model = load()
    counts = model.stored.token_counts
    stream = np.random.default_rng(0).choice(len(counts), 1_000_000, p=counts / counts.sum())
    bundled = Recipe(**vars(model.network.shape))
    for name, recipe in {"brief": BRIEF, "large": Recipe(), "bundled": bundled}.items():
        _time_steps(name, replace(recipe, company=False), stream, counts)


def _time_steps(name: str, recipe: Recipe, stream: Ints, counts: Ints) -> None:
    start = untrained(recipe.shape, counts, seed=0)
    with use_hardware("cpu") as hardware:
        fast = Trainer(start, stream, counts, recipe, 1000, hardware)
        small, large = (PlainTrainer(start, stream, batch, 1e-3, 1000) for batch in (192, 1024))
        steps = medians([fast.step, small.step, large.step], repeats=3)
        ours, peer = recipe.batch / steps[0], max(192 / steps[1], 1024 / steps[2])
        table.rates(f"the {name} shape, in {hardware.dtype}", ours, peer)
        table.row("  matrix products' share of a step", f"{matrix_share(fast.step, 3):.0%}")
