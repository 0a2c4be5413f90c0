"""What the learner has to tell its user besides the rules."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from abml.learn.space import Space
from abml.rules.combine import Combiner
from abml.rules.rule import Rule
from abml.search.compiled import size


def with_stand_ins(
    rules: Sequence[Rule], covers: Sequence[np.ndarray], combiner: Combiner
) -> tuple[Rule, ...]:
    """Name, for each argued rule that adds nothing, the rule that covers for it."""
    marked = list(rules)
    for position, rule in enumerate(rules):
        if not rule.arguments:
            continue
        weightless = combiner.method == "pilar" and rule.weight == 0 and not rule.decisive
        shared = [
            (size(covers[position] & covers[other]), peer.quality, -other)
            for other, peer in enumerate(marked)
            if other != position and peer.conclusion == rule.conclusion and not peer.stand_in
        ]
        overlap, quality, other = max(shared, default=(0, 0.0, 0))
        if overlap and (weightless or (overlap == rule.covered and quality >= rule.quality)):
            marked[position] = replace(rule, stand_in=str(rules[-other]))
    return tuple(marked)


def remarks(space: Space, rules: Sequence[Rule]) -> tuple[str, ...]:
    """Why there are no rules, and which arguments the data does not bear out."""
    task = space.task
    if not rules:
        return (f"No rule was found, because {_why_none(space)}.",)
    return tuple(
        f"The rule {rule} is right in {rule.right} of {rule.covered} cases, no better than chance: it has no weight."
        for rule in rules
        if rule.arguments
        and rule.weight == 0
        and not (rule.stand_in or rule.decisive)
        and space.settings.combine == "pilar"
        if rule.right <= rule.covered * task.positive[task.outcomes.conclusions.index(rule.conclusion)].mean()
    )


def _why_none(space: Space) -> str:
    task = space.task
    if task.labels.min() == task.labels.max():
        return f"every case is {task.label(0)}"
    if not any(allowed.any() for allowed in space.allowed):
        return "no attribute that the learner may use has two different values"
    return f"in these {len(task.cases)} cases no condition tells the classes apart better than chance would"
