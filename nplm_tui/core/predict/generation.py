"""Writing: draw a token from the bars, add it to the context, and repeat."""

import math
import secrets
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from numbers import Integral

import numpy as np

from nplm_tui.core.arrays import Floats, Ints
from nplm_tui.core.predict.ending import Ending, Progress, up_to
from nplm_tui.core.predict.prediction import Predictor
from nplm_tui.core.predict.sampling import Sampling
from nplm_tui.core.text import seen
from nplm_tui.core.text.context import Context
from nplm_tui.core.text.tokenizer import PARAGRAPH
from nplm_tui.errors import MissingPartError, QueryError, SettingError

SEEDS = 100_000  # few enough digits to read out to a class
MAX_SAMPLES = 10_000
BATCH = 64  # samples; the scores of many more would not stay in the cache
TRIES = 50  # draws for each new line that is asked for, before giving up
LONGEST_WORD = 20  # tokens


@dataclass(frozen=True)
class Written:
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


def new_seed() -> int:
    return secrets.randbelow(SEEDS)


def next_seed(seed: int) -> int:
    return seeds_from(seed, 2)[1]


def seeds_from(seed: int | None, count: int) -> list[int]:
    """The seed, or a new one, and then others, all different. A larger count changes none."""
    seed = new_seed() if seed is None else seed
    if not (isinstance(seed, Integral) and seed >= 0):
        raise SettingError(f"seed must be a whole number of 0 or more, not {seed}.")
    if not (isinstance(count, Integral) and 1 <= count <= MAX_SAMPLES):
        raise SettingError(f"samples must be from 1 to {MAX_SAMPLES:,}, not {count}.")
    return list(islice(_all_seeds(seed), count))


def _all_seeds(seed: int) -> Iterator[int]:
    rng, used = np.random.default_rng([seed, 1]), set[int]()
    while len(used) < SEEDS // 2:
        if seed not in used:
            used.add(seed)
            yield seed
        seed = int(rng.integers(SEEDS))


@dataclass(frozen=True, eq=False)
class Request:
    """What to continue, how to draw and where to end. Each seed then gives one text."""

    predictor: Predictor
    context: Context
    sampling: Sampling
    ending: Ending
    ends_in_space: bool = False  # then the first word brings none of its own
    lines_read: Callable[[], Ints] = lambda: seen.NOTHING  # their hashes, for a model of a list

    def steps(self, seeds: Sequence[int]) -> Iterator[list[Written | None]]:
        """The texts side by side. A step has a token for each, or None once it has ended.

        They share each matrix product, and nothing else.
        """
        return self._steps([_Continuation(self, seed) for seed in seeds])

    def _steps(self, texts: list["_Continuation"]) -> Iterator[list[Written | None]]:
        while going := [text for text in texts if not text.has_ended]:
            logits = self.predictor.logits([text.context for text in going])
            drawn = {text: text.draw(row) for text, row in zip(going, logits, strict=True)}
            if any(drawn.values()):
                yield [drawn.get(text) for text in texts]

    def samples(
        self, seeds: Sequence[int], progress: Callable[[float], None] | None = None
    ) -> list[Sample]:
        """`progress` is told what share of the work is done."""
        samples: list[Sample] = []
        for start in range(0, len(seeds), BATCH):
            texts = [_Continuation(self, seed) for seed in seeds[start : start + BATCH]]
            for count, step in enumerate(self._steps(texts), 1):
                if progress:
                    share = count / (self.ending.tokens or math.inf)
                    done = sum(share if each else 1 for each in step)
                    progress((start + done) / len(seeds))
            samples += map(self._sample, texts)
        return samples

    def new_samples(
        self, seeds: Sequence[int], progress: Callable[[float], None] | None = None
    ) -> list[Sample]:
        """As many as there are seeds, none seen in training; fewer if they are hard to come by."""
        if not len(self.lines_read()):
            raise MissingPartError(
                "Only a model of a list, with its counts file beside it, knows which lines are new."
            )
        more = islice(_all_seeds(seeds[0]), TRIES * max(len(seeds), TRIES))
        samples: list[Sample] = []
        while len(samples) < len(seeds) and (some := list(islice(more, BATCH))):
            samples += [each for each in self.samples(some) if not each.seen]
            if progress:
                progress(min(len(samples) / len(seeds), 1))
        if not samples:
            raise QueryError(
                "Every line that the model wrote was in its training text. Try a higher"
                " temperature, or a shorter start."
            )
        return samples[: len(seeds)]

    def stream(self, seed: int) -> Iterator[str]:
        """One text, piece by piece."""
        return up_to(self.ending.stop, (each.text for [each] in self.steps([seed]) if each))

    def word(self, seed: int) -> list[Written]:
        """One token, or as many as it takes to spell a word out."""
        tokens: list[Written] = []
        is_waiting = True  # for the word that a mark such as ( leads up to
        for [each] in replace(self, ending=Ending(tokens=LONGEST_WORD)).steps([seed]):
            if each is None or (each.starts_word and not is_waiting):
                break
            tokens.append(each)
            is_mark = each.text.strip() != "" and not each.text[-1].isalnum()
            is_waiting = is_mark and self.predictor.tokenizer.opens(each.token)
        return tokens

    def _sample(self, continuation: "_Continuation") -> Sample:
        text = "".join(up_to(self.ending.stop, (each.text for each in continuation.written)))
        bits = abs(math.fsum(map(math.log2, continuation.probabilities)))
        return Sample(text, continuation.seed, self.was_seen(text), 2**-bits, bits)

    def was_seen(self, text: str) -> bool | None:
        """Its line, with the start that it was given, or any of them if it has several."""
        if not len(hashes := self.lines_read()):
            return None
        tokenizer, context = self.predictor.tokenizer, self.context
        start = tokenizer.decode(context.paragraph)
        start += " " * (self.ends_in_space or bool(context.half_typed)) + context.half_typed
        return seen.has_any(hashes, map(tokenizer.encode, (start + text).split("\n")))


