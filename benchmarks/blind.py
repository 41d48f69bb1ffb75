"""Our writing beside distilgpt2's and GPT-2's, shuffled, for a reader who cannot tell whose it is.

It prints three lettered samples for each prompt, and writes whose they are to a file.
"""

import argparse
import random
import re
from pathlib import Path

from transformers import pipeline, set_seed

import nplm_tui
from benchmarks.writing import continuations

PEERS = ["distilbert/distilgpt2", "openai-community/gpt2"]
PEER_SAMPLING = {"do_sample": True, "min_p": 0.2, "top_k": 0, "temperature": 1.0}
TWO_SENTENCES = re.compile(r"(.*?[.!?][\"”]?(\s|$)){1,2}|.*")


def opening(text: str) -> str:
    """The first two sentences, on one line, so that no length or layout gives a writer away."""
    match = TWO_SENTENCES.match(" ".join(text.split()))
    return match[0].strip() if match else ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("key", type=Path, help="where to write whose each sample is")
    key = parser.parse_args().key

    ours = continuations(nplm_tui.load(), "blind")
    written = {"ours": [each.text for each in ours]}
    for name in PEERS:
        set_seed(1)
        write = pipeline("text-generation", name, return_full_text=False, max_new_tokens=48)
        written[name] = [write(e.prompt, **PEER_SAMPLING)[0]["generated_text"] for e in ours]

    answers = []
    for number, each in enumerate(ours):
        writers = random.sample(list(written), len(written))
        answers.append(f"{number + 1} {' '.join(writers)}\n")
        print(f"{number + 1}. {each.prompt}")
        for letter, writer in zip("abc", writers, strict=True):
            print(f"   {letter}) {opening(written[writer][number])}")
    key.write_text("".join(answers), "utf-8")


if __name__ == "__main__":
    main()
