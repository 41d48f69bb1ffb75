"""The live numbers that a lesson's sentences may quote, as `{best}` or `{chance:door}`."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from string import Formatter

from nplm_tui.core.predict.prediction import Prediction
from nplm_tui.core.predict.sampling import Sampling
from nplm_tui.display import percent, short, times
from nplm_tui.errors import FileError, NplmError
from nplm_tui.files.lesson_file import check_name
from nplm_tui.tui.state.state import State

UNANSWERED, PENDING = "?", "…"

Figures = dict[tuple[str, str], str]  # by name and word


def _bars(state: State, *words: str) -> Prediction:
    """As the chart draws them: at this temperature and mix, before any filter."""
    unfiltered = Sampling(state.sampling.temperature, mix=state.sampling.mix)
    return state.model.predict(state.context, 1, words, sampling=unfiltered)


def _chance(state: State, word: str) -> str:
    return percent(_bars(state, word).words[0].probability)


def _counted(state: State, word: str) -> str:
    return _chance(replace(state, sampling=Sampling(mix=1)), word)


def _seen(state: State, phrase: str) -> str:
    tokens = state.model.predictor.tokens_of(phrase)
    context = state.model.reader.read("")
    for token in tokens[:-1]:
        context = context.then(token)
    counts = state.model.counts(context, tokens[-1])
    if len(tokens) > len(counts.orders):
        return UNANSWERED
    return times(counts.orders[len(tokens) - 1].count, counts.min_count)


def _similarity(state: State, pair: str) -> str:
    first, _, second = pair.partition(",")
    return f"{state.model.similarity(first.strip(), second.strip()):.2f}"


def _nearest(state: State, query: str) -> str:
    return next((each.word for each in state.model.neighbors(query, 1).neighbors), UNANSWERED)


FIGURES: dict[str, Callable[[State], str]] = {
    "vocabulary": lambda state: f"{state.model.info().vocabulary:,}",
    "window": lambda state: f"{state.model.network.shape.context}",
    "memory": lambda state: f"{state.model.network.shape.memory_length}",
    "embedding": lambda state: f"{state.model.network.shape.embedding:,}",
    "hidden": lambda state: f"{state.model.network.shape.hidden:,}",
    "parameters": lambda state: short(state.model.network.parameters),
    "training_tokens": lambda state: short(state.model.info().training_tokens),
    "temperature": lambda state: f"{state.sampling.temperature:g}",
    "seed": lambda state: f"{state.seed}",
    "best": lambda state: _bars(state).candidates[0].token,
    "best_chance": lambda state: percent(_bars(state).candidates[0].probability),
    "entropy": lambda state: f"{_bars(state).entropy_bits:.1f}",
}
FIGURES_OF_A_WORD: dict[str, Callable[[State, str], str]] = {
    "chance": _chance,
    "counted": _counted,
    "score": lambda state, word: f"{state.model.explain(state.complete_context, word).logit:.2f}",
    "bias": lambda state, word: f"{state.model.explain('', word).bias:+.2f}",
    "seen": _seen,
    "nearest": _nearest,
    "similarity": _similarity,
}


def check_figures(sentences: str) -> None:
    for _, name, word in _parts(sentences):
        if name is not None:
            check_name("live number", name, FIGURES | FIGURES_OF_A_WORD)
            if name in FIGURES_OF_A_WORD and not word:
                raise FileError(f"{{{name}}} needs a word, as in {{{name}:door}}.")
            if name in FIGURES and word:
                raise FileError(f"{{{name}}} takes no word.")


def figures_in(sentences: str, state: State) -> Figures:
    names = {(name, word) for _, name, word in _parts(sentences) if name}
    return {(name, word): _figure(state, name, word) for name, word in names}


def with_figures(sentences: str, figures: Figures) -> list[tuple[str, str]]:
    """Each run of plain text, and the figure that follows it."""
    return [
        (text, figures.get((name, word), PENDING) if name else "")
        for text, name, word in _parts(sentences)
    ]


def _figure(state: State, name: str, word: str) -> str:
    try:
        return FIGURES_OF_A_WORD[name](state, word) if word else FIGURES[name](state)
    except NplmError:  # this model lacks the word, or the counts
        return UNANSWERED


def _parts(sentences: str) -> Iterator[tuple[str, str | None, str]]:
    """Only Python's parser of braces is used. A name is looked up here, and never evaluated."""
    try:
        for text, name, word, _ in Formatter().parse(sentences):
            yield text, name and name.strip(), (word or "").strip()
    except ValueError as error:
        raise FileError("A brace has no partner. Write {{ or }} for a brace itself.") from error
