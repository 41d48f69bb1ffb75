"""A loaded model's files: the companions that it reads when first asked, and what it writes."""

from functools import cached_property
from pathlib import Path

from nplm_tui.core.arrays import Ints
from nplm_tui.core.text import seen
from nplm_tui.core.text.lexicon import Lexicon
from nplm_tui.core.trigram import Trigram
from nplm_tui.core.words.fitted import FittedWords, no_fitted_words
from nplm_tui.core.words.vectors import WordSpace
from nplm_tui.errors import MissingPartError, QueryError, SettingError
from nplm_tui.files import companions, exports
from nplm_tui.files.counts_file import counts_path, read_counts, read_seen
from nplm_tui.files.model_file import StoredModel, bundled_path
from nplm_tui.files.paths import PathName, same_file, user_path
from nplm_tui.files.words_file import read_words, words_path


class ModelFiles:
    """A model shares one of these with every model that is taught from it."""

    def __init__(self, path: Path, loaded: StoredModel) -> None:
        self.path, self._loaded = path, loaded

    @cached_property
    def trigram(self) -> Trigram:
        if not (path := counts_path(self.path)).exists():
            raise MissingPartError(
                f"This model has no n-gram counts: {path.name} is not beside it. "
                "Build them from its text with train --counts-only."
            )
        return read_counts(path, self._loaded)

    @cached_property
    def fitted_words(self) -> FittedWords:
        words = read_words(words_path(self.path), self._loaded)
        return words or no_fitted_words(self._loaded.network.shape.embedding)

    @cached_property
    def lines_read(self) -> Ints:
        """The hashes of the items that a model of a list was trained on."""
        return read_seen(self.path, self._loaded) if self._loaded.is_list else seen.NOTHING

    @property
    def has_counts(self) -> bool:
        return companions.has_companion(self.path, self._loaded, "counts")

    def save(self, model: StoredModel, name: PathName, force: bool) -> None:
        path = self._other_file(name)
        companions.check_replaceable(path, force=force)
        companions.write_with_companions(path, model, source=self.path)

    def export(
        self, model: StoredModel, lexicon: Lexicon, format: str, name: PathName, force: bool
    ) -> exports.Export:
        if format not in exports.FORMATS:
            raise SettingError(f"format must be one of {', '.join(exports.FORMATS)}, not {format}.")
        path, network = self._other_file(name), model.network
        # Only a bundled model, as it came, holds nothing of anybody's own text.
        private = self.path.parent != bundled_path().parent or "taught_steps" in model.training
        if format == "npz":
            return exports.write_npz(path, network, model.tokenizer, force=force, private=private)
        write = exports.write_word2vec if format == "word2vec" else exports.write_projector
        vectors = WordSpace(network, lexicon)[lexicon.tokens]
        return write(path, lexicon.words, vectors, force=force, private=private)

    def _other_file(self, name: PathName) -> Path:
        path = user_path(name)
        if any(same_file(path, own) for own in companions.files_of(self.path)):
            raise QueryError(f"{path} is the loaded model's own file; choose another name.")
        return path
