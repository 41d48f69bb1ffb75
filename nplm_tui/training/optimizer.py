"""How gradients change the weights: Muon for the matrices, and AdamW for everything else.

The classes in `torch.optim` take seconds to import, and its Muon always works in bfloat16, which
crawls on a processor without it.
"""

import torch
from torch import Tensor
from torch.optim.adamw import adamw

from nplm_tui.training.network import H_GAIN, MATRICES, TABLES, TorchNetwork
from nplm_tui.training.recipe import Recipe

MUON_MOMENTUM = 0.95
ADAM_BETA2 = 0.99
WARM_UP, MAX_WARM_UP_STEPS = 0.05, 200  # a share of the run, and a limit to it


def schedule(step: int, steps: int, last: float = 0) -> float:
    """The share of the peak learning rate: a short warm-up, then a straight line down to `last`."""
    warm_up = min(WARM_UP * steps, MAX_WARM_UP_STEPS) + 1
    return min((step + 1) / warm_up, 1) * max(1 - (1 - last) * step / steps, 0)


class Optimizer:
    def __init__(self, network: TorchNetwork, recipe: Recipe, dtype: torch.dtype) -> None:
        self._recipe, self._dtype = recipe, dtype
        self._weights = {name: w for name, w in network.items() if w.requires_grad and w.numel()}
        self.state: dict[str, Tensor] = {}
        for name, weight in self._weights.items():
            if name in MATRICES:
                self.state[f"{name}.momentum"] = torch.zeros_like(weight)
            else:
                self.state[f"{name}.step"] = weight.new_zeros(())
                self.state[f"{name}.exp_avg"] = torch.zeros_like(weight)
                self.state[f"{name}.exp_avg_sq"] = torch.zeros_like(weight)

    @torch.no_grad()
    def step(self, share: float) -> None:
        """Update every weight at this share of its peak learning rate, and zero its gradient."""
        for name, weight in self._weights.items():
            update = self._muon if name in MATRICES else self._adamw
            update(name, weight, weight.grad, share)
            weight.grad.zero_()

    def _muon(self, name: str, matrix: Tensor, gradient: Tensor, share: float) -> None:
        """Jordan et al. (2024): momentum, made orthogonal so that every direction learns."""
        gain = H_GAIN if name == "H" else 1
        rate, decay = self._recipe.rate * gain * share, self._recipe.decay / gain
        momentum = self.state[f"{name}.momentum"].lerp_(gradient, 1 - MUON_MOMENTUM)
        update = orthogonalize(gradient.lerp(momentum, MUON_MOMENTUM).to(self._dtype))
        matrix.mul_(1 - rate * decay)
        # Scaled to the size of an AdamW update, so that the same rates suit both.
        matrix.add_(update, alpha=-rate * 0.2 * max(matrix.shape) ** 0.5)

    def _adamw(self, name: str, weight: Tensor, gradient: Tensor, share: float) -> None:
        adamw(
            params=[weight],
            grads=[gradient],
            exp_avgs=[self.state[f"{name}.exp_avg"]],
            exp_avg_sqs=[self.state[f"{name}.exp_avg_sq"]],
            max_exp_avg_sqs=[],
            state_steps=[self.state[f"{name}.step"]],
            lr=self._recipe.table_rate * share,
            weight_decay=self._recipe.table_decay if name in TABLES else 0,
            beta1=float(self._recipe.table_momentum),
            beta2=ADAM_BETA2,
            eps=self._recipe.table_epsilon,
            fused=True,
            amsgrad=False,
            maximize=False,
        )


def orthogonalize(X: Tensor) -> Tensor:
    """Push every singular value towards 1, with five Newton-Schulz steps."""
    if X.shape[0] > X.shape[1]:
        return orthogonalize(X.T).T
    X = X / (X.norm() + 1e-12)
    for _ in range(5):
        gram = X @ X.T
        X = torch.addmm(X, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), X, beta=3.4445)
    return X
