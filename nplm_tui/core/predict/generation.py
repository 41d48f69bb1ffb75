"""Writing: draw a token from the distribution, add it to the context, and repeat."""

import copy
import math
import secrets
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice

import numpy as np

from nplm_tui.core.arrays import Floats
from nplm_tui.core.predict.ending import Ending, StoppingRule, is_abbreviation, up_to
from nplm_tui.core.predict.prediction import Predictor
from nplm_tui.core.predict.sampling import Sampling
from nplm_tui.core.text import seen
from nplm_tui.core.text.context import Context
from nplm_tui.core.text.tokenizer import PARAGRAPH, Tokenizer
from nplm_tui.errors import MissingPartError, QueryError, SettingError

SEEDS = 100_000  # few enough digits to read out to a class
MAX_SAMPLES = 10_000
BATCH = 64  # samples; the scores of many more would not stay in the cache
MAX_WORD = 20  # tokens
# The search for new lines gives up after this many draws for each, and no fewer in all than that.
DRAWS_PER_LINE, MIN_DRAWS = 50, 2500

Progress = Callable[[float], None]  # is told what share of the work is done


@dataclass(frozen=True)
class WrittenToken:
    token: int
    text: str  # what it adds
    starts_word: bool
    probability: float = 1.0  # of being drawn, under the settings; 1 if a person chose it


@dataclass(frozen=True)
class Sample:
    text: str  # the continuation alone
    seed: int  # which writes this sample again, alone
    seen: bool | None  # was a model of a list trained on this very line? None if not known
    probability: float  # of drawing its tokens and, in a list, its end; 0 if too small for a float
    bits: float  # -log2 of that


@dataclass(frozen=True)
class Generation:
    text: str  # the first sample's
    seed: int
    samples: list[Sample]


@dataclass(frozen=True, eq=False)
class TextGenerator:
    """What to continue, how to draw and where to end. Each seed then gives one text."""

    predictor: Predictor
    context: Context
    sampling: Sampling
    ending: Ending = field(default_factory=Ending)
    ends_in_space: bool = False  # then the first word brings none of its own

    def steps(self, seeds: Sequence[int]) -> Iterator[list[WrittenToken | None]]:
        """The texts side by side. A step has a token for each, or None once it has ended."""
        return self._steps([_Continuation(self, seed) for seed in seeds])

    def stream(self, seed: int) -> Iterator[str]:
        """One text, piece by piece."""
        return up_to(self.ending.stop, (each.text for [each] in self.steps([seed]) if each))

    def word(self, seed: int) -> list[WrittenToken]:
        """One token, or as many as it takes to spell a word out. For a model of letters, one."""
        limit = Ending(tokens=1 if self.predictor.kind.is_letters else MAX_WORD)
        tokens: list[WrittenToken] = []
        is_waiting = True  # for the word that a mark such as ( leads up to
        for [each] in replace(self, ending=limit).steps([seed]):
            if each is None or (each.starts_word and not is_waiting):
                break
            tokens.append(each)
            is_mark = each.text.strip() != "" and not each.text[-1].isalnum()
            is_waiting = is_mark and self.predictor.tokenizer.opens(each.token)
        return tokens

    def samples(
        self, seeds: Sequence[int], progress: Progress | None = None, only_new: bool = False
    ) -> list[Sample]:
        """A whole text for each seed. For `only_new`, see `new_samples`."""
        samples: list[Sample] = []
        for start in range(0, len(seeds), BATCH):
            texts = [_Continuation(self, seed, only_new) for seed in seeds[start : start + BATCH]]
            for count, step in enumerate(self._steps(texts), 1):
                if progress:
                    share = min(count / (self.ending.tokens or math.inf), 1)
                    done = sum(share if each else 1 for each in step)
                    progress((start + done) / len(seeds))
            samples += map(self._sample, texts)
        return samples

    def new_samples(self, seeds: Sequence[int], progress: Progress | None = None) -> list[Sample]:
        """As many as there are seeds, with no line of the training text; fewer if they are rare.

        A sample whose first line was seen gives way to another seed. A later line is drawn again.
        """
        if not len(self.predictor.seen_lines()):
            raise MissingPartError(
                "Only a model of a list, with its counts file beside it, knows which lines are new."
            )
        more = islice(_all_seeds(seeds[0]), max(DRAWS_PER_LINE * len(seeds), MIN_DRAWS))
        batch = BATCH if self.ending.is_one_line else min(len(seeds), BATCH)
        samples: list[Sample] = []
        while len(samples) < len(seeds) and (some := list(islice(more, batch))):
            samples += [each for each in self.samples(some, only_new=True) if not each.seen]
            if progress:
                progress(min(len(samples) / len(seeds), 1))
        if not samples:
            raise _no_new_line()
        return samples[: len(seeds)]

    def was_seen(self, text: str) -> bool | None:
        """Is a line of the context followed by `text` in the training list? None if unknown."""
        if not len(hashes := self.predictor.seen_lines()):
            return None
        tokenizer, context = self.predictor.tokenizer, self.context
        start = tokenizer.decode(context.paragraph)
        if self.ends_in_space or context.half_typed:
            start += " " + context.half_typed
        return seen.has_any(hashes, map(tokenizer.encode, (start + text).split("\n")))

    def _steps(self, texts: list["_Continuation"]) -> Iterator[list[WrittenToken | None]]:
        """The texts share each matrix product, and nothing else."""
        while going := [text for text in texts if not text.has_ended]:
            histories = np.array([self.predictor.history(text.context) for text in going])
            logits = self.predictor.network.logits(histories)
            drawn = {text: text.draw(row) for text, row in zip(going, logits, strict=True)}
            if any(drawn.values()):
                yield [drawn.get(text) for text in texts]

    def _sample(self, continuation: "_Continuation") -> Sample:
        text = "".join(up_to(self.ending.stop, (each.text for each in continuation.written)))
        bits = abs(math.fsum(math.log2(each.probability) for each in continuation.written))
        bits -= math.log2(continuation.end_probability)
        return Sample(text, continuation.seed, self.was_seen(text), 2**-bits, bits)


