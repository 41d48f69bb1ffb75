"""Several texts that go on from one context, growing side by side."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import geometric_mean

from nplm_tui.core.predict.ending import Ending
from nplm_tui.core.predict.generation import TextGenerator, WrittenToken
from nplm_tui.tui.state.snapshot import Snapshot

SENTENCES, TOKENS = 2, 24  # each ends at whichever comes first
ITEM_TOKENS = 80  # an item of a list ends with its line, long before this


@dataclass(frozen=True)
class Continuation:
    seed: int
    tokens: tuple[WrittenToken, ...] = ()
    seen: bool | None = None  # is this finished item in the training list? None if unknown

    @property
    def text(self) -> str:
        return "".join(each.text for each in self.tokens)

    @property
    def probability(self) -> float:
        """Of drawing just these tokens, under the settings."""
        return math.prod(each.probability for each in self.tokens)

    @property
    def typical(self) -> float:
        """The geometric mean of its tokens' chances, which does not fall with its length."""
        return geometric_mean(each.probability for each in self.tokens)

    def then(self, token: WrittenToken | None) -> "Continuation":
        return Continuation(self.seed, (*self.tokens, token)) if token else self


Continuations = tuple[Continuation, ...]


def growing(state: Snapshot, seeds: Sequence[int]) -> Iterator[Continuations]:
    """All of them, again after each token. A list's items come once more, marked new or seen."""
    model, texts = state.model, tuple(map(Continuation, seeds))
    sentences, tokens = (1, ITEM_TOKENS) if model.kind.is_list else (SENTENCES, TOKENS)
    generator = TextGenerator(
        model.predictor, state.context, state.sampling, Ending(tokens, sentences)
    )
    for step in generator.steps(seeds):
        yield (texts := tuple(map(Continuation.then, texts, step)))
    if model.kind.is_list:
        yield tuple(replace(each, seen=generator.was_seen(each.text)) for each in texts)