def written(predictor: Predictor, context: Context, token: int, probability: float = 1) -> Written:
    tokenizer = predictor.tokenizer
    if context.half_typed:
        text = tokenizer.label(token).removeprefix(context.half_typed)
    else:
        last = context.tokens[-1] if context.tokens else PARAGRAPH
        text = tokenizer.addition(token, None if last == PARAGRAPH else last)
    return Written(token, text, not tokenizer.continues_word(token), probability)


class _Continuation:
    """One text that is being written."""

    def __init__(self, request: Request, seed: int) -> None:
        self._predictor, self._sampling = request.predictor, request.sampling
        self._rng = np.random.default_rng(seed)
        self._is_spaced = request.ends_in_space
        self._is_list = request.ending.by_line
        self.context, self.seed = request.context, seed
        self.written: list[Written] = []
        self.probabilities: list[float] = []
        before = self._predictor.tokenizer.decode(self.context.tokens[-8:])
        self._progress = Progress(request.ending, f"{before} {self.context.half_typed}".rstrip(" "))
        self.has_ended = self._progress.is_complete

    def draw(self, logits: Floats) -> Written | None:
        predictor, context = self._predictor, self.context
        bars = predictor.distribution(context, self._sampling, logits)
        addition = written(predictor, context, *bars.draw(self._rng))
        if self._is_spaced:
            addition, self._is_spaced = replace(addition, text=addition.text.lstrip(" ")), False
        in_quotes = bool(predictor.tidier.marks.still_open(context))
        is_admitted = self._progress.admits(addition.text, in_quotes)
        self.has_ended = not is_admitted or self._progress.is_complete
        self.context = self._then(addition.token)
        self.written += [addition] * is_admitted
        self.probabilities += [addition.probability] * (is_admitted or self._is_list)
        return addition if is_admitted else None

    def _then(self, token: int) -> Context:
        """`.` and then `"` are read as the one token `."`, as they would be if they were typed."""
        tokenizer, tokens = self._predictor.tokenizer, self.context.tokens
        if tokens and token in self._predictor.tidier.marks.in_token:
            both = b"".join(map(tokenizer.spelling, (tokens[-1], token))).decode(errors="replace")
            if not any(map(str.isalnum, both)) and (joined := tokenizer.piece_for(both)):
                return Context(tokens[:-1]).then(joined)
        return self.context.then(token)
