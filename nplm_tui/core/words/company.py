"""The second head: which words are found within a few tokens of a word."""

from dataclasses import dataclass, field

import numpy as np

from nplm_tui.core.arrays import Floats, Ints, largest
from nplm_tui.core.predict.distribution import distribution
from nplm_tui.core.predict.prediction import Candidate, Predictor
from nplm_tui.core.predict.softmax_steps import Scores
from nplm_tui.core.text.tokenizer import PARAGRAPH
from nplm_tui.core.words.meaning import Meaning, Source
from nplm_tui.errors import MissingPartError, QueryError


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
    predictor: Predictor, token_counts: Ints, meaning: Meaning, top: int, by_lift: bool
) -> Company:
    network, tokenizer = predictor.network, predictor.tokenizer
    if network.b_company is None:
        raise MissingPartError("This model has no company head; train one with --company.")
    if meaning.terms > 1 or meaning.form.startswith("- "):
        raise QueryError("Company is for a word or a phrase, not for a sum.")

    centre = np.mean([word.row for word in meaning.words], axis=0)
    result = distribution(
        network.company_logits(centre), masked=np.append(tokenizer.unwritable, PARAGRAPH)
    )
    lift: Floats = result.probabilities * token_counts.sum() / np.maximum(token_counts, 1)
    shown = result.top(top)
    if by_lift:
        shown = largest(lift * tokenizer.word_mask, min(top, int(tokenizer.word_mask.sum())))

    candidates = [
        NearbyToken(**vars(each), lift=float(lift[each.id]))
        for each in predictor.candidates(result, shown)
    ]
    return Company(
        word=meaning.form,
        source=meaning.source,
        composed_from=meaning.composed_from,
        candidates=candidates,
        other=max(1 - sum(candidate.probability for candidate in candidates), 0),
        scores=predictor.scores(result, network.b_company),
    )
