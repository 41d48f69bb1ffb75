"""Words as people write them, whatever tokens a model has for them."""

import regex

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
