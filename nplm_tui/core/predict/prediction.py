"""What comes next: the distribution for a context, read out in words."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from nplm_tui.core.arrays import Floats, Ints, largest
from nplm_tui.core.kind import ModelKind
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

MAX_PHRASE = 100  # tokens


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
    def masked(self) -> int:
        """How many tokens cannot be written here at all, and so have no bar."""
        return int(np.count_nonzero(self.distribution.scores == -np.inf))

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

        Nothing below the line can be drawn. Above it, tidy and attested may have removed some.
        """
        if not self.distribution.survivors or self.kept > len(self.candidates):
            return None
        kept = set(self.distribution.kept.tolist())
        places = [place for place, each in enumerate(self.candidates, 1) if each.id in kept]
        return places[-1] if len(places) == self.kept else None


@dataclass(frozen=True)
class Shift:
    """A token's probability in each of two distributions."""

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
    """A network, with all that is needed to turn its scores into words."""

    kind: ModelKind
    network: Network
    tokenizer: Tokenizer
    lexicon: Lexicon
    tidier: Tidier
    # These two are read from disk on first use.
    trigram: Callable[[], Trigram]
    seen_lines: Callable[[], Ints]  # hashes of the lines that a model of a list was trained on

    def history(self, context: Context) -> Ints:
        """What the network is given: as many tokens as it can see, padded on the left."""
        return context.window(self.network.shape.reach)

    def distribution(
        self,
        context: Context,
        sampling: Sampling,
        logits: Floats | None = None,
        allow: int | None = None,
    ) -> Distribution:
        """The distribution of the next token.

        `logits` stand in for the network's own. `allow` is a token that is not to be masked.
        """
        if logits is None:
            logits = self.network.logits(self.history(context))
        masked = self.tokenizer.unwritable
        if context.half_typed:
            masked = np.delete(np.arange(len(logits)), self.lexicon.completions(context.half_typed))
        if allow is not None:
            masked = masked[masked != allow]
        ngram = self.trigram().probabilities(context.window(2)) if sampling.mix else None
        is_tidied = sampling.tidy and not (context.half_typed or self.kind.is_letters)
        barred = self.tidier.barred(context, int(logits.argmax())) if is_tidied else None
        attested = []
        if sampling.attested and not context.half_typed:
            attested = self.trigram().attested(context.window(2))
        return distribution(logits, sampling, masked, ngram, barred, attested)

    def counted(self, context: Context) -> Distribution:
        """The trigram's own distribution, for which the network need not run."""
        logs = np.log(self.trigram().probabilities(context.window(2)))
        return self.distribution(context, RAW, logs)

    def predict(
        self,
        context: Context,
        sampling: Sampling,
        top: int,
        words: Iterable[str] = (),
        logits: Floats | None = None,
    ) -> Prediction:
        """The `top` likeliest next tokens, and the probability of each of `words`."""
        result = self.distribution(context, sampling, logits)
        asked = [self._word_probability(context, word, result) for word in words]
        return self.listing(result, top, asked)

    def listing(
        self, result: Distribution, top: int, words: Sequence[WordProbability] = ()
    ) -> Prediction:
        """The likeliest tokens of a distribution, as people read them."""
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
        """What the softmax is given, for following it step by step."""
        return Scores(result.scores, result.logits - bias, self.tokenizer.label)

    def tokens_of(self, word: str) -> list[int]:
        """The tokens of a word or phrase as it would follow a context, or a refusal."""
        tokens = [PARAGRAPH] if word.strip() == "¶" else self.tokenizer.encode_following(word)
        if not 0 < len(tokens) <= MAX_PHRASE:
            raise QueryError(f"Name a word, or a phrase of up to {MAX_PHRASE} tokens.")
        if UNKNOWN in tokens:
            missing = next(iter(self.tokenizer.unknown_in(normalize(word))), " ")
            raise UnknownWordError(missing, self.lexicon.suggestions(missing))
        return tokens

    def _word_probability(
        self, context: Context, word: str, first: Distribution
    ) -> WordProbability:
        """The chain rule. A token that generation may not write still has its probability."""
        tokens, probability, unfiltered, plain = self.tokens_of(word), 1.0, 1.0, 1.0
        sampling, removed_by = first.sampling, None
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
