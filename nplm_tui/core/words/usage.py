"""A word inside a sentence: what the context adds to its one vector, or says without it."""

from dataclasses import dataclass

from nplm_tui.core.arrays import Floats
from nplm_tui.core.network.explanation import forward_pass
from nplm_tui.core.predict.prediction import Candidate, Predictor
from nplm_tui.core.predict.sampling import RAW
from nplm_tui.core.text.context import Context, ContextReader, Span
from nplm_tui.core.text.tokenizer import is_word, normalize
from nplm_tui.core.words.neighbors import Neighbor, WordVectors, cosine
from nplm_tui.errors import QueryError


@dataclass(frozen=True, eq=False)
class Use:
    """The network just after it has read the word."""

    row: Floats
    hidden: Floats
    candidates: list[Candidate]


@dataclass(frozen=True, eq=False)
class TwoUses:
    word: str
    uses: tuple[Use, Use]
    row_cosine: float
    hidden_cosine: float  # measured from -1, where most units rest


@dataclass(frozen=True)
class Guess:
    word: str
    stand_ins: list[Candidate]  # the words with the most weight
    neighbors: list[Neighbor]


def two_uses(
    predictor: Predictor, reader: ContextReader, sentences: tuple[str, str], prefer: str, top: int
) -> TwoUses:
    """Compare the word `prefer` in two sentences or, if one lacks it, their last shared word."""
    tokenizer = predictor.tokenizer
    first, second = (
        {
            span.tokens[0]: text[: span.end]
            for span in reader.spans(text)
            if tokenizer.word_mask[span.tokens[0]]
        }
        for text in sentences
    )
    shared = sorted(
        first.keys() & second.keys(), key=lambda t: (tokenizer.label(t) == prefer, len(first[t]))
    )
    if not shared:
        raise QueryError("Type two sentences that share a word which the model knows.")

    def use(text: str) -> Use:
        context = reader.read(text)
        stages = forward_pass(predictor.network, tokenizer, predictor.history(context))
        return Use(stages.rows[-1], stages.hidden, predictor.predict(context, RAW, top).candidates)

    one, other = use(first[shared[-1]]), use(second[shared[-1]])
    return TwoUses(
        tokenizer.label(shared[-1]),
        (one, other),
        cosine(one.row, other.row),
        cosine(one.hidden + 1, other.hidden + 1),
    )


def guess(
    predictor: Predictor, reader: ContextReader, vectors: WordVectors, sentence: str, top: int
) -> Guess:
    """A vector for the sentence's last unknown word or, if it has none, its last word."""

    def text_of(span: Span) -> str:
        return normalize(sentence[span.start : span.end])

    words = [span for span in reader.spans(sentence) if is_word(text_of(span))]
    if len(words) < 2:
        raise QueryError("Type a sentence with a few words before the unknown one.")
    unknown = [span for span in words if text_of(span) not in predictor.tokenizer.term_ids]
    gap = (unknown or words)[-1]

    context: Context = reader.read(sentence[: gap.start])
    prediction = predictor.predict(context, RAW, 10 * top)
    meaning = vectors.expected(text_of(gap), prediction.distribution.probabilities)
    stand_ins = [each for each in prediction.candidates if predictor.tokenizer.word_mask[each.id]]
    return Guess(meaning.form, stand_ins[:top], vectors.neighbors(meaning, top).neighbors)
