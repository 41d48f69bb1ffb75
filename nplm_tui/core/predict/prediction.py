"""What comes next: the distribution for a context, read out in words."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

import numpy as np

from nplm_tui.core.arrays import Floats, Ints, largest
from nplm_tui.core.network.model import Network
from nplm_tui.core.predict.distribution import Distribution, distribution, entropy_bits
from nplm_tui.core.predict.sampling import RAW, Sampling
from nplm_tui.core.predict.softmax_steps import Scores
from nplm_tui.core.predict.tidy import Tidier
from nplm_tui.core.text.context import Context
from nplm_tui.core.text.lexicon import Lexicon
from nplm_tui.core.text.tokenizer import PARAGRAPH, UNKNOWN, Tokenizer, normalize
from nplm_tui.core.trigram import Trigram
from nplm_tui.errors import QueryError, UnknownWordError

LONGEST_PHRASE = 100  # tokens
RECENT = 4  # contexts whose scores are kept


@dataclass(frozen=True)
class Candidate:
    id: int
    token: str
    probability: float
    logit: float
    removed: bool
    removed_by: str | None  # the filter's name
    unfiltered: float  # its probability at this temperature, with no filters


@dataclass(frozen=True)
class WordProbability:
    word: str
    probability: float
    rank: int  # how many single tokens are likelier at temperature 1, unfiltered, plus one
    removed_by: str | None  # the filter that removed one of its tokens
    unfiltered: float


@dataclass(frozen=True)
class Prediction:
    candidates: list[Candidate]
    other: float  # the probability of every token that is not listed
    entropy_bits: float
    words: list[WordProbability]
    distribution: Distribution = field(repr=False, compare=False)

    @property
    def kept(self) -> int:
        """How many tokens pass the filters."""
        return len(self.distribution.kept)

    @property
    def kept_share(self) -> float:
        """The probability that those tokens held before the filters."""
        return min(float(self.distribution.unfiltered[self.distribution.kept].sum()), 1.0)

    @property
    def unfiltered_entropy_bits(self) -> float:
        return entropy_bits(self.distribution.unfiltered)

    def beyond(self, listed: int) -> tuple[int, float]:
        """How many tokens follow the first candidates, and what they hold before the filters."""
        is_other = self.distribution.scores > -np.inf
        is_other[[each.id for each in self.candidates[:listed]]] = False
        return int(np.count_nonzero(is_other)), float(self.distribution.unfiltered @ is_other)

    @property
    def line(self) -> int | None:
        """How many candidates stand above the filters' line, if it falls among them.

        Nothing below the line can be drawn. Above it, only those that tidy removed cannot.
        """
        if not self.distribution.survivors or self.kept > len(self.candidates):
            return None
        kept = set(self.distribution.kept.tolist())
        places = [place for place, each in enumerate(self.candidates, 1) if each.id in kept]
        return places[-1] if len(places) == self.kept else None


@dataclass(frozen=True)
class Shift:
    token: str
    first: float
    second: float


@dataclass(frozen=True)
class Comparison:
    first: Prediction
    second: Prediction
    gains: list[Shift]  # from the first context to the second
    losses: list[Shift]


@dataclass(frozen=True, eq=False)
class Predictor:
    network: Network
    tokenizer: Tokenizer
    lexicon: Lexicon
    tidier: Tidier
    trigram: Callable[[], Trigram]  # read from disk on first use

    def history(self, context: Context) -> Ints:
        """What the network is given: as many tokens as it can see, padded on the left."""
        return context.window(self.network.shape.reach)

    def logits(self, contexts: Sequence[Context]) -> Floats:
        """(contexts, V)"""
        return self.network.logits(np.array([*map(self.history, contexts)]))

    def distribution(
        self,
        context: Context,
        sampling: Sampling,
        logits: Floats | None = None,
        allow: int | None = None,
    ) -> Distribution:
        """For the next token. `logits` stand in for the network's own in an experiment."""
        if logits is None:
            logits = self._recent_logits(tuple(self.history(context).tolist()))
        masked = self.tokenizer.unwritable
        if context.half_typed:
            masked = np.delete(np.arange(len(logits)), self.lexicon.completions(context.half_typed))
        if allow is not None:
            masked = masked[masked != allow]
        ngram = self.trigram().probabilities(context.window(2)) if sampling.mix else None
        is_tidied = sampling.tidy and not context.half_typed
        barred = self.tidier.barred(context, int(logits.argmax())) if is_tidied else None
        return distribution(logits, sampling, masked, ngram, barred)

    def counted(self, context: Context) -> Distribution:
        """The trigram's own, for which the network need not run."""
        logs = np.log(self.trigram().probabilities(context.window(2)))
        return self.distribution(context, RAW, logs)

    @cached_property
    def _recent_logits(self) -> Callable[[tuple[int, ...]], Floats]:
        """Most keys leave the tokens as they were: a letter of a word, an arrow, a setting."""
        network = self.network  # and not `self`, or a cycle would keep a taught model in memory

        @lru_cache(RECENT)
        def logits(history: tuple[int, ...]) -> Floats:
            scores = network.logits(np.array(history))
            scores.flags.writeable = False  # as they are shared
            return scores

        return logits

    def predict(
        self, context: Context, sampling: Sampling, top: int, words: Iterable[str] = ()
    ) -> Prediction:
        result = self.distribution(context, sampling)
        return self.listing(
            result, top, [self._follow(context, sampling, word, result) for word in words]
        )

    def listing(
        self, result: Distribution, top: int, words: Sequence[WordProbability] = ()
    ) -> Prediction:
        tokens = result.top(top)
        return Prediction(
            self.candidates(result, tokens),
            result.beyond(tokens),
            result.entropy_bits,
            list(words),
            result,
        )

    def candidates(self, result: Distribution, tokens: Ints) -> list[Candidate]:
        columns = (result.probabilities, result.logits, result.unfiltered)
        figures = (column[tokens].tolist() for column in columns)
        rows = zip(tokens.tolist(), *figures, result.removed_by(tokens), strict=True)
        return [
            Candidate(token, self.tokenizer.label(token), p, logit, by is not None, by, unfiltered)
            for token, p, logit, unfiltered, by in rows
        ]

    def compare(
        self, first: Context, second: Context, sampling: Sampling, top: int, words: Sequence[str]
    ) -> Comparison:
        one, other = (self.predict(each, sampling, top, words) for each in (first, second))
        p, q = one.distribution.probabilities, other.distribution.probabilities

        def greatest(change: Floats) -> list[Shift]:
            tokens = [token for token in largest(change, top).tolist() if change[token] > 0]
            return [Shift(self.tokenizer.label(t), p.item(t), q.item(t)) for t in tokens]

        return Comparison(one, other, greatest(q - p), greatest(p - q))

    def scores(self, result: Distribution, bias: Floats) -> Scores:
        return Scores(result.scores, result.logits - bias, self.tokenizer.label)

    def tokens_of(self, word: str) -> list[int]:
        """A word or phrase that someone asks about, as it would follow a context."""
        tokens = [PARAGRAPH] if word.strip() == "¶" else self.tokenizer.encode_following(word)
        if not 0 < len(tokens) <= LONGEST_PHRASE:
            raise QueryError(f"Name a word, or a phrase of up to {LONGEST_PHRASE} tokens.")
        if UNKNOWN in tokens:
            missing = next(iter(self.tokenizer.unknown_in(normalize(word))), " ")
            raise UnknownWordError(missing, self.lexicon.suggestions(missing))
        return tokens

    def _follow(
        self, context: Context, sampling: Sampling, word: str, first: Distribution
    ) -> WordProbability:
        """The chain rule. A token that generation may not write still has its probability."""
        tokens, probability, unfiltered, plain = self.tokens_of(word), 1.0, 1.0, 1.0
        removed_by = None
        for place, token in enumerate(tokens):
            result = first
            if token in self.tokenizer.unwritable and not context.half_typed:
                result = self.distribution(context, sampling, allow=token)
            elif place:
                result = self.distribution(context, sampling)
            probability *= float(result.probabilities[token])
            unfiltered *= float(result.unfiltered[token])
            plain *= float(result.plain[token])
            removed_by = removed_by or result.removed_by(np.array([token]))[0]
            context = context.then(token)
        rank = 1 + int((first.plain > plain).sum())
        return WordProbability(word, probability, rank, removed_by, unfiltered)
