"""Questions about a word that need the network: its company, its uses, and a guess at it."""

from dataclasses import dataclass, field

import numpy as np

from nplm_tui.core.arrays import Floats, largest
from nplm_tui.core.network.explanation import forward_pass
from nplm_tui.core.predict.distribution import distribution
from nplm_tui.core.predict.prediction import Candidate, Predictor, Shift
from nplm_tui.core.predict.sampling import RAW
from nplm_tui.core.predict.softmax_steps import Scores
from nplm_tui.core.text.context import ContextReader
from nplm_tui.core.text.tokenizer import PARAGRAPH, Tokenizer, is_word, normalize
from nplm_tui.core.words.model_vectors import ModelVectors
from nplm_tui.core.words.neighbors import Neighbor, QueryVector, Source
from nplm_tui.core.words.vectors import cosine, unit
from nplm_tui.errors import MissingPartError, Option, QueryError


@dataclass(frozen=True)
class NearbyToken(Candidate):
    lift: float  # how many times likelier here than anywhere in the text


@dataclass(frozen=True)
class Company:
    word: str  # the form that was used
    source: Source
    composed_from: list[str]
    candidates: list[NearbyToken]
    other: float
    scores: Scores = field(repr=False, compare=False)


def company(
    predictor: Predictor, vectors: ModelVectors, word: str, top: int, by_lift: bool
) -> Company:
    """List the tokens that the skip-gram head expects within a few places of a word."""
    target, token_counts = vectors.embed(word), predictor.lexicon.token_counts
    network, tokenizer = predictor.network, predictor.tokenizer
    if network.A is None or network.b_company is None:
        raise MissingPartError(
            "This model has no company head; train one with ", Option("company", True), "."
        )
    if target.terms:
        raise QueryError("Company is for a word or a phrase, not for a sum.")

    centre = np.mean([vectors.embedding(each) for each in target.words], axis=0)
    logits = network.b_company + network.C @ (centre @ network.A)
    result = distribution(logits, masked=np.append(tokenizer.unwritable, PARAGRAPH))
    lift: Floats = result.probabilities * token_counts.sum() / np.maximum(token_counts, 1)
    shown = result.top(top)
    if by_lift:
        shown = largest(lift * tokenizer.word_mask, min(top, int(tokenizer.word_mask.sum())))

    candidates = [
        NearbyToken(**vars(each), lift=float(lift[each.id]))
        for each in predictor.candidates(result, shown)
    ]
    other = max(1 - sum(candidate.probability for candidate in candidates), 0)
    return Company(*target.heading, candidates, other, predictor.scores(result, network.b_company))


@dataclass(frozen=True)
class Guess:
    word: str
    stand_ins: list[Candidate]  # the words with the most weight
    neighbors: list[Neighbor]


def guess(
    predictor: Predictor, reader: ContextReader, vectors: ModelVectors, sentence: str, top: int
) -> Guess:
    """Estimate a vector for the sentence's last unknown word or, if it has none, its last word.

    As in the paper, it is the sum of every word's vector, weighted by its probability there.
    """
    spelled = ((s.start, normalize(sentence[s.start : s.end])) for s in reader.spans(sentence))
    words = [(start, word) for start, word in spelled if is_word(word)]
    unknown = [(start, word) for start, word in words if not vectors.find(word)]
    if len(words) < 2:
        wanted = f'"{unknown[0][1]}"' if unknown else "the unknown one"
        raise QueryError(f"Type a sentence with a few words before {wanted}.")
    start, word = (unknown or words)[-1]

    prediction = predictor.predict(reader.read(sentence[:start]), RAW, 10 * top)
    is_whole_word = predictor.tokenizer.word_mask
    vector = vectors.space.weighted_sum(prediction.distribution.probabilities * is_whole_word)
    stand_ins = [each for each in prediction.candidates if is_whole_word[each.id]]
    neighbors = vectors.nearest(QueryVector(word, unit(vector)), top).neighbors
    return Guess(word, stand_ins[:top], neighbors)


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
    passes = [forward_pass(predictor.network, predictor.history(c)) for c in contexts]
    bars = [predictor.distribution(contexts[side], RAW, passes[side].logits) for side in (0, 1)]

    def use(side: int) -> Use:
        stages, here, there = passes[side], bars[side], bars[1 - side]
        words = favoured(tokenizer, here.probabilities, there.probabilities, top)
        return Use(stages.rows[-1], stages.hidden, predictor.candidates(here, here.top(top)), words)

    one, other = use(0), use(1)
    return TwoUses(
        word,
        (one, other),
        cosine(one.row, other.row),
        cosine(one.hidden + 1, other.hidden + 1),
    )


def favoured(tokenizer: Tokenizer, p: Floats, q: Floats, top: int) -> list[Shift]:
    """The whole words with the largest terms of the KL divergence, p ln(p / q).

    Ranked by p - q they would be the commonest words, and by p / q the rarest.
    """
    terms = p * (np.log(p + 1e-37) - np.log(q + 1e-37)) * tokenizer.word_mask
    tokens = [token for token in largest(terms, top).tolist() if terms[token] > 0]
    return [Shift(tokenizer.label(token), p.item(token), q.item(token)) for token in tokens]


def _up_to_each_word(reader: ContextReader, text: str) -> dict[str, str]:
    """Map each word to the text as far as its last use."""
    ends = {normalize(text[span.start : span.end]): span.end for span in reader.spans(text)}
    return {word: text[:end] for word, end in ends.items() if is_word(word)}
