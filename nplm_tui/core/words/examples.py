"""Something to try in each view of an unfamiliar model, taken from what the model writes."""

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

DRAFTS, DRAFT_TOKENS = 24, 7
DRAFT_SAMPLING = Sampling(min_p=0.2, tidy=True)
LENGTH = {"word": 4, "letter": 3}  # of the best context, in tokens
WORD_RANK = 100  # of the example word; commoner ones say little
MAX_WORDS, MAX_LETTERS = 12, 30  # in the example list


@dataclass(frozen=True)
class OpeningExamples:
    """For a model of letters, each "word" is a letter. What a model cannot supply is empty."""

    text: str  # the start of a line, which ends in a whole word
    next_word: str  # a likely word to follow it, though not the likeliest
    second_text: str  # an unrelated start
    word: str  # a common one, to ask for neighbours
    words: list[str]  # for a map: that word and others as common, or the alphabet


def distinctive_words(lexicon: Lexicon, text_counts: Ints) -> dict[str, int]:
    """Each word of a model's last text, and its count there. The most distinctive come first."""
    counts, overall = text_counts[lexicon.tokens], lexicon.token_counts[lexicon.tokens]
    lift = (counts + 1) / text_counts.sum() / ((overall + 1) / lexicon.token_counts.sum())
    order = np.argsort(-np.sqrt(counts) * np.log(lift), kind="stable")
    return {lexicon.words[at]: counts.item(at) for at in order.tolist() if counts[at]}


def opening_examples(predictor: Predictor, own_words: Sequence[str] = ()) -> OpeningExamples:
    tokenizer, lexicon = predictor.tokenizer, predictor.lexicon
    if not lexicon.words:
        return OpeningExamples("", "", "", "", [])

    if predictor.kind.is_letters:
        word, words = lexicon.words[0], sorted(lexicon.words[:MAX_LETTERS])
    else:
        pool = own_words or lexicon.words[lexicon.words.index(example_word(lexicon.words)) :]
        word, words = pool[0], list(pool[:MAX_WORDS])

    starts = _starts(predictor) or [(tokenizer.term_ids[word],)]
    first = starts[0]
    second = next((each for each in starts if not set(each) & set(first)), starts[-1])
    candidates = predictor.predict(Context(first), RAW, 50).candidates
    following = [each.token for each in candidates if tokenizer.word_mask[each.id]] or [word]
    return OpeningExamples(
        text=tokenizer.decode(first),
        next_word=following[:3][-1],
        second_text=tokenizer.decode(second),
        word=word,
        words=words,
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
