"""One network, its optimisers, and the step that improves it."""

import math
from collections.abc import Mapping

import numpy as np
import torch
from torch.nn.functional import cross_entropy

from nplm_tui.core.arrays import Floats, Ints
from nplm_tui.core.model import Network
from nplm_tui.core.ngrams import count_tokens
from nplm_tui.core.tokenizer import windows
from nplm_tui.training.batches import Company, Negatives, NextWords
from nplm_tui.training.hardware import Hardware
from nplm_tui.training.losses import Losses
from nplm_tui.training.muon import Muon
from nplm_tui.training.network import MATRICES, TABLES, TorchNetwork
from nplm_tui.training.recipe import Recipe

PART = 2048  # a batch is worked through in parts of this size, each with its own negatives


class Trainer:
    def __init__(
        self, start: Network, stream: Ints, recipe: Recipe, steps: int, hardware: Hardware
    ) -> None:
        self.recipe, self.steps, self.hardware = recipe, steps, hardware
        self.step = 0
        self.network = TorchNetwork(start.shape, start.weights).to(hardware.device)
        for weight in self.network.values():
            weight.grad = torch.zeros_like(weight)
        self._optimizers = _optimizers(self.network, recipe, hardware.dtype)
        self._losses = Losses(self.network, hardware.dtype, (recipe.dropout, recipe.hidden_dropout))

        counts = count_tokens(stream, len(start.C))
        self._next_words = NextWords(stream, start.shape.context, recipe.fragments, recipe.seed)
        self._negatives = Negatives.by_frequency(counts, recipe.negatives)
        self._company = Company(stream, counts)
        self._company_negatives = Negatives.by_frequency(
            counts * self._company.keep, recipe.negatives // 2
        )

    def advance(self) -> float:
        """Take one step. Returns the sampled next-word loss, in nats."""
        batch, processes = self.recipe.batch, self.hardware.processes
        parts = processes * math.ceil(batch / PART / processes)
        loss = 0.0
        for part in range(self.hardware.rank, parts, processes):
            first, last = (batch * edge // parts for edge in (part, part + 1))
            rng = np.random.default_rng([self.recipe.seed, self.step, part])
            loss += self._add_gradient(self.step * batch + first, last - first, rng)

        self.hardware.add_up(weight.grad for weight in self.network.values())
        for optimizer in self._optimizers:
            for group in optimizer.param_groups:
                group["lr"] = group.setdefault("peak", group["lr"]) * self._schedule()
            optimizer.step()
            optimizer.zero_grad(set_to_none=False)
        self.step += 1
        return self.hardware.total(loss)

    def _add_gradient(self, first: int, count: int, rng: np.random.Generator) -> float:
        window, target = self._next_words.take(first, count, rng)
        loss = next_word = self._losses.next_word(window, target, self._negatives, rng)
        if self.network.shape.company:
            tokens, near = self._company.take(count, rng)
            company = self._losses.company(
                tokens, near, self._company.keep, self._company_negatives, rng
            )
            loss = next_word + self.recipe.company_weight * company
        share = count / self.recipe.batch
        (share * loss).backward()  # type: ignore[no-untyped-call]
        return share * next_word.item()

    def _schedule(self) -> float:
        """A short warm-up, then a straight line down to zero."""
        warm_up = min(0.05 * self.steps, 200) + 1
        return min((self.step + 1) / warm_up, 1) * (1 - self.step / self.steps)

    @torch.no_grad()
    def perplexity(self, stream: Ints, at_most: int | None = None) -> float:
        """With the exact softmax, on all of a stream or on positions spread evenly over it."""
        count = min(at_most or len(stream), len(stream))
        positions = np.arange(count) * len(stream) // count
        mine = positions[self.hardware.rank :: self.hardware.processes]
        nats = 0.0
        for at in np.array_split(mine, len(mine) // 128 + 1):
            window = torch.from_numpy(windows(stream, at, self.network.shape.context))
            target = torch.from_numpy(stream[at].astype(np.int64)).to(self.hardware.device)
            logits = self.network.logits(window.to(self.hardware.device))
            nats += cross_entropy(logits, target, reduction="sum").item()
        return math.exp(min(self.hardware.total(nats) / count, 700))

    def optimizer_state(self) -> dict[str, Floats]:
        return {
            f"{name}.{key}": value.numpy(force=True)
            for optimizer in self._optimizers
            for name, weight in self.network.items()
            for key, value in optimizer.state.get(weight, {}).items()
        }

    def restore(self, step: int, optimizer_state: Mapping[str, Floats]) -> None:
        self.step = step
        muon, adamw = self._optimizers
        for label, value in optimizer_state.items():
            name, key = label.split(".")
            state = (muon if name in MATRICES else adamw).state[self.network[name]]
            tensor = torch.tensor(value, device=self.hardware.device)
            state[key] = tensor.squeeze() if key == "step" else tensor


def _optimizers(
    network: TorchNetwork, recipe: Recipe, dtype: torch.dtype
) -> tuple[Muon, torch.optim.AdamW]:
    weights = {name: weight for name, weight in network.items() if weight.numel()}
    matrices = [weights.pop(name) for name in MATRICES if name in weights]
    tables = [weights.pop(name) for name in TABLES if name in weights]
    groups = [
        {"params": tables, "weight_decay": recipe.table_decay},
        {"params": list(weights.values()), "weight_decay": 0.0},
    ]
    return (
        Muon(matrices, recipe.rate, recipe.decay, dtype),
        torch.optim.AdamW(groups, recipe.table_rate, betas=(0.9, 0.99), eps=1e-10, fused=True),
    )
