"""One word in two sentences: what the context adds to its one row of C."""

from dataclasses import dataclass

import numpy as np

from nplm_tui.core.arrays import Floats, largest
from nplm_tui.core.network.explanation import forward_pass
from nplm_tui.core.predict.prediction import Candidate, Predictor, Shift
from nplm_tui.core.predict.sampling import RAW
from nplm_tui.core.text.context import ContextReader
from nplm_tui.core.text.tokenizer import Tokenizer, is_word, normalize
from nplm_tui.core.words.vectors import cosine
from nplm_tui.errors import QueryError


@dataclass(frozen=True, eq=False)
class Use:
    """The network just after it has read the word."""

    row: Floats
    hidden: Floats
    candidates: list[Candidate]
    favoured: list[Shift]  # words likelier here: each one's probability here, and in the other use


@dataclass(frozen=True, eq=False)
class TwoUses:
    word: str
    uses: tuple[Use, Use]
    row_cosine: float
    hidden_cosine: float  # measured from -1, where most units rest


def two_uses(
    predictor: Predictor, reader: ContextReader, sentences: tuple[str, str], prefer: str, top: int
) -> TwoUses:
    """Compare the word `prefer` in two sentences or, if one lacks it, their last shared word."""
    tokenizer = predictor.tokenizer
    first, second = (_up_to_each_word(reader, text) for text in sentences)
    shared = first.keys() & second.keys()
    if not shared:
        raise QueryError("Type two sentences that share a word.")
    word = prefer if prefer in shared else max(shared, key=lambda each: len(first[each]))
    if not predictor.lexicon.has_token(word):
        raise QueryError(
            f'"{word}" is missing from this model\'s vocabulary, so it has no row of C to compare.'
            " Type two sentences that end in a commoner word."
        )

    contexts = reader.read(first[word]), reader.read(second[word])
    passes = [forward_pass(predictor.network, tokenizer, predictor.history(c)) for c in contexts]
    bars = [predictor.distribution(contexts[side], RAW, passes[side].logits) for side in (0, 1)]

    def use(side: int) -> Use:
        stages, here, there = passes[side], bars[side], bars[1 - side]
        words = _favoured(tokenizer, here.probabilities, there.probabilities, top)
        return Use(stages.rows[-1], stages.hidden, predictor.candidates(here, here.top(top)), words)

    one, other = use(0), use(1)
    return TwoUses(
        word,
        (one, other),
        cosine(one.row, other.row),
        cosine(one.hidden + 1, other.hidden + 1),
    )


def _favoured(tokenizer: Tokenizer, p: Floats, q: Floats, top: int) -> list[Shift]:
    """The whole words with the largest terms of the KL divergence, p ln(p / q).

    Ranked by p - q they would be the commonest words, and by p / q the rarest.
    """
    terms = p * (np.log(p + 1e-37) - np.log(q + 1e-37)) * tokenizer.word_mask
    tokens = [token for token in largest(terms, top).tolist() if terms[token] > 0]
    return [Shift(tokenizer.label(token), p.item(token), q.item(token)) for token in tokens]


def _up_to_each_word(reader: ContextReader, text: str) -> dict[str, str]:
    """From each word to the text as far as its last use."""
    ends = {normalize(text[span.start : span.end]): span.end for span in reader.spans(text)}
    return {word: text[:end] for word, end in ends.items() if is_word(word)}
