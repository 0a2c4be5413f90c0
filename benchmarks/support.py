"""What every benchmark needs."""

import time
from collections.abc import Callable, Iterable, Sequence
from importlib import import_module
from pathlib import Path

ROOT = Path(__file__).parent.parent


def installed(module: str, package: str) -> bool:
    """Whether an optional package can be imported. If not, a line says so."""
    try:
        import_module(module)
    except ImportError as error:
        print(f"Skipped, not installed: {package} ({error}). Source: pip install {package}\n", flush=True)
        return False
    return True


def best_time(work: Callable[[], object], repeats: int = 3) -> float:
    """Seconds for the quickest of some runs: the one least disturbed by other programs."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """As Markdown, a row at a time, so that a long run shows its progress."""
    print("| " + " | ".join(header) + " |\n" + "|---" * len(header) + "|")
    for row in rows:
        cells = [f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row]
        print("| " + " | ".join(cells) + " |", flush=True)
    print()
