"""Which cases are scored, and what each fold may learn from."""

import numpy as np

from abml.errors import AbmlError
from abml.evaluate.folds import Folds

PROTOCOLS = ("sealed", "thesis", "folds")
SEAL_SOME = "name a table of new cases under `holdout`"
_FOLDS_AND_REPEATS = {"thesis": (10, 1), "folds": (5, 2)}


def protocol_folds(
    protocol: str,
    labels: np.ndarray,
    groups: np.ndarray | None,
    kept: np.ndarray,
    count: int | None,
    repeats: int | None,
    seed: int,
) -> Folds:
    """`kept` are never scored: the argued cases under `folds`, and otherwise the learning cases, which come first."""
    if protocol == "sealed":
        if count or repeats:
            raise AbmlError("the protocol `sealed` has no folds or repeats", "choose `thesis` or `folds`")
        return Folds((~kept,))
    usual_count, usual_repeats = _FOLDS_AND_REPEATS[protocol]
    count, repeats = min(count or usual_count, len(labels)), repeats or usual_repeats
    if protocol == "folds":
        folds = Folds.deal(labels, groups, count, repeats, seed, kept)
        if not folds.tests:
            raise AbmlError("no case can be scored: all are argued, or in one group", SEAL_SOME)
        return folds
    # Dealt over the sealed cases alone, so that the folds are even.
    dealt = Folds.deal(labels[~kept], None if groups is None else groups[~kept], count, repeats, seed)
    tests = tuple(np.concatenate([~kept[kept], test]) for test in dealt.tests)
    return Folds(tests or (~kept,) * repeats, count, repeats)
