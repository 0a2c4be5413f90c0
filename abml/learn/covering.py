"""Learning one rule after another, each for the cases that the earlier ones left."""

from collections.abc import Iterator

import numpy as np

from abml.rules.condition import Condition, all_hold
from abml.search.beam import Concept, Search

_MOST_RULES = 50


def covering_rules(
    search: Search, concept: Concept, among: np.ndarray, m: float
) -> Iterator[tuple[Condition, ...]]:
    """Rules for the positives `among` these cases, until none beats chance."""
    for _ in range(_MOST_RULES):
        rule = search.best_conditions(concept, among, among, m, search.max_conditions)
        if not rule:
            return
        yield rule
        among = among & ~(all_hold(rule, search.encoding.cases) & concept.positive)
