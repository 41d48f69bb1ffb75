"""Three PyTorch operations written out by hand, so that a step's time goes to matrix products."""

from typing import Any

import numpy as np
import torch
from torch import Tensor


def dropout(values: Tensor, share: float, rng: np.random.Generator) -> Tensor:
    """Zero a share of the values, and scale up the rest so that their mean is unchanged.

    On a CPU the mask comes from random bytes, which is several times quicker than PyTorch's.
    """
    if not share:
        return values
    if not values.is_cpu:
        torch.manual_seed(rng.integers(2**63))
        return torch.nn.functional.dropout(values, share)
    threshold, size = round(256 * share), values.numel()
    noise = rng.bit_generator.random_raw(size // 8 + 1).view(np.uint8)[:size]
    kept = torch.from_numpy((noise >= threshold).view(np.uint8)).view(values.shape)
    return values * kept.to(values.dtype).mul_(256 / (256 - threshold))


def rows(table: Tensor, ids: Tensor, dtype: torch.dtype = torch.float32) -> Tensor:
    """`table[ids]`, whose gradient is added straight into those rows of `table.grad`.

    Autograd would make a whole table of zeros for every look-up.
    """
    result: Tensor = _Rows.apply(table, ids, dtype)  # type: ignore[no-untyped-call]
    return result


def log_partition(v: Tensor, E: Tensor, b: Tensor) -> Tensor:
    """`logsumexp(b + v @ E.T)` by row, with one pass over the scores instead of five."""
    result: Tensor = _LogPartition.apply(v, E, b)  # type: ignore[no-untyped-call]
    return result


class _Rows(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, table: Tensor, ids: Tensor, dtype: torch.dtype) -> Tensor:
        ctx.table, ctx.ids = table, ids.flatten()
        return table.index_select(0, ctx.ids).to(dtype).unflatten(0, ids.shape)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[None, None, None]:
        by_row = gradient.reshape(len(ctx.ids), *ctx.table.shape[1:])
        ctx.table.grad.index_add_(0, ctx.ids, by_row.float().contiguous())
        return None, None, None


class _LogPartition(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, v: Tensor, E: Tensor, b: Tensor) -> Tensor:
        scores = torch.addmm(b.to(v.dtype), v, E.T)  # (batch, tokens)
        p = scores.softmax(dim=1)
        ctx.save_for_backward(v, E, p)
        # log Z = y - log p for any token. Of the first and last, the likelier cannot underflow.
        y, chance = (torch.maximum(each[:, 0], each[:, -1]).float() for each in (scores, p))
        return y - chance.log()

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        v, E, p = ctx.saved_tensors
        g = gradient.to(v.dtype)[:, None]
        # One product serves E and b. A GPU's fast kernels want columns in eights.
        by_token = torch.cat([g * v, g.expand(-1, 8)], dim=1).T @ p  # (width + 8, tokens)
        return g * (p @ E), by_token[:-8].T, by_token[-1].float()
