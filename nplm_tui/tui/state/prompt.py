"""The text that the tabs share: changing it, undoing that, and the branches left behind."""

from dataclasses import replace
from functools import lru_cache

from nplm_tui.core.predict.generation import WrittenToken, written_token
from nplm_tui.core.text.context import Context, ContextReader
from nplm_tui.errors import QueryError
from nplm_tui.tui.state.changes import Changes
from nplm_tui.tui.state.draft import Draft, History, difference, with_plain_breaks
from nplm_tui.tui.state.models import Models


@lru_cache(maxsize=2)  # every widget asks, at every key
def context_of(draft: Draft, reader: ContextReader, *, typing: bool) -> Context:
    return draft.exact or reader.read(draft.text, typing=typing)


class Prompt:
    def __init__(self, text: str, models: Models, changes: Changes) -> None:
        self._models, self._changes = models, changes
        self.draft = Draft(with_plain_breaks(text))
        self.branches: tuple[str, ...] = ()
        self._history = History()
        self._typing_at: int | None = None  # the place in the text, in the middle of a word

    @property
    def text(self) -> str:
        return self.draft.text

    @property
    def context(self) -> Context:
        """Its last word may be half typed."""
        return context_of(self.draft, self._models.current.reader, typing=True)

    def type(self, text: str) -> None:
        """A change by hand. Undo takes back a word's worth of typing at a time."""
        start, old_end, end = difference(self.text, text)
        one_key = (old_end - start) + (end - start) == 1
        if not (one_key and old_end == self._typing_at):
            self.checkpoint()
        self._typing_at = end if one_key and not text[end - 1 : end].isspace() else None
        self._become(self.draft.edited(text))

    def replace(self, text: str) -> None:
        self.checkpoint()
        self._become(self.draft.edited(with_plain_breaks(text)))

    def pick(self, token: int, context: Context) -> None:
        """Add a token that was chosen from the bars for this context."""
        self.checkpoint()
        self._continue(self.draft, context, token)

    def append(self, addition: WrittenToken) -> None:
        mid_word = self._models.current.tokenizer.is_mid_word(addition.token)
        exact = self.context.then(addition.token) if mid_word else None
        self._become(self.draft.extended(addition, exact))

    def end_line(self) -> None:
        self._become(self.draft.edited(self.text + "\n"))

    # Undo

    def checkpoint(self) -> None:
        self._history.remember(self.draft)
        self._typing_at = None

    def undo(self) -> None:
        self._typing_at = None
        self._become(self._history.recall() or self.draft)

    def forget_tokens(self) -> None:
        """Token ids mean nothing to another model."""
        self._history.forget_tokens()
        self._become(replace(self.draft, exact=None))

    def start_afresh(self, text: str) -> None:
        self.draft, self.branches, self._history = Draft(text), (), History()
        self._changes.announce()

    def return_to(self, earlier: "Prompt") -> None:
        """Take up a copy that was made before a switch, with all that can be undone."""
        self.draft, self.branches, self._history = earlier.draft, earlier.branches, earlier._history
        self._changes.announce()

    # Branches

    def branch(self, position: int, context: Context, token: int) -> None:
        """Go on from `position` with another token, and keep the text that was left."""
        self.checkpoint()
        self.branches = (*(other for other in self.branches if other != self.text), self.text)
        self._continue(self.draft.edited(self.text[:position]), context, token)

    def next_branch(self) -> None:
        if not self.branches:
            raise QueryError(
                "There is no other branch yet. Choose another word with Enter to make one."
            )
        text, *rest = self.branches
        self.branches = (*rest, self.text)
        self.replace(text)

    def _continue(self, stem: Draft, context: Context, token: int) -> None:
        self.draft = replace(stem, exact=context)
        self.append(written_token(self._models.current.tokenizer, context, token))

    def _become(self, draft: Draft) -> None:
        self.draft = draft
        self._changes.announce()
