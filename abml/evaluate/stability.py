"""How often a rule is found again when some cases are left out."""

from collections.abc import Hashable, Sequence
from functools import partial

import numpy as np

from abml.evaluate.folds import Folds
from abml.evaluate.running import Runner
from abml.learn.learner import learn
from abml.learn.settings import Settings
from abml.learn.task import Task
from abml.rules.rule import Rule

PARTS, REPEATS = 5, 10
LONG_TABLE = 5_000  # cases from which two repeats are enough


def reappearances(
    rules: Sequence[Rule], task: Task, settings: Settings, runner: Runner
) -> tuple[list[int], int]:
    """For each rule, in how many resamples it counts; and the number of resamples.

    Each leaves out a fifth. A bootstrap's repeated cases would pass for evidence, and inflate the rule set.
    """
    repeats = REPEATS if len(task.cases) < LONG_TABLE else 2
    folds = Folds.deal(task.labels, task.groups, PARTS, repeats, settings.seed, kept=task.argued)
    (found,) = folds.run([partial(_shapes_learned, task, settings)], runner, "Resampling")
    return [sum(shape(rule) in shapes for shapes in found) for rule in rules], len(found)


def shape(rule: Rule) -> Hashable:
    """What stays when thresholds move. An argued rule is known by the expert's part."""
    own = (condition for condition in rule.conditions if condition not in rule.added)
    return rule.conclusion, rule.against, frozenset(condition.shape for condition in own)


def _shapes_learned(task: Task, settings: Settings, left_out: np.ndarray) -> set[Hashable]:
    # The thesis's method keeps every argued rule, so the question is whether it still carries weight.
    rules = learn(task.take(np.flatnonzero(~left_out)), settings).rules
    return {shape(rule) for rule in rules if rule.weight or rule.decisive or settings.combine == "best-rule"}
