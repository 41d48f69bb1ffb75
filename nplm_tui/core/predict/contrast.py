"""Which tokens set one distribution apart from another."""

import numpy as np

from nplm_tui.core.arrays import Flags, Floats, largest
from nplm_tui.core.predict.prediction import Shift
from nplm_tui.core.text.tokenizer import Tokenizer

TINY = 1e-37  # for a probability that float32 has rounded to 0
SAME = 1e-4  # a log ratio this small may be only rounding


def favoured(
    tokenizer: Tokenizer, p: Floats, q: Floats, top: int, among: Flags | None = None
) -> list[Shift]:
    """The tokens with the largest terms of the KL divergence, p ln(p / q).

    Ranked by p - q they would be the commonest words, and by p / q the rarest.
    """
    log_ratios = np.log(p + TINY) - np.log(q + TINY)
    terms = p * log_ratios * (log_ratios > SAME) * (True if among is None else among)
    tokens = [token for token in largest(terms, top).tolist() if terms[token] > 0]
    return [Shift(tokenizer.label(token), p.item(token), q.item(token)) for token in tokens]
