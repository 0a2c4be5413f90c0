"""Each rule's record on the learning cases, and what the learner has to tell its user besides the rules."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from abml.learn.encoded import EncodedTask
from abml.learn.task import Task
from abml.rules.condition import Tendency
from abml.rules.rule import Rule
from abml.search.beam import Contingency


class Learned(NamedTuple):
    """What a method makes of some cases."""

    rules: list[Rule]
    intercepts: tuple[float, ...]
    stated: Sequence[Rule] = ()  # each argument's whole rule, whether or not it is among the others


def with_counts(rule: Rule, counts: Contingency, **changes: Any) -> Rule:
    return replace(rule, right=counts.right, wrong=counts.wrong, base_rate=round(counts.prior, 3), **changes)


class Records:
    """`task` has the arguments; the `encoded` one may be an earlier step's."""

    def __init__(self, task: Task, encoded: EncodedTask) -> None:
        self._task, self._encoded = task, encoded
        self._rows = {argument: row for row, argument in task.arguments}
        self._rows_a_case = 1 / task.counts(np.arange(len(task.cases))).mean()

    def of(self, rule: Rule) -> Rule:
        """With its counts, and any `doubt` that they raise. They make it `firm`, unless it was found not to be."""
        covered, may_cover = self._encoded.truths.of(rule.conditions)
        is_right = self._task.bearing_out(rule)
        counts = Contingency.of(covered, is_right, np.ones_like(covered))
        # Its own case proves nothing, and a case that it leaves unknown is no comparison.
        others, own = covered == may_cover, self._rows[rule.arguments[0]] if rule.arguments else None
        if own is not None:
            others[own] = False
        known = Contingency.of(covered, is_right, others)
        is_firm = rule.firm is not False and known.statistic > self._rows_a_case * self._firm_statistic(rule)
        doubt = self._argued_doubt(known, own) if rule.arguments else _learned_doubt(counts, known)
        return with_counts(rule, counts, firm=bool(is_firm), doubt=doubt)

    def stated(self, wholes: Sequence[Rule], rules: Sequence[Rule]) -> tuple[Rule, ...]:
        """Each argument's whole rule, in the order of the arguments. One that is among the `rules` has its weight."""
        by_argument, in_use = {rule.arguments[0]: rule for rule in wholes}, {rule.key: rule for rule in rules}
        found = []
        for _, argument in self._task.arguments:
            whole = by_argument[argument]
            same = in_use.get(whole.key)
            same = same if same and argument in same.arguments else self.of(whole)
            found.append(replace(same, conditions=whole.conditions, added=whole.added, arguments=(argument,)))
        return tuple(found)

    def _firm_statistic(self, rule: Rule) -> float:
        """Whatever the learner picked pays for its search. An open threshold is a small one."""
        encoded, argument = self._encoded, rule.arguments[0] if rule.arguments else None
        searched, opened = len(rule.learners_part), 0
        if argument:
            used = [reason for reason in argument.because if any(map(reason.stands_for, rule.conditions))]
            searched += sum(reason in argument.hinted for reason in used)
            opened = sum(isinstance(reason, Tendency) for reason in used)
        chance = 2 * encoded.search_cost(rule.conclusion, min(searched, encoded.settings.max_conditions))
        return max(chance, 1) + 2 * opened + encoded.constants.firm_statistic

    def _argued_doubt(self, counts: Contingency, own: int | None) -> str:
        right, count, _, total = counts
        if not count:
            return "it covers no case" if own is None else "it covers no case but its own"
        share = counts.prior
        deviation = math.sqrt(count * (1 - count / total) * share * (1 - share) * self._rows_a_case)
        if right - count * share > self._encoded.constants.support_z * deviation + 1e-9:
            return ""
        verdict = "no better than chance" if right <= count * share else "too near chance to tell"
        aside = "" if own is None else "its own case aside, "
        return f"{aside}it is right in {right} of {count}, which is {verdict} ({share:.0%})"


def _learned_doubt(counts: Contingency, known: Contingency) -> str:
    """Why a learned rule is in the model, though it is right no more often than chance."""
    if not counts.covered or counts.right > counts.covered * counts.prior:
        return ""
    record = f"by itself it is right in {counts.right} of {counts.covered}, no better than chance ({counts.prior:.0%})"
    if known.right > known.covered * known.prior:
        return f"{record}; but among the cases for which it is known, chance is only {known.prior:.0%}"
    return f"{record}; it is here because the other rules overstate their case where it holds"


def remarks(encoded: EncodedTask, rules: Sequence[Rule], stated: Sequence[Rule]) -> tuple[str, ...]:
    """Why there are no rules, which of the expert's the table does not bear out, and how many a card leaves off."""
    carried = {argument for rule in rules for argument in rule.arguments}
    dropped = [rule for rule in stated if rule.arguments[0] not in carried]
    said = [] if rules else [f"No rule was found, because {_why_none(encoded)}."]
    doubted = (rule for rule in rules if rule.arguments and rule.doubt)
    said += [f"The table gives no support to the argued rule {rule}: {rule.doubt}." for rule in doubted]
    if dropped and encoded.settings.points:
        causes = "for want of room or of evidence"
        return *said, f"The card leaves off {len(dropped)} of the expert's rules, {causes}."
    for rule in dropped:
        cause = f"the table gives it no support: {rule.doubt}" if rule.doubt else "it adds too little"
        said.append(f"The argued rule {rule} is left out, since {cause}.")
    return tuple(dict.fromkeys(said))


def _why_none(encoded: EncodedTask) -> str:
    task = encoded.task
    if task.labels.min() == task.labels.max():
        return f"every case is {task.label(0)}"
    if not any(concept.allowed.any() for concept in encoded.concepts.values()):
        return "no attribute that the learner may use splits the cases into groups"
    people = "" if task.groups is None else f" of {len(set(task.groups.tolist()))} people"
    return f"in these {len(task.cases)} cases{people} no condition tells the classes apart better than chance would"
