"""Spreading folds through joblib, so that whichever backend the caller has set up can take them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from abml.progress import collected


@dataclass(frozen=True)
class Runner:
    jobs: int | None = None  # None leaves it to `joblib.parallel_config`
    threads: bool = False  # for work that shares what it has prepared
    may_fork: bool = False  # a command may; a program that calls abml may hold what a fork would break

    def map(self, calls: Sequence[Callable[[], Any]], title: str) -> list[Any]:
        """The results in order."""
        results: Iterable[Any] = (call() for call in calls)
        if self.jobs != 1:  # joblib is slow to load
            from joblib import Parallel, delayed

            sharing = "sharedmem" if self.threads else None
            parallel = Parallel(self.jobs, return_as="generator", require=sharing)
            results = parallel(delayed(call)() for call in calls)
        return collected(results, len(calls), title)
