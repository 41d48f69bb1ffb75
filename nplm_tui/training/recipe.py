"""Every choice that shapes a run, and sensible ones for a given amount of text."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from nplm_tui.core.network.shape import Shape
from nplm_tui.errors import SettingError

MOST_PARAMETERS = 500_000_000  # about 10 GB while training
FEWEST_RUNS, LONGEST_RUN = 64, 32
STUTTER = 0.03  # for a network with memory


@dataclass(frozen=True)
class Recipe:
    """The defaults suit tens of millions of words."""

    context: int = 8
    embedding: int = 192
    hidden: int = 768
    direct: bool = True
    tied: bool = True
    company: bool = True
    memory: bool = True

    vocabulary: int = 32768  # at most
    min_count: int = 3  # for a word to have a token of its own
    whole_words: bool = False  # the text is already split, and rare words are merged
    letters: bool = False  # a token for each character
    is_list: bool = False  # the text is short items, a line each; found from it, and not chosen

    epochs: float = 1.25
    batch: int = 12288
    negatives: int = 1024
    rate: float = 0.004  # Muon's, for the matrices
    decay: float = 0.08
    table_rate: float = 0.012  # AdamW's, for the word vectors and biases
    table_decay: float = 0.05
    table_momentum: float = 0.9
    table_epsilon: float = 1e-10  # a larger one damps the steps of rare words
    dropout: float = 0.0  # of x
    hidden_dropout: float = 0.0
    fragments: float = 0.12  # share of examples whose window is cut short
    stutter: float = 0.0  # made-up examples that repeat a word, for each real one
    company_weight: float = 1.0
    averaging: float = 0.0  # the model is a running mean of about this last share of the steps
    freeze_hidden: bool = False  # H and d stay as they are, which halves the work
    seed: int = 0

    def __post_init__(self) -> None:
        if self.hidden == 0 and not self.direct:
            raise SettingError("With --hidden 0 the context needs the direct path; add --direct.")
        if self.letters and self.whole_words:
            raise SettingError("Give --letters or --whole-words, not both.")

    @property
    def shape(self) -> Shape:
        return Shape(
            self.context,
            self.embedding,
            self.hidden,
            self.direct,
            self.tied,
            self.company,
            self.memory,
        )

    @property
    def run(self) -> int:
        """Consecutive examples share the rows that they remember. A batch needs many runs."""
        return min(max(self.batch // FEWEST_RUNS, 1), LONGEST_RUN) if self.memory else 1


# A small text is gone through many times, so its network is smaller and held back harder.
SMALL = Recipe(
    context=5, embedding=64, hidden=128, epochs=12, batch=1024, negatives=1024,
    rate=0.008, decay=0.3, table_rate=0.02, table_decay=0.5, table_momentum=0.5, table_epsilon=1e-5,
    dropout=0.35, hidden_dropout=0.2, company_weight=0.5, averaging=0.25,
)  # fmt: skip
MEDIUM = replace(
    SMALL, context=8, embedding=96, hidden=192, epochs=4, batch=4096,
    decay=0.2, table_rate=0.015, table_decay=0.3, dropout=0.15, hidden_dropout=0.1, averaging=0,
)  # fmt: skip
# A few minutes with a long text. A smaller network gets through more of it.
BRIEF = Recipe(context=4, embedding=96, hidden=256, batch=4096, rate=0.008, table_rate=0.02)
PAPER = replace(
    SMALL, context=4, embedding=30, hidden=100, direct=False, tied=False, company=False,
    epochs=4, batch=2048, rate=0.01, decay=0.1, table_rate=0.03, table_decay=0.25,
    dropout=0, hidden_dropout=0, memory=False, averaging=0,
)  # fmt: skip
# So few tokens need only short vectors and no sampling. The hidden layer does the work.
LETTERS = replace(
    SMALL, context=10, embedding=20, hidden=768, direct=False, tied=False, memory=False,
    min_count=1, epochs=13, batch=2048, rate=0.02, decay=0.1, table_decay=0.1,
    dropout=0.05, hidden_dropout=0.2, fragments=0, company_weight=0.05, averaging=0,
)  # fmt: skip
# Going on from a trained model: gently, and with no decay to wear away what it knows.
FURTHER = replace(
    SMALL,
    epochs=3,
    batch=2048,
    rate=0.001,
    table_rate=0.003,
    decay=0,
    table_decay=0,
    dropout=0.1,
    hidden_dropout=0,
    averaging=0,
)

SHAPES = {"small": SMALL, "medium": MEDIUM, "large": Recipe(), "brief": BRIEF, "paper": PAPER}
MEDIUM_FROM, LARGE_FROM = 300_000, 4_000_000  # tokens
BRIEF_UP_TO, BRIEF_EPOCHS = 100_000_000, 3  # tokens and passes; with time for more, go large
WIDE = 1_000_000  # weights in H
WIDE_SEEN, LETTERS_SEEN = 100_000, 2_700_000  # tokens that each goes through in about a minute
FEWEST_STEPS = 400  # a short text gets smaller batches, so as to have this many


def choose_vocabulary(tokens: int, shape: str) -> int:
    most = Recipe.vocabulary
    return most if shape == "paper" else min(max(tokens // 8, 4000), most)


def _epochs(wanted: float, fewest: float, most: float) -> float:
    return min(max(round(wanted, 1), fewest), most)


def _further(tokens: int, shape: Shape) -> Recipe:
    """A short text has little to teach a wide hidden layer, and Muon's step for one is dear."""
    if shape.hidden * shape.slots * shape.embedding < WIDE:
        return FURTHER
    epochs = _epochs(WIDE_SEEN / tokens, 1, FURTHER.epochs)
    return replace(FURTHER, freeze_hidden=True, epochs=epochs)


