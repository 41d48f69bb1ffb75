"""Make a release's files, and record what that release answers from them.

Run it from this folder with the release on the path, and never make a folder again:

    PYTHONPATH=PATH_OF_THE_RELEASE python record.py NAME_OF_THE_RELEASE
"""

import json
import os
import signal
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import nplm_tui
from nplm_tui.cli import main
from nplm_tui.training.trainer import Trainer

OPTIONS = ["--order=3", "--embedding=4", "--hidden=6", "--batch=128", "--negatives=64"]
OPTIONS += ["--epochs=4", "--vocabulary=500", "--precision=float32", "--device=cpu"]
TEXTS = ["", "The cat is", "said the king's \"zebra", "in the café.\nNow the", "می\u200cخواهم"]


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
        os.kill(os.getpid(), signal.SIGINT)
    return advance(trainer)


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    folder.mkdir()
    with TemporaryDirectory() as scratch:
        train(Path(scratch, "whole"))
        finished = nplm_tui.load(Path(scratch, "whole")).info().training
    train(folder / "paper.safetensors", "--whole-words", "--shape=paper")
    Trainer.advance = interrupt
    train(folder / "stopped.safetensors")
    recorded = {name: answers(folder / f"{name}.safetensors") for name in ("paper", "stopped")}
    recorded |= {"options": OPTIONS, "finished": finished}
    (folder / "recorded.json").write_text(json.dumps(recorded) + "\n")
