"""One table, of every part or of those that are named."""

import sys
from importlib import import_module

from benchmarks.speed.table import heading, row

PARTS = ("app", "engine", "commands", "vectors", "llama", "trainer")

if __name__ == "__main__":
    parts = sys.argv[1:] or PARTS
    if unknown := set(parts) - set(PARTS):
        sys.exit(f"The parts are {', '.join(PARTS)}, and not {', '.join(unknown)}.")
    row("", "ours", "peer", "ratio")
    for part in parts:
        try:
            module = import_module(f"benchmarks.speed.{part}")  # late, as PyTorch starts threads
        except ModuleNotFoundError as error:
            heading(f"Skipped {part}: it needs {error.name}, from the bench or train extras.")
        else:
            module.measure()
