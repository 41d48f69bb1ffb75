"""A long text as one array of tokens.

PARAGRAPH follows each paragraph. After a document's last it is written as PAD, which is where
a memory stops, and is still a PARAGRAPH to predict and to count.
"""

import numpy as np

from nplm_tui.core.arrays import Ints
from nplm_tui.core.text.tokenizer import PAD, PARAGRAPH


def without_document_ends(stream: Ints) -> Ints:
    """The stream with PARAGRAPH in place of each PAD."""
    return np.maximum(stream, PARAGRAPH)


def runs_in(stream: Ints, starts: Ints, length: int, reach: int) -> Ints:
    """For each start, the `reach` tokens before each of the next `length` positions, as one row."""
    places = starts[:, None] + np.arange(-reach, length - 1)
    return np.where(places < 0, PAD, stream.take(places, mode="wrap")).astype(np.int64)


def histories_in(stream: Ints, positions: Ints, reach: int) -> Ints:
    """The `reach` tokens before each position."""
    return runs_in(stream, positions, 1, reach)
