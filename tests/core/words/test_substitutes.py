import numpy as np
import pytest

from nplm_tui.core.text.context import Context
from nplm_tui.core.words.substitutes import substitutes, swappable
from nplm_tui.core.words.vectors import cosine


def chance(model, context, token):
    logits = model.network.logits(model.predictor.history(context)).astype(np.float64)
    return np.exp(logits[token]) / np.exp(logits).sum()


def test_substitutes_run_from_the_nearest_word_to_the_farthest(remembering, monkeypatch):
    monkeypatch.setattr("nplm_tui.core.words.substitutes.SAMPLE_SIZE", 10_000)  # every word
    loaded, context = remembering, remembering.reader.read("The cat is")
    (the, cat, verb), (king,) = context.tokens, loaded.predictor.tokens_of("king")
    taught, _ = loaded.teach(context, king)
    found = substitutes(loaded.predictor, taught.network, context, cat, king, 5)

    C, others = loaded.network.C, set(loaded.lexicon.tokens.tolist()) - {cat}
    cosines = sorted((cosine(C[cat], C[word]) for word in others), reverse=True)
    listed = [each.cosine for each in found.listed]
    assert len(listed) == 6 and listed == sorted(listed, reverse=True)
    assert [listed[0], listed[1], listed[-1]] == pytest.approx(
        [1, cosines[0], cosines[-1]], abs=1e-5
    )

    def gain(context):
        return chance(taught, context, king) / chance(loaded, context, king)

    for each in found.listed:
        assert each.change.gain == pytest.approx(gain(each.context), rel=1e-4)
    median = np.median([gain(Context((the, word, verb))) for word in others])
    assert found.median_gain == pytest.approx(median, rel=1e-4)


def test_only_whole_words_in_the_window_are_swapped_and_the_rarest_first(tiny):
    words = swappable(tiny.predictor, tiny.reader.read("The king is\ncat, is"))
    assert sorted(map(tiny.tokenizer.label, words)) == ["cat", "is"]
    counts = tiny.stored.token_counts[words].tolist()
    assert counts == sorted(counts)
    assert swappable(tiny.predictor, tiny.reader.read("")) == []
