"""The app's sentences speak of words. For a model of letters, they speak of letters."""

import regex

_WORD = regex.compile(r"\b(?:whole )?([Ww])ord(?: or phrase)?(?=s?\b)")


def worded(sentence: str, unit: str) -> str:
    """Only for the app's own sentences, and never for one that quotes the user."""
    if unit == "word":
        return sentence
    return _WORD.sub(lambda found: unit.title() if found[1] == "W" else unit, sentence)
