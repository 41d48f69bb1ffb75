"""Each bundled lesson is played to its end at 80×24, and each step's claim is checked.

A claim is named after its step. It does the step's task as a student would.
"""

import math
import re
from pathlib import Path

import pytest

from nplm_tui.core.network.explanation import attribute, forward_pass
from nplm_tui.core.network.toy import KINDS, SCRAMBLED, STEPS, TYPICAL, WITHHELD
from nplm_tui.display import factor, percent
from nplm_tui.files.lesson_file import BUNDLED, bundled_lesson
from nplm_tui.tui.shell.lessons.figures import UNANSWERED, figures_in, with_figures
from nplm_tui.tui.shell.lessons.steps import check_step
from tests.tui.driving import using

QUOTED = re.compile(r"(?<=“)[^”]+|-?\d+(?:[,.]\d+)*%?")
DEAD_KEYS = re.compile(r"PgUp|PgDn|Home|End|Shift\+F|\bF[135]\b|Ctrl\+[FPQ]|Ctrl\+G(?! or F8)")


@pytest.mark.parametrize("name", BUNDLED)
async def test_what_a_step_quotes_is_on_its_screen_and_its_claim_is_true(
    name, english, monkeypatch
):
    monkeypatch.setattr("nplm_tui.tui.views.toy.STEPS_PER_FRAME", STEPS // 4)
    lesson = bundled_lesson(name, check_step)
    async with using(english, "my own words", lesson=lesson) as user:
        for number, step in enumerate(lesson.steps, 1):
            heading = f"{number}/{len(lesson.steps)} {step.title}"
            await user.wait_until(lambda heading=heading: heading in user.screen)
            assert_shown(user, step.say)
            assert "✓" not in user.screen and not user.view.max_scroll_y
            assert not DEAD_KEYS.search(step.say + step.task + step.then)
            await globals()[re.sub(r"\W+", "_", step.title).strip("_").lower()](user, english)
            if step.then:
                assert_shown(user, step.then)
            assert ("✓" in user.screen) == bool(step.until) and not user.notices, heading
            await user.press("f2")
        assert "finished. What next?" in user.screen and user.text == "my own words"


async def test_the_tour_borrows_the_bundled_model(tiny):
    async with using(tiny) as user:
        await user.press("f2")
        await user.wait_until(lambda: user.state.model.name == "english")
        await user.press("f4")
        assert user.state.model is tiny


def test_the_answers_to_the_teachers_exercises(english):
    def softmax(*scores):
        return [percent(math.exp(each) / sum(map(math.exp, scores))) for each in scores]

    def gain(text):
        return factor(chance(taught, text, "walking") / chance(english, text, "walking"))

    taught = english
    for _ in range(3):
        taught, _ = taught.teach("the cat is", "walking")
    cup, goblet = "She poured herself a cup of", "He drank a goblet of"
    jobs = english.neighbors("he - she", among="nurse, teacher, pilot").neighbors
    answers = [
        *softmax(3, 1, 0),
        softmax(4, 2, 0)[0],
        *(f"{-math.log2(chance(english, cup, word)):.1f}" for word in ("gravel", "coffee")),
        f"{english.info().vocabulary ** 3 / 1e12:.0f}",
        percent(chance(english, goblet, "wine", mix=1)),
        str(english.counts(goblet, "wine").orders[2].context_count),
        percent(chance(english, goblet, "wine")),
        *nearest(english, "walk is to walked as swim is to"),
        f"{english.similarity('hot', 'cold'):.2f}",
        ", ".join(each.word for each in jobs),
        *(f"{chance(english, 'The keys to the cabinet', verb):.0%}" for verb in ("are", "is")),
        gain("the dog is"),
        gain("the person is"),
    ]
    page = (Path(__file__).parents[4] / "docs/teachers.md").read_text("utf-8")
    assert re.findall(r"\*\*(.+?)\*\*", page) == answers


def assert_shown(user, sentences):
    """The box says it all, and each word in quotes and each number in it stands above the box."""
    figures = figures_in(sentences, user.state)
    said = "".join(text + figure for text, figure in with_figures(sentences, figures))
    assert UNANSWERED not in figures.values() and said in user.words
    above = "\n".join(user.screen.splitlines()[2 : user.app.main.lesson_box.region.y])
    for quoted in QUOTED.findall(said):
        assert re.search(rf"(?<![a-zA-Z0-9]){re.escape(quoted)}(?![a-zA-Z0-9])", above), said


def rows(user):
    return [each.plain for each in user.view.picture.lines]


def row(user, start):
    return next(each for each in rows(user) if each.strip("▸ ").startswith(start))


def best(model, text, **settings):
    return model.predict(text, 1, **settings).candidates[0].token


def chance(model, text, word, **settings):
    return model.predict(text, 0, word, **settings).words[0].probability


def nearest(model, query, top=1):
    return [each.word for each in model.neighbors(query, top).neighbors]


def forward(user):
    predictor = user.state.model.predictor
    return forward_pass(predictor.network, predictor.history(user.state.complete_context))


async def write(user, key="f8"):
    await user.press(key)
    await user.watch()
    return user.text.removeprefix(user.state.playing.step.text)


async def fly(user, word, *neighbors):
    await user.press(word[0])
    await user.paste(word[1:])
    assert {word, *neighbors} <= user.view.result.labels.keys()


async def teach(user, model, word):
    """Every text gains. The dog gains the most, and far more than the median."""
    await user.press("enter", "enter", "enter")
    cat, dog, *others, median = map(float, re.findall(r"×([\d.]+)", user.screen))
    assert cat > dog > 1.5 * median and all(1 < each < dog for each in others)
    text = user.text.replace("cat", "dog")
    gain = chance(user.state.model, text, word) / chance(model, text, word)
    assert dog == pytest.approx(gain, rel=0.02)


async def run_the_toy(user):
    await user.press("enter")
    await user.watch()
    return user.view.own.toy


# The tour


async def it_guesses(user, model):
    await user.paste("tea and sat down by the")
    assert best(model, user.text) == "fire" and "bets on “fire”" in user.words


async def it_writes(user, model):
    assert len((await write(user)).split()) > 10


async def what_else_might_it_say(user, model):
    await user.watch()
    texts = {each.text for each in user.view.own.futures}
    assert len(texts) >= 5 and len({text.split()[0] for text in texts}) > 1
    await user.press("enter")
    assert any(user.text.endswith(text) for text in texts)


async def turn_up_the_heat(user, model):
    """What is written hot is far more surprising than what is written cold."""

    def bits_per_token():
        return math.log2(model.score_lines([user.text]).perplexity)

    start = user.text
    await user.press(*["shift+right"] * 4)
    heat = user.state.sampling.temperature
    assert best(model, start) == "ship"
    assert chance(model, start, "ship", temperature=heat) < chance(model, start, "ship") / 3
    await write(user)
    hot = bits_per_token()
    await user.press_quickly(*["shift+left"] * 9)
    assert (await write(user, "ctrl+r")).startswith(" ship") and hot > 2 * bits_per_token()


async def why_that_word(user, model):
    def shares(word):
        history = model.predictor.history(user.state.complete_context)
        score = attribute(model.network, history, model.predictor.tokens_of(word)[0])
        return dict(zip(map(model.tokenizer.label, score.tokens), score.shares, strict=True))

    honey, *others = (shares(each.token) for each in model.predict(user.text, 6).candidates)
    assert f"{honey['bees']:+.2f}" in user.screen and honey["bees"] > 1
    assert all(each["jar"] > 0.5 for each in (honey, *others))
    assert all(each["bees"] < honey["bees"] * 0.7 for each in others)
    assert "bees" not in user.text.split()[-model.network.shape.context :]
    await user.press("down")
    assert "Why “honey”" not in user.view.picture.title


async def words_are_numbers(user, model):
    assert nearest(model, "king - man + woman") == ["queen"]
    await user.press("P")
    await user.paste("aris - France + Italy")
    assert "▸ Rome" in user.screen


async def a_world_of_words(user, model):
    await fly(user, "pizza", "cheese", "pasta")
    await user.press("tab", "minus", "left")
    assert user.view.own.zoom == -1 and user.view.own.east < 0
    assert all(model.vectors.find(word) for word in ("Mozart", "tiger", "Tuesday"))


async def teach_it_something(user, model):
    await teach(user, model, "purple")


async def watch_meaning_appear(user, model):
    points = (await run_the_toy(user)).points
    for kind in ("animal", "place"):
        for word in KINDS[kind]:
            others = points.keys() - {word}
            assert min(others, key=lambda o: math.dist(points[word], points[o])) in KINDS[kind]


# Softmax


def columns(user, start):
    """A row's score, its exp and its percentage."""
    numbers = re.findall(r"-?\d[\d,.e-]*", row(user, start).split(start)[1])
    return [float(each.replace(",", "")) for each in numbers]


async def it_starts_with_scores(user, model):
    before = columns(user, "coffee")[0]
    await user.press("]", "]")
    assert columns(user, "coffee")[0] > before + 1


async def exp_removes_the_sign(user, model):
    assert columns(user, "word 3")[:2] == [-3, round(math.exp(-3), 2)]
    await user.press_quickly(*["left"] * 20)
    await user.settle()
    assert columns(user, "word 3")[:2] == pytest.approx([-13, math.exp(-3 - 20 / 2)], rel=0.01)


async def divide_by_the_total(user, model):
    Z = math.e**2 + math.e + 1
    assert columns(user, "word 1") == [2, round(math.e**2, 2), round(100 * math.e**2 / Z, 1)]
    assert f"Z = {Z:.2f}" in user.screen


async def only_the_gaps_matter(user, model):
    first, second = columns(user, "word 1"), columns(user, "word 2")
    assert (first[0], second[0]) == (12, 11)
    assert first[2] / second[2] == pytest.approx(math.e, rel=0.01)


async def words_compete(user, model):
    await user.press("right")
    changes = re.findall(r"%.* ([+-][\d.]+)$", "\n".join(rows(user)), re.MULTILINE)
    gain, *losses = map(float, changes)
    assert max(losses) < 0 and gain == pytest.approx(-sum(losses), abs=0.1)


async def sharp_or_flat(user, model):
    before = columns(user, "coffee")[2]
    await user.press("shift+left")
    assert columns(user, "coffee")[2] > before
    assert chance(model, user.text, "coffee", temperature=0.1) > 0.99
    most = math.log2(model.info().vocabulary)
    assert model.predict(user.text, temperature=5).entropy_bits > 0.95 * most


async def why_it_is_called_soft(user, model):
    assert 0 < chance(model, user.text, "gravel") < 1e-5


async def a_word_and_its_company(user, model):
    for word in ("love", "ocean"):
        leaders = [each.token for each in model.company(word, 5).candidates]
        assert all(len(each) <= 3 for each in leaders)
    await user.press(*"ocean")
    assert "found around “ocean”" in user.screen


async def beliefs_can_be_tested(user, model):
    words = user.view.result.words
    assert max(words, key=lambda word: word.bits) is user.view.result.chosen
    assert "[gravel]" in user.screen
    await user.press(*"So")
    assert user.text.endswith("down. So")


# The NPLM


async def first_try_counting(user, model):
    seen = model.counts(user.text, "coffee").orders[2]
    share = seen.count / seen.context_count
    assert chance(model, user.text, "coffee", mix=1) == pytest.approx(share, rel=0.02)


async def counts_run_out(user, model):
    assert model.counts(user.text, "coffee").order_used < 3
    await user.press("question_mark")
    assert "curse of dimensionality" in user.view.picture.title


async def a_word_becomes_a_vector(user, model):
    assert "cup" in nearest(model, "mug", 3)
    await user.press(*"cow")
    assert "Near “cow”" in user.screen


async def knowledge_transfers(user, model):
    mug, cup = user.text, user.state.fields["second"]
    assert chance(model, mug, "coffee") > 1000 * chance(model, mug, "coffee", mix=1)
    assert chance(model, mug, "coffee") == pytest.approx(chance(model, cup, "coffee"), rel=0.2)
    assert chance(model, mug, "beer") > 10 * chance(model, cup, "beer")


async def so_is_homo_sapiens_human(user, model):
    assert chance(model, user.text, "Homo sapiens") < chance(model, user.text, "human") / 1000


async def alike_in_use_not_in_meaning(user, model):
    company = row(user, "Often seen with")
    assert "Neanderthals" in company and "fossils" in company
    assert model.counts("I am a", "Homo").orders[2].count is None
    assert model.similarity("cup", "mug") > model.similarity("Homo sapiens", "human")


async def nobody_fills_the_table_in(user, model):
    before = user.view.own.toy.points
    await user.press("right")
    toy = user.view.own.toy
    moved = {word for word, point in toy.points.items() if tuple(point) != tuple(before[word])}
    assert moved and moved <= {guess.word for guess in toy.last.guesses}
    toy = await run_the_toy(user)
    assert toy.probability(WITHHELD) > toy.probability(*TYPICAL) / 2
    assert toy.probability(SCRAMBLED) < toy.probability(WITHHELD) / 1000


async def the_whole_table(user, model):
    await fly(user, "violin", "piano", "cello")


async def from_vectors_to_a_guess(user, model):
    history = model.predictor.history(user.state.complete_context)
    score = attribute(model.network, history, model.predictor.tokens_of("coffee")[0])
    assert f"{score.bias + score.direct + score.hidden:.1f}" in user.line_with("coffee")
    await user.press("right")
    assert user.view.own.stage == "embedding"


async def hidden_units(user, model):
    on = forward(user).hidden > 0
    assert 0 < on.mean() < 0.02 and f"{on.sum()} on" in user.screen
    await user.press("enter")
    assert "Hidden unit " in user.view.picture.title and "and favours" in user.screen


async def three_parts_of_a_score(user, model):
    def leader():
        return rows(user)[2].strip("▸ ").split()[0]

    assert leader() == "coffee"
    await user.press("3")
    assert leader() != "coffee"
    await user.press("2")
    assert leader() == model.tokenizer.label(int(model.network.b.argmax())) == ","


async def one_example_teaches_many(user, model):
    await teach(user, model, "walking")


async def one_vector_two_meanings(user, model):
    assert re.search("○ ?river", user.screen) and re.search("● ?cash", user.screen)
    assert model.similarity("river", "cash") < model.similarity("bank", "cash") / 2
    for word in ("mouse", "bat", "rock"):
        await user.press("ctrl+l")
        await user.paste(word)
        assert "Two groups" in user.screen


async def two_banks(user, model):
    money, river = user.text, user.state.fields["second"]
    assert best(model, money) == best(model, river) == "."
    assert chance(model, money, "account") > 100 * chance(model, river, "account")
    assert chance(model, river, "near") > 10 * chance(model, money, "near")


async def every_word_needs_a_score(user, model):
    shape, x, V = model.network.shape, len(forward(user).x), model.info().vocabulary
    output = V * (x + shape.hidden)
    assert round(100 * output / (output + shape.hidden * x)) == 97


async def it_learns_our_biases_too(user, model):
    assert (best(model, user.text), best(model, user.state.fields["second"])) == ("she", "he")
    await user.press("ctrl+l")
    await user.paste("The pilot said that")


async def what_large_models_add(user, model):
    pair = model.compare(user.text, user.state.fields["second"])
    first, second = (each.distribution.probabilities for each in (pair.first, pair.second))
    assert abs(first - second).max() < 0.05 and best(model, user.text) in ("cat", "dog")
