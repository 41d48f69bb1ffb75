"""How `train` scales: with ten times the text, and with a second process. Linux only.

python -m benchmarks.scale FOLDER_OF_TEXT     (at least 50 million words)
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.measuring import report
from nplm_tui.files.text import Reader

TORCHRUN = ["-m", "torch.distributed.run", "--nproc-per-node=2", "--master-addr=127.0.0.1"]


def first_words(source: Path, words: int, out: Path) -> Path:
    with out.open("w", encoding="utf-8") as file:
        for paragraph in Reader().paragraphs([source]):
            file.write(paragraph + "\n")
            words -= paragraph.count(" ") + 1
            if words <= 0:
                return out
    raise SystemExit(f"{source} is {words:,} words short.")


def train(
    text: Path, options: list[str], launcher: list[str]
) -> tuple[list[dict[str, Any]], float, float]:
    """The reports, the seconds before the first of them, and peak memory in megabytes."""
    out = text.with_suffix(".safetensors")
    command = [
        sys.executable,
        *launcher,
        "-m",
        "nplm_tui",
        "train",
        str(text),
        "--out",
        str(out),
        "--force",
        "--json",
    ]
    began, reports, preparing = time.perf_counter(), [], 0.0
    with subprocess.Popen(
        command + options, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as process:
        for line in process.stdout or ():
            preparing = preparing or time.perf_counter() - began
            reports.append(json.loads(line))
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"This failed: {' '.join(command + options)}")
    return reports, preparing, usage.ru_maxrss * 1024 / 1e6


def main(source: Path) -> None:
    with TemporaryDirectory() as folder:
        valid = [
            "--valid",
            str(first_words(source, 500, Path(folder, "valid.txt"))),
        ]  # only its cost matters

        def sized(words: int) -> tuple[float, float, float]:
            text = first_words(source, words, Path(folder, "text.txt"))
            reports, preparing, peak = train(text, ["--epochs", str(400_000 / words), *valid], [])
            return 1e6 / reports[-1]["tokens_per_second"], 1e6 * preparing / words, peak

        report("", "50M words", "5M words")
        names = "training, µs per token", "preparing, µs per word", "peak memory, MB"
        for name, large, small in zip(names, sized(50_000_000), sized(5_000_000), strict=True):
            report(name, f"{large:,.1f}", f"{small:,.1f}", large / small)

        text = first_words(source, 300_000, Path(folder, "text.txt"))
        two, one = (
            train(text, ["--epochs", "2"], launcher)[0][-1]["valid_perplexity"]
            for launcher in (TORCHRUN, [])
        )
        report("", "2 processes", "1 process")
        report("validation perplexity", f"{two:.2f}", f"{one:.2f}", two / one)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
