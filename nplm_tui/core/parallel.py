"""Batches of NumPy work side by side, a core each."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def map_on_cores(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """On as many threads as BLAS would use.

    BLAS shares out a matrix product, but leaves all but one core idle for the rest.
    """
    if len(items) < 2:
        return list(map(work, items))
    from threadpoolctl import ThreadpoolController  # here, so that the app starts without it

    blas = ThreadpoolController().select(user_api="blas")
    cores = min((library["num_threads"] for library in blas.info()), default=1)
    with blas.limit(limits=max(cores // len(items), 1)), ThreadPoolExecutor(cores) as pool:
        return list(pool.map(work, items))
