"""The rows of the table. A goal is followed by whether this run met it."""

MOST_MEGABYTES = 200


def row(name: str, ours: str = "", peer: str = "", ratio: str = "", goal: str = "") -> None:
    print(f"{name:<58}{ours:>11}{peer:>11}{ratio:>8}  {goal}".rstrip(), flush=True)


def heading(text: str) -> None:
    print(f"\n{text}", flush=True)


def times(name: str, ours: float, peer: float, at_most: float | None = None) -> None:
    """Both are in seconds."""
    goal = _verdict(f"at most {at_most:g}×", ours / peer <= at_most) if at_most else ""
    row(f"  {name}", _duration(ours), _duration(peer), f"{ours / peer:.2f}×", goal)


def rates(name: str, ours: float, peer: float, at_least: float | None = None) -> None:
    """Both are in tokens a second."""
    goal = _verdict(f"at least {at_least:g}×", ours / peer >= at_least) if at_least else ""
    row(f"  {name}", f"{ours:,.0f}/s", f"{peer:,.0f}/s", f"{ours / peer:.2f}×", goal)


def megabytes(name: str, ours: float, peer: float) -> None:
    goal = _verdict(f"under {MOST_MEGABYTES} MB", ours < MOST_MEGABYTES)
    row(f"  {name}", f"{ours:.0f} MB", f"{peer:.0f} MB", f"{ours / peer:.2f}×", goal)


def _duration(seconds: float) -> str:
    return f"{1000 * seconds:,.{2 if seconds < 0.01 else 1 if seconds < 0.1 else 0}f} ms"


def _verdict(goal: str, is_met: bool) -> str:
    return f"{goal}: {'met' if is_met else 'MISSED'}"
