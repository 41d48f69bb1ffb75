"""The peer for neighbours: gensim's word2vec, as it is usually trained."""

import os
from pathlib import Path

import regex
from gensim.models import KeyedVectors, Word2Vec

from nplm_tui.files.text import Reader, text_files

METHODS = {"CBOW": 0, "skip-gram": 1}
WORDS = 30_000
_WORD = regex.compile(r"\p{L}+(?:'(?!s\b)\p{L}+)*")


def word2vec(method: str, text: Path, dimension: int, cache: Path) -> KeyedVectors:
    """Lower case, the commonest words, and gensim's defaults. Kept in `cache` for next time."""
    size = sum(file.stat().st_size for file in text_files([text]))
    saved, words = cache / f"{method}-{dimension}-of-{size}.bin", cache / "words.txt"
    if not saved.exists():
        paragraphs = Reader().paragraphs([text])
        with words.open("w", encoding="utf-8") as file:
            file.writelines(" ".join(_WORD.findall(each.lower())) + "\n" for each in paragraphs)
        model = Word2Vec(
            corpus_file=str(words),
            sg=METHODS[method],
            vector_size=dimension,
            max_final_vocab=WORDS,
            workers=os.cpu_count(),
        )
        model.wv.save_word2vec_format(saved, binary=True)
        words.unlink()
    return KeyedVectors.load_word2vec_format(saved, binary=True)
