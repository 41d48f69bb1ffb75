"""The peer for training: the same network in float32, with the full softmax and Adam."""

import numpy as np
import torch
from torch.nn.functional import cross_entropy

from nplm_tui.core.arrays import Ints
from nplm_tui.core.network.inputs import read
from nplm_tui.core.network.model import Network
from nplm_tui.core.text.stream import histories_in
from nplm_tui.training.network import TorchNetwork
from nplm_tui.training.optimizer import schedule

PENALTY = 1e-4  # on the weights' squares, as the paper had it for the Brown corpus


class PlainTrainer:
    """It has the fast trainer's starting weights and schedule, and none of its short cuts."""

    def __init__(self, start: Network, stream: Ints, batch: int, rate: float, steps: int) -> None:
        self.network = TorchNetwork(start.shape, start.weights)
        self.steps_done, self.steps = 0, steps
        self._stream, self._batch, self._rate = stream, batch, rate
        self._order = np.random.default_rng(0).permutation(len(stream))
        weights = self.network.parameters()
        self._optimizer = torch.optim.Adam(weights, rate, weight_decay=PENALTY, fused=True)

    def step(self) -> float:
        at = self._order.take(self.steps_done * self._batch + np.arange(self._batch), mode="wrap")
        shape = self.network.shape
        inputs = read(shape, histories_in(self._stream, at, shape.reach))
        target = torch.from_numpy(self._stream[at].astype(np.int64))
        loss = cross_entropy(self.network.logits(inputs), target)
        self._optimizer.zero_grad()
        loss.backward()
        self._optimizer.param_groups[0]["lr"] = self._rate * schedule(self.steps_done, self.steps)
        self._optimizer.step()
        self.steps_done += 1
        return loss.item()
