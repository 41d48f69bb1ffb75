"""The tour: each step sets the app up, asks for one thing, and quotes live numbers."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from nplm_tui.display import percent, times
from nplm_tui.tui.state.fields import Field
from nplm_tui.tui.state.snapshot import Snapshot
from nplm_tui.tui.views.counts.trigram import TrigramView
from nplm_tui.tui.views.inside.forward import ForwardView, shares_of_work
from nplm_tui.tui.views.inside.score import EXPLAINED, ScoreView
from nplm_tui.tui.views.inside.teach import RELATED, TAUGHT, UNRELATED, TeachView
from nplm_tui.tui.views.predict.bars import BarsView
from nplm_tui.tui.views.predict.steps import SCORES, StepsView
from nplm_tui.tui.views.train.toy import ToyView
from nplm_tui.tui.views.words.neighbors import NeighborsView
from nplm_tui.tui.views.words.query import QUERY
from nplm_tui.tui.views.words.senses import SensesView
from nplm_tui.tui.widgets.view import View


@dataclass(frozen=True)
class TourStep:
    title: str
    view: type[View[Any]]
    tell: Callable[[Snapshot, Any], str]  # from the state and the step's view
    ask: str
    done: Callable[[Snapshot, Any], object]
    text: str = "the cat is"
    fields: Mapping[Field, str] = field(default_factory=dict)
    focus: Literal["input", "panel"] = "panel"


def _guessing(state: Snapshot, _: Any) -> str:
    best = state.model.predict(state.context, 1, sampling=state.sampling).candidates[0]
    return (
        f"The model gives each of its {state.model.info().vocabulary:,} tokens a chance of coming"
        " next. "
        f'Its favourite here is "{best.token}", at {percent(best.probability)}.'
    )


def _temperature(state: Snapshot, _: Any) -> str:
    bits = state.model.predict(state.context, 1, sampling=state.sampling).entropy_bits
    return (
        "Heat evens the bars out, and cold favours the leader. At temperature "
        f"{state.sampling.temperature:g} its doubt, the entropy, is {bits:.1f} bits."
    )


def _softmax(_: Snapshot, view: StepsView) -> str:
    lesson = "exp makes scores positive, and dividing by their sum Z makes them compete."
    if view.result is None:
        return lesson
    top = view.result.table.steps.rows[0]
    return (
        f'{lesson} "{top.token}" scores {top.score:.2f} and gets {percent(top.probability)}; it'
        " gains what others lose."
    )


def _writing(state: Snapshot, _: Any) -> str:
    return (
        "To write, it draws a word from the bars, adds it, and looks again. It sees only the last"
        f" {state.model.shape.context} tokens, so it soon wanders. Seed"
        f" {state.seed} replays the draws."
    )


def _counting(state: Snapshot, _: Any) -> str:
    counts = state.model.counts(state.complete_context)
    longest = counts.orders[-1]
    return (
        f'The older way is to count. "{longest.context}" was seen'
        f" {times(longest.context_count, counts.min_count)}. When counts run out, an n-gram drops"
        " words. The network never has to."
    )


def _vectors(state: Snapshot, _: Any) -> str:
    result = state.model.neighbors(state[QUERY], 1)
    nearest = "".join(
        f' Nearest to "{result.query}" is "{each.word}", at {each.cosine:.2f}.'
        for each in result.neighbors
    )
    m = state.model.shape.embedding
    return (
        f"To the network a word is {m} learned numbers, and words that are used alike get like"
        f" numbers.{nearest}"
    )


def _forward(state: Snapshot, _: Any) -> str:
    stages = state.model.forward_pass(state.complete_context)
    share = shares_of_work(stages)["scores"]
    return (
        f"The context's vectors go end to end ({len(stages.x):,} numbers), through tanh, and out to"
        f" a score for every token. That last stage is {share:.0%} of the work."
    )


def _paths(state: Snapshot, view: ScoreView) -> str:
    result = view.result.explanation if view.result else state.model.explain(state.complete_context)
    return (
        f'The score of "{result.token}" is a habit ({result.bias:+.1f}), each word\'s own vote'
        f" ({result.direct:+.1f}), and what the words say together ({result.hidden:+.1f})."
    )


def _teaching(state: Snapshot, _: Any) -> str:
    word, related = state[TAUGHT], state[RELATED]
    chance = state.model.predict(related, 0, [word]).words[0].probability
    return (
        "It learns by nudging its numbers after each mistake, and like contexts learn too:"
        f' "{word}" has {percent(chance)} after "{related}".'
    )


def _senses(state: Snapshot, _: Any) -> str:
    result = state.model.senses(state[QUERY])
    one, other = (", ".join(each.word for each in group[:2]) for group in result.groups)
    return (
        f'One vector must hold all of a word\'s meanings. "{result.query}" lies between {one} on'
        f" one side and {other} on the other."
    )


def _emerging(_: Snapshot, view: ToyView) -> str:
    now = view.toy.snapshot()
    return (
        f"Nobody supplies the meanings: predicting is enough. After {now.step:,} steps, a sentence"
        f" that it never saw has {percent(now.withheld)}."
    )


OPENING = "When the rain had stopped, she opened the"
STEPS = (
    TourStep(
        "Guessing",
        BarsView,
        _guessing,
        "Type a space and a word",
        lambda state, _: state.draft.text.strip() != OPENING,
        OPENING,
        focus="input",
    ),
    TourStep(
        "Temperature",
        BarsView,
        _temperature,
        "Press PgUp or PgDn",
        lambda state, _: state.sampling.temperature != 1,
        OPENING,
    ),
    TourStep(
        "Softmax",
        StepsView,
        _softmax,
        "Press → to push a score",
        lambda _, view: view.experiment.pushes,
        OPENING,
        {SCORES: ""},
    ),
    TourStep(
        "Writing",
        BarsView,
        _writing,
        "Press Ctrl+G",
        lambda state, _: state.draft.generated,
        OPENING,
        focus="input",
    ),
    TourStep(
        "Counting",
        TrigramView,
        _counting,
        "Press → to mix the counts in",
        lambda state, _: state.sampling.mix,
        "She fed the sleepy horse",
    ),
    TourStep(
        "Vectors",
        NeighborsView,
        _vectors,
        "Press Enter to walk to a neighbour",
        lambda state, _: state[QUERY] != "human",
        fields={QUERY: "human"},
    ),
    TourStep(
        "The forward pass",
        ForwardView,
        _forward,
        "Type a space and a word",
        lambda state, _: state.draft.text.strip() != OPENING,
        OPENING,
        focus="input",
    ),
    TourStep(
        "Two paths",
        ScoreView,
        _paths,
        "Press 3 to cut the hidden path",
        lambda _, view: not view.paths.hidden,
        OPENING,
        {EXPLAINED: ""},
    ),
    TourStep(
        "Learning",
        TeachView,
        _teaching,
        "Press Enter to teach it",
        lambda state, _: state.taught,
        fields={TAUGHT: "walking", RELATED: "the dog is", UNRELATED: "in the year"},
    ),
    TourStep(
        "Two meanings",
        SensesView,
        _senses,
        "Type another word, such as rock",
        lambda state, _: state[QUERY] != "bank",
        fields={QUERY: "bank"},
        focus="input",
    ),
    TourStep(
        "Meaning emerges",
        ToyView,
        _emerging,
        "Press Enter, and watch",
        lambda _, view: view.toy.step,
    ),
)
