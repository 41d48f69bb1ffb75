"""Each bundled lesson is played to its end at 80×24, and each step's claim is checked.

A claim is named after its step. It does the step's task as a student would.
"""

import math
import re

import pytest

from nplm_tui.core.arrays import largest
from nplm_tui.core.network.toy import KINDS, STEPS
from nplm_tui.files.lesson_file import BUNDLED, bundled_lesson
from nplm_tui.tui.shell.lessons.figures import UNANSWERED, with_figures
from nplm_tui.tui.shell.lessons.steps import check_step
from tests.tui.driving import using


@pytest.mark.parametrize("name", BUNDLED)
async def test_every_step_fits_and_what_it_says_is_true(name, english):
    lesson = bundled_lesson(name, check_step)
    async with using(english, "my own words", lesson=lesson) as user:
        for number, step in enumerate(lesson.steps, 1):
            heading = f"{number}/{len(lesson.steps)} {step.title}"
            await user.wait_until(lambda heading=heading: heading in user.screen)
            assert_said(user, step.say)
            assert "✓" not in user.screen and user.app.pages.view.size.height >= 9
            await globals()[re.sub(r"\W+", "_", step.title).strip("_").lower()](user, english)
            assert_said(user, step.then or step.say)
            assert ("✓" in user.screen) == bool(step.until) and not user.notices
            await user.press("f2")
        assert "finished. What next?" in user.screen and user.text == "my own words"


async def test_the_tour_borrows_the_bundled_model(tiny):
    async with using(tiny) as user:
        await user.press("f2")
        await user.wait_until(lambda: user.workspace.model.name == "english")
        await user.press("f4")
        assert user.workspace.model is tiny


def assert_said(user, sentences):
    runs = with_figures(sentences, user.workspace.snapshot())
    assert UNANSWERED not in [figure for _, figure in runs]
    assert "".join(text + figure for text, figure in runs) in user.words


def shown(user):
    return user.app.pages.view.result


def best(prediction):
    return prediction.candidates[0].token


def chance(user, word, **settings):
    return user.workspace.model.predict(user.text, 0, word, **settings).words[0].probability


def column(user, name):
    return [getattr(row, name) for row in shown(user).table.steps.rows]


def groups(senses):
    return [{each.word for each in group[:8]} for group in senses.groups]


async def retype(user, query):
    await user.press("ctrl+l")
    await user.paste(query)


async def write(user):
    before = user.text
    await user.press("f8")
    await user.wait_until(lambda: not user.app.streamer.streaming)
    assert len(user.text.removeprefix(before).split()) > 10 and before in user.words


async def teach(user):
    """The nearest substitute is the dog, and it gains the most, well beyond the median."""
    await user.press("enter", "enter", "enter")
    taught, nearest, *others = shown(user).probes
    assert nearest.text[1].strip() == "dog"
    assert taught.change.gain > nearest.change.gain > 1.5 * shown(user).median_gain
    assert all(1 < each.change.gain < nearest.change.gain for each in others)


async def finish_the_toy(user):
    assert shown(user).step == 0
    await user.press("enter")
    await user.wait_until(lambda: shown(user).step)
    user.app.pages.view.toy.learn(STEPS)
    await user.wait_until(lambda: shown(user).step >= STEPS)
    return shown(user)


# The tour


async def it_guesses(user, model):
    assert best(shown(user).prediction) in ("coffee", "tea")
    await user.paste(" tea and sat down by the")
    assert best(shown(user).prediction) == "fire"


async def it_writes(user, model):
    await write(user)


async def what_else_might_it_say(user, model):
    await user.wait_until(lambda: shown(user).is_complete)
    texts = {each.text for each in shown(user).futures}
    assert len(texts) >= 5 and len({text.split()[0] for text in texts}) > 1
    await user.press("enter")
    assert any(user.text.endswith(text) for text in texts)


async def turn_up_the_heat(user, model):
    await user.press("pageup", "pageup", "pageup")
    heat = user.workspace.settings.sampling.temperature
    assert chance(user, "ship", temperature=0.5) > chance(user, "ship") > 0.3
    assert chance(user, "ship", temperature=heat) < chance(user, "ship")
    assert chance(user, "banana", temperature=heat) > 10 * chance(user, "banana")


async def why_that_word(user, model):
    why = shown(user)
    shares = {why.labels[place]: share for place, share in why.shares.items()}
    assert why.word == "honey" and min(shares["jar"], shares["bees"]) > 1
    assert "bees" not in user.text.split()[-model.network.shape.context :]
    assert re.search(r"bees +\+\d", user.screen)
    await user.press("down")
    assert shown(user).word != "honey"


async def words_are_numbers(user, model):
    assert shown(user).found.neighbors[0].word == "queen"
    await retype(user, "Paris - France + Italy")
    assert shown(user).found.neighbors[0].word == "Rome"
    assert model.similarity("pizza", "sandwich") > 0.3 > model.similarity("pizza", "Rome")


async def teach_it_something(user, model):
    await teach(user)


async def watch_meaning_appear(user, model):
    points = (await finish_the_toy(user)).points
    for kind in ("animal", "place"):
        for word in KINDS[kind]:
            others = points.keys() - {word}
            assert min(others, key=lambda o: math.dist(points[word], points[o])) in KINDS[kind]


# Softmax


async def it_starts_with_scores(user, model):
    assert model.explain(user.text, "coffee").logit > 0 > model.explain(user.text, "gravel").logit
    before = column(user, "score")
    await user.press("]", "]")
    assert column(user, "score")[0] > before[0] + 1


