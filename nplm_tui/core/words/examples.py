"""Something to try in each view of an unfamiliar model, taken from what the model writes."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nplm_tui.core.arrays import Ints
from nplm_tui.core.predict.ending import Ending
from nplm_tui.core.predict.generation import TextGenerator
from nplm_tui.core.predict.prediction import Predictor
from nplm_tui.core.predict.sampling import RAW, Sampling
from nplm_tui.core.text.context import Context
from nplm_tui.core.text.lexicon import Lexicon
from nplm_tui.core.words.neighbors import WordVectors

DRAFTS, DRAFT_TOKENS = 24, 7
DRAFT_SAMPLING = Sampling(min_p=0.2, tidy=True)
LENGTH = {"word": 4, "letter": 3}  # of the best context, in tokens
WORD_RANK = 100  # of the example word; commoner ones say little
MAX_LETTERS = 30  # on the example map


@dataclass(frozen=True)
class OpeningExamples:
    """For a model of letters, each "word" is a letter. What a model cannot supply is empty."""

    text: str  # the start of a line, which ends in a whole word
    next_word: str  # a likely word to follow it, though not the likeliest
    related_text: str  # the same, with one word changed for its neighbour
    second_text: str  # an unrelated start
    word: str  # a common one, to ask for neighbours
    words: list[str]  # for a map: the word and its neighbours, or the alphabet
    two_uses: tuple[str, str]  # two texts that end in the same word


def distinctive_words(lexicon: Lexicon, text_counts: Ints) -> list[str]:
    """The words of a model's last text. Those that most set it apart from the rest come first."""
    counts, overall = text_counts[lexicon.tokens], lexicon.token_counts[lexicon.tokens]
    lift = (counts + 1) / text_counts.sum() / ((overall + 1) / lexicon.token_counts.sum())
    order = np.argsort(-np.sqrt(counts) * np.log(lift), kind="stable")
    return [lexicon.words[place] for place in order.tolist() if counts[place]]


def opening_examples(
    predictor: Predictor, vectors: WordVectors, own_words: Sequence[str] = ()
) -> OpeningExamples:
    tokenizer, lexicon = predictor.tokenizer, predictor.lexicon
    if not lexicon.words:
        return OpeningExamples("", "", "", "", "", [], ("", ""))

    def near(word: str, top: int) -> list[str]:
        return [each.word for each in vectors.neighbors(word, top).neighbors]

    if predictor.kind.is_letters:
        word, words = lexicon.words[0], sorted(lexicon.words[:MAX_LETTERS])
    else:
        word = own_words[0] if own_words else example_word(lexicon.words)
        words = [word, *near(word, 11)]

    starts = _starts(predictor) or [(tokenizer.term_ids[word],)]
    first = starts[0]
    second = next((each for each in starts if not set(each) & set(first)), starts[-1])
    candidates = predictor.predict(Context(first), RAW, 50).candidates
    following = [each.token for each in candidates if tokenizer.word_mask[each.id]] or [word]
    return OpeningExamples(
        text=tokenizer.decode(first),
        next_word=following[:3][-1],
        related_text=tokenizer.decode(_with_a_neighbour(first, predictor, vectors)),
        second_text=tokenizer.decode(second),
        word=word,
        words=words,
        two_uses=_two_uses(starts, predictor),
    )


def example_word(words: list[str]) -> str:
    """A common word, but not so common that it says little, and no mere mark."""
    start = min(WORD_RANK, len(words) // 4)
    plain = (word for word in words[start:] if len(word) > 2 and word.isalpha())
    return next(plain, words[start])


def _starts(predictor: Predictor) -> list[tuple[int, ...]]:
    """Beginnings of lines that the model writes, the nearest to LENGTH first."""
    tokenizer, is_word = predictor.tokenizer, predictor.tokenizer.word_mask
    generator = TextGenerator(
        predictor, Context(), DRAFT_SAMPLING, Ending(DRAFT_TOKENS, stop=("\n",))
    )
    starts = []
    for sample in generator.samples(range(DRAFTS)):
        tokens = tuple(tokenizer.encode(sample.text))
        starts += [tokens[:end] for end in range(1, len(tokens)) if is_word[tokens[end - 1]]]
    length = LENGTH[predictor.kind.unit]
    return sorted(
        dict.fromkeys(starts),
        key=lambda start: abs(len(start) - length) + 2 * (~is_word[list(start)]).sum(),
    )


def _with_a_neighbour(
    tokens: tuple[int, ...], predictor: Predictor, vectors: WordVectors
) -> list[int]:
    """Replace the rarest word, which has the most meaning, with its nearest neighbour."""
    tokenizer, lexicon = predictor.tokenizer, predictor.lexicon
    rarest = min(
        (t for t in tokens if tokenizer.word_mask[t]), key=lexicon.token_counts.__getitem__
    )
    near = vectors.neighbors(tokenizer.label(rarest), 10).neighbors
    other = next((tokenizer.term_ids[each.word] for each in near if each.source == "token"), rarest)
    return [other if token == rarest else token for token in tokens]


def _two_uses(starts: list[tuple[int, ...]], predictor: Predictor) -> tuple[str, str]:
    """Pick two starts that differ but end in the same word, and prefer a rare word."""
    by_last: defaultdict[int, dict[int, tuple[int, ...]]] = defaultdict(dict)
    for start in starts:
        if len(start) > 2:
            by_last[start[-1]].setdefault(start[-2], start)
    shared = [last for last, uses in by_last.items() if len(uses) > 1]
    if shared:
        one, other, *_ = by_last[
            min(shared, key=predictor.lexicon.token_counts.__getitem__)
        ].values()
    else:
        one, other = starts[0], starts[0][-1:]
    return predictor.tokenizer.decode(one), predictor.tokenizer.decode(other)
