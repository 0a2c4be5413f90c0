"""Learning one rule after another, each for the cases that the earlier ones left."""

from collections.abc import Iterator

import numpy as np

from abml.learn.constants import MOST_COVERING_RULES
from abml.rules.condition import Condition, all_hold
from abml.search.beam import Concept, Search


def covering_rules(
    search: Search, concept: Concept, among: np.ndarray, m: float
) -> Iterator[tuple[Condition, ...]]:
    """Rules for the positives `among` these cases, until none beats chance."""
    for _ in range(MOST_COVERING_RULES):
        rule = search.best_conditions(concept, among, among, m, search.max_conditions)
        if not rule:
            return
        yield rule
        among = among & ~(all_hold(rule, search.encoding.cases) & concept.positive)