def brief_recipe(tokens: int, shape: str, choices: Mapping[str, Any]) -> Recipe | None:
    """What may take the place of the large shape, if the time turns out to be short."""
    is_large = shape == "auto" and tokens >= LARGE_FROM and not choices.get("letters")
    is_sized = choices.keys() & {"context", "embedding", "hidden"}
    return choose_recipe(tokens, "brief", choices) if is_large and not is_sized else None


def is_short_run(recipe: Recipe, tokens: int) -> bool:
    return recipe.epochs <= min(BRIEF_EPOCHS, BRIEF_UP_TO / tokens)


def choose_recipe(
    tokens: int, shape: str, choices: Mapping[str, Any], *, further: bool = False
) -> Recipe:
    """A recipe for so many tokens, with the user's `choices` laid over it."""
    is_spelled = shape == "auto" and choices.get("letters")
    if shape == "auto":
        shape = "small" if tokens < MEDIUM_FROM else "medium" if tokens < LARGE_FROM else "large"
    recipe = SHAPES[shape]
    if further and tokens < LARGE_FROM:
        recipe = _further(tokens, replace(FURTHER, **choices).shape)
    elif is_spelled:
        recipe = replace(LETTERS, epochs=_epochs(LETTERS_SEEN / tokens, 2, LETTERS.epochs))
    elif shape == "large":
        recipe = replace(recipe, epochs=_epochs(20_000_000 / tokens, recipe.epochs, 3))
    if choices.get("is_list"):  # one item says nothing of the next
        recipe = replace(recipe, memory=False)
    # A trained model needs fewer steps, and a large one's are dear however small the batch.
    batch = int(recipe.epochs * tokens / (FEWEST_STEPS / 4 if further else FEWEST_STEPS))
    stutter = STUTTER * choices.get("memory", recipe.memory)
    recipe = replace(recipe, batch=min(recipe.batch, max(batch, 32)), stutter=stutter)
    return replace(recipe, **choices)
