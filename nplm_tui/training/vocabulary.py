"""Choosing the tokens for a text, by frequency alone."""

import io
from collections import Counter

from sentencepiece import SentencePieceTrainer

from nplm_tui.core.text.pieces import PieceTokenizer, units
from nplm_tui.core.text.tokenizer import (
    PAD,
    PARAGRAPH,
    SPECIAL_LABELS,
    UNKNOWN,
    Kind,
    LetterTokenizer,
    Tokenizer,
    WholeWordTokenizer,
    is_word,
)

MAX_TERM_LENGTH = 30  # characters; a longer run, as in Chinese, is a phrase to spell out
MAX_RARE_WORDS = 120_000
MAX_UNITS = 200_000  # that SentencePiece learns from: enough, and quick
MIN_NEW_TERM_SHARE = 1 / 50_000  # of a text, for a word to join a trained model's vocabulary


def fit_letters(chunks: Counter[str], size: int, min_count: int) -> Tokenizer:
    """`chunks` may count the space too."""
    letters = _most_frequent(terms_in(chunks, "letters"), size - len(SPECIAL_LABELS), min_count)
    return LetterTokenizer(sorted(letters))


def fit_whole_words(chunks: Counter[str], size: int, min_count: int) -> Tokenizer:
    """The paper's vocabulary: whatever stands between spaces often enough."""
    return WholeWordTokenizer(_most_frequent(chunks, size - len(SPECIAL_LABELS), min_count))


def fit_tokenizer(chunks: Counter[str], size: int, min_count: int) -> Tokenizer:
    """About `size` tokens at most: the frequent words, and pieces to spell everything else."""
    terms, spelled = _terms_and_the_rest(chunks)
    merges = size // 14
    likely_whole = set(_most_frequent(terms, size - merges, min_count))
    spelled.update({" " + term: n for term, n in terms.items() if term not in likely_whole})
    speller = _fit_speller(spelled, merges)
    room = max(size - len(PieceTokenizer([], speller)), size // 2)
    ranked = _most_frequent(terms, room + MAX_RARE_WORDS, min_count)
    rare = sorted({term.casefold() for term in ranked[room:] if is_word(term)})
    return PieceTokenizer(ranked[:room], speller, "\n".join(["", *rare, ""]).encode())


def with_frequent_terms(tokenizer: Tokenizer, chunks: Counter[str], min_count: int) -> Tokenizer:
    """A trained model's tokenizer, with tokens added for a new text's frequent words."""
    terms = terms_in(chunks, tokenizer.kind)
    threshold = max(min_count, MIN_NEW_TERM_SHARE * terms.total())
    frequent = [term for term, count in terms.most_common() if count >= threshold]
    missing = [term for term in frequent if not _is_one_term(tokenizer, term)]
    grown = tokenizer.with_terms(missing)
    # A format 1 model drops joiners, and would never read a word that has one.
    return tokenizer.with_terms([term for term in missing if _is_one_term(grown, term)])


def _is_one_term(tokenizer: Tokenizer, term: str) -> bool:
    return [*map(tokenizer.is_term, tokenizer.encode_plain(term))] == [True]


def terms_in(chunks: Counter[str], kind: Kind) -> Counter[str]:
    """All that could have a token of its own, in a tokenizer of this kind."""
    if kind == "letters":
        letters: Counter[str] = Counter()
        for chunk, count in chunks.items():
            for letter in chunk:
                letters[letter] += count
        return letters
    return chunks if kind == "whole words" else _terms_and_the_rest(chunks)[0]


def _terms_and_the_rest(chunks: Counter[str]) -> tuple[Counter[str], Counter[str]]:
    terms: Counter[str] = Counter()
    rest: Counter[str] = Counter()
    for chunk, count in chunks.items():
        for unit, is_term in units(chunk):
            if is_term and len(unit) <= MAX_TERM_LENGTH:
                terms[unit[1:]] += count
            else:
                rest[unit] += count
    return terms, rest


def _most_frequent(counts: Counter[str], size: int, min_count: int) -> list[str]:
    return [term for term, count in counts.most_common(size) if count >= min_count]


def _fit_speller(spelled: Counter[str], merges: int) -> bytes:
    sample = [(unit[:200], count) for unit, count in spelled.most_common(MAX_UNITS)]
    sample.append((" .", 1))  # SentencePiece cannot learn from nothing
    alphabet: Counter[str] = Counter()
    for unit, count in sample:
        for character in unit:
            alphabet[character] += count
    # Characters that are one in 100,000 or rarer are left to be spelled in bytes.
    common = [count for count in alphabet.values() if count * 100_000 > alphabet.total()]
    model = io.BytesIO()
    SentencePieceTrainer.train(
        sentence_iterator=(f"{unit}\t{count}" for unit, count in sample),
        input_format="tsv",
        model_writer=model,
        model_type="bpe",
        vocab_size=len(SPECIAL_LABELS) + 256 + len(common) + merges,
        hard_vocab_limit=False,
        character_coverage=max(sum(common) / alphabet.total(), 0.98),
        byte_fallback=True,
        normalization_rule_name="identity",
        add_dummy_prefix=False,
        remove_extra_whitespaces=False,
        split_by_unicode_script=False,
        split_by_number=False,
        pad_id=PAD,
        eos_id=PARAGRAPH,
        unk_id=UNKNOWN,
        bos_id=-1,
        num_threads=1,  # repeatable
        minloglevel=2,
    )
    return model.getvalue()
