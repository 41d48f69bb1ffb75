"""Words as people write them, whatever tokens a model has for them."""

from collections.abc import Sequence

import regex

LONG_WORD = 8  # letters; from this length a typo may be two edits, and not just one
MAX_SUGGESTIONS = 3

_LETTERS = r"[\p{L}\p{M}\p{N}\u200c\u200d]+"
_WORD_OR_MARK = regex.compile(
    rf"""
      (?:\p{{L}}\.){{2,}}(?!\p{{L}})                # U.S., e.g.
    | {_LETTERS}
      (?:(?:-|'(?!s\b)|(?<=\d)[.,](?=\d)){_LETTERS})*  # T-shirt, don't, 3.14
      (?:(?<=\p{{L}})(?:\+\+|\#)(?!\w))?            # C++, C#
    | (?<=\S)'s\b
    | \S
    """,
    regex.VERBOSE,
)


def words_and_marks(text: str) -> list[str]:
    """`U.S. don't C++ well-known cat's.` has five words, and then the marks `'s` and `.`"""
    return _WORD_OR_MARK.findall(text)


def is_mark(spelling: str) -> bool:
    """Is this one of `words_and_marks` punctuation or `'s`, and not a word or a number?"""
    return not spelling[0].isalnum()


def close_spellings(typed: str, words: Sequence[str]) -> list[str]:
    """Suggest words for a typo: the fewest edits away first, and then in the order of `words`."""
    from rapidfuzz import distance, process  # slow to import, and seldom needed

    matches = process.extract(
        typed,
        words,
        scorer=distance.OSA.distance,
        processor=str.casefold,
        score_cutoff=1 if len(typed) < LONG_WORD else 2,
        limit=None,
    )
    one_case_each: dict[str, str] = {}
    for word, _, _ in matches:
        one_case_each.setdefault(word.casefold(), word)
    return list(one_case_each.values())[:MAX_SUGGESTIONS]
