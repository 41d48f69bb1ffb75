"""The public face of a model: text in, plain dataclasses out."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from nplm_tui.arguments import checking_arguments
from nplm_tui.core.arrays import Ints
from nplm_tui.core.network import explanation, teaching
from nplm_tui.core.predict import scoring
from nplm_tui.core.predict.ending import Ending
from nplm_tui.core.predict.generation import Generation, Progress, TextGenerator, seeds_from
from nplm_tui.core.predict.line_scores import Each, LineScorer, Record, ScoreByLine
from nplm_tui.core.predict.prediction import Comparison, Prediction, Predictor
from nplm_tui.core.predict.sampling import (
    RAW,
    SETTINGS,
    Sampling,
    default_sampling,
    sampling_from,
)
from nplm_tui.core.predict.tidy import Tidier
from nplm_tui.core.text.context import Context, ContextReader
from nplm_tui.core.text.lexicon import Lexicon
from nplm_tui.core.trigram import Counts, Trigram, count_orders, order_used
from nplm_tui.core.words.contexts import Company, Guess, TwoUses, company, guess, two_uses
from nplm_tui.core.words.examples import OpeningExamples, distinctive_words, opening_examples
from nplm_tui.core.words.fitted import FittedWords
from nplm_tui.core.words.model_vectors import ModelVectors
from nplm_tui.core.words.neighbors import Map, Neighbors, Senses
from nplm_tui.errors import QueryError
from nplm_tui.files import exports
from nplm_tui.files.companions import Companions, UnsavedCompanions, check_replaceable
from nplm_tui.files.model_file import Evaluation, StoredModel, bundled_path, model_path, read_model
from nplm_tui.files.paths import PathName, user_path
from nplm_tui.files.text import Documents, Layout, Reader

Text = str | Context  # a string is taken as complete, with no half-typed word
Strings = str | Iterable[str]  # one, or several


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
    history: list[Evaluation]  # the run's curve


def load(path: PathName | None = None) -> "LanguageModel":
    """Open a model file, or the bundled model of that name: `english`, the default, or `names`."""
    path = bundled_path() if path is None else model_path(path)
    return LanguageModel(read_model(path), path.absolute())  # its companions are read later


def unsaved_model(
    stored: StoredModel, trigram: Trigram | None, paragraphs: Ints, words: FittedWords | None
) -> "LanguageModel":
    """A newly trained model that has no files, just as it would be if read from them."""
    stored = stored.rounded()
    companions = UnsavedCompanions(stored, trigram, paragraphs, words)
    return LanguageModel(stored, Path("model.safetensors"), companions)


@checking_arguments
class LanguageModel:
    """A trained network and its vocabulary. Get one from `load` or `train`.

    The methods that sample start from a `preset`, or from a whole `Sampling`. Each other
    sampling keyword changes one setting of that.
    """

    def __init__(
        self, stored: StoredModel, path: Path, companions: Companions | None = None
    ) -> None:
        self.stored, self.path = stored, path
        self.name = path.name.removesuffix(".safetensors")
        self.kind, self.network, self.tokenizer = stored.kind, stored.network, stored.tokenizer
        self.companions = companions or Companions(path, stored)
        if not self.companions.has("counts"):
            self.kind = replace(self.kind, follows_counts=False, has_voice=False)
        self.lexicon = Lexicon(self.tokenizer, stored.token_counts)
        shape = self.network.shape
        self.reader = ContextReader(
            self.tokenizer, self.lexicon, shape.context, shape.memory_length
        )
        self.predictor = Predictor(
            self.kind,
            self.network,
            self.tokenizer,
            self.lexicon,
            Tidier(self.tokenizer, stored.token_counts, shape, self.kind.is_of_one_text),
            self.companions.trigram,
            self.companions.seen_lines,
        )

    @cached_property
    def vectors(self) -> ModelVectors:
        only = self.own_words or None
        return ModelVectors(self.network, self.lexicon, self.companions.fitted_words(), only)

    @cached_property
    def own_words(self) -> dict[str, int]:
        """The words of the text whose voice it took on, if any, the most distinctive first."""
        if not self.kind.has_voice:
            return {}
        return distinctive_words(self.lexicon, self.companions.trigram().unigram_counts)

    @cached_property
    def examples(self) -> OpeningExamples:
        """Texts and words to try first, which the model writes itself."""
        return opening_examples(self.predictor, list(self.own_words))

    # Predicting and writing

    def predict(
        self,
        text: Text,
        top: int = 10,
        words: Strings = (),
        *,
        preset: str | None = None,
        temperature: float | None = None,
        top_k: int | None = None,
        top_p: float | None = None,
        min_p: float | None = None,
        mix: float | None = None,
        tidy: bool | None = None,
        attested: bool | None = None,
        sampling: Sampling | None = None,
    ) -> Prediction:
        """The likeliest next tokens, and the probability of each of `words`."""
        sampling = _sampling(
            sampling or RAW, preset, temperature, top_k, top_p, min_p, mix, tidy, attested
        )
        return self.predictor.predict(self._context(text), sampling, top, _several(words))

    def compare(
        self,
        first: Text,
        second: Text,
        top: int = 10,
        words: Strings = (),
        *,
        preset: str | None = None,
        temperature: float | None = None,
        top_k: int | None = None,
        top_p: float | None = None,
        min_p: float | None = None,
        mix: float | None = None,
        tidy: bool | None = None,
        attested: bool | None = None,
        sampling: Sampling | None = None,
    ) -> Comparison:
        """The predictions after two texts, and the tokens that gain and lose the most."""
        sampling = _sampling(
            sampling or RAW, preset, temperature, top_k, top_p, min_p, mix, tidy, attested
        )
        contexts = self._context(first), self._context(second)
        return self.predictor.compare(*contexts, sampling, top, _several(words))

    def generate(
        self,
        text: Text = "",
        tokens: int | None = None,
        seed: int | None = None,
        *,
        sentences: int | None = None,
        stop: Strings | None = None,
        samples: int = 1,
        new: bool = False,
        progress: Progress | None = None,
        preset: str | None = None,
        temperature: float | None = None,
        top_k: int | None = None,
        top_p: float | None = None,
        min_p: float | None = None,
        mix: float | None = None,
        tidy: bool | None = None,
        attested: bool | None = None,
        sampling: Sampling | None = None,
    ) -> Generation:
        """A few sentences after `text`. To end elsewhere, give `tokens`, `sentences` or `stop`.

        A model of a list finishes one line. With `new`, it draws again for any that it has seen.
        """
        sampling = sampling or default_sampling(self.kind)
        sampling = _sampling(
            sampling, preset, temperature, top_k, top_p, min_p, mix, tidy, attested
        )
        generator = self._generator(text, sampling, Ending(tokens, sentences, _several(stop)))
        write = generator.new_samples if new else generator.samples
        written = write(seeds_from(seed, samples), progress)
        return Generation(written[0].text, written[0].seed, written)

    def stream(
        self,
        text: Text = "",
        tokens: int | None = None,
        seed: int | None = None,
        *,
        sentences: int | None = None,
        stop: Strings | None = None,
        preset: str | None = None,
        temperature: float | None = None,
        top_k: int | None = None,
        top_p: float | None = None,
        min_p: float | None = None,
        mix: float | None = None,
        tidy: bool | None = None,
        attested: bool | None = None,
        sampling: Sampling | None = None,
    ) -> Iterator[str]:
        """The text that `generate` gives, piece by piece as it is written."""
        sampling = sampling or default_sampling(self.kind)
        sampling = _sampling(
            sampling, preset, temperature, top_k, top_p, min_p, mix, tidy, attested
        )
        generator = self._generator(text, sampling, Ending(tokens, sentences, _several(stop)))
        return generator.stream(*seeds_from(seed, 1))

    # Scoring a text

    def score(
        self,
        *files: PathName,
        mix: float = 0,
        encoding: str | None = None,
        paragraphs: Layout = "auto",
        column: str | None = None,
        documents: Documents = "files",
        header: bool | None = None,
        trim: bool = True,
        each: Each | None = None,
        by: str | Sequence[str] | None = None,
    ) -> scoring.Score:
        """The total for some files. With `each` or `by`, also the `lines` that it adds up."""
        if not files:
            raise QueryError("Name at least one file to score; score_lines takes strings.")
        reader = Reader(encoding, paragraphs, documents, column, header, trim, for_scoring=True)
        paths, mix = [*map(user_path, files)], Sampling(mix=mix).mix
        if each or by:
            scorer = LineScorer(self.predictor, mix, each or "line", scores_ends=not by)
            return scorer.score(reader.records(paths, by or ()))
        return scoring.score(self.predictor, reader.documents(paths), mix)

    def score_lines(self, lines: Iterable[str], mix: float = 0, each: Each = "word") -> ScoreByLine:
        """The bits of each string and of each word or token in it, read alone, and their total."""
        lines = [lines] if isinstance(lines, str) else list(lines)
        if not lines or not all(isinstance(line, str) for line in lines):
            raise QueryError("Give at least one line to score, and only strings.")
        scorer = LineScorer(self.predictor, Sampling(mix=mix).mix, each)
        return scorer.score([Record(number, line)] for number, line in enumerate(lines, 1))

    # Words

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

    def explain(self, text: Text, word: str | int | None = None) -> explanation.Explanation:
        """The score of a word's first token, or of the likeliest, split by path and by word."""
        context = self._context(text)
        if word is None:
            word = int(self.predictor.distribution(context, RAW).top(1)[0])
        history = self.predictor.history(context)
        return explanation.explain(self.network, self.tokenizer, history, self._token(word))

    def counts(self, text: Text, word: str | int | None = None) -> Counts:
        """How often the text's end was seen, and followed by a word's first token."""
        context, trigram = self._context(text), self.predictor.trigram()
        counted = self.predictor.counted(context)
        token = int(counted.top(1)[0]) if word is None else self._token(word)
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
        history = self.predictor.history(self._context(text))
        network, step = teaching.teach(self.network, history, self._token(word))
        return self._with_weights(self.stored.taught(network)), step

    def unteach(self, step: teaching.GradientStep) -> "LanguageModel":
        """A new model, with the last step that this one was taught taken back."""
        return self._with_weights(self.stored.taught(teaching.unteach(self.network, step), -1))

    # Files

    def save(self, path: PathName, force: bool = False) -> None:
        """Write the model, and each of its companion files beside it."""
        path = user_path(path)
        self.companions.refuse_own_file(path)
        check_replaceable(path, force=force)
        self.companions.save_with(self.stored, path)

    def export(self, format: str, out: PathName, force: bool = False) -> exports.Export:
        """Write the word vectors, the weights or the run's curve, for other programs."""
        path = user_path(out)
        self.companions.refuse_own_file(path)
        # Only a bundled model, as it came, holds nothing of anybody's own text.
        is_bundled = self.path.parent == bundled_path().parent
        private = not is_bundled or "taught_steps" in self.stored.training
        return exports.export(self.stored, format, path, force=force, private=private)

    def info(self) -> Info:
        """The model's shape and size, and how it was trained."""
        shape: dict[str, Any] = vars(self.network.shape).copy()
        shape["memory"] = self.network.shape.memory_length
        return Info(
            name=self.name,
            vocabulary=len(self.tokenizer),
            whole_words=0 if self.kind.is_letters else len(self.lexicon.tokens),
            letters=self.kind.is_letters,
            **shape,
            counts=self.companions.has("counts"),
            parameters=self.network.parameters,
            training_tokens=int(self.stored.token_counts.sum()),
            format_version=self.stored.format_version,
            training={k: v for k, v in self.stored.training.items() if k != "history"},
            history=self.stored.history,
        )

    def _with_weights(self, stored: StoredModel) -> "LanguageModel":
        model = LanguageModel(stored, self.path, self.companions)
        # What was worked out from the vocabulary still holds.
        model.lexicon, model.reader = self.lexicon, self.reader
        model.predictor = replace(self.predictor, network=stored.network)
        return model

    def _context(self, text: Text) -> Context:
        return self.reader.read(text) if isinstance(text, str) else text

    def _generator(self, text: Text, sampling: Sampling, ending: Ending) -> TextGenerator:
        ends_in_space = isinstance(text, str) and text[-1:].isspace()
        return TextGenerator(self.predictor, self._context(text), sampling, ending, ends_in_space)

    def _token(self, word: str | int) -> int:
        if isinstance(word, str):
            return self.predictor.tokens_of(word)[0]
        if word >= len(self.tokenizer):
            raise QueryError(f"Token ids end at {len(self.tokenizer) - 1:,}, so {word} is not one.")
        return int(word)


def _sampling(base: Sampling, preset: str | None, *values: float | None) -> Sampling:
    """`values` are in the order of the fields of `Sampling`."""
    return sampling_from(base, preset, dict(zip(SETTINGS, values, strict=True)))


def _several(strings: Strings | None) -> tuple[str, ...]:
    return (strings,) if isinstance(strings, str) else tuple(() if strings is None else strings)
