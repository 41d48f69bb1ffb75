"""Writing: draw a token, add it to the context, and repeat."""

import secrets
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from nplm_tui.core.predict.prediction import Predictor
from nplm_tui.core.predict.sampling import Sampling
from nplm_tui.core.text.context import Context
from nplm_tui.core.text.tokenizer import PARAGRAPH

SEEDS = 100_000  # few enough digits to read out to a class

# A paragraph ends, counting in tokens, at the first of these that comes along:
AT_PARAGRAPH_END, AT_SENTENCE_END, BETWEEN_WORDS, ANYWHERE = 20, 60, 140, 160


@dataclass(frozen=True)
class Written:
    token: int
    text: str  # what it adds
    starts_word: bool


@dataclass(frozen=True)
class Generation:
    text: str  # the continuation alone
    seed: int


def new_seed() -> int:
    return secrets.randbelow(SEEDS)


def next_seed(seed: int) -> int:
    return int(np.random.default_rng([seed, 1]).integers(SEEDS))


def write(
    predictor: Predictor, context: Context, sampling: Sampling, seed: int
) -> Iterator[Written]:
    """Tokens without end."""
    rng = np.random.default_rng(seed)
    while True:
        token, _ = predictor.distribution(context, sampling).draw(rng)
        yield written(predictor, context, token)
        context = context.then(token)


def written(predictor: Predictor, context: Context, token: int) -> Written:
    tokenizer = predictor.tokenizer
    starts_word = not tokenizer.continues_word(token)
    if context.half_typed:
        return Written(token, tokenizer.label(token).removeprefix(context.half_typed), starts_word)
    return Written(
        token,
        tokenizer.addition(token, context.tokens[-1] if context.tokens else None),
        starts_word,
    )


def one_paragraph(tokens: Iterator[Written]) -> Iterator[Written]:
    for count, each in enumerate(tokens):
        if count >= AT_PARAGRAPH_END and each.token == PARAGRAPH:
            return
        if count >= ANYWHERE or (count >= BETWEEN_WORDS and each.text.startswith(" ")):
            return
        yield each
        if count >= AT_SENTENCE_END and each.text.rstrip('"').endswith((".", "!", "?")):
            return


def one_word(tokens: Iterator[Written], predictor: Predictor) -> Iterator[Written]:
    """One token, or as many as it takes to spell a word out."""
    waiting = True
    for count, each in enumerate(tokens):
        if count >= AT_PARAGRAPH_END or (each.starts_word and not waiting):
            return
        yield each
        waiting = (
            each.text.strip() != ""
            and predictor.tokenizer.opens(each.token)
            and not each.text[-1].isalnum()
        )
