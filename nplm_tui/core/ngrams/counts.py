"""What the counts have to say about one context."""

from dataclasses import dataclass

from nplm_tui.core.ngrams.trigram import Trigram, last_two
from nplm_tui.core.text.context import Context
from nplm_tui.core.text.tokenizer import PARAGRAPH, Tokenizer


@dataclass(frozen=True)
class Order:
    """Counts are None where they were pruned, and so are below `min_count`."""

    n: int
    context: str  # its last n - 1 tokens
    context_count: int | None
    count: int | None  # of the context followed by the token


@dataclass(frozen=True)
class Counts:
    token: str
    probability: float  # under the trigram
    orders: list[Order]  # n = 1, 2, 3
    order_used: int  # the highest that has any continuation of this context
    min_count: int  # 1 when nothing was pruned
    last_text_only: bool  # a model that was trained further has read more than is counted here


def count_orders(
    trigram: Trigram, tokenizer: Tokenizer, context: Context, token: int
) -> list[Order]:
    u, v = last_two(context.window(2))

    def known(count: int) -> int | None:
        return count if count or trigram.min_count == 1 else None

    def name(*tokens: int) -> str:
        return " ".join(map(tokenizer.label, tokens))

    orders = [
        Order(1, "", int(trigram.unigram_counts.sum()), trigram.count((token,))),
        Order(2, name(v), trigram.count((v,)), known(trigram.count((v, token)))),
    ]
    if v != PARAGRAPH:  # paragraphs are counted apart, so nothing comes before a start
        orders.append(
            Order(3, name(u, v), known(trigram.count((u, v))), known(trigram.count((u, v, token))))
        )
    return orders


def order_used(trigram: Trigram, context: Context) -> int:
    u, v = last_two(context.window(2))
    return 3 if trigram.goes_on_from((u, v)) else 2 if trigram.goes_on_from((v,)) else 1
