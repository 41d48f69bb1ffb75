"""The one parser of word queries, for the app, the commands and Python.

    query   = item, item, ...
    item    = analogy | sum                 man is to king as woman is to
    sum     = product + product - ...       Paris - (France - Italy)
    product = factor * factor / ...         2*king
    factor  = number | phrase | "phrase" | (sum)

Every item comes out as a flat list of weighted phrases.
"""

import math
from dataclasses import dataclass, replace

import regex

from nplm_tui.core.text.tokenizer import normalize
from nplm_tui.errors import QueryError

MAX_LENGTH = 500  # characters
MAX_DEPTH = 20  # of brackets
SUM = "king - man + woman"
ANALOGY = "man is to king as woman is to"

_NUMBER = r"(?:\d+\.?\d*|\.\d+)(?:e-?\d+)?"
_SKIP_QUOTED = r'"[^"]+"(*SKIP)(*FAIL)'
_OPERATOR = regex.compile(
    rf"""
      {_SKIP_QUOTED}
    | (?<=\p{{L}})\+\+(?!\w)(*SKIP)(*FAIL)  # C++ is a word
    | ( --+ | (?<=[\w)"][ ])(?:plus|minus)(?=[ ]\S) | [+＋−*×·∗÷()\[\]{{}}（）]
      # A hyphen or a slash within a word is part of it: well-known, km/h, 24/7.
      | (?<![^\s()\[\]{{}}*×+"])[-–—/] | [-–—/](?![^\s(\[{{"])
      | (?<!\de)[-–—/](?={_NUMBER}\s*[*×]) | (?<!\d)/(?=[-–—−+]?{_NUMBER}(?!\w))
      | (?<=\D/)[-–—](?={_NUMBER}(?!\w))  # the sign of a divisor: king/-2
    )""",
    regex.VERBOSE,
)
_PLAIN_OPERATORS = {
    "plus": "+",
    "minus": "-",
    **dict(zip("＋−–—×·∗÷（）", "+---***/()", strict=True)),
}
_CLOSING = {"(": ")", "[": "]", "{": "}"}
_COMMA = regex.compile(rf"{_SKIP_QUOTED}|(?:(?<!\d),|,(?!\d)|[，、])(?: (?:and|or) (?=[^,]+$))?")

_ANALOGY_MARK = regex.compile(
    rf"(?i){_SKIP_QUOTED}|(?<=\S) (?:is|are) to\b|::|(?::|\S to ).+ as .+(?::| to\b)"
)
_AS = regex.compile(rf"(?i){_SKIP_QUOTED}|,? (?:just )?(?:as|like|what|then) (?=.* to\b|.*:)|::")
_IS_TO = regex.compile(rf"(?i){_SKIP_QUOTED}| (?:is|are) to\b|:")
_BLANK = regex.compile(r"(?i)(?:what|who|x|blank)?[\s?_.…]*")
# In "a is to b as c is to d", a + d = b + c. For each place left blank: the parts of its sum.
_SOLVED_FOR = ((2, 3, 1), (3, 2, 0), (0, 1, 3), (1, 0, 2))


@dataclass(frozen=True)
class Term:
    phrase: str
    weight: float = 1
    is_quoted: bool = False


def parse_list(query: str) -> list[str]:
    """Split `cat, dog, Homo sapiens` into its items. `1,000` and an analogy are one item."""
    could_be_analogy = len(query) <= MAX_LENGTH and query.count(",") <= 1
    if could_be_analogy and _ANALOGY_MARK.search(query) and _AS.search(query):
        return [query.strip()]
    return [item.strip() for item in _COMMA.split(query) if item.strip()]


def parse_query(query: str) -> list[Term]:
    """Parse a word, a phrase, a sum or an analogy into weighted phrases."""
    if len(query) > MAX_LENGTH:
        raise QueryError(f"A query can have at most {MAX_LENGTH} characters.")
    items = parse_list(normalize(query))
    if not items:
        raise QueryError(f"Type a word, a phrase, or a sum such as {SUM}.")
    if len(items) > 1:
        raise QueryError(f"A list cannot be used here. Give one word, or a sum such as {SUM}.")
    text = regex.sub(r"(?<=.) ?=[ ?]*$", "", items[0])  # king - man + woman = ?
    terms = _parse_analogy(text) if _ANALOGY_MARK.search(text) else _Parser(text).parse()
    if not all(math.isfinite(term.weight) for term in terms):
        raise QueryError("That weight is too large. Try one such as 2*king - man.")
    return terms


def format_sum(terms: list[tuple[float, str]]) -> str:
    """Write weighted phrases as a query that parses back to them."""
    parts = []
    for weight, phrase in terms:
        factor = "" if abs(weight) == 1 else f"{abs(weight):g}*"
        parts.append(f"{'-' if weight < 0 else '+'} {factor}{quote(phrase)}")
    return " ".join(parts).removeprefix("+ ")


def quote(phrase: str) -> str:
    """Put a phrase in quotes, if it could otherwise be taken for a sum or a list."""
    is_plain = not any(pattern.search(phrase) for pattern in (_OPERATOR, _COMMA, _ANALOGY_MARK))
    return phrase if is_plain and phrase == phrase.strip() else f'"{phrase}"'


