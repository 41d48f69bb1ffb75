from threading import Barrier

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

from nplm_tui.core.parallel import in_batches


@pytest.mark.parametrize("cores", [1, 2])
@pytest.mark.parametrize("count", [0, 1, 10, 11, 51])
def test_batches_are_even_and_their_results_stay_in_order(cores, count):
    sizes = []
    with threadpool_limits(cores, user_api="blas"):
        halves = in_batches(lambda some: sizes.append(len(some)) or some / 2, np.arange(count), 10)
    assert halves.tolist() == [each / 2 for each in range(count)]
    assert all(0 < size <= min(10, min(sizes) + 1) for size in sizes)


def test_a_blas_that_cannot_be_seen_still_gets_several_threads(monkeypatch):
    monkeypatch.setattr("threadpoolctl.ThreadpoolController._load_libraries", lambda self: None)
    monkeypatch.setattr("os.cpu_count", lambda: 2)
    both_at_work = Barrier(2, timeout=60)

    def work(some):
        both_at_work.wait()
        return some

    assert in_batches(work, np.arange(20), 10).tolist() == list(range(20))
