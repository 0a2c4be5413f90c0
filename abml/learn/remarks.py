"""What the learner has to tell its user besides the rules."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from abml.learn.space import Space
from abml.rules.rule import Rule
from abml.search.compiled import size


def with_stand_ins(space: Space, rules: Sequence[Rule], covers: Sequence[np.ndarray]) -> tuple[Rule, ...]:
    """Name, for each argued rule that adds nothing, the rule that covers for it."""
    marked = list(rules)
    for position, rule in enumerate(rules):
        if not rule.arguments or _is_chance(space, rule):
            continue
        overlaps = {
            other: size(covers[position] & covers[other])
            for other, peer in enumerate(marked)
            if other != position and peer.conclusion == rule.conclusion and not peer.stand_in
        }
        weightless = space.settings.combine == "pilar" and rule.weight == 0 and not rule.decisive
        able = [
            o
            for o, overlap in overlaps.items()
            if (weightless and overlap) or _outdoes(rules[o], rule, overlap)
        ]
        if able:
            marked[position] = replace(rule, stand_in=str(rules[max(able, key=overlaps.__getitem__)]))
    return tuple(marked)


def _outdoes(peer: Rule, rule: Rule, overlap: int) -> bool:
    """It covers all the rule's cases, and settles them at least as firmly."""
    firm = peer.decisive or (not rule.decisive and (bool(peer.arguments) or peer.weight >= rule.weight))
    return overlap == rule.covered and peer.quality >= rule.quality and firm


def _is_chance(space: Space, rule: Rule) -> bool:
    positive = space.task.positive[space.task.outcomes.conclusions.index(rule.conclusion)]
    return bool(rule.right <= rule.covered * positive.mean())


def remarks(space: Space, rules: Sequence[Rule]) -> tuple[str, ...]:
    """Why there are no rules, and which arguments the data does not bear out."""
    if not rules:
        return (f"No rule was found, because {_why_none(space)}.",)
    return tuple(
        f"The argued rule {rule} is right in {rule.right} of {rule.covered} cases, which is no better than chance."
        for rule in rules
        if rule.arguments and _is_chance(space, rule)
    )


def _why_none(space: Space) -> str:
    task = space.task
    if task.labels.min() == task.labels.max():
        return f"every case is {task.label(0)}"
    if not any(allowed.any() for allowed in space.allowed):
        return "no attribute that the learner may use splits the cases into groups"
    return f"in these {len(task.cases)} cases no condition tells the classes apart better than chance would"
