"""Timing, and a line of results."""

import statistics
import time
from collections.abc import Callable, Sequence

MATRIX_PRODUCTS = {"aten::mm", "aten::addmm", "aten::bmm"}


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def medians(works: Sequence[Callable[[], object]], repeats: int) -> list[float]:
    """Seconds for each piece of work. They take turns, so that a busy spell is shared."""
    times: list[list[float]] = [[] for _ in works]
    for _ in range(repeats):
        for work, record in zip(works, times, strict=True):
            record.append(seconds(work))
    return [statistics.median(record) for record in times]


def matrix_share(step: Callable[[], object], steps: int) -> float:
    """The share of a training step's time that PyTorch spends in matrix products."""
    from torch.profiler import profile

    whole = seconds(lambda: [step() for _ in range(steps)])
    with profile() as profiler:  # it slows the Python between the products, not the products
        for _ in range(steps):
            step()
    products = [each for each in profiler.key_averages() if each.key in MATRIX_PRODUCTS]
    return float(sum(each.self_cpu_time_total for each in products)) / 1e6 / whole


def report(name: str, ours: str, peer: str = "", ratio: float | None = None) -> None:
    shown = "" if ratio is None else f"{ratio:.2f}×"
    print(f"{name:<34}{ours:>14}{peer:>14}{shown:>9}".rstrip(), flush=True)
