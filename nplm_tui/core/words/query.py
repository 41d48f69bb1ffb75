"""Reading what is typed into a word search: `bank`, `Homo sapiens`, `king - man + woman`."""

import regex

from nplm_tui.core.text.tokenizer import normalize
from nplm_tui.errors import QueryError

LONGEST_QUERY = 500  # characters

# A hyphen is a minus only with a space beside it, or at the start: `well-known` is one word.
# So is `C++`: two plus signs that end a word are passed over.
_OPERATOR = regex.compile(r"(?<=\p{L})\+\+(?!\w)(*SKIP)(*FAIL)|([+−]|(?<!\S)[-–]|[-–](?!\S))")
_CRAMPED = regex.compile(r"\w-\w+\+\w|\+\w+-\w")  # king-man+woman


def parse_query(query: str) -> list[tuple[int, str]]:
    """Each word or phrase of a sum, with its sign."""
    if len(query) > LONGEST_QUERY:
        raise QueryError(f"A query can have at most {LONGEST_QUERY} characters.")
    if _CRAMPED.search(query):
        raise QueryError("Is that hyphen a minus? Put spaces in the sum: king - man + woman.")
    first, *rest = (part.strip() for part in _OPERATOR.split(normalize(query)))
    terms = [(1, first)] if first else []
    terms += [
        (1 if sign == "+" else -1, phrase)
        for sign, phrase in zip(rest[::2], rest[1::2], strict=True)
    ]
    if not terms:
        raise QueryError("Type a word, a phrase, or a sum such as king - man + woman.")
    if not all(phrase for _, phrase in terms):
        raise QueryError("Each + or - needs a word after it, as in king - man + woman.")
    return terms


def parse_list(query: str) -> list[str]:
    """The items of `cat, dog, Homo sapiens`."""
    return [item.strip() for item in regex.split(r"(?<!\d),|,(?!\d)", query) if item.strip()]
