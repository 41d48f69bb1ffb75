"""Batches of NumPy work side by side, a core each."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def map_on_cores(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """On as many threads as BLAS would use.

    BLAS shares out a matrix product, but leaves all but one core idle for the rest.
    """
    if len(items) < 2:
        return list(map(work, items))
    blas, cores = _blas()
    with blas.limit(limits=max(cores // len(items), 1)), ThreadPoolExecutor(cores) as pool:
        return list(pool.map(work, items))


def use_at_most(threads: int) -> None:
    """For every matrix product from now on."""
    blas, cores = _blas()
    blas.limit(limits=min(threads, cores))


def _blas() -> tuple[Any, int]:
    """Its controller, and how many threads it uses now."""
    from threadpoolctl import ThreadpoolController  # here, so that the app starts without it

    blas = ThreadpoolController().select(user_api="blas")
    return blas, min((library["num_threads"] for library in blas.info()), default=1)
