"""The public face of a model: text in, plain dataclasses out.

What only the app needs is under `model.text` and `model.inside`.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from nplm_tui.arguments import checking_arguments
from nplm_tui.core.network import explanation, teaching
from nplm_tui.core.network.model import Paths
from nplm_tui.core.network.shape import Shape
from nplm_tui.core.predict import generation, line_scores, scoring
from nplm_tui.core.predict.ending import Ending
from nplm_tui.core.predict.prediction import Comparison, Prediction, Predictor
from nplm_tui.core.predict.sampling import (
    DEFAULT,
    LIST_PRESET,
    PRESETS,
    RAW,
    Sampling,
    sampling_from,
)
from nplm_tui.core.predict.tidy import Tidier
from nplm_tui.core.text.context import Context, ContextReader
from nplm_tui.core.text.lexicon import Lexicon
from nplm_tui.core.trigram import Counts, count_orders, order_used
from nplm_tui.core.words.contexts import Company, Guess, TwoUses, company, guess, two_uses
from nplm_tui.core.words.examples import OpeningExamples, opening_examples
from nplm_tui.core.words.model_vectors import ModelVectors
from nplm_tui.core.words.neighbors import Map, Neighbors, Senses
from nplm_tui.errors import QueryError
from nplm_tui.files.exports import Export
from nplm_tui.files.model_file import StoredModel, bundled_path, model_path, read_model
from nplm_tui.files.paragraphs import Layout
from nplm_tui.files.paths import PathName, user_path
from nplm_tui.files.text import Documents, Reader
from nplm_tui.model_files import ModelFiles
from nplm_tui.model_inside import ModelInside
from nplm_tui.model_text import ModelText

Text = str | Context  # a string is taken as complete, with no half-typed word


@dataclass(frozen=True)
class Info:
    name: str
    vocabulary: int
    whole_words: int
    letters: bool  # is each character a token?
    context: int
    embedding: int
    hidden: int
    direct: bool
    tied: bool
    company: bool
    memory: int  # how many tokens back it reaches; 0 for none
    counts: bool
    parameters: int
    training_tokens: int
    format_version: int
    training: Mapping[str, Any]


def load(path: PathName | None = None) -> "LanguageModel":
    """Open a model file, or the bundled model of that name: `english`, the default, or `names`."""
    path = bundled_path() if path is None else model_path(path)
    return LanguageModel(read_model(path), path.absolute())  # its companions are read later


@checking_arguments
class LanguageModel:
    """Where a method takes `**settings`, they are `preset` and the fields of `Sampling`."""

    def __init__(self, stored: StoredModel, path: Path, files: ModelFiles | None = None) -> None:
        self.stored, self.path = stored, path
        self._files = files = files or ModelFiles(path, stored)
        self.network, self.tokenizer = stored.network, stored.tokenizer
        shape = self.network.shape
        self.memory = shape.reach * shape.memory  # in tokens; 0 for none
        self.lexicon = Lexicon(self.tokenizer, stored.token_counts)
        self.reader = ContextReader(
            self.tokenizer, self.lexicon, stored.token_counts, shape.context, self.memory
        )
        self.predictor = Predictor(
            self.network,
            self.tokenizer,
            self.lexicon,
            Tidier(self.tokenizer, stored.token_counts, shape),
            lambda: files.trigram,
        )

    @cached_property
    def vectors(self) -> ModelVectors:
        return ModelVectors(self.network, self.lexicon, self._files.fitted_words)

    @cached_property
    def text(self) -> ModelText:
        return ModelText(self.reader, self.predictor)

    @cached_property
    def inside(self) -> ModelInside:
        return ModelInside(self.predictor)

    @cached_property
    def examples(self) -> OpeningExamples:
        """Texts and words to try first, which the model writes itself."""
        return opening_examples(self.predictor, self.vectors)

    @property
    def unit(self) -> Literal["word", "letter"]:
        """What its tokens mostly are."""
        return "letter" if self.tokenizer.kind == "letters" else "word"

    @property
    def is_list(self) -> bool:
        """Was it trained on short items, a line each? Then it writes one line at a time."""
        return self.stored.is_list

    @property
    def default_sampling(self) -> Sampling:
        """How it writes when no setting is given."""
        return PRESETS[LIST_PRESET] if self.is_list else DEFAULT

    @property
    def shape(self) -> Shape:
        return self.network.shape

    @property
    def parameters(self) -> int:
        return self.network.parameters

    # Predicting and writing

    def predict(
        self, text: Text, top: int = 10, words: Iterable[str] = (), **settings: Any
    ) -> Prediction:
        """The likeliest next tokens, and the probability of each of `words`."""
        words = [words] if isinstance(words, str) else words
        return self.predictor.predict(self._context(text), sampling_from(**settings), top, words)

    def compare(
        self, first: Text, second: Text, top: int = 10, words: Iterable[str] = (), **settings: Any
    ) -> Comparison:
        words = [words] if isinstance(words, str) else list(words)
        contexts = self._context(first), self._context(second)
        return self.predictor.compare(*contexts, sampling_from(**settings), top, words)

    def generate(
        self,
        text: Text = "",
        tokens: int | None = None,
        seed: int | None = None,
        *,
        samples: int = 1,
        new: bool = False,
        progress: Callable[[float], None] | None = None,
        **settings: Any,
    ) -> generation.Generation:
        """A few sentences after `text`. To end elsewhere, give `tokens`, `sentences` or `stop`.

        A model of a list finishes one line. With `new`, it draws again for any that it has seen.
        """
        request = self._request(text, tokens, **settings)
        draw = request.new_samples if new else request.samples
        written = draw(generation.seeds_from(seed, samples), progress)
        return generation.Generation(written[0].text, written[0].seed, written)

    def stream(
        self, text: Text = "", tokens: int | None = None, seed: int | None = None, **settings: Any
    ) -> Iterator[str]:
        """The text that `generate` gives, piece by piece as it is written."""
        return self._request(text, tokens, **settings).stream(*generation.seeds_from(seed, 1))

    def write(
        self, text: Text, seeds: Sequence[int], **settings: Any
    ) -> Iterator[list[generation.Written | None]]:
        """A text for each seed, side by side: a token of each at every step, or None at its end."""
        return self._request(text, **settings).steps(seeds)

    def write_word(self, text: Text, seed: int, **settings: Any) -> list[generation.Written]:
        return self._request(text, **settings).word(seed)

    def was_seen(self, text: Text, rest: str = "") -> bool | None:
        """Was the text's last line, with `rest` after it, in its training text? None if unknown."""
        return self._request(text).was_seen(rest)

    # Scoring a text

    def score(
        self,
        *files: PathName,
        mix: float = 0,
        encoding: str | None = None,
        paragraphs: Layout = "auto",
        column: str | None = None,
        documents: Documents = "files",
        each: Literal["line", "word"] | None = None,
    ) -> scoring.Score:
        """The total for some files. With `each`, what `score_lines` gives for their lines."""
        if not files:
            raise QueryError("Name at least one file to score; score_lines takes strings.")
        reader, paths = Reader(encoding, paragraphs, documents, column), [*map(user_path, files)]
        if each:
            return self.score_lines(reader.lines(paths), mix)
        return scoring.score(self.predictor, reader.documents(paths), Sampling(mix=mix).mix)

    def score_lines(self, lines: Iterable[str], mix: float = 0) -> line_scores.ScoreByLine:
        """The bits of each string and of each word in it, read alone, and their total."""
        lines = [lines] if isinstance(lines, str) else list(lines)
        if not lines or not all(isinstance(line, str) for line in lines):
            raise QueryError("Give at least one line to score, and only strings.")
        return line_scores.score_lines(self.predictor, lines, Sampling(mix=mix).mix)

    # Words

    def prepare_words(self) -> None:
        """Do now what the first question about a word would have to wait for."""
        self.vectors.find("")

    def neighbors(
        self, query: str, top: int = 10, among: str | Iterable[str] | None = None
    ) -> Neighbors:
        """The whole words nearest to a query, or those of `among` in order of nearness."""
        return self.vectors.neighbors(query, top, among)

    def similarity(self, first: str, second: str) -> float:
        return self.vectors.similarity(first, second)

    def map(self, query: str, top: int = 20) -> Map:
        """A query among its neighbours, or the items of `cat, dog, car`, in two dimensions."""
        return self.vectors.map(query, top)

    def senses(self, query: str) -> Senses:
        return self.vectors.senses(query)

    def two_uses(self, first: str, second: str, word: str = "", top: int = 10) -> TwoUses:
        return two_uses(self.predictor, self.reader, (first, second), word, top)

    def guess(self, sentence: str, top: int = 10) -> Guess:
        return guess(self.predictor, self.reader, self.vectors, sentence, top)

    def company(self, word: str, top: int = 10, by_lift: bool = False) -> Company:
        """The words found near a word: the likeliest, or those most likelier than usual."""
        return company(self.predictor, self.vectors, word, top, by_lift)

    # Explaining and teaching

    def explain(
        self, text: Text, word: str | int | None = None, paths: Paths | None = None
    ) -> explanation.Explanation:
        """The score of a word's first token, or of the likeliest, split by path and by word."""
        context = self._context(text)
        token = self._token(context, word)
        return explanation.explain(
            self.network,
            self.tokenizer,
            self.predictor.history(context),
            token,
            paths or Paths(),
        )

    def require_counts(self) -> None:
        """Read the n-gram counts, or refuse because there are none."""
        self.predictor.trigram()

    def counts(self, text: Text, word: str | int | None = None) -> Counts:
        """How often the text's end was seen, and followed by a word's first token."""
        context, trigram = self._context(text), self.predictor.trigram()
        counted = self.predictor.counted(context)
        token = int(counted.top(1)[0]) if word is None else self._token(context, word)
        return Counts(
            token=self.tokenizer.label(token),
            probability=float(counted.probabilities[token]),
            orders=count_orders(trigram, self.tokenizer, context, token),
            order_used=order_used(trigram, context),
            min_count=trigram.min_count,
            last_text_only=bool(trigram.unigram_counts.sum() < self.stored.token_counts.sum()),
        )

    def teach(self, text: Text, word: str | int) -> tuple["LanguageModel", teaching.GradientStep]:
        """A new model, one gradient step towards a word's first token. This one is unchanged."""
        context = self._context(text)
        network, step = teaching.teach(
            self.network, self.predictor.history(context), self._token(context, word)
        )
        taught = LanguageModel(self.stored.taught(network), self.path, self._files)
        taught.lexicon, taught.reader = self.lexicon, self.reader
        taught.predictor = replace(self.predictor, network=network)
        return taught, step

    # Files

    def save(self, path: PathName, force: bool = False) -> None:
        """Write the model, and a copy of each of its companion files beside it."""
        self._files.save(self.stored, path, force)

    def export(self, format: str, out: PathName, force: bool = False) -> Export:
        return self._files.export(self.stored, self.lexicon, format, out, force)

    def info(self) -> Info:
        shape: dict[str, Any] = vars(self.network.shape) | {"memory": self.memory}
        return Info(
            name=self.name,
            vocabulary=len(self.tokenizer),
            whole_words=int(self.tokenizer.word_mask.sum()) * (self.unit == "word"),
            letters=self.unit == "letter",
            **shape,
            counts=self._files.has_counts,
            parameters=self.network.parameters,
            training_tokens=int(self.stored.token_counts.sum()),
            format_version=self.stored.format_version,
            training=self.stored.training,
        )

    @property
    def name(self) -> str:
        return self.path.name.removesuffix(".safetensors")

    @property
    def is_bundled_english(self) -> bool:
        return self.path.resolve() == bundled_path()

    def _context(self, text: Text) -> Context:
        return self.reader.read(text) if isinstance(text, str) else text

    def _request(
        self,
        text: Text,
        tokens: int | None = None,
        sentences: int | None = None,
        stop: str | Iterable[str] | None = None,
        sampling: Sampling | None = None,
        **settings: Any,
    ) -> generation.Request:
        is_several = isinstance(stop, Iterable) and not isinstance(stop, str)
        stops: Any = tuple(stop or ()) if is_several or stop is None else (stop,)
        sampling = self.default_sampling if sampling is None else sampling
        return generation.Request(
            self.predictor,
            self._context(text),
            sampling_from(sampling=sampling, **settings),
            Ending(tokens, sentences, stops, by_line=self.is_list),
            ends_in_space=isinstance(text, str) and text[-1:].isspace(),
            lines_read=lambda: self._files.lines_read,
        )

    def _token(self, context: Context, word: str | int | None) -> int:
        if word is None:
            return int(self.predictor.distribution(context, RAW).top(1)[0])
        if isinstance(word, str):
            return self.predictor.tokens_of(word)[0]
        if word >= len(self.tokenizer):
            raise QueryError(f"Token ids end at {len(self.tokenizer) - 1:,}, so {word} is not one.")
        return int(word)
