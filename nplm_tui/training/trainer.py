"""One step of training, and the measure of what it has gained."""

import math
from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from nplm_tui.core.arrays import Floats, Ints
from nplm_tui.core.network.inputs import read
from nplm_tui.core.network.model import Network
from nplm_tui.core.text.stream import histories_in, without_document_ends
from nplm_tui.training.batches import Batches, Microbatch
from nplm_tui.training.hardware import Hardware, to_device
from nplm_tui.training.losses import Losses, Negatives
from nplm_tui.training.network import TorchNetwork
from nplm_tui.training.optimizer import Optimizer, schedule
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
        self.steps_done = 0
        self.network = TorchNetwork(start.shape, start.weights).to(hardware.device)
        for name, weight in self.network.items():
            weight.requires_grad = not (recipe.freeze_hidden and name in ("H", "d"))
            if weight.requires_grad:
                weight.grad = torch.zeros_like(weight)
        self.result = self.network  # what is evaluated and kept
        if recipe.averaging:
            self.result = TorchNetwork(start.shape, start.weights).to(hardware.device)
        self._optimizer = Optimizer(self.network, recipe, hardware.dtype)
        self._losses = Losses(self.network, hardware.dtype, (recipe.dropout, recipe.hidden_dropout))

        self._batches = Batches(stream, token_counts, recipe, hardware)
        self._coming = self._batches.starting_at(0)
        self._negatives = Negatives.by_frequency(token_counts, recipe.negatives)
        self._skip_gram_negatives = Negatives.by_frequency(
            token_counts * self._batches.skip_grams.keep, recipe.negatives // 2
        )

    def step(self) -> float:
        """Learn from one batch. Return its sampled next-word loss, in nats."""
        loss = sum(self._backward(part) for part in next(self._coming))
        self.hardware.all_reduce(w.grad for w in self.network.values() if w.requires_grad)
        self._optimizer.step(schedule(self.steps_done, self.steps, last=self.recipe.averaging))
        self.steps_done += 1
        if self.recipe.averaging:
            self._average()
        return self.hardware.total(float(loss))

    def _backward(self, part: Microbatch) -> Tensor:
        """Add a microbatch's share of the gradient, and return its share of the loss."""
        next_word, stutter = self._losses.next_word(part.examples, self._negatives, part.rng)
        loss = next_word + stutter
        if part.pairs:
            skip_gram = self._losses.skip_gram(
                *part.pairs, self._batches.skip_grams.keep, self._skip_gram_negatives, part.rng
            )
            loss = loss + self.recipe.company_weight * skip_gram
        share = len(part.examples.target) / self.recipe.batch
        (share * loss).backward()
        return share * next_word.detach()

    @torch.no_grad()
    def _average(self) -> None:
        """Update the running mean of the weights, which predicts better than any one step."""
        share = min(1 / (self.recipe.averaging * self.steps_done), 1)
        for name, mean in self.result.items():
            mean.lerp_(self.network[name], share)

    def state(self) -> dict[str, Floats]:
        """All that `restore` needs: the weights, their mean, and the optimizer's state."""
        return {name: tensor.numpy(force=True) for name, tensor in self._tensors().items()}

    @torch.no_grad()
    def restore(self, steps_done: int, state: Mapping[str, Floats]) -> None:
        self.steps_done, self._coming = steps_done, self._batches.starting_at(steps_done)
        tensors = self._tensors()
        for name, value in state.items():
            tensors[name].copy_(torch.tensor(value).view_as(tensors[name]))

    def _tensors(self) -> dict[str, Tensor]:
        tensors = dict(self.network.items()) | self._optimizer.state
        if self.recipe.averaging:
            tensors |= {f"{name}.mean": mean for name, mean in self.result.items()}
        return tensors


@torch.no_grad()
def measure_perplexity(
    network: TorchNetwork, stream: Ints, hardware: Hardware, max_tokens: int | None = None
) -> float:
    """With the exact softmax, on all of a stream or on positions spread evenly over it."""
    count = min(max_tokens or len(stream), len(stream))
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
