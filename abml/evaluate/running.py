"""Spreading folds through joblib, so that whichever backend the caller has set up can take them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

Progress = Callable[[Iterable[Any], int, str], Iterable[Any]]  # wraps results, given their number and a title


def silently(results: Iterable[Any], total: int, title: str) -> Iterable[Any]:
    return results


@dataclass(frozen=True)
class Runner:
    jobs: int | None = None  # None leaves it to `joblib.parallel_config`
    progress: Progress = silently

    def map(self, work: Callable[..., Any], calls: Sequence[tuple[Any, ...]], title: str) -> Iterator[Any]:
        """The results in order."""
        from joblib import Parallel, delayed

        results = Parallel(self.jobs, return_as="generator")(delayed(work)(*call) for call in calls)
        return iter(self.progress(results, len(calls), title))
