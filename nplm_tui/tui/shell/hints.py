"""The one quiet line under a view, for a newcomer who may expect something else."""

import regex
from textual.content import Content

from nplm_tui.tui.shell.controls import linked
from nplm_tui.tui.state.autosave import Autosave
from nplm_tui.tui.state.state import State
from nplm_tui.tui.views import HOME
from nplm_tui.tui.widgets.drawing import BLANK, QUIET, line

RECENT = 200  # characters
_QUESTION = regex.compile(
    r"\?\s*$|^(who|what|where|when|why|how|which)('s| (is|are|was|were|do|does|did|can|many))\b",
    regex.IGNORECASE,
)
_FINISHED_WORD = regex.compile(r"\b\p{Ll}{3,}(?=[\s,.!?])")
_OTHER_SCRIPT = regex.compile(r"(?V1)[\p{L}--\p{Latin}]")


def hint(state: State, autosave: Autosave, view_id: str) -> Content:
    """What there is to say about the text or, failing that, about getting started."""
    if state.playing:
        return BLANK
    if doubt := _doubt(state):
        return line((doubt, QUIET))
    if view_id == HOME and autosave.offers_tour:
        tour = " starts a short tour of how the model works."
        return linked(line(("New here? ", QUIET), ("F2", "bold"), (tour, QUIET)), "step(1)")
    if view_id == HOME and autosave.offers_earlier_work:
        saved, keys = "Your work from last time is saved. ", "F5 or Shift+F5"
        return linked(line((saved, QUIET), (keys, "bold"), (" restores it.", QUIET)), "restore")
    return BLANK


def _doubt(state: State) -> str:
    """Only the last line that the user typed counts, and not what the model has added to it."""
    draft, is_english = state.draft, state.examples is None
    end = len(draft.text)
    if draft.generated and draft.generated[-1][1] == end:
        end = draft.generated[-1][0]
    typed = draft.text[max(end - RECENT, 0) : end].rstrip("\n").rpartition("\n")[2]
    if is_english and _is_foreign(typed, state):
        return "This model only continues English text. Learn ▸ Your text trains another."
    if _QUESTION.search(typed) and not draft.is_example:
        text = "English text" if is_english else "text"
        return f"This model only continues {text}. It cannot answer questions."
    return ""


def _is_foreign(text: str, state: State) -> bool:
    """Is much of it in another script, or in words too rare in English to have a token?"""
    words = _FINISHED_WORD.findall(text)
    rare = sum(not state.model.lexicon.has_token(word) for word in words)
    return len(_OTHER_SCRIPT.findall(text)) > len(text) / 3 or (
        rare >= 2 and rare >= len(words) / 2
    )
