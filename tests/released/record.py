"""Make a release's files, and record what that release answers from them.

Run it from this folder with the release on the path, and never make a folder again:

    PYTHONPATH=PATH_OF_THE_RELEASE python record.py NAME_OF_THE_RELEASE

It calls some inner parts of the latest release, 0bb0360, so the next may need it adapted.
"""

import json
import random
import signal
import sys
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import nplm_tui
from nplm_tui.cli import main
from nplm_tui.training.trainer import Trainer

OPTIONS = ["--order=3", "--embedding=4", "--hidden=6", "--batch=128", "--negatives=64"]
OPTIONS += ["--epochs=4", "--vocabulary=500", "--precision=float32", "--device=cpu", "--memory"]
TEXTS = ["", "The cat is", "said the king's \"zebra", "in the café.\nNow the", "می\u200cخواهم"]
RARE_WORDS = ["broccoli", "Zork", "ice cream", "U.S."]
NAMES = ["".join(letters) for letters in product("bdlmn", "aeo", "lnr", ["a", "é", "o"])]


def answers(path):
    model = nplm_tui.load(path)
    recorded = {}
    for text in TEXTS:
        alone, mixed = (model.predict(text, top=12, mix=mix).candidates for mix in (0, 0.5))
        recorded[text] = {
            "tokens": [each.token for each in alone],
            "logits": [each.logit for each in alone],
            "probabilities": [each.probability for each in alone],
            "mixed": [each.probability for each in mixed],
            "counts": [each.count for each in model.counts(text, "the").orders],
        }
    return {"answers": recorded, "perplexity": model.score("story.txt").perplexity}


def train(out, *options):
    return main(["train", "story.txt", "--out", str(out), *OPTIONS, *options])


def interrupt(trainer, advance=Trainer.advance):
    if trainer.step == 50:
        signal.raise_signal(signal.SIGINT)
    return advance(trainer)


def fitted_words(folder, scratch):
    """A model with vectors for words that have no token, and the cosines that they give."""
    rng, lines = random.Random(0), []
    topics = [
        [topic + "".join(end) for end in product("bcdfg", "aeiou", "klmnp")] for topic in "wxyz"
    ]
    for words, rare in [*zip(topics, RARE_WORDS, strict=True)] * 1000:
        line = rng.choices(words, k=20)
        if rng.random() < 0.05:
            line.insert(10, rare)
        lines.append(" ".join(line))
    (text := scratch / "topics.txt").write_text("\n".join(lines), "utf-8")
    model = nplm_tui.train(
        text,
        out=folder / "topics.safetensors",
        **{"whole_words": True, "vocabulary": 503, "most_counts": 0, "epochs": 2},
        **{"order": 3, "embedding": 8, "hidden": 6, "batch": 128, "negatives": 64},
    )
    assert all(model.neighbors(word).source == "contexts" for word in RARE_WORDS)
    return {rare: [model.similarity(rare, words[0]) for words in topics] for rare in RARE_WORDS}


def names(folder, scratch):
    """A model of letters and of a list, and what it writes."""
    (text := scratch / "names.txt").write_text("\n".join(NAMES[::2] * 20), "utf-8")
    sizes = {"order": 4, "embedding": 4, "hidden": 6, "batch": 128, "epochs": 8}
    model = nplm_tui.train(text, out=folder / "names.safetensors", **sizes)
    return [[each.text, each.seen] for each in model.generate(seed=1, samples=12).samples]


def teach(folder):
    taught, _ = nplm_tui.load(folder / "paper.safetensors").teach("The cat is", "king")
    taught.save(folder / "taught.safetensors")


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    folder.mkdir()
    with TemporaryDirectory() as scratch:
        train(Path(scratch, "whole"))
        recorded = {
            "options": OPTIONS,
            "finished": nplm_tui.load(Path(scratch, "whole")).info().training,
            "topics": fitted_words(folder, Path(scratch)),
            "names": names(folder, Path(scratch)),
        }
    train(folder / "paper.safetensors", "--whole-words", "--shape=paper", "--no-memory")
    teach(folder)
    Trainer.advance = interrupt
    train(folder / "stopped.safetensors")
    for name in ("paper", "taught", "stopped"):
        recorded[name] = answers(folder / f"{name}.safetensors")
    (folder / "recorded.json").write_text(json.dumps(recorded) + "\n")
