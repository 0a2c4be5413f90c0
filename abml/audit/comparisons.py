"""Conditions that compare two attributes of a case, as the Discovery system's relations do."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from abml.data.cases import Cases
from abml.rules.formula import Formula
from abml.suggest.measurements import like_couples, measurements

_MOST_COUPLES = 40  # each adds to the work, and to what every other rule must pay for the search
_LEAST_SHARE = 0.05  # of the cases, on either side


def comparisons(cases: Cases, names: Sequence[str]) -> Iterator[Formula]:
    """Both ways, for the most alike of these attributes that are not nearly always in the same order."""
    allowed = replace(cases, attributes={name: cases.attributes[name] for name in names})
    telling = (
        (one, other)
        for one, other in like_couples(measurements(allowed, pairs={}))
        if min((one.column > other.column).mean(), (one.column <= other.column).mean()) >= _LEAST_SHARE
    )
    for one, other in islice(telling, _MOST_COUPLES):
        for operator in (">", "<="):
            yield Formula.parse(f"{one.term} {operator} {other.term}", cases.attributes)