class _Continuation:
    """One text that is being written."""

    def __init__(self, generator: TextGenerator, seed: int, only_new: bool = False) -> None:
        self._generator, self._predictor = generator, generator.predictor
        self._rng, self._only_new = np.random.default_rng(seed), only_new
        self.context, self.seed = generator.context, seed
        self.written: list[WrittenToken] = []
        self.end_probability = 1.0  # of the ¶ that ends the last line of a list
        before = self._predictor.tokenizer.decode(self.context.tokens[-8:])
        self._rule = StoppingRule(
            generator.ending,
            before=f"{before} {self.context.half_typed}".rstrip(" "),
            by_line=self._predictor.kind.is_list,
            is_abbreviation=partial(is_abbreviation, self._predictor),
        )
        self.has_ended = self._rule.is_complete
        self._line_start: tuple[Context, StoppingRule, int] | None = None  # None on the first
        self._redraws = 0

    def draw(self, logits: Floats) -> WrittenToken | None:
        """Draw the next token and add it. Return None if the text ends before it."""
        predictor, context = self._predictor, self.context
        distribution = predictor.distribution(context, self._generator.sampling, logits)
        addition = written_token(predictor.tokenizer, context, *distribution.draw(self._rng))
        if self._generator.ends_in_space and not self.written:
            addition = replace(addition, text=addition.text.lstrip(" "))

        ends_line = self._only_new and addition.token == PARAGRAPH
        if ends_line and self._line_was_seen():
            self._reject_line()
            return None
        in_quotes = bool(predictor.tidier.marks.still_open(context))
        if not self._rule.accept(addition.text, in_quotes):
            self.has_ended = True
            if predictor.kind.is_list:
                self.end_probability = addition.probability
            return None

        self.written.append(addition)
        self.context, self.has_ended = self._then(addition.token), self._rule.is_complete
        if ends_line:
            self._line_start = self.context, copy.copy(self._rule), len(self.written)
            self._redraws = 0
        return addition

    def _then(self, token: int) -> Context:
        """`.` and then `"` are read as the one token `."`, as they would be if they were typed."""
        tokenizer, tokens = self._predictor.tokenizer, self.context.tokens
        if tokens and token in self._predictor.tidier.marks.in_token:
            both = b"".join(map(tokenizer.spelling, (tokens[-1], token))).decode(errors="replace")
            if not any(map(str.isalnum, both)) and (joined := tokenizer.piece_for(both)):
                return Context(tokens[:-1]).then(joined)
        return self.context.then(token)

    def _line_was_seen(self) -> bool:
        generator, start = self._generator, 0
        if self._line_start:
            generator, start = replace(generator, context=Context()), self._line_start[2]
        return bool(generator.was_seen("".join(each.text for each in self.written[start:])))

    def _reject_line(self) -> None:
        """Go back to the start of the line or, if it is the first, give the sample up."""
        if self._line_start is None:
            self.has_ended = True
            return
        self._redraws += 1
        if self._redraws == MIN_DRAWS:
            raise _no_new_line()
        self.context, rule, length = self._line_start
        self._rule = copy.copy(rule)
        del self.written[length:]


def _no_new_line() -> QueryError:
    return QueryError(
        "The model keeps writing lines of its training text. Try a higher temperature, or a"
        " shorter start."
    )


def written_token(
    tokenizer: Tokenizer, context: Context, token: int, probability: float = 1
) -> WrittenToken:
    """What a token adds to the text that a context was read from."""
    if context.half_typed:
        text = tokenizer.label(token).removeprefix(context.half_typed)
    else:
        last = context.tokens[-1] if context.tokens else PARAGRAPH
        text = tokenizer.addition(token, None if last == PARAGRAPH else last)
    return WrittenToken(token, text, not tokenizer.continues_word(token), probability)


# Seeds


def new_seed() -> int:
    return secrets.randbelow(SEEDS)


def next_seed(seed: int) -> int:
    return seeds_from(seed, 2)[1]


def seeds_from(seed: int | None, count: int) -> list[int]:
    """The seed, or a new one, and then others, all different. A larger count changes none."""
    if not 1 <= count <= MAX_SAMPLES:
        raise SettingError(f"samples must be from 1 to {MAX_SAMPLES:,}, not {count}.")
    return list(islice(_all_seeds(new_seed() if seed is None else seed), count))


def _all_seeds(seed: int) -> Iterator[int]:
    rng, used = np.random.default_rng([seed, 1]), set[int]()
    while len(used) < SEEDS // 2:
        if seed not in used:
            used.add(seed)
            yield seed
        seed = int(rng.integers(SEEDS))
