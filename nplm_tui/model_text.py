"""How one model reads and spells text, for a front end that works a token at a time."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from nplm_tui.core.arrays import Ints
from nplm_tui.core.predict import generation
from nplm_tui.core.predict.prediction import Predictor
from nplm_tui.core.text.context import Context, ContextReader, Sight, Span


@dataclass(frozen=True, eq=False)
class ModelText:
    _reader: ContextReader
    _predictor: Predictor

    # From text to tokens

    def read(self, text: str, *, typing: bool = False) -> Context:
        """The context at a text's end. While `typing`, its last word may be unfinished."""
        return self._reader.read(text, typing=typing)

    def spans(self, text: str) -> list[Span]:
        """Each word and run of punctuation, with its place and its tokens."""
        return list(self._reader.spans(text))

    def sight(self, text: str, context: Context) -> Sight:
        """Which of a text's words are in the window, and which are only remembered."""
        return self._reader.sight(text, context)

    def tokens_of(self, word: str) -> list[int]:
        """A word or phrase as it would follow a context. One that cannot is refused."""
        return self._predictor.tokens_of(word)

    def completion(self, start: str) -> str:
        """The commonest word that starts so. A whole word, or a dead end, is left as it is."""
        if start in self._predictor.tokenizer.term_ids:
            return start
        return self._predictor.lexicon.commonest_completion(start) or start

    def prepare_completions(self) -> None:
        """Sort the vocabulary now, and not in the middle of the first word."""
        self._predictor.lexicon.completions("a")

    # From tokens to text

    def label(self, token: int) -> str:
        return self._predictor.tokenizer.label(token)

    def decode(self, context: Context) -> str:
        """On one line, with ¶ for the end of a paragraph."""
        return self._predictor.tokenizer.decode(context.tokens).replace("\n", " ¶ ").strip()

    def additions(self, tokens: Sequence[int]) -> list[str]:
        """What each token adds to the line that they make, with ¶ for the end of a paragraph."""
        # Up to four tokens may be the bytes of one letter.
        recent = (tuple(tokens[max(end - 5, 0) : end]) for end in range(1, len(tokens) + 1))
        return [*map(self._added_by_last, recent)]

    @cached_property
    def _added_by_last(self) -> Callable[[tuple[int, ...]], str]:
        decode = self._predictor.tokenizer.decode

        @lru_cache(maxsize=512)  # a key changes only the end of a text
        def added(tokens: tuple[int, ...]) -> str:
            return decode(tokens)[len(decode(tokens[:-1])) :].replace("\n", " ¶ ")

        return added

    def written(self, context: Context, token: int) -> generation.Written:
        """What a token adds to the text that a context was read from."""
        return generation.written(self._predictor, context, token)

    # Kinds of token

    def is_word(self, token: int) -> bool:
        """A whole word, and not a number, a piece or punctuation."""
        return bool(self._predictor.tokenizer.word_mask[token])

    def is_whole(self, token: int) -> bool:
        """A whole word or number."""
        return self.label(token) in self._predictor.tokenizer.term_ids

    def is_mid_word(self, token: int) -> bool:
        """After such a token, reading the text again might split its end another way."""
        tokenizer = self._predictor.tokenizer
        return tokenizer.opens(token) or tokenizer.continues_word(token)

    def commonest_words(self, count: int) -> Ints:
        return self._predictor.lexicon.tokens[:count]
