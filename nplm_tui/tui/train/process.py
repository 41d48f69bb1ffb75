"""A training run in a process of its own, so that the app never waits for PyTorch."""

import json
import subprocess
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any


@dataclass
class Training:
    """What is known of a run so far."""

    out: Path
    message: str = "Starting…"
    latest: dict[str, Any] = field(default_factory=dict)  # every key, as last reported
    losses: list[tuple[int, float]] = field(default_factory=list)
    perplexities: list[tuple[int, float]] = field(default_factory=list)
    running: bool = True
    stopping: bool = False

    def hear(self, text: str) -> None:
        """Take in a line from the trainer: a report in JSON, or a message."""
        try:
            report = dict(json.loads(text))
        except (ValueError, TypeError):
            self.message = text.strip().removeprefix("nplm-tui: ") or self.message
            return
        self.latest |= report
        self.message = ""
        if report["event"] in ("step", "evaluation") and report["step"]:
            self.losses.append((report["step"], report["loss"]))
        if report["event"] == "evaluation":
            self.perplexities.append((report["step"], report["valid_perplexity"]))


class TrainerProcess:
    def __init__(self, arguments: Sequence[str]) -> None:
        # -P keeps the user's folder off the import path.
        command = [sys.executable, "-P", "-m", "nplm_tui", "train", "--json", *arguments]
        self._process = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
        )

    def lines(self) -> Iterator[str]:
        """Blocks between lines, and ends when the process does."""
        with self._process as process:
            yield from process.stdout or ()

    def stop(self) -> None:
        """The trainer saves before it goes."""
        self._process.terminate()
