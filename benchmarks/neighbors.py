"""Word vectors against people's ratings and analogies, and some words' neighbours and senses."""

import argparse
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
from gensim.models import KeyedVectors

import nplm_tui
from benchmarks.everyday_words import EVERYDAY_WORDS
from benchmarks.word2vec import METHODS, word2vec
from nplm_tui import LanguageModel
from nplm_tui.core.arrays import Floats
from nplm_tui.errors import UnknownWordError

PAIRS = {"WordSim-353": "wordsim353.tsv", "MEN": "men.tsv"}
ANALOGIES = "questions-words.txt"
AMBIGUOUS = ["bank", "bat", "spring", "rock", "mouse", "plant", "court", "star", "cell", "bass"]
PHRASES = ["Homo sapiens", "ice cream", "hot dog", "New York", "C++", "U.S."]

Table = dict[str, Floats]  # from a word in lower case to its vector


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("data", type=Path, help="a folder with eval/, as quality.py describes")
    add("--model", type=Path, help="default: the bundled model")
    add("--beside", type=Path, help="another model, to compare on the words that both have")
    add("--word2vec", type=Path, help="a text to train gensim on; 70M words take 35 CPU minutes")
    add("--cache", type=Path, default=Path(".word2vec_cache"), help="for word2vec's vectors")
    args = parser.parse_args()

    model, sets = nplm_tui.load(args.model), args.data / "eval"
    on_every_pair(model, sets)
    if args.beside:
        beside_model(model, nplm_tui.load(args.beside), sets)
    if args.word2vec:
        beside_word2vec(model, args.word2vec, sets, args.cache)
    senses(model)
    everyday_words(model)


def on_every_pair(model: LanguageModel, sets: Path) -> None:
    """Spearman's correlation with what `similarity` says. A refusal counts as a cosine of 0."""
    from scipy.stats import spearmanr  # comes with gensim

    _row("On every pair", ["Spearman", "Odd lines", "Even lines", "Pairs", "Refused"])
    for name, file in PAIRS.items():
        rows = [line.split("\t") for line in (sets / file).read_text("utf-8").splitlines()]
        people, ours = np.array([float(row[2]) for row in rows]), np.full(len(rows), np.nan)
        for place, (first, second, _) in enumerate(rows):
            with suppress(UnknownWordError):
                ours[place] = model.similarity(first, second)
        parts = slice(None), slice(0, None, 2), slice(1, None, 2)
        scores = [spearmanr(people[part], np.nan_to_num(ours[part])).statistic for part in parts]
        _row(name, [*(f"{each:.3f}" for each in scores), str(len(rows)), str(np.isnan(ours).sum())])


def beside_model(model: LanguageModel, other: LanguageModel, sets: Path) -> None:
    """On the words that have a token in the other model."""
    words = [word.casefold() for word in other.lexicon.words]
    _compare({"this model": _table(model, words), "the other": _table(other, words)}, sets)


def beside_word2vec(model: LanguageModel, text: Path, sets: Path, cache: Path) -> None:
    cache.mkdir(exist_ok=True)
    tables: dict[str, Table] = {}
    for method in METHODS:
        peer = word2vec(method, text, model.info().embedding, cache)
        centred = peer.vectors - peer.vectors.mean(axis=0)
        tables[f"word2vec {method}"] = dict(zip(peer.index_to_key, peer.vectors, strict=True))
        tables[f"  {method}, centred"] = dict(zip(peer.index_to_key, centred, strict=True))
    _compare({"this model": _table(model, tables["word2vec CBOW"]), **tables}, sets)


def senses(model: LanguageModel) -> None:
    """For reading: whether two groups are two meanings is a matter of judgement."""
    print()
    for word in AMBIGUOUS:
        groups = [" ".join(each.word for each in group[:6]) for group in model.senses(word).groups]
        print(f"{word:<8}{' | '.join(groups)}")


def everyday_words(model: LanguageModel) -> None:
    """For reading too."""
    print()
    for word in [*EVERYDAY_WORDS, *PHRASES]:
        try:
            result = model.neighbors(word)
        except UnknownWordError:
            print(f"{word:<14}refused")
        else:
            print(f"{word:<14}{result.source:<9}", *(each.word for each in result.neighbors))


def _table(model: LanguageModel, words: Iterable[str]) -> Table:
    """Each word as a person would get it by typing it in lower case."""
    return {word: found.vector for word in words if (found := model.vectors.find(word))}


def _compare(tables: dict[str, Table], sets: Path) -> None:
    """Everyone is cut down to the words that all know, so the items and rivals are the same."""
    first, *others = tables.values()
    words = [word for word in first if all(word in table for table in others)]
    print()
    _row(f"On {len(words):,} shared words", [*PAIRS, "Analogies"])
    for name, table in tables.items():
        scores, covered = _evaluate(words, np.array([table[word] for word in words]), sets)
        _row(name, [f"{each:.3f}" for each in scores])
    _row("Items covered", [f"{each:.0%}" for each in covered])


def _evaluate(words: list[str], table: Floats, sets: Path) -> tuple[list[float], list[float]]:
    """Spearman's correlations and the analogies' accuracy, and the share of each set covered."""
    vectors = KeyedVectors(table.shape[1])
    vectors.add_vectors(words, table)
    pairs = [vectors.evaluate_word_pairs(sets / name) for name in PAIRS.values()]
    accuracy, sections = vectors.evaluate_word_analogies(sets / ANALOGIES)
    asked = len(sections[-1]["correct"]) + len(sections[-1]["incorrect"])
    questions = sum(line[0] != ":" for line in (sets / ANALOGIES).read_text("utf-8").splitlines())
    return (
        [*(spearman.statistic for _, spearman, _ in pairs), accuracy],
        [*(1 - missing / 100 for _, _, missing in pairs), asked / questions],
    )


def _row(name: str, cells: Sequence[str]) -> None:
    print(f"{name:<28}{''.join(f'{cell:>13}' for cell in cells)}", flush=True)


if __name__ == "__main__":
    main()
