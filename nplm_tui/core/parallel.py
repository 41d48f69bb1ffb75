"""Batches of NumPy work side by side, a core each."""

import math
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from nplm_tui.core.arrays import Floats, Ints

MAX_THREADS_UNSEEN = 4  # with a BLAS whose own threads cannot be limited, such as Apple's


def in_batches(work: Callable[[Ints], Floats], items: Ints, at_most: int) -> Floats:
    """`work(items)`, in equal batches, on as many threads as BLAS would use.

    BLAS shares out a matrix product, but leaves all but one core idle for the rest.
    """
    if len(items) <= at_most:
        return work(items) if len(items) else np.empty(0)

    from threadpoolctl import ThreadpoolController  # here, so that the app starts without it

    blas = ThreadpoolController().select(user_api="blas")
    unseen = min(os.cpu_count() or 1, MAX_THREADS_UNSEEN)
    cores = min((library["num_threads"] for library in blas.info()), default=unseen)
    rounds = math.ceil(len(items) / at_most / cores)  # in each, every core has a batch
    batches = np.array_split(items, min(rounds * cores, len(items)))
    with blas.limit(limits=1), ThreadPoolExecutor(cores) as pool:
        return np.concatenate([*pool.map(work, batches)])
