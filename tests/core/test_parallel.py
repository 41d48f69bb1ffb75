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
