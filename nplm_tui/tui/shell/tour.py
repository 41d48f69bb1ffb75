"""The tour: each step sets the app up, asks for one thing, and quotes live numbers."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from nplm_tui.display import percent, times
from nplm_tui.tui.state.workspace import Workspace
from nplm_tui.tui.views.inside.forward import shares_of_work


@dataclass(frozen=True)
class Step:
    title: str
    view: str
    tell: Callable[[Workspace, Any], str]  # from the workspace and the step's view
    ask: str
    done: Callable[[Workspace, Any], object]
    text: str = "the cat is"
    entries: Mapping[str, str] = field(default_factory=dict)
    focus: Literal["input", "panel"] = "panel"


def _guessing(workspace: Workspace, _: Any) -> str:
    best = workspace.model.predict(workspace.context, 1, sampling=workspace.sampling).candidates[0]
    return (
        f"The model gives each of its {len(workspace.model.tokenizer):,} tokens a chance of coming"
        " next. "
        f'Its favourite here is "{best.token}", at {percent(best.probability)}.'
    )


def _temperature(workspace: Workspace, _: Any) -> str:
    bits = workspace.model.predict(workspace.context, 1, sampling=workspace.sampling).entropy_bits
    return (
        "Heat evens the bars out, and cold favours the leader. At temperature "
        f"{workspace.sampling.temperature:g} its doubt, the entropy, is {bits:.1f} bits."
    )


def _softmax(_: Workspace, view: Any) -> str:
    lesson = "exp makes scores positive, and dividing by their sum Z makes them compete."
    if view.latest is None:
        return lesson
    top = view.latest.rows[0]
    return (
        f'{lesson} "{top.token}" scores {top.score:.2f} and gets {percent(top.probability)}; it'
        " gains what others lose."
    )


def _writing(workspace: Workspace, _: Any) -> str:
    return (
        "To write, it draws a word from the bars, adds it, and looks again. It sees only the last"
        f" {workspace.model.network.shape.context} tokens, so it soon wanders. Seed"
        f" {workspace.seed} replays the draws."
    )


def _counting(workspace: Workspace, _: Any) -> str:
    counts = workspace.model.counts(workspace.complete_context)
    longest = counts.orders[-1]
    return (
        f'The older way is to count. "{longest.context}" was seen'
        f" {times(longest.context_count, counts.min_count)}. When counts run out, an n-gram drops"
        " words. The network never has to."
    )


def _vectors(workspace: Workspace, _: Any) -> str:
    result = workspace.model.neighbors(workspace.entries["query"], 1)
    nearest = "".join(
        f' Nearest to "{result.query}" is "{each.word}", at {each.cosine:.2f}.'
        for each in result.neighbors
    )
    m = workspace.model.network.shape.embedding
    return (
        f"To the network a word is {m} learned numbers, and words that are used alike get like"
        f" numbers.{nearest}"
    )


def _forward(workspace: Workspace, _: Any) -> str:
    stages = workspace.model.forward_pass(workspace.complete_context)
    share = shares_of_work(stages)["scores"]
    return (
        f"The context's vectors go end to end ({len(stages.x):,} numbers), through tanh, and out to"
        f" a score for every token. That last stage is {share:.0%} of the work."
    )


def _paths(workspace: Workspace, view: Any) -> str:
    result = view.explanation or workspace.model.explain(workspace.complete_context)
    return (
        f'The score of "{result.token}" is a habit ({result.bias:+.1f}), each word\'s own vote'
        f" ({result.direct:+.1f}), and what the words say together ({result.hidden:+.1f})."
    )


def _teaching(workspace: Workspace, _: Any) -> str:
    word, related = workspace.entries["taught"], workspace.entries["related"]
    chance = workspace.model.predict(related, 0, [word]).words[0].probability
    return (
        "It learns by nudging its numbers after each mistake, and like contexts learn too:"
        f' "{word}" has {percent(chance)} after "{related}".'
    )


def _senses(workspace: Workspace, _: Any) -> str:
    result = workspace.model.senses(workspace.entries["query"])
    one, other = (", ".join(each.word for each in group[:2]) for group in result.groups)
    return (
        f'One vector must hold all of a word\'s meanings. "{result.query}" lies between {one} on'
        f" one side and {other} on the other."
    )


def _emerging(_: Workspace, view: Any) -> str:
    now = view.toy.snapshot()
    return (
        f"Nobody supplies the meanings: predicting is enough. After {now.step:,} steps, a sentence"
        f" that it never saw has {percent(now.withheld)}."
    )


OPENING = "When the rain had stopped, she opened the"
STEPS = (
    Step(
        "Guessing",
        "Next word",
        _guessing,
        "Type a space and a word",
        lambda w, _: w.draft.text.strip() != OPENING,
        OPENING,
        focus="input",
    ),
    Step(
        "Temperature",
        "Next word",
        _temperature,
        "Press PgUp or PgDn",
        lambda w, _: w.sampling.temperature != 1,
        OPENING,
    ),
    Step(
        "Softmax",
        "Softmax",
        _softmax,
        "Press → to push a score",
        lambda _, view: view.pushes,
        OPENING,
        {"scores": ""},
    ),
    Step(
        "Writing",
        "Next word",
        _writing,
        "Press Ctrl+G",
        lambda w, _: w.draft.generated,
        OPENING,
        focus="input",
    ),
    Step(
        "Counting",
        "N-gram",
        _counting,
        "Press → to mix the counts in",
        lambda w, _: w.sampling.mix,
        "She fed the sleepy horse",
    ),
    Step(
        "Vectors",
        "Neighbours",
        _vectors,
        "Press Enter to walk to a neighbour",
        lambda w, _: w.entries["query"] != "human",
        entries={"query": "human"},
    ),
    Step(
        "The forward pass",
        "Forward pass",
        _forward,
        "Type a space and a word",
        lambda w, _: w.draft.text.strip() != OPENING,
        OPENING,
        focus="input",
    ),
    Step(
        "Two paths",
        "Score",
        _paths,
        "Press 3 to cut the hidden path",
        lambda _, view: not view.paths.hidden,
        OPENING,
        {"explained": ""},
    ),
    Step(
        "Learning",
        "Teach",
        _teaching,
        "Press Enter to teach it",
        lambda w, _: w.lessons,
        entries={"taught": "walking", "related": "the dog is", "unrelated": "in the year"},
    ),
    Step(
        "Two meanings",
        "Senses",
        _senses,
        "Type another word, such as rock",
        lambda w, _: w.entries["query"] != "bank",
        entries={"query": "bank"},
        focus="input",
    ),
    Step(
        "Meaning emerges",
        "Toy language",
        _emerging,
        "Press Enter, and watch",
        lambda _, view: view.toy.step,
    ),
)
