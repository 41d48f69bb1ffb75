"""Muon (Jordan et al., 2024): momentum, made orthogonal so that every direction learns.

`torch.optim.Muon` always works in bfloat16, which crawls on processors without it.
"""

from typing import Any

import torch
from torch import Tensor

MOMENTUM = 0.95


class Muon(torch.optim.Optimizer):
    def __init__(self, groups: list[dict[str, Any]], dtype: torch.dtype) -> None:
        """Each group has one matrix in `params`, with its `lr` and `weight_decay`."""
        super().__init__(groups or [{"params": [], "lr": 0}], {})
        self._dtype = dtype

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group, matrix in [(g, matrix) for g in self.param_groups for matrix in g["params"]]:
            momentum = self.state[matrix].setdefault("momentum", torch.zeros_like(matrix))
            momentum.lerp_(matrix.grad, 1 - MOMENTUM)
            update = orthogonalize(matrix.grad.lerp(momentum, MOMENTUM).to(self._dtype))
            matrix.mul_(1 - group["lr"] * group["weight_decay"])
            # Scaled to the size of an AdamW update, so that the same rates suit both.
            matrix.add_(update, alpha=-group["lr"] * 0.2 * max(matrix.shape) ** 0.5)


def orthogonalize(X: Tensor) -> Tensor:
    """Push every singular value towards 1, with five Newton-Schulz steps."""
    if X.shape[0] > X.shape[1]:
        return orthogonalize(X.T).T
    X = X / (X.norm() + 1e-12)
    for _ in range(5):
        gram = X @ X.T
        X = torch.addmm(X, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), X, beta=3.4445)
    return X
