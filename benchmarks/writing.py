"""How well a model writes with the default settings, and whether it can run away."""

import math
import re
import tomllib
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.gpt2 import Gpt2
from benchmarks.measuring import report
from nplm_tui import LanguageModel
from nplm_tui.core.text.context import Context

JUDGE = "openai-community/gpt2"
JUDGED_WORDS = 40
RAW_SAMPLES, RAW_TOKENS = 10, 100  # for each prompt
SAID = 5  # times, before we ask how likely the word is to come again
# The stock names and phrases of TinyStories, which is in the bundled model's training text.
STORYBOOK = re.compile(
    r"\b(Lily|Timmy|Tim|Tom|Ben|Sue|Mia|Max|Spot|Lucy|[Mm]ommy|Once upon a time|One day,"
    r"|little (girl|boy)|(so|very) happy|happily ever|best friends)\b"
)


@dataclass(frozen=True)
class Prompted:
    prompt: str
    is_story: bool
    seed: int
    text: str


def continuations(model: LanguageModel, name: str) -> list[Prompted]:
    """A sample for each prompt of the set `test` or `tuning`. Its seed is its number."""
    prompts = tomllib.loads(Path(__file__).with_name("prompts.toml").read_text("utf-8"))[name]
    return [
        Prompted(prompt, prompt in prompts["stories"], seed, model.generate(prompt, seed=seed).text)
        for seed, prompt in enumerate(prompts["stories"] + prompts["others"], 1)
    ]


def readability(model: LanguageModel, samples: Sequence[Prompted]) -> None:
    for each in samples:
        print(f"{each.seed:>3}  [{each.prompt}]{each.text}".replace("\n", " ¶ "))
    texts = [each.text for each in samples]
    others = [each.text for each in samples if not each.is_story]
    stories = sum(STORYBOOK.search(text) is not None for text in others)
    bits = judged_bits_per_byte(Gpt2(JUDGE), samples)
    report(f"Default writing, {len(samples)} prompts", "ours")
    report("  bits per byte, by GPT-2", f"{bits:.3f}")
    report("  distinct word triples", f"{distinct_triples(texts):.1%}")
    report("  words in a sample", f"{sum(len(words(text)) for text in texts) / len(texts):.1f}")
    report("  samples that loop", f"{sum(map(loops, texts))}")
    report("  invented words", f"{len(invented(model, texts))}")
    report("  turn into a children's story", f"{stories} of {len(others)}")


def runaway(model: LanguageModel, prompts: Sequence[str]) -> None:
    batches = (
        model.generate(prompt, RAW_TOKENS, seed, samples=RAW_SAMPLES, preset="raw").samples
        for seed, prompt in enumerate(prompts, 1)
    )
    looping = [loops(sample.text) for batch in batches for sample in batch]
    word, chance = likeliest_repeat(model)
    report("Runaway, with no filters", "ours")
    report(f"  of {len(looping)} samples, loop", f"{np.mean(looping):.1%}")
    report(f"  likeliest sixth: {word}", f"{chance:.1%}")


def judged_bits_per_byte(judge: Gpt2, samples: Iterable[Prompted]) -> float:
    """How surprised the judge is by the start of each continuation, given its prompt."""
    opening = re.compile(rf"(\s*\S+){{0,{JUDGED_WORDS}}}")
    starts = [(each.prompt, match[0]) for each in samples if (match := opening.match(each.text))]
    bits = sum(judge.bits_after(prompt, start) for prompt, start in starts)
    return bits / sum(len(start.encode()) for _, start in starts)


def words(text: str) -> list[str]:
    return re.findall(r"\w+(?:'\w+)*", text.lower())


def runs(text: str, length: int) -> list[tuple[str, ...]]:
    each = words(text)
    return [tuple(each[start : start + length]) for start in range(len(each) - length + 1)]


def distinct_triples(texts: Iterable[str]) -> float:
    triples = [triple for text in texts for triple in runs(text, 3)]
    return len(set(triples)) / len(triples)


def loops(text: str) -> bool:
    """Is one word five of any ten, or does a run of four words come three times?"""
    tens = runs(text, 10) or [tuple(words(text))]
    is_stuck = any(count >= 5 for ten in tens for count in Counter(ten).values())
    return is_stuck or any(count >= 3 for count in Counter(runs(text, 4)).values())


def invented(model: LanguageModel, texts: Iterable[str]) -> list[str]:
    """The words that are not in the training text."""
    found = (word.removesuffix("'s") for text in texts for word in words(text))
    lexicon = model.lexicon
    return [w for w in found if not (w.isdigit() or lexicon.find(w) or lexicon.was_seen(w))]


def likeliest_repeat(model: LanguageModel) -> tuple[str, float]:
    """Of all the words, the one that is likeliest to follow five of itself."""
    network, tokens = model.network, model.lexicon.tokens
    log_p = []
    for some in np.array_split(tokens, len(tokens) // 256 + 1):
        said = np.stack([model.predictor.history(Context((t,) * SAID)) for t in some.tolist()])
        log_p.append(network.log_probabilities(network.x(said), some))
    best = int(np.concatenate(log_p).argmax())
    return model.lexicon.words[best], math.exp(np.concatenate(log_p)[best])
