from nplm_tui import load
from nplm_tui.core.network.model import Network


def test_the_network_runs_again_only_for_new_tokens(tiny, monkeypatch):
    model, runs, logits = load(tiny.path), [], Network.logits
    monkeypatch.setattr(Network, "logits", lambda *given: runs.append(1) or logits(*given))
    first = model.predict("the cat")
    assert model.predict("the cat", temperature=2) != first
    assert model.predict("the cat") == first and len(runs) == 1
    assert model.predict("the cat is") != first and len(runs) == 2


def test_a_taught_model_does_not_answer_from_before_its_lesson(tiny):
    before = tiny.predict("the cat", words="the").words[0].probability
    taught, _ = tiny.teach("the cat", "the")
    assert taught.predict("the cat", words="the").words[0].probability > before
    assert tiny.predict("the cat", words="the").words[0].probability == before
