"""Which of a text's words and phrases get a fitted row, and which of those are familiar."""

import numpy as np

from nplm_tui.core.arrays import Floats, Ints, largest
from nplm_tui.core.text.lexicon import Lexicon
from nplm_tui.training.vocabulary import LONGEST_TERM
from nplm_tui.training.words.uses import Occurrences, WordStream

MOST_WORDS, MOST_PHRASES, MOST_FAMILIAR = 92_000, 14_000, 6_000
FEWEST_USES = 8
FEWEST_FAMILIAR_USES = 30
FEWEST_PHRASE_USES = 15
LOWER_CASE_SHARE = 0.05  # `raven` is a word beside `Raven`, but `paris` is a slip for `Paris`
NAME_WEIGHT = 1 / 3  # people look up ordinary words more than names, codes and compounds
FUNCTION_WORD_SHARE = 1 / 1500  # of the text; a commoner word is in no phrase
LEAST_ASSOCIATION = 20  # a phrase is this many times commoner than chance would make it


def choose_words(spellings: list[str], tally: Occurrences, lexicon: Lexicon) -> Ints:
    """The most widely used words that have no token, in one case each."""
    cases: dict[str, list[int]] = {}
    frequent = np.flatnonzero(tally.counts >= FEWEST_USES)
    for number in frequent[np.argsort(-tally.counts[frequent], kind="stable")].tolist():
        cases.setdefault(spellings[number].casefold(), []).append(number)

    def usual(numbers: list[int]) -> int:
        least = LOWER_CASE_SHARE * tally.counts[numbers[0]]
        lower = (n for n in numbers if spellings[n].islower() and tally.counts[n] >= least)
        return next(lower, numbers[0])

    def needs_row(word: str) -> bool:
        is_word = word[0].isalnum() and any(map(str.isalpha, word)) and len(word) <= LONGEST_TERM
        return is_word and not (lexicon.has_token(word) or lexicon.has_token(word.lower()))

    words = np.array([n for n in map(usual, cases.values()) if needs_row(spellings[n])], np.int64)
    return words[largest(tally.spread[words] * _weights(spellings, words), MOST_WORDS)]


def choose_familiar(spellings: list[str], tally: Occurrences, words: Ints) -> Ints:
    """The places in `words` of the ordinary ones that are used all over the text."""
    is_familiar = (_weights(spellings, words) == 1) & (tally.counts[words] >= FEWEST_FAMILIAR_USES)
    places = np.flatnonzero(is_familiar)
    return places[largest(tally.spread[words[places]].astype(float), MOST_FAMILIAR)]


def choose_phrases(stream: WordStream, tally: Occurrences) -> tuple[Ints, Ints]:
    """Frequent pairs of words that belong together, in one case each, and their rough counts."""
    spellings, total = stream.spellings, tally.counts.sum()
    eligible = np.array([word.isalpha() for word in spellings])
    eligible &= (tally.counts >= FEWEST_PHRASE_USES) & (tally.counts < FUNCTION_WORD_SHARE * total)
    pairs, counts = stream.count_pairs(eligible)
    by_chance = tally.counts[pairs].prod(axis=1) / total
    kept = (counts >= FEWEST_PHRASE_USES) & (counts > LEAST_ASSOCIATION * by_chance)
    pairs, counts, by_chance = pairs[kept], counts[kept], by_chance[kept]

    merit = counts * np.log(counts / by_chance / LEAST_ASSOCIATION)
    merit *= np.minimum(*(_weights(spellings, side) for side in pairs.T))
    best: dict[tuple[str, ...], int] = {}
    for place in largest(merit, MOST_PHRASES).tolist():
        best.setdefault(tuple(spellings[n].casefold() for n in pairs[place]), place)
    chosen = sorted(best.values())
    return pairs[chosen], counts[chosen]


def _weights(spellings: list[str], numbers: Ints) -> Floats:
    words = (spellings[number] for number in numbers.tolist())
    return np.where([word.isalpha() and word == word.lower() for word in words], 1, NAME_WEIGHT)
