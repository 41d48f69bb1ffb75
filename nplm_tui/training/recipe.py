"""The hyperparameters of a run, and how they are chosen from the amount of text."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from nplm_tui.core.network.shape import Shape
from nplm_tui.errors import Option, SettingError

MAX_PARAMETERS = 500_000_000  # about 10 GB while training
MIN_RUNS, MAX_RUN_LENGTH = 64, 32
STUTTER = 0.03  # for a network with memory


@dataclass(frozen=True)
class Recipe:
    """A model stores these, and `config.py` says what each means.

    The defaults suit tens of millions of words.
    """

    context: int = 8
    embedding: int = 192
    hidden: int = 768
    direct: bool = True
    tied: bool = True
    company: bool = True
    memory: bool = True

    vocabulary: int = 32768
    min_count: int = 3
    whole_words: bool = False
    letters: bool = False
    is_list: bool = False  # the text is short items, a line each; found from it, and not chosen
    attested: bool = False  # the model writes along its text's n-grams; not chosen either
    voice: bool = False  # a large model takes on a short text's voice; nor is this

    epochs: float = 1.25
    batch: int = 12288
    negatives: int = 1024
    rate: float = 0.004  # Muon's, for the matrices
    decay: float = 0.08
    table_rate: float = 0.012  # AdamW's, for the word vectors and biases
    table_decay: float = 0.05
    table_momentum: float = 0.9
    table_epsilon: float = 1e-10
    dropout: float = 0.0
    hidden_dropout: float = 0.0
    fragments: float = 0.12
    stutter: float = 0.0
    company_weight: float = 1.0
    averaging: float = 0.0
    freeze_hidden: bool = False
    seed: int = 0

    def __post_init__(self) -> None:
        if self.hidden == 0 and not self.direct:
            raise SettingError(
                "With no hidden units, the network needs ", Option("direct", True), "."
            )
        if self.letters and self.whole_words:
            letters, whole_words = Option("letters", True), Option("whole_words", True)
            raise SettingError("Give ", letters, " or ", whole_words, ", not both.")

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
    def run_length(self) -> int:
        """How many consecutive examples are drawn together, to share the rows in their memory."""
        return min(max(self.batch // MIN_RUNS, 1), MAX_RUN_LENGTH) if self.memory else 1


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
FINE_TUNING = replace(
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
WIDE_SEEN, LETTERS_SEEN = 500_000, 2_700_000  # tokens that each goes through in a minute or so
MAX_ALPHABET = 500  # more characters than this, as in Chinese, are learned as words are
ATTESTED_FROM = 20_000  # tokens; on fewer, a model that knows the language would only recite
MIN_STEPS = 400  # a short text gets smaller batches, so as to have this many


def choose_vocabulary(tokens: int, shape: str) -> int:
    largest = Recipe.vocabulary
    return largest if shape == "paper" else min(max(tokens // 8, 4000), largest)


def _epochs(wanted: float, low: float, high: float) -> float:
    return min(max(round(wanted, 1), low), high)


def _fine_tuning(tokens: int, shape: Shape) -> Recipe:
    """A short text has little to teach a wide hidden layer, and Muon's step for one is slow."""
    if shape.hidden * shape.slots * shape.embedding < WIDE:
        return FINE_TUNING
    epochs = _epochs(WIDE_SEEN / tokens, 1, 2)
    return replace(FINE_TUNING, freeze_hidden=True, voice=True, epochs=epochs, rate=0.002)


def brief_recipe(tokens: int, shape: str, overrides: Mapping[str, Any]) -> Recipe | None:
    """The recipe to use instead of the large one if time is short, unless a size was given."""
    is_large = shape == "auto" and tokens >= LARGE_FROM and not overrides.get("letters")
    is_sized = overrides.keys() & {"context", "embedding", "hidden"}
    return choose_recipe(tokens, "brief", overrides) if is_large and not is_sized else None


def is_short_run(recipe: Recipe, tokens: int) -> bool:
    return recipe.epochs <= min(BRIEF_EPOCHS, BRIEF_UP_TO / tokens)


def choose_recipe(
    tokens: int,
    shape: str,
    overrides: Mapping[str, Any],
    *,
    vocabulary: int = 0,
    fine_tuning: bool = False,
) -> Recipe:
    """The recipe for so many tokens, with the user's overrides applied."""
    is_letters = shape == "auto" and overrides.get("letters") and vocabulary <= MAX_ALPHABET
    if shape == "auto":
        shape = "small" if tokens < MEDIUM_FROM else "medium" if tokens < LARGE_FROM else "large"
    recipe = SHAPES[shape]
    if fine_tuning and tokens < LARGE_FROM:
        recipe = _fine_tuning(tokens, replace(FINE_TUNING, **overrides).shape)
    elif is_letters:
        recipe = replace(LETTERS, epochs=_epochs(LETTERS_SEEN / tokens, 2, LETTERS.epochs))
    elif shape == "large":
        recipe = replace(recipe, epochs=_epochs(20_000_000 / tokens, recipe.epochs, 3))
    if overrides.get("is_list"):  # one item says nothing of the next
        recipe = replace(recipe, memory=False)
    # A trained model needs fewer steps, and a large one's are dear however small the batch.
    batch = int(recipe.epochs * tokens / (MIN_STEPS / 4 if fine_tuning else MIN_STEPS))
    stutter = STUTTER if overrides.get("memory", recipe.memory) else 0.0
    recipe = replace(recipe, batch=min(recipe.batch, max(batch, 32)), stutter=stutter)
    return replace(recipe, **overrides)
