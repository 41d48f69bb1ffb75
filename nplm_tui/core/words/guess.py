"""The paper's vector for a word never met: the words that could stand in its place."""

from dataclasses import dataclass

from nplm_tui.core.predict.prediction import Candidate, Predictor
from nplm_tui.core.predict.sampling import RAW
from nplm_tui.core.text.context import ContextReader
from nplm_tui.core.text.tokenizer import is_word, normalize
from nplm_tui.core.words.meaning import Meaning
from nplm_tui.core.words.neighbors import Neighbor, WordVectors
from nplm_tui.core.words.vectors import unit
from nplm_tui.errors import QueryError


@dataclass(frozen=True)
class Guess:
    word: str
    stand_ins: list[Candidate]  # the words with the most weight
    neighbors: list[Neighbor]


def guess(
    predictor: Predictor, reader: ContextReader, vectors: WordVectors, sentence: str, top: int
) -> Guess:
    """A vector for the sentence's last unknown word or, if it has none, its last word.

    It is the sum of every word's vector, weighted by that word's probability there.
    """
    spelled = ((s.start, normalize(sentence[s.start : s.end])) for s in reader.spans(sentence))
    words = [(start, word) for start, word in spelled if is_word(word)]
    unknown = [(start, word) for start, word in words if not vectors.meanings.word(word)]
    if len(words) < 2:
        wanted = f'"{unknown[0][1]}"' if unknown else "the unknown one"
        raise QueryError(f"Type a sentence with a few words before {wanted}.")
    start, word = (unknown or words)[-1]

    prediction = predictor.predict(reader.read(sentence[:start]), RAW, 10 * top)
    is_whole_word = predictor.tokenizer.word_mask
    vector = vectors.space.weighted_sum(prediction.distribution.probabilities * is_whole_word)
    stand_ins = [each for each in prediction.candidates if is_whole_word[each.id]]
    neighbors = vectors.neighbors(Meaning(word, unit(vector)), top).neighbors
    return Guess(word, stand_ins[:top], neighbors)
