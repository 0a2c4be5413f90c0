"""A cohort in figures that name no patient and give no one patient's value."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from abml.data.attributes import Attribute
from abml.data.cases import Cases

FEWEST = 5  # people behind any mean or named value


@dataclass(frozen=True)
class Summary:
    """Of one attribute."""

    known: int
    mean: float | None = None
    sd: float | None = None
    counts: dict[str, int] = field(default_factory=dict)  # of the common categories

    @classmethod
    def of(cls, attribute: Attribute, column: np.ndarray, groups: np.ndarray | None = None) -> "Summary":
        is_known = ~np.isnan(column)
        known, groups = column[is_known], None if groups is None else groups[is_known]
        if attribute.kind != "number":
            held = known.astype(np.intp)
            counts = np.bincount(held)
            common = [at for at in np.flatnonzero(counts >= FEWEST) if are_enough(held == at, groups)]
            return cls(len(known), counts={attribute.values[at]: int(counts[at]) for at in common})
        # Where all but a few have the same value, the mean would give those few away.
        if not len(known) or not are_enough(
            known != np.partition(known, len(known) // 2)[len(known) // 2], groups
        ):
            return cls(len(known))
        if not 0 < (sd := float(known.std(ddof=1))) < math.inf:
            return cls(len(known))
        # Two digits of the spread: finer means, before and after one more patient, would tell that patient's value.
        places = 1 - math.floor(math.log10(sd))
        return cls(len(known), round(float(known.mean()), places), round(sd, places))


@dataclass(frozen=True)
class CohortSummary:
    classes: dict[str, int]
    attributes: dict[str, Summary]

    @classmethod
    def of(
        cls,
        cases: Cases,
        names: Iterable[str],
        classes: Sequence[str],
        labels: np.ndarray,
        groups: np.ndarray | None = None,
    ) -> "CohortSummary":
        sizes = dict(zip(classes, np.bincount(labels, minlength=len(classes)).tolist(), strict=True))
        return cls(sizes, {n: Summary.of(cases.attributes[n], cases.columns[n], groups) for n in names})

    @property
    def cases(self) -> int:
        return sum(self.classes.values())

    @property
    def is_possible(self) -> bool:
        """A file may have been edited."""
        return min(self.classes.values(), default=-1) >= 0 < self.cases and all(
            0 <= one.known <= self.cases
            and all(0 < count <= one.known for count in one.counts.values())
            and (
                one.mean is None
                or (one.known > 0 and abs(one.mean) < math.inf and 0 < (one.sd or 0) < math.inf)
            )
            for one in self.attributes.values()
        )


def are_enough(rows: np.ndarray, groups: np.ndarray | None) -> bool:
    """Whether the masked rows are of so many people that a figure of them tells of none."""
    if groups is None:
        return bool(np.count_nonzero(rows) >= FEWEST)
    at = np.flatnonzero(rows)
    return any(len(pd.unique(groups[some])) >= FEWEST for some in (at[:200], at))
