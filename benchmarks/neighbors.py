"""Word vectors against people's ratings and analogies, and the senses of some words."""

from collections.abc import Sequence
from pathlib import Path

from gensim.models import KeyedVectors

from benchmarks.word2vec import METHODS, word2vec
from nplm_tui import LanguageModel
from nplm_tui.core.arrays import Floats

PAIRS = {"WordSim-353": "wordsim353.tsv", "MEN": "men.tsv"}
ANALOGIES = "questions-words.txt"
AMBIGUOUS = ["bank", "bat", "spring", "rock", "mouse", "plant", "court", "star", "cell", "bass"]


def beside_word2vec(model: LanguageModel, train: Path, sets: Path, cache: Path) -> None:
    """Everyone is cut down to the words that all know, so the items and rivals are the same."""
    cache.mkdir(exist_ok=True)
    C, lexicon = model.network.C, model.lexicon
    peers = {method: word2vec(method, train, C.shape[1], cache) for method in METHODS}
    words = [word for word in peers["CBOW"].index_to_key if lexicon.find(word)]
    typed = [token for word in words if (token := lexicon.find(word))]
    commonest = [lexicon.commonest_case[word.casefold()] for word in words]
    tables = {
        "ours": model.vectors[typed],
        "  by the commonest case": model.vectors[commonest],
        "  rows of C, only centred": C[typed] - C[lexicon.tokens].mean(axis=0),
    }
    for method, vectors in peers.items():
        tables[f"word2vec {method}"] = table = vectors[words]
        tables[f"  {method}, centred"] = table - table.mean(axis=0)
    _row(f"On {len(words):,} words", [*PAIRS, "Analogies"])
    for name, table in tables.items():
        scores, covered = _evaluate(words, table, sets)
        _row(name, [f"{each:.3f}" for each in scores])
    _row("Items covered", [f"{each:.0%}" for each in covered])


def senses(model: LanguageModel) -> None:
    """For reading: whether two groups are two meanings is a matter of judgement."""
    for word in AMBIGUOUS:
        groups = [" ".join(each.word for each in group[:6]) for group in model.senses(word).groups]
        print(f"{word:<8}{' | '.join(groups)}")
    nearest = model.neighbors("Homo sapiens", 20).neighbors
    print("Near Homo sapiens:", *(each.word for each in nearest))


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
