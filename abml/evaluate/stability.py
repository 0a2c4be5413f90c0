"""How often a rule is found again when some cases are left out."""

from collections.abc import Hashable, Sequence

import numpy as np

from abml.evaluate.folds import repeated_folds
from abml.evaluate.running import Runner
from abml.learn.learner import learn
from abml.learn.settings import Settings
from abml.learn.task import Task
from abml.rules.rule import Rule

PARTS, REPEATS = 5, 10
LONG_TABLE = 5_000  # cases from which two repeats are enough


def reappearances(
    rules: Sequence[Rule], task: Task, groups: np.ndarray | None, settings: Settings, runner: Runner
) -> tuple[list[int], int]:
    """For each rule, in how many resamples it counts; and the number of resamples.

    Each leaves out a fifth. A bootstrap's repeated cases would pass for evidence, and inflate the rule set.
    """
    repeats = REPEATS if len(task.cases) < LONG_TABLE else 2
    left_out = repeated_folds(task.labels, groups, task.argued, PARTS, repeats, settings.seed)
    calls = [(task, np.flatnonzero(~mask), settings) for mask in left_out]
    found = list(runner.map(_shapes_learned, calls, "Resampling"))
    return [sum(shape(rule) in shapes for shapes in found) for rule in rules], len(found)


def shape(rule: Rule) -> Hashable:
    """What stays when thresholds move. An argued rule is known by its argument."""
    if rule.arguments:
        return rule.arguments[0]
    tests = (
        (c.attribute, c.operator[0], c.value if c.operator in ("=", "!=") else None) for c in rule.conditions
    )
    return rule.conclusion, rule.against, frozenset(tests)


def _shapes_learned(task: Task, rows: np.ndarray, settings: Settings) -> set[Hashable]:
    # An argued rule is always kept, so the question for it is whether it still carries weight.
    rules = learn(task.take(rows), settings).rules
    counting = [r for r in rules if r.weight or r.decisive or settings.combine == "best-rule"]
    return {*map(shape, counting), *(argument for rule in counting for argument in rule.arguments)}
