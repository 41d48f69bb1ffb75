"""A small transformer with makemore's default shape and training, in plain PyTorch."""

from collections.abc import Iterator, Sequence

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, scaled_dot_product_attention

LAYERS, HEADS, WIDTH = 4, 4, 64
BATCH, RATE, DECAY = 32, 5e-4, 0.01
END, IGNORED = 0, -1  # END also starts a name


class Block(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.qkv = nn.Sequential(nn.LayerNorm(WIDTH), nn.Linear(WIDTH, 3 * WIDTH))
        self.mix = nn.Linear(WIDTH, WIDTH)
        self.feed = nn.Sequential(
            nn.LayerNorm(WIDTH), nn.Linear(WIDTH, 4 * WIDTH), nn.GELU(), nn.Linear(4 * WIDTH, WIDTH)
        )

    def forward(self, x: Tensor) -> Tensor:
        q, k, v = self.qkv(x).unflatten(2, (3, HEADS, -1)).permute(2, 0, 3, 1, 4)
        heads = scaled_dot_product_attention(q, k, v, is_causal=True)  # (names, heads, places, ·)
        x = x + self.mix(heads.transpose(1, 2).flatten(2))
        fed: Tensor = self.feed(x)
        return x + fed


class Transformer(nn.Module):
    def __init__(self, letters: int, places: int) -> None:
        super().__init__()
        self.letters, self.places = nn.Embedding(letters, WIDTH), nn.Embedding(places, WIDTH)
        self.layers = nn.Sequential(
            *(Block() for _ in range(LAYERS)),
            nn.LayerNorm(WIDTH),
            nn.Linear(WIDTH, letters, bias=False),
        )

    def forward(self, targets: Tensor) -> Tensor:
        """The mean loss of some names, each a row of letters, END, and then IGNORED."""
        inputs = targets.roll(1, dims=1).clamp(min=END)
        logits = self.layers(self.letters(inputs) + self.places.weight)
        return cross_entropy(logits.flatten(0, 1), targets.flatten(), ignore_index=IGNORED)


class TransformerTrainer:
    def __init__(self, train: Sequence[str], test: Sequence[str]) -> None:
        torch.manual_seed(0)
        ids = {letter: i for i, letter in enumerate(sorted({*"".join([*train, *test])}), END + 1)}
        places = max(map(len, [*train, *test])) + 1

        def rows(names: Sequence[str]) -> Iterator[list[int]]:
            for name in names:
                yield [*map(ids.__getitem__, name), END] + [IGNORED] * (places - len(name) - 1)

        self._train, self._test = torch.tensor([*rows(train)]), torch.tensor([*rows(test)])
        self.network = Transformer(len(ids) + 1, places)
        self._optimizer = torch.optim.AdamW(
            self.network.parameters(), RATE, (0.9, 0.99), weight_decay=DECAY, fused=True
        )

    def advance(self) -> None:
        self._optimizer.zero_grad()
        self.network(self._train[torch.randint(len(self._train), (BATCH,))]).backward()
        self._optimizer.step()

    @torch.no_grad()
    def test_loss(self) -> float:
        return float(self.network(self._test))
