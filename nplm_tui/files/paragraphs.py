"""From lines to paragraphs. An empty string stands for each gap between blocks."""

from collections.abc import Iterable, Iterator
from itertools import chain, groupby, islice, pairwise
from typing import Literal

import regex

from nplm_tui.files.decisions import Decisions

Layout = Literal["auto", "lines", "blocks"]

HEAD = 5000  # lines that decide how a file is read
_STOP = r"""[.!?…。！？؟।][\p{Pe}\p{Pf}"'_*]*"""
_ENDS_SENTENCE = regex.compile(rf"(?r){_STOP}$")
_ENDS_CLAUSE = regex.compile(rf"(?r)(?:{_STOP}|[,;:，、])$")
_ANY_SENTENCE_END = regex.compile(rf"{_STOP}(?: |$)|。")
_BOOK_STARTS = regex.compile(r"(?i)\s*\*{3} ?START OF (THE|THIS) PROJECT GUTENBERG")
_BOOK_ENDS = regex.compile(
    r"(?i)\s*(\*{3} ?END OF (THE|THIS) PROJECT GUTENBERG"
    r"|End of (the |this )?Project Gutenberg('s| EBook| Etext))"
)


def without_licence(lines: Iterator[str], file: Decisions) -> Iterator[str]:
    """Of a Project Gutenberg file, or of several run together, only the books."""
    head = list(islice(lines, HEAD))
    lines = chain(head, lines)
    if not any(map(_BOOK_STARTS.match, head)):
        return lines
    file.add("only the text between Project Gutenberg's START and END markers is read")
    return _books(lines)


def _books(lines: Iterator[str]) -> Iterator[str]:
    inside = False
    for line in lines:
        if _BOOK_STARTS.match(line):
            inside = True
            while line.strip() and not line.rstrip().endswith("***"):  # a long title is wrapped
                line = next(lines, "")
        elif _BOOK_ENDS.match(line):
            inside = False
            yield ""
        elif inside:
            yield line


def split_paragraphs(lines: Iterator[str], layout: Layout, file: Decisions) -> Iterator[str]:
    """`lines` are normalised, so that a blank one is empty."""
    head = list(islice(lines, HEAD if layout == "auto" else 0))
    lines = chain(head, lines)
    if layout == "blocks":
        return _unwrap(lines, width=0)
    if width := _wrapping_width(head):
        file.add(
            f"its lines are joined into paragraphs, as it is prose wrapped at {width} columns",
            "--paragraphs lines keeps them apart",
        )
        return _unwrap(lines, width)
    return lines


def _unwrap(lines: Iterable[str], width: int) -> Iterator[str]:
    held: list[str] = []
    for line in chain(lines, [""]):
        if held and (not line or _ends_paragraph(held[-1], line, width)):
            # A line that broke at the hyphen of `well-known` goes on with no space.
            yield regex.sub(r"(?<=\w-)\n", "", "\n".join(held)).replace("\n", " ")
            held = []
        if line:
            held.append(line)
        else:
            yield ""


def _ends_paragraph(line: str, following: str, width: int) -> bool:
    """A sentence ends there, with room to spare. Not every file has blank lines."""
    return _reach(line, following) < 0.75 * width and bool(_ENDS_SENTENCE.search(line))


def _reach(line: str, following: str) -> int:
    """How long a line would be with the next word."""
    return len(line) + 1 + len(following.partition(" ")[0])


def _wrapping_width(lines: list[str]) -> int:
    """The width at which plainly wrapped prose was cut, or 0 for anything else.

    Lists, verse and test sentences have lines of like length too. Only prose has whole
    sentences that run on from one line into the next.
    """
    lengths = sorted(len(line) for line in lines if line)
    width = lengths[int(0.95 * len(lengths))] if lengths else 0
    if not 30 <= width <= 132:
        return 0
    breaks = [(a, b) for a, b in pairwise(lines) if a and b and not _ends_paragraph(a, b, width)]
    blocks = [block for has_text, each in groupby(lines, bool) if has_text and (block := [*each])]
    last_lines = [block[-1] for block in blocks[: -1 if len(lines) == HEAD else None] if block[1:]]
    text = " ".join(lines)
    is_wrapped = (
        sum(_reach(a, b) > 0.9 * width for a, b in breaks) > 0.7 * len(breaks)
        and sum(bool(_ENDS_CLAUSE.search(a)) for a, _ in breaks) <= 0.5 * len(breaks)
        and sum(b[0].isalpha() and not b[0].isupper() for _, b in breaks) >= 0.3 * len(breaks)
        and sum(bool(_ENDS_CLAUSE.search(line)) for line in last_lines) >= 0.5 * len(last_lines)
        and len(text) < 600 * len(_ANY_SENTENCE_END.findall(text))
    )
    return width if is_wrapped else 0
