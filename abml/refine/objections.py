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
    note = words or f"Objected to {rule}"
    found = _retractions(session, rule, words) | _vetoes(session, rule, note)
    return found | _arguments(session, rule) | _bans(session, rule, note)


def _retractions(session: Session, rule: Rule, words: str) -> Remedies:
    state = session.state
    sources = {
        a.step: "argument" if a.case else "rule" for _, a in state.task.arguments if a in rule.arguments
    }
    for judgement in state.judgements:
        if judgement.exception and judgement.exception.key == rule.key:
            sources[judgement.number] = "judgement"
    return {
        f"undo step {number}, the {source} behind it": partial(session.retract, number, words)
        for number, source in sources.items()
    }


def _vetoes(session: Session, rule: Rule, note: str) -> Remedies:
    if not (own := rule.open_to_veto):
        return {}
    said, (side, other) = list(map(str, own)), ("against", "for") if rule.against else ("for", "against")
    veto = partial(session.record, {"veto": said, side: rule.conclusion}, note)
    if rule.added:
        return {f"veto the learner's part: {' AND '.join(said)}": veto}
    if rule.arguments:
        return {"veto it as a rule by itself; it may still count together with your other reasons": veto}

    def reverse() -> None:
        reversal = {"rule": said, other: rule.conclusion}
        session.study.review(reversal)  # so that the veto is not saved alone
        veto()
        session.record(reversal, note)

    return {
        "veto it, whatever its thresholds; its attributes stay in use": veto,
        f"reverse it: veto it, and state that this speaks {other} {rule.conclusion}": reverse,
    }


def _arguments(session: Session, rule: Rule) -> Remedies:
    """The case that leans on the rule most: the one that the others would serve worst."""
    if rule.arguments:
        return {}
    task, model = session.state.task, session.study.model.learned
    if not len(rows := np.flatnonzero(rule.covers(task.cases) & task.bearing_out(rule))):
        return {}
    truth = model.truth(task.cases.take(rows))
    truth[model.rules.index(rule)] = FALSE
    is_used = task.argued[rows] | np.isin(rows, list(session.state.skipped))
    row = rows[(model.probabilities(truth) @ model.supports(rule) + is_used).argmin()]
    case = str(task.cases.ids[row])
    remedy = f"argue {case} ({task.label(row)}), which it covers, so that a better rule may replace it"
    why = f"you object to {rule}, which covers it."
    return {remedy: partial(session.take_up, case, [rule.conclusion], why)}


def _bans(session: Session, rule: Rule, note: str) -> Remedies:
    scopes = {rule.conclusion: f"in rules for {rule.conclusion}", "": "in all rules"}
    return {
        f"forbid {name} {where}": partial(session.record, {"forbid": name, "for": scope}, note)
        for name in attributes_of(rule.learners_part)
        for scope, where in scopes.items()
    }
