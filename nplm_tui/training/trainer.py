"""One network, its optimisers, and the step that improves it."""

import math
from collections.abc import Mapping

import numpy as np
import torch
from torch.nn.functional import cross_entropy

from nplm_tui.core.arrays import Floats, Ints
from nplm_tui.core.network.inputs import read
from nplm_tui.core.network.model import Network
from nplm_tui.core.text.stream import histories_in, without_document_ends
from nplm_tui.training.batches import Batches, Microbatch, Negatives
from nplm_tui.training.hardware import Hardware
from nplm_tui.training.kernels import to_device
from nplm_tui.training.losses import Losses
from nplm_tui.training.muon import Muon
from nplm_tui.training.network import H_GAIN, MATRICES, TABLES, TorchNetwork
from nplm_tui.training.recipe import Recipe


class Trainer:
    def __init__(
        self,
        start: Network,
        stream: Ints,
        token_counts: Ints,
        recipe: Recipe,
        steps: int,
        hardware: Hardware,
    ) -> None:
        self.recipe, self.steps, self.hardware = recipe, steps, hardware
        self.step = 0
        self.network = TorchNetwork(start.shape, start.weights).to(hardware.device)
        for name, weight in self.network.items():
            weight.requires_grad = not (recipe.freeze_hidden and name in ("H", "d"))
        self._learning = [weight for weight in self.network.values() if weight.requires_grad]
        for weight in self._learning:
            weight.grad = torch.zeros_like(weight)
        self.result = self.network  # what is evaluated and kept
        if recipe.averaging:
            self.result = TorchNetwork(start.shape, start.weights).to(hardware.device)
        self._optimizers = _optimizers(self.network, recipe, hardware.dtype)
        self._losses = Losses(self.network, hardware.dtype, (recipe.dropout, recipe.hidden_dropout))

        self._batches = Batches(stream, token_counts, recipe, hardware)
        self._coming = self._batches.starting_at(0)
        self._negatives = Negatives.by_frequency(token_counts, recipe.negatives)
        self._company_negatives = Negatives.by_frequency(
            token_counts * self._batches.company.keep, recipe.negatives // 2
        )

    def advance(self) -> float:
        """Take one step. Returns the sampled next-word loss, in nats."""
        loss = sum(self._add_gradient(part) for part in next(self._coming))
        self.hardware.add_up(weight.grad for weight in self._learning)
        share = schedule(self.step, self.steps, last=self.recipe.averaging)
        for optimizer in self._optimizers:
            for group in optimizer.param_groups:
                group["lr"] = group.setdefault("peak", group["lr"]) * share
            optimizer.step()
            optimizer.zero_grad(set_to_none=False)
        self.step += 1
        if self.recipe.averaging:
            self._average()
        return self.hardware.total(float(loss))

    @torch.no_grad()
    def _average(self) -> None:
        """The mean of many noisy steps predicts a new text better than any one of them."""
        share = min(1 / (self.recipe.averaging * self.step), 1)
        for name, mean in self.result.items():
            mean.lerp_(self.network[name], share)

    def _add_gradient(self, part: Microbatch) -> torch.Tensor:
        next_word, stutter = self._losses.next_word(part.examples, self._negatives, part.rng)
        loss = next_word + stutter
        if part.company:
            company = self._losses.company(
                *part.company, self._batches.company.keep, self._company_negatives, part.rng
            )
            loss = loss + self.recipe.company_weight * company
        share = len(part.examples.target) / self.recipe.batch
        (share * loss).backward()
        return share * next_word.detach()

    def state(self) -> dict[str, Floats]:
        """The weights as they are held here, and the optimisers' memory of each."""
        tensors = dict(self.network.items())
        for name, weight in self.network.items():
            memory = self._optimizer_of(name).state.get(weight, {})
            tensors |= {f"{name}.{key}": value for key, value in memory.items()}
        if self.recipe.averaging:
            tensors |= {f"{name}.mean": mean for name, mean in self.result.items()}
        return {label: tensor.numpy(force=True) for label, tensor in tensors.items()}

    @torch.no_grad()
    def restore(self, step: int, state: Mapping[str, Floats]) -> None:
        self.step, self._coming = step, self._batches.starting_at(step)
        for label, value in state.items():
            name, _, key = label.partition(".")
            tensor = torch.tensor(value, device=self.hardware.device)
            if key == "mean":
                self.result[name].copy_(tensor)
            elif key:
                memory = self._optimizer_of(name).state[self.network[name]]
                memory[key] = tensor.squeeze() if key == "step" else tensor
            else:
                self.network[name].copy_(tensor)

    def _optimizer_of(self, name: str) -> torch.optim.Optimizer:
        return self._optimizers[0 if name in MATRICES else 1]


@torch.no_grad()
def measure_perplexity(
    network: TorchNetwork, stream: Ints, hardware: Hardware, at_most: int | None = None
) -> float:
    """With the exact softmax, on all of a stream or on positions spread evenly over it."""
    count = min(at_most or len(stream), len(stream))
    positions = np.arange(count) * len(stream) // count
    mine = positions[hardware.rank :: hardware.processes]
    nats = 0.0
    at_once = hardware.microbatch // 16  # the whole vocabulary's scores take that much more room
    for start in range(0, len(mine), at_once):
        at = mine[start : start + at_once]
        logits = network.logits(read(network.shape, histories_in(stream, at, network.shape.reach)))
        target = to_device(without_document_ends(stream[at]).astype(np.int64), hardware.device)
        nats += cross_entropy(logits, target, reduction="sum").item()
    return math.exp(min(hardware.total(nats) / count, 700))


def is_milestone(step: int, steps: int, milestones: int) -> bool:
    """Is this step the first at or past one of so many even marks, the last at `steps`?"""
    return step * milestones // steps > (step - 1) * milestones // steps


def schedule(step: int, steps: int, last: float = 0) -> float:
    """The share of the peak learning rate: a short warm-up, then a straight line down to `last`."""
    warm_up = min(0.05 * steps, 200) + 1
    return min((step + 1) / warm_up, 1) * max(1 - (1 - last) * step / steps, 0)


def _optimizers(
    network: TorchNetwork, recipe: Recipe, dtype: torch.dtype
) -> tuple[Muon, torch.optim.AdamW]:
    matrices, rest = [], []
    for name, weight in network.items():
        if not (weight.numel() and weight.requires_grad):
            continue
        if name in MATRICES:
            gain = H_GAIN if name == "H" else 1
            matrices.append(
                {"params": [weight], "lr": recipe.rate * gain, "weight_decay": recipe.decay / gain}
            )
        else:
            rest.append({"params": [weight], "weight_decay": recipe.table_decay * (name in TABLES)})
    betas = (float(recipe.table_momentum), 0.99)
    adamw = torch.optim.AdamW(rest, recipe.table_rate, betas, recipe.table_epsilon, fused=True)
    return Muon(matrices, dtype), adamw
