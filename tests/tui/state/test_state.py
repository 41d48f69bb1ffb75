"""The state alone, with no screen."""

import pytest

from nplm_tui.core.predict.sampling import RAW, Sampling
from nplm_tui.errors import MissingPartError
from nplm_tui.files.saved_work import Work
from nplm_tui.tui.state.fields import Field
from nplm_tui.tui.state.opening import Opening
from nplm_tui.tui.state.workspace import Workspace
from nplm_tui.tui.views.inside.teacher import with_step

WORD = Field("word", "Word", "cat")


@pytest.fixture
def workspace(tiny):
    return Workspace(tiny, "The cat", RAW, 1)


def test_a_snapshot_stays_as_it_was_taken(workspace, tiny):
    before = workspace.snapshot()
    workspace.prompt.type("The dog")
    workspace.fields[WORD] = " hen "
    workspace.settings.toggle_pin("is")
    workspace.models.adopt_teaching(
        *with_step(before.context, tiny.predictor.tokens_of("is")[0], (tiny, ()))
    )
    assert (before.draft.text, before[WORD], before.pins, before.taught) == (
        "The cat",
        "cat",
        (),
        (),
    )
    assert before.model is tiny and workspace.snapshot()[WORD] == "hen"


def test_restoring_is_announced_once_and_whole(workspace):
    seen, work = [], Work("The hen", Sampling(top_k=3, mix=0.5), 7, ("cat", "dog"), ("The fox",))
    workspace.changes.subscribe(lambda: seen.append(workspace.work))
    workspace.restore(work)
    assert seen == [work]


def test_a_model_without_counts_drops_the_mix_and_refuses_another(workspace, bare):
    workspace.settings.use_sampling(Sampling(top_k=3, mix=0.5))
    work = workspace.work
    workspace.switch_model(bare, Opening("The hen"))
    workspace.restore(work)
    with pytest.raises(MissingPartError):
        workspace.settings.use_sampling(Sampling(mix=0.5))
    assert workspace.settings.sampling == Sampling(top_k=3)


def test_typing_elsewhere_is_undone_by_itself(workspace):
    prompt = workspace.prompt
    prompt.replace("a ")
    for text in ("a c", "a ca", "a cat", "Sa cat", "Soa cat"):
        prompt.type(text)
    prompt.undo()
    assert prompt.text == "a cat"
    prompt.undo()
    assert prompt.text == "a "


def test_undo_takes_back_a_word_of_typing_at_a_time(workspace):
    for letter in " is here":
        workspace.prompt.type(workspace.prompt.text + letter)
    workspace.prompt.undo()
    assert workspace.prompt.text == "The cat is "


def test_a_seed_is_used_once_unless_it_is_wanted_again(workspace):
    spend = workspace.settings.spend_seed
    first, again, second = spend(), spend(again=True), spend()
    assert first == again == 1 != second == workspace.settings.seed
