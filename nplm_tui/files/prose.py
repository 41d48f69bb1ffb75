"""Plain text: which of its lines are the text, and which of them make a paragraph."""

from collections.abc import Iterable, Iterator
from itertools import chain, groupby, islice, pairwise
from typing import Literal

import regex

from nplm_tui.core.text.tokenizer import normalize
from nplm_tui.errors import Hint, Option
from nplm_tui.files.decoding import MAX_LINE, TextFile, peek

Layout = Literal["auto", "lines", "blocks"]

MAX_SAMPLED = 5000  # lines that decide whether a text is wrapped
KEEP_ALL = Hint(Option("trim", False), "keeps them")
_STOP = r"""[.!?…。！？؟।][\p{Pe}\p{Pf}"'_*]*"""
_ENDS_SENTENCE = regex.compile(rf"(?r){_STOP}$")
_ENDS_CLAUSE = regex.compile(rf"(?r)(?:{_STOP}|[,;:，、])$")
_ANY_SENTENCE_END = regex.compile(rf"{_STOP}(?: |$)|。")
_FRONT_MATTER = regex.compile(
    r"""(---|\+\+\+) *\n(?:#.*\n| *\n)*["']?[\w -]+["']? ?[:=].*\n(?:.*\n)*?(?:\1|\.\.\.) *$""",
    regex.MULTILINE,
)
_BOOK_STARTS = regex.compile(r"(?im)^[ \t]*\*{3} ?START OF (THE|THIS) PROJECT GUTENBERG")
_BOOK_ENDS = regex.compile(
    r"(?i)\s*(\*{3} ?END OF (THE|THIS) PROJECT GUTENBERG"
    r"|End of (the |this )?Project Gutenberg('s| EBook| Etext))"
)
_NOT_PROSE = regex.compile(
    r"""  ^.{0,30}\d:\d\d | ^\d+[.)]?(?:\s|$) | ^\w[\w ]{0,20}:\s   # times, numbering, speakers
        | [{}] | "\s*:\s | ^\[\s*" | </?\w[^<>]*>                    # braces, keys, tags
        | \S\t+\S | \| | [,;]"?[a-zA-Z] | [a-zA-Z]"?[,;]\d           # cells""",
    regex.VERBOSE,
)


def text_lines(file: TextFile, trim: bool) -> Iterator[str]:
    """A file's lines. `trim` leaves out front matter and what Project Gutenberg adds to a book."""
    if trim and any("***" in block and _BOOK_STARTS.search(block) for block in file.blocks()):
        return _books(file)
    skipped = 0
    if trim and (front := _FRONT_MATTER.match(next(file.blocks(), ""))):
        skipped = front[0].count("\n") + 1
        file.remark(f"its {skipped:,} lines of front matter are left out", KEEP_ALL)
    head, lines = peek(islice(file.lines(), skipped, None))
    _check_prose(head, file)
    return lines


def _books(file: TextFile) -> Iterator[str]:
    """The lines between each START marker and its END marker."""
    lines, inside, left_out = file.lines(), False, 0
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
        elif line.strip():
            left_out += 1
    file.remark(
        f"the lines outside Project Gutenberg's START and END markers, {left_out:,} in all,"
        " are left out",
        KEEP_ALL,
    )


def _check_prose(head: list[str], file: TextFile) -> None:
    """Point out a text whose lines hold more than prose: a chat, subtitles, code or a table."""
    lines = [line.strip()[:200] for line in head if line.strip()]
    odd = [line for line in lines if _NOT_PROSE.search(line)]
    if 5 * len(odd) >= len(lines) and sum(len(_NOT_PROSE.findall(line)) for line in odd) > 1:
        example = max(odd[1:4] or odd, key=len)[:60]
        file.remark(
            f"all of it is read as prose, even lines such as “{example}”. For just the text, save"
            " that in a file of its own",
            Hint(Option("column", metavar="NAME"), "reads one column, if it is a table or JSON"),
        )


def paragraphs(lines: Iterator[str], layout: Layout, file: TextFile) -> Iterator[str]:
    """Normalized paragraphs, with an empty one for each gap between blocks."""
    lines = map(normalize, lines)
    if layout != "auto":
        return _unwrap(lines, width=0) if layout == "blocks" else lines
    head, lines = peek(lines, MAX_SAMPLED)
    if not (width := _wrapping_width(head)):
        return lines
    file.remark(
        f"its lines are joined into paragraphs, as it is prose wrapped at {width} columns",
        Hint(Option("paragraphs", "lines"), "keeps them apart"),
    )
    return _unwrap(lines, width)


def _unwrap(lines: Iterable[str], width: int) -> Iterator[str]:
    held: list[str] = []
    size = 0
    for line in chain(lines, [""]):
        if held and (not line or size > MAX_LINE or _ends_paragraph(held[-1], line, width)):
            # A line that broke at the hyphen of `well-known` goes on with no space.
            yield regex.sub(r"(?<=\w-)\n", "", "\n".join(held)).replace("\n", " ")
            held, size = [], 0
        if line:
            held.append(line)
            size += len(line)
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
    last_lines = [
        block[-1] for block in blocks[: -1 if len(lines) == MAX_SAMPLED else None] if block[1:]
    ]
    text = " ".join(lines)
    is_wrapped = (
        sum(_reach(a, b) > 0.9 * width for a, b in breaks) > 0.7 * len(breaks)
        and sum(bool(_ENDS_CLAUSE.search(a)) for a, _ in breaks) <= 0.5 * len(breaks)
        and sum(b[0].isalpha() and not b[0].isupper() for _, b in breaks) >= 0.3 * len(breaks)
        and sum(bool(_ENDS_CLAUSE.search(line)) for line in last_lines) >= 0.5 * len(last_lines)
        and len(text) < 600 * len(_ANY_SENTENCE_END.findall(text))
    )
    return width if is_wrapped else 0