async def exp_removes_the_sign(user, model):
    assert column(user, "score")[-1] == -3 and min(column(user, "probability")) > 0
    before = column(user, "log_exp")[0]
    await user.press("left", "left")
    assert column(user, "log_exp")[0] == before - 1 and column(user, "probability")[0] > 0


async def divide_by_the_total(user, model):
    Z = math.e**2 + math.e + 1
    assert column(user, "probability") == pytest.approx([math.e**2 / Z, math.e / Z, 1 / Z])
    assert f"Z = {Z:.3f}" in user.screen


async def only_the_gaps_matter(user, model):
    Z = math.e**2 + math.e + 1
    assert column(user, "score") == [12, 11, 10]
    assert column(user, "probability") == pytest.approx([math.e**2 / Z, math.e / Z, 1 / Z])


async def words_compete(user, model):
    assert column(user, "probability")[2] > 0.5 * column(user, "probability")[0]
    await user.press("right")
    gain, *losses = [*column(user, "change"), shown(user).table.steps.others.change]
    assert max(losses) < 0 and gain == pytest.approx(-sum(losses), rel=1e-3)


async def sharp_or_flat(user, model):
    before = shown(user).table.steps.entropy_bits
    await user.press("pagedown")
    assert shown(user).table.steps.entropy_bits < before
    assert chance(user, "coffee", temperature=0.1) > 0.99
    assert model.predict(user.text, temperature=5).entropy_bits > 0.95 * math.log2(
        model.info().vocabulary
    )


async def why_it_is_called_soft(user, model):
    assert 0 < chance(user, "gravel") < 1e-5 and "◆ gravel" in user.screen


async def a_word_and_its_company(user, model):
    common = {model.tokenizer.label(token) for token in model.lexicon.tokens[:20].tolist()}
    assert all(word in common or not word.isalpha() for word in column(user, "token")[:5])
    await user.press("l")
    assert "dearly" in column(user, "token")[:5]


async def beliefs_can_be_tested(user, model):
    span = max(shown(user).surprise.words, key=lambda word: word.bits).span
    assert user.text[span.start : span.end] == "gravel"


# The NPLM


async def first_try_counting(user, model):
    assert best(shown(user).counted) == "time" and chance(user, "time", mix=1) > 0.5


async def counts_run_out(user, model):
    assert shown(user).chosen.order_used == 2
    await user.press("c")
    assert "curse of dimensionality" in user.screen


async def counting_sees_no_likeness(user, model):
    assert model.counts("a cup of", "coffee").orders[-1].count > 100
    assert chance(user, "coffee") > 100 * chance(user, "coffee", mix=1)


async def a_word_becomes_a_vector(user, model):
    assert model.similarity("cup", "mug") > 0.35 and model.similarity("cup", "law") < 0.05
    await retype(user, "guitar")


async def alike_in_use_not_in_meaning(user, model):
    assert chance(user, "Homo sapiens") < chance(user, "Homo sapiens", mix=1)
    assert chance(user, "Homo sapiens") < chance(user, "human") / 1000
    assert model.similarity("Homo", "Neanderthals") > 1.5 * model.similarity("Homo", "human")
    assert model.similarity("cup", "mug") > model.similarity("Homo", "human")


async def nobody_fills_the_table_in(user, model):
    toy = await finish_the_toy(user)
    assert toy.withheld > toy.typical / 2 and toy.scrambled < toy.withheld / 1000


async def from_vectors_to_a_guess(user, model):
    forward = shown(user).stages.forward
    assert len(forward.rows) == model.network.shape.context and len(forward.memory)
    assert forward.x.size == forward.rows.size + forward.memory.size
    assert model.tokenizer.label(int(largest(forward.logits, 1)[0])) == best(
        model.predict(user.text)
    )


async def hidden_units(user, model):
    assert 0 < (shown(user).stages.forward.hidden > 0).mean() < 0.02
    await user.press("enter")
    assert "What hidden unit" in user.screen and "favours" in user.screen


async def three_parts_of_a_score(user, model):
    assert model.explain("", "the").bias > model.explain("", "coffee").bias + 3
    assert best(shown(user).prediction) == "coffee"
    await user.press("3")
    assert best(shown(user).prediction) != "coffee"
    await user.press("2")
    assert {each.token for each in shown(user).prediction.candidates[:5]} >= {",", ".", "the"}


async def one_example_teaches_many(user, model):
    await teach(user)


async def one_vector_two_meanings(user, model):
    def splits(one, other):
        return sorted((one in group, other in group) for group in groups(shown(user)))

    apart = [(False, True), (True, False)]
    assert splits("river", "money") == apart and shown(user).between < 0.1
    others = {"mouse": ("rat", "keyboard"), "bat": ("bats", "baseball"), "rock": ("cliff", "jazz")}
    for word, pair in others.items():
        await retype(user, word)
        assert splits(*pair) == apart


async def two_banks(user, model):
    money, river = shown(user).uses
    assert (money.row == river.row).all() and best(money) == best(river) == "."
    assert money.favoured[0].token == "account"
    assert "near" in [each.token for each in river.favoured] and "  near " in user.screen


async def every_word_needs_a_score(user, model):
    assert shown(user).stages.forward.output_share > 0.5


async def it_learns_our_biases_too(user, model):
    comparison = shown(user).comparison
    assert (best(comparison.first), best(comparison.second)) == ("she", "he")


async def what_large_models_keep(user, model):
    await write(user)


async def what_large_models_add(user, model):
    one, other = shown(user).comparison.first, shown(user).comparison.second
    assert best(one) == best(other) and best(one) in ("cat", "dog")
    assert abs(one.distribution.probabilities - other.distribution.probabilities).max() < 0.05
