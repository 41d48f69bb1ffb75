"""A training run in a process of its own, so that the app never waits for PyTorch."""

import json
import subprocess
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import regex

from nplm_tui.files.decisions import NOTE, without_options

OTHER_TEXT = "The text has changed since that run began. Start again, or save under another name."
# What the trainer says with an option's name in it, and the same in the words of the form.
IN_THE_FORMS_WORDS = {
    r"^--resume needs the text.*|^This text differs from the run's.*": OTHER_TEXT,
    r"choose another name for --out": "choose another name in Save as",
    r"try a lower --rate and --table-rate": "try another shape, or another starting point",
    r"(;|, or) [^;,.]*?(?<= )--[a-z][^;.]*": "",  # any other advice that the form cannot follow
}


@dataclass
class Training:
    """What is known of a run so far."""

    out: Path
    message: str = "Starting…"
    notes: tuple[str, ...] = ()  # what the trainer decided, and what the user should know
    running: bool = True
    stopping: bool = False
    losses: list[tuple[int, float]] = field(default_factory=list)
    perplexities: list[tuple[int, float]] = field(default_factory=list)

    # The keys of the trainer's reports, as last heard.
    event: str = ""
    step: int = 0
    steps: int = 0
    loss: float = 0
    tokens_per_second: float = 0
    seconds_left: float = 0
    saved: bool = False
    valid_perplexity: float = 0
    sample: str = ""
    neighbors: dict[str, list[str]] = field(default_factory=dict)

    def hear(self, text: str) -> None:
        """Take in a line from the trainer: a report in JSON, or a message."""
        try:
            vars(self).update(json.loads(text))
        except (ValueError, TypeError):
            said = in_the_forms_words(text.strip().removeprefix("nplm-tui: "))
            if said.startswith(NOTE):
                self.notes += (said.removeprefix(NOTE),)
            else:
                self.message = said or self.message
            return
        self.message = ""
        if self.event in ("step", "evaluation") and self.tokens_per_second:
            self.losses.append((self.step, self.loss))
        if self.event == "evaluation":
            self.perplexities.append((self.step, self.valid_perplexity))

    def end(self) -> None:
        self.running = False
        if self.stopping and not self.steps:
            self.message = "Stopped before training began."
        elif self.event == "finished" and self.message.endswith("…"):
            self.message = ""  # the last stage is over too


def in_the_forms_words(message: str) -> str:
    message = without_options(message)
    for pattern, words in IN_THE_FORMS_WORDS.items():
        message = regex.sub(pattern, words, message)
    return message


class TrainerProcess:
    def __init__(self, arguments: Sequence[str]) -> None:
        # -P keeps the user's folder off the import path.
        command = [sys.executable, "-P", "-m", "nplm_tui.cli.supervised"]
        self._process = subprocess.Popen(
            [*command, "train", "--json", *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
        )

    def lines(self) -> Iterator[str]:
        """Blocks between lines, and ends when the process does."""
        with self._process as process:
            yield from process.stdout or ()

    def stop(self) -> None:
        """The trainer saves before it goes, as it does if the app is killed."""
        assert self._process.stdin is not None
        self._process.stdin.close()
