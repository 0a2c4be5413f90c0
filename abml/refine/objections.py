"""What can be done about a rule that the expert disagrees with."""

from collections.abc import Callable
from functools import partial

import numpy as np

from abml.progress import doing
from abml.refine.session import Session
from abml.rules.condition import FALSE, attributes_of
from abml.rules.rule import Rule

Remedies = dict[str, Callable[[], None]]  # by what each would do


@doing("Seeking remedies")
def remedies(session: Session, rule: Rule, words: str = "") -> Remedies:
    return _retractions(session, rule, words) | _arguments(session, rule) | _bans(session, rule, words)


def _retractions(session: Session, rule: Rule, words: str) -> Remedies:
    state = session.state
    argued = [number for number, step in state.in_force.items() if step.argued_case]
    arguments = zip(argued, state.task.arguments, strict=True)
    sources = {number: "argument" for number, (_, own) in arguments if own in rule.arguments}
    for judgement in state.judgements:
        if judgement.exception and judgement.exception.key == rule.key:
            sources[judgement.number] = "judgement"
    return {
        f"undo step {number}, the {source} behind it": partial(session.retract, number, words)
        for number, source in sources.items()
    }


def _arguments(session: Session, rule: Rule) -> Remedies:
    """The case that leans on the rule most: the one that the others would serve worst."""
    if rule.arguments or rule.against:  # no argument could take the place of a rule against
        return {}
    task, model = session.state.task, session.study.model.learned
    conclusion = task.outcomes.conclusions.index(rule.conclusion)
    if not len(rows := np.flatnonzero(rule.covers(task.cases) & task.positive[conclusion])):
        return {}
    truth = model.truth(task.cases.take(rows))
    truth[model.rules.index(rule)] = FALSE
    is_used = task.argued[rows] | np.isin(rows, list(session.state.skipped))
    row = rows[(model.combiner.beliefs(model.rules, truth)[:, conclusion] + is_used).argmin()]
    case = str(task.cases.ids[row])
    remedy = f"argue {case} ({task.label(row)}), which it covers, so that a better rule may replace it"
    why = f"you object to {rule}, which covers it."
    return {remedy: partial(session.take_up, case, [rule.conclusion], why)}


def _bans(session: Session, rule: Rule, words: str) -> Remedies:
    scopes = {rule.conclusion: f"in rules for {rule.conclusion}", "": "in all rules"}
    note = words or f"Objected to {rule}"
    return {
        f"forbid {name} {where}": partial(session.record, {"forbid": name, "for": scope}, note)
        for name in attributes_of(rule.added if rule.arguments else rule.conditions)
        for scope, where in scopes.items()
    }
