"""Going on from a trained model: its new tokens' weights, its counts and its fitted words."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from nplm_tui.core.arrays import Floats, Ints, largest
from nplm_tui.core.network.model import Network
from nplm_tui.core.text import seen
from nplm_tui.core.text.stream import histories_in
from nplm_tui.core.text.tokenizer import PAD, Tokenizer
from nplm_tui.core.trigram import count_tokens
from nplm_tui.core.words.fitted import FittedWords, fingerprint_of
from nplm_tui.core.words.vectors import in_slices
from nplm_tui.files.companions import read_seen, read_words, words_path
from nplm_tui.files.model_file import StoredModel, read_model

USES = 4  # of a new word, that are read
PLACES = 512  # all over the text, that stand for an ordinary context
STAND_INS = 16
FREQUENCY = 0.75  # how much of a stand-in's log count is taken off its score, so `the` is not one
PRIOR_TOKENS = 10_000  # of the parent's text, counted in so that a short text moves it less
RARE = 2e-5  # a share of a text too small to tell one token's frequency from another's


@dataclass(frozen=True, eq=False)
class Parent:
    """The model that a run goes on from. It is read whole, since the run may replace its files."""

    model: StoredModel
    words: FittedWords | None
    seen: Ints  # hashes of the paragraphs that it has read

    @classmethod
    def read(cls, path: Path) -> "Parent":
        model = read_model(path)
        return cls(model, read_words(words_path(path), model), read_seen(path, model))

    def with_new_rows(self, tokenizer: Tokenizer, stream: Ints) -> Network:
        """The network, with a row for each token that `tokenizer` has added.

        A new token starts as the mean of some stand-ins: the known words that the model most
        expects where the text has the new one. That is the paper's idea for a word never met. If
        the model has a vector fitted to the word, it starts from that instead.
        """
        network, counts = self.model.network, self.model.token_counts
        words = [tokenizer.label(token) for token in range(len(counts), len(tokenizer))]
        if not words:
            return network
        uses = _uses(stream, len(counts), len(words))
        anywhere = np.linspace(0, len(stream) - 1, PLACES, dtype=int)
        usual = _mean_v(network, stream, anywhere[None])[0]
        own = _mean_v(network, stream, np.array([np.resize(each, USES) for each in uses]))
        log_rates = np.log((counts + 1) / counts.sum())
        stand_ins = _stand_ins(self.model, own, log_rates, words)

        weights = network.weights
        rows = {name: weights[name][stand_ins].mean(axis=1) for name in {"C", "UW"} & {*weights}}
        for place, word in enumerate(words):
            if self.words and (fitted := self.words.find(word)) is not None:
                rows["C"][place] = self.words.rows(fitted)

        def bias(scores: Floats) -> Floats:
            """As likely, in an ordinary context, as its stand-ins would be at its own rate."""
            rates = np.array([len(each) for each in uses]) / len(stream)
            return (scores - log_rates)[stand_ins].mean(axis=1) + np.log(rates)

        rows["b"] = bias(network.b + usual @ network.E.T) - rows.get("UW", rows["C"]) @ usual
        if network.b_company is not None:
            rows["b_company"] = bias(network.b_company)
        for name, new in rows.items():
            weights[name] = np.concatenate([weights[name], new], dtype=np.float32)
        return Network(network.shape, **weights)

    def leaning_to(self, stream: Ints, network: Network) -> Network:
        """Move each known token's bias by how much commoner or rarer it is in the new text.

        Gradient steps alone are slow to lower the words that a text never uses.
        """
        usual = self.model.token_counts / self.model.token_counts.sum()
        counts = count_tokens(stream, len(network.b))[: len(usual)]
        own = (counts + PRIOR_TOKENS * usual) / (len(stream) + PRIOR_TOKENS)
        b = network.b.copy()
        b[: len(usual)] += np.log((own + RARE) / (usual + RARE))
        return replace(network, b=b)

    def counts_after(self, stream: Ints, as_parent_reads: Ints, V: int) -> tuple[Ints, Ints]:
        """Each token's count in all that the new model will have read, and the paragraphs' hashes.

        A paragraph that the parent has read is not counted again. A long text has no hashes, so
        its overlap is noticed only if the new text holds all of it.
        """
        counts, hashes = count_tokens(stream, V), paragraph_hashes(stream)
        earlier = np.pad(self.model.token_counts, (0, V - len(self.model.token_counts)))
        if len(self.seen) and len(hashes):
            known_as = seen.hashes_of(as_parent_reads)
            is_new = seen.are_new(known_as, self.seen)
            again = count_tokens(seen.only(as_parent_reads, ~is_new), V)
            earlier, hashes = np.maximum(earlier - again, 0), hashes[is_new | (hashes != known_as)]
        elif (count_tokens(as_parent_reads, V) >= earlier).all():  # the sign of its text and more
            return counts, hashes
        return earlier + counts, np.concatenate([self.seen, hashes])

    def words_for(self, model: StoredModel) -> FittedWords | None:
        """The fitted words that still have no token, unless the table has moved too far."""
        C, known = model.network.C, len(self.model.tokenizer)
        if not (self.words and self.words.matches(C[:known])):
            return None
        words = self.words.without(map(model.tokenizer.label, range(known, len(C))))
        if len(C) > known:
            words = replace(words, fingerprint=fingerprint_of(C))
        return words if words.spellings else None


def paragraph_hashes(stream: Ints) -> Ints:
    return seen.hashes_of(stream) if len(stream) <= seen.MAX_TOKENS else seen.NOTHING


def _uses(stream: Ints, first: int, count: int) -> list[Ints]:
    """For each new token its places in the stream, shuffled."""
    places = np.random.default_rng(0).permutation(np.flatnonzero(stream >= first))
    places = places[np.argsort(stream[places], kind="stable")]
    return np.split(places, np.searchsorted(stream[places], first + np.arange(1, count)))


def _mean_v(network: Network, stream: Ints, places: Ints) -> Floats:
    """What the network would compare with the output table, averaged over each row of places."""

    def v(part: slice) -> Floats:
        histories = histories_in(stream, places.ravel()[part], network.shape.reach)
        if not len(histories):
            return network.E[:0]
        known = np.where(histories < len(network.C), histories, PAD)
        return network.context_vector(network.x(known))

    return in_slices(v, places.size).reshape(*places.shape, -1).mean(axis=1)


def _stand_ins(parent: StoredModel, v: Floats, log_rates: Floats, words: list[str]) -> Ints:
    """(words, STAND_INS): terms that are written like each word, with a capital or a digit."""
    tokenizer, network = parent.tokenizer, parent.network

    def form(word: str) -> int:
        return word[0].isupper() + 2 * word[0].isalpha()

    forms = np.full(len(tokenizer), -1)
    forms[list(tokenizer.term_ids.values())] = [*map(form, tokenizer.terms)]
    result = np.empty((len(words), min(STAND_INS, len(tokenizer) // 8 + 1)), np.int64)
    for start in range(0, len(words), 256):
        scores = network.b + v[start : start + 256] @ network.E.T - FREQUENCY * log_rates
        for place, row in enumerate(scores, start):
            result[place] = largest(
                np.where(forms == form(words[place]), row, row - 1000), result.shape[1]
            )
    return result
