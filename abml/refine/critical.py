"""The cases most worth arguing."""

from dataclasses import dataclass

import numpy as np

from abml.rules.rule import Rule
from abml.study.snapshot import Snapshot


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
    blamed: Rule | None = None

    @property
    def why(self) -> str:
        mistake = f"is {self.problem_label}, but left out of learning it is taken for {self.taken_for}"
        if self.blamed is None:
            return f"{self.case} {mistake}."
        return (
            f"{self.problem} {mistake}. Most to blame is the rule {self.blamed}, which also covers {self.case}; "
            f"a better reason for {self.case} may replace it."
        )


def critical_cases(snapshot: Snapshot, most: int | None = None) -> list[CriticalCase]:
    """By the error of their problems, worst first; empty when no case that may still be offered is misclassified."""
    task = snapshot.state.task
    outcomes, ids = task.outcomes, task.cases.ids.tolist()
    offered = ~task.argued
    offered[list(snapshot.state.skipped)] = False
    problems = np.flatnonzero(offered & snapshot.misclassified)
    beliefs = np.nan_to_num(snapshot.held_out @ outcomes.membership, nan=1.0)
    suspects = _suspects(snapshot) if outcomes.components and len(problems) else []
    found: dict[int, CriticalCase] = {}
    for problem in problems[np.argsort(-snapshot.errors[problems], kind="stable")].tolist():
        row, blamed = problem, None
        held = np.flatnonzero(task.positive[:, problem])
        explain = held[np.argsort(beliefs[problem, held], kind="stable")].tolist()
        for rule, covers in suspects:
            conclusion = outcomes.conclusions.index(rule.conclusion)
            if covers[problem] and not task.positive[conclusion, problem]:
                others = np.flatnonzero(covers & task.positive[conclusion] & offered)
                if len(others):
                    row = int(others[beliefs[others, conclusion].argmin()])
                    blamed, explain = rule, [conclusion]
                    break
        if explain and row not in found:
            found[row] = CriticalCase(
                case=ids[row],
                label=task.label(row),
                explain=tuple(outcomes.conclusions[conclusion] for conclusion in explain),
                error=float(snapshot.errors[row]),
                problem=ids[problem],
                problem_label=task.label(problem),
                problem_error=float(snapshot.errors[problem]),
                taken_for=outcomes.classes[snapshot.answers[problem]],
                blamed=blamed,
            )
        if len(found) == most:
            break
    return list(found.values())


def _suspects(snapshot: Snapshot) -> list[tuple[Rule, np.ndarray]]:
    """Learned rules, strongest first. An argued rule is the expert's, and no other argument would replace it."""
    learned = [rule for rule in snapshot.model.rules if not (rule.arguments or rule.against)]
    learned.sort(key=lambda rule: (-rule.weight, -rule.quality))
    return [(rule, rule.covers(snapshot.task.cases)) for rule in learned]
