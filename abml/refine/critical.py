"""The cases most worth arguing."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from abml.errors import AbmlError
from abml.learn.expert.stating import conclusion_for
from abml.rules.rule import Rule
from abml.study.snapshot import Snapshot
from abml.study.state import State
from abml.study.steps.argue import Argue


@dataclass(frozen=True)
class CriticalCase:
    case: str
    label: str
    explain: tuple[str, ...]  # conclusions to argue for, the least understood first
    error: float  # this case's mean 1 - P(its class) when left out of learning
    problem: str  # the misclassified case: this one, unless a rule is to blame
    problem_label: str
    problem_error: float
    taken_for: str  # the answer that `problem` gets
    blamed: Rule | None = None  # by the thesis's method
    against: tuple[str, ...] = ()  # components that it is wrongly given, and so to argue against
    missed: tuple[str, ...] = ()  # those of `explain` that it is not given
    contradicts: Rule | None = None  # a rule that the expert stated, and that is wrong about it
    lapsed: str = ""  # where its argument is set aside: what that said, and why; then it need be no mistake

    @property
    def questions(self) -> tuple[str, ...]:
        """The conclusions to ask about, in order."""
        return self.against + self.missed if self.against else self.explain

    @property
    def why(self) -> str:
        mistake = f"is {self.problem_label}, but left out of learning it is taken for {self.taken_for}"
        if self.lapsed:
            return f"{self.lapsed}. A new argument takes its place."
        if self.contradicts:
            return f"{self.case} {mistake}. It contradicts your rule {self.contradicts}."
        if self.blamed is None:
            return f"{self.case} {mistake}."
        return (
            f"{self.problem} {mistake}. Most to blame is the rule {self.blamed}, which also covers {self.case}; "
            f"a better reason for {self.case} may replace it."
        )

    def as_json(self) -> dict[str, object]:
        rules = {"blamed": self.blamed, "contradicts": self.contradicts}
        return vars(self) | {key: rule and str(rule) for key, rule in rules.items()} | {"why": self.why}


def critical_cases(snapshot: Snapshot, most: int | None = None) -> list[CriticalCase]:
    """Any whose argument is set aside; then the misclassified that may still be offered, worst first."""
    task = snapshot.task
    offered = ~task.argued
    offered[list(snapshot.state.skipped)] = False
    problems = np.flatnonzero(offered & snapshot.misclassified)
    # The thesis has no argument against, and so looks for a better argument for.
    may_deny = snapshot.state.cohort.header.settings.is_default_learner
    suspects = _suspects(snapshot) if task.outcomes.components and len(problems) and not may_deny else []
    contradicted = contradictions(snapshot)
    found = {case.case: case for case in _to_argue_again(snapshot)}
    for problem in problems[np.argsort(-snapshot.errors[problems], kind="stable")].tolist():
        case = _as_it_stands(snapshot, problem, may_deny)
        case = replace(case, contradicts=next((rule for rule, wrong in contradicted if wrong[problem]), None))
        case = next(_in_its_place(snapshot, case, problem, suspects, offered), case)
        if case.questions:
            found.setdefault(case.case, case)
        if most and len(found) >= most:
            break
    return list(found.values())[:most]


def contradictions(snapshot: Snapshot) -> list[tuple[Rule, np.ndarray]]:
    """Each rule that the expert stated without a case, and the cases that it is wrong about, if there are any."""
    task = snapshot.task
    if all(argument.case for _, argument in task.arguments):
        return []
    stated = (one.whole for one in snapshot.model.statements if one.whole.wrong and not one.case)
    return [(rule, rule.covers(task.cases) & ~task.bearing_out(rule)) for rule in stated]


def lapsed_arguments(state: State) -> Iterator[tuple[int, Argue, int]]:
    """Those set aside whose case is still there: each with its number, and that case's row."""
    for number in state.aside:
        if isinstance(step := state.steps[number - 1], Argue) and state.cohort.has(step.case):
            yield number, step, state.cohort.row_of(step.case)


def _to_argue_again(snapshot: Snapshot) -> Iterator[CriticalCase]:
    state, seen = snapshot.state, set(snapshot.state.skipped)
    for number, step, row in lapsed_arguments(state):
        lapsed = f"step {number} ({step}) is set aside: {state.aside[number]}"
        case = replace(_as_it_stands(snapshot, row, may_deny=True), lapsed=lapsed)
        with suppress(AbmlError):  # its class may be what was corrected
            asked = (conclusion_for(state.task, row, step.side),)
            case = (
                replace(case, against=asked, missed=())
                if step.against
                else replace(case, explain=asked, against=())
            )
        if case.questions and row not in seen:
            seen.add(row)
            yield case


def _as_it_stands(snapshot: Snapshot, row: int, may_deny: bool) -> CriticalCase:
    outcomes, case, label = (
        snapshot.task.outcomes,
        snapshot.task.cases.ids[[row]].item(),
        snapshot.task.label(row),
    )
    beliefs = dict(zip(outcomes.conclusions, snapshot.held_out[row] @ outcomes.membership, strict=True))
    answer, error = outcomes.classes[snapshot.answers[row]], float(snapshot.errors[row])
    held, given = (
        sorted(outcomes.conclusions_of(label), key=beliefs.__getitem__),
        outcomes.conclusions_of(answer),
    )
    return CriticalCase(
        case=case,
        label=label,
        explain=tuple(held),
        error=error,
        problem=case,
        problem_label=label,
        problem_error=error,
        taken_for=answer,
        against=tuple(name for name in given if name not in held and outcomes.components and may_deny),
        missed=tuple(name for name in held if name not in given),
    )


def _in_its_place(
    snapshot: Snapshot,
    case: CriticalCase,
    problem: int,
    suspects: list[tuple[Rule, np.ndarray]],
    offered: np.ndarray,
) -> Iterator[CriticalCase]:
    """For each rule that gives the problem what it lacks, the least understood case that it covers rightly."""
    task = snapshot.task
    for rule, covers in suspects:
        has = task.having(rule.conclusion)
        if covers[problem] and not has[problem] and len(others := np.flatnonzero(covers & has & offered)):
            beliefs = np.nan_to_num(snapshot.held_out[others] @ snapshot.model.supports(rule), nan=1.0)
            row = int(others[beliefs.argmin()])
            yield replace(
                case,
                case=task.cases.ids[[row]].item(),
                label=task.label(row),
                explain=(rule.conclusion,),
                error=float(snapshot.errors[row]),
                blamed=rule,
                missed=(),
                contradicts=None,
            )


def _suspects(snapshot: Snapshot) -> list[tuple[Rule, np.ndarray]]:
    """Learned rules, strongest first. An argued rule is the expert's, and no other argument would replace it."""
    learned = [rule for rule in snapshot.model.rules if not (rule.arguments or rule.against)]
    learned.sort(key=lambda rule: (-rule.weight, -rule.quality))
    return [(rule, rule.covers(snapshot.task.cases)) for rule in learned]
