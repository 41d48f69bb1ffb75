"""The matrix products of a network with a tied table, and nothing else."""

from collections.abc import Callable

import numpy as np

from nplm_tui.core.network.model import Network
from nplm_tui.core.predict.scoring import TILE


def every_product(network: Network, rows: int = 1) -> Callable[[], object]:
    """For so many positions at once: H, P_U, P_W and the output table."""
    assert network.P_U is not None and network.P_W is not None
    H, P_U, P_W, E = network.H, network.P_U, network.P_W, network.E
    x, tile = np.ones((rows, H.shape[1]), np.float32), np.empty((TILE, rows), np.float32)

    def whole() -> object:
        return ((x @ H.T) @ P_U.T + x @ P_W.T) @ E.T

    def in_tiles() -> None:
        """The scores of many positions stay in the cache this way."""
        v = (x @ H.T) @ P_U.T + x @ P_W.T
        for start in range(0, len(E), TILE):
            part = E[start : start + TILE]
            np.matmul(part, v.T, out=tile[: len(part)])

    return whole if rows == 1 else in_tiles


def output_product(network: Network) -> Callable[[], object]:
    v = np.ones(network.E.shape[1], np.float32)
    return lambda: network.E @ v


def repeated(work: Callable[[], object], count: int) -> Callable[[], None]:
    def again() -> None:
        for _ in range(count):
            work()

    return again
