"""What the learner has to tell its user besides the rules."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from abml.learn.space import Space
from abml.learn.task import Task
from abml.rules.rule import Rule
from abml.search.beam import Contingency

_SUPPORTING_DEVIATIONS = 1.28  # one in ten reasons that mean nothing gets so far above chance


def with_record(task: Task, rule: Rule, covered: np.ndarray) -> Rule:
    """With its counts among all cases and, if it is argued and the table does not bear it out, why that is."""
    counts = Contingency.of(covered, task.bearing_out(rule), np.ones_like(covered))
    doubt = _doubt(task, rule, covered) if rule.arguments else ""
    return replace(
        rule, right=counts.right, wrong=counts.wrong, base_rate=round(counts.prior, 3), doubt=doubt
    )


def _doubt(task: Task, rule: Rule, covered: np.ndarray) -> str:
    """Its own case proves nothing, and a case that it leaves unknown is no comparison."""
    others = ~np.any([condition.is_unknown(task.cases) for condition in rule.conditions], axis=0)
    own = next(row for row, argument in task.arguments if argument in rule.arguments)
    if own is not None:
        others[own] = False
    right, count, positives, total = Contingency.of(covered, task.bearing_out(rule), others)
    if not count:
        return "it covers no case" if own is None else "it covers no case but its own"
    share = positives / total
    deviation = math.sqrt(count * (1 - count / total) * share * (1 - share))
    if right - count * share > _SUPPORTING_DEVIATIONS * deviation + 1e-9:
        return ""
    verdict = "no better than chance" if right <= count * share else "too near chance to tell"
    aside = "" if own is None else "its own case aside, "
    return f"{aside}it is right in {right} of {count}, which is {verdict} ({share:.0%})"


def with_stand_ins(rules: Sequence[Rule], covers: Sequence[np.ndarray], weighted: bool) -> tuple[Rule, ...]:
    """Name, for each argued rule that is sound but adds nothing, the rule that covers for it."""
    marked = list(rules)
    for position, rule in enumerate(rules):
        if not rule.arguments or rule.doubt:
            continue
        overlaps = {
            other: np.count_nonzero(covers[position] & covers[other])
            for other, peer in enumerate(marked)
            if other != position and peer.stance == rule.stance and not peer.stand_in
        }
        if weighted and not rule.decisive:
            able = [o for o, overlap in overlaps.items() if overlap and not rule.weight and _counts(rules[o])]
        else:
            able = [
                o for o, overlap in overlaps.items() if overlap == rule.covered and _outdoes(rules[o], rule)
            ]
        if able:
            marked[position] = replace(rule, stand_in=str(rules[max(able, key=overlaps.__getitem__)]))
    return tuple(marked)


def _counts(rule: Rule) -> bool:
    return bool(rule.weight) or rule.decisive


def _outdoes(peer: Rule, rule: Rule) -> bool:
    return peer.quality >= rule.quality and peer.decisive >= rule.decisive


def remarks(space: Space, rules: Sequence[Rule]) -> tuple[str, ...]:
    """Why there are no rules, and which arguments the table does not bear out."""
    if not rules:
        return (f"No rule was found, because {_why_none(space)}.",)
    return tuple(
        f"The table gives no support to the argued rule {rule}: {rule.doubt}." for rule in rules if rule.doubt
    )


def left_off_remarks(rules: Sequence[Rule]) -> tuple[str, ...]:
    """It does not quote them, since a saved card knows nothing of their attributes, nor of rare values there."""
    if not rules:
        return ()
    causes = "for want of room or of evidence"
    return (f"The card leaves off {len(rules)} of the expert's rules, {causes}.",)


def _why_none(space: Space) -> str:
    task = space.task
    if task.labels.min() == task.labels.max():
        return f"every case is {task.label(0)}"
    if not any(concept.allowed.any() for concept in space.concepts.values()):
        return "no attribute that the learner may use splits the cases into groups"
    return f"in these {len(task.cases)} cases no condition tells the classes apart better than chance would"
