from nplm_tui.core.network.toy import Toy
from nplm_tui.display import percent
from nplm_tui.tui.shell.tour import OPENING, STEPS
from tests.tui.driving import using


def script(model):
    """For each step: what it must quote, worked out here from the model, and the keys it wants."""
    prediction, why = model.predict(OPENING), model.explain(OPENING)
    best, near = prediction.candidates[0], model.neighbors("human").neighbors[0]
    seen = model.counts("She fed the sleepy horse").orders[-1]
    dog = model.predict("the dog is", words=["walking"]).words[0]
    one, other = model.senses("bank").groups
    return [
        (f'"{best.token}", at {percent(best.probability)}', [" ", "w"]),
        (
            f"temperature 1 its doubt, the entropy, is {prediction.entropy_bits:.1f} bits",
            ["pageup"],
        ),
        (f"scores {best.logit:.2f} and gets {percent(best.probability)}", ["right"]),
        ("Seed 1 replays", ["ctrl+g"]),
        (f'"{seen.context}" was seen', ["right"]),
        (f'"{near.word}", at {near.cosine:.2f}', ["enter"]),
        (f"({len(model.forward_pass(OPENING).x):,} numbers)", [" ", "w"]),
        (f"habit ({why.bias:+.1f}), each word's own vote ({why.direct:+.1f})", ["3"]),
        (f'"walking" has {percent(dog.probability)} after "the dog is"', ["enter"]),
        (f"{one[1].word} on one side and {other[0].word}", [*"cat"]),
        (f"never saw has {percent(Toy(0).snapshot().withheld)}", ["enter"]),
    ]


async def test_each_step_is_shown_whole_with_true_numbers_and_the_work_comes_back(tiny):
    async with using(tiny, "my own words") as user:
        for number, (step, (quote, keys)) in enumerate(zip(STEPS, script(tiny), strict=True), 1):
            await user.press("f2")
            await user.wait_until(lambda step=step: f"▶ {step.ask}" in user.screen)
            assert f"Tour {number} of {len(STEPS)}: {step.title}" in user.screen
            assert isinstance(user.app.pages.view, step.view)
            assert step.tell(user.workspace.snapshot(), user.app.pages.view) in user.words
            assert quote in user.words
            await user.press(*keys)
            await user.wait_until(lambda step=step: f"✓ {step.ask}" in user.screen)
        await user.press("f2")
        assert "Tour" not in user.screen and user.text == "my own words"
        assert user.workspace.model is tiny


async def test_quitting_in_the_tour_asks_about_earlier_teaching(tiny):
    async with using(tiny) as user:
        await user.open("teach")
        await user.press("enter", "f2", "ctrl+q")
        assert "Unsaved teaching" in user.screen