def respell(query: str, wrong: str, right: str) -> str:
    """Replace a misspelt word in a query, but not inside any longer word."""
    query = normalize(query)
    if query == wrong:
        return right
    whole_word = rf"(?<!\w|\w['.]){regex.escape(wrong)}(?!\w|\.\w|'(?!s\b)\w)"
    return regex.sub(whole_word, lambda _: right if '"' in query else quote(right), query)


def _parse_analogy(text: str) -> list[Term]:
    halves = _AS.split(regex.sub(r"(?i)^if ", "", text), maxsplit=1)
    pairs = [_IS_TO.split(half) if _IS_TO.search(half) else half.split(" to", 1) for half in halves]
    parts = [part.strip() for pair in pairs for part in [*pair, ""][: max(len(pair), 2)]]
    if len(parts) == 4:
        # `x` and `what` are words like any other, if another place is left empty.
        blanks = [place for place, part in enumerate(parts) if not part.strip(" ?_.…")]
        blanks = blanks or [place for place, part in enumerate(parts) if _BLANK.fullmatch(part)]
        if len(blanks) == 1:
            known = [_analogy_part(parts[place]) for place in _SOLVED_FOR[blanks[0]]]
            return [*known[0], *_scaled(known[1], -1), *known[2]]
    raise QueryError(f"An analogy gives three words and leaves the fourth out, as in {ANALOGY}.")


def _analogy_part(text: str) -> list[Term]:
    return _Parser(regex.sub(r"^(?:[Aa]n?|the) |\?$", "", text)).parse()


def _scaled(terms: list[Term], factor: float) -> list[Term]:
    return [replace(term, weight=factor * term.weight) for term in terms]


def _is_number(terms: list[Term]) -> bool:
    return (
        len(terms) == 1
        and not terms[0].is_quoted
        and bool(regex.fullmatch(_NUMBER, terms[0].phrase))
    )


class _Parser:
    """Recursive descent over the operators and the phrases between them."""

    def __init__(self, text: str) -> None:
        self._tokens: list[str | Term] = []  # the next is last
        for place, part in enumerate(part.strip() for part in _OPERATOR.split(text)):
            if place % 2:
                self._tokens.insert(0, _PLAIN_OPERATORS.get(part, part))
            elif quoted := regex.fullmatch(r'"([^"]+)"', part):
                self._tokens.insert(0, Term(quoted[1], is_quoted=True))
            elif part:
                self._tokens.insert(0, Term(part))

    def parse(self) -> list[Term]:
        terms = self._sum(depth=0)
        if self._tokens:
            raise self._unexpected()
        return terms

    def _sum(self, depth: int) -> list[Term]:
        self._take("+")
        terms = self._product(depth)
        while sign := self._take("+", "-"):
            terms += _scaled(self._product(depth), -1 if sign == "-" else 1)
        return terms

    def _product(self, depth: int) -> list[Term]:
        factors, scale = [self._factor(depth)], 1.0
        while True:
            if self._take("/"):
                divisor = self._factor(depth)
                if not _is_number(divisor) or not float(divisor[0].phrase) * divisor[0].weight:
                    raise QueryError("Divide by a number other than 0, as in (king + queen)/2.")
                scale /= divisor[0].weight * float(divisor[0].phrase)
            elif self._take("*") or (_is_number(factors[-1]) and self._peek() in _CLOSING):
                factors.append(self._factor(depth))
            else:
                break
        # Where every factor is a number, as in 2*1984, the largest is the word.
        factors.sort(key=lambda each: float(each[0].phrase) if _is_number(each) else math.inf)
        *numbers, terms = factors
        if not all(map(_is_number, numbers)):
            raise QueryError("A word can be multiplied only by a number, as in 2*king - man.")
        scale *= math.prod(number.weight * float(number.phrase) for (number,) in numbers)
        return _scaled(terms, scale)

    def _factor(self, depth: int) -> list[Term]:
        sign = -1 if self._take("-") else 1
        if opening := self._take(*_CLOSING):
            if depth == MAX_DEPTH:
                raise QueryError(f"Brackets can be at most {MAX_DEPTH} deep.")
            terms = self._sum(depth + 1)
            if not self._take(_CLOSING[opening]):
                raise self._unexpected()
            return _scaled(terms, sign)
        if isinstance(term := self._peek(), Term):
            self._tokens.pop()
            return _scaled([term], sign)
        raise QueryError(f"A word is missing beside a sign or a bracket. Try a sum such as {SUM}.")

    def _peek(self) -> str | Term | None:
        return self._tokens[-1] if self._tokens else None

    def _take(self, *operators: str) -> str | None:
        return str(self._tokens.pop()) if self._peek() in operators else None

    def _unexpected(self) -> QueryError:
        if self._peek() in (None, *_CLOSING.values()):
            return QueryError("The brackets do not match. Try Paris - (France - Italy).")
        return QueryError("Put one + or - between the parts, as in Paris - (France - Italy).")
