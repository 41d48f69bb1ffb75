"""The rows of the table."""


def row(name: str, ours: str = "", peer: str = "", ratio: str = "") -> None:
    print(f"{name:<62}{ours:>11}{peer:>11}{ratio:>8}".rstrip(), flush=True)


def heading(text: str) -> None:
    print(f"\n{text}", flush=True)


def times(name: str, ours: float, peer: float) -> None:
    """Both are in seconds."""
    row(f"  {name}", _duration(ours), _duration(peer), f"{ours / peer:.2f}×")


def rates(name: str, ours: float, peer: float) -> None:
    """Both are in tokens a second."""
    row(f"  {name}", f"{ours:,.0f}/s", f"{peer:,.0f}/s", f"{ours / peer:.2f}×")


def megabytes(name: str, ours: float, peer: float) -> None:
    row(f"  {name}", f"{ours:.0f} MB", f"{peer:.0f} MB", f"{ours / peer:.2f}×")


def _duration(seconds: float) -> str:
    return f"{1000 * seconds:,.{2 if seconds < 0.01 else 1 if seconds < 0.1 else 0}f} ms"
