"""The loop's steps, scores and critical cases as plain lines."""

from abml.refine.critical import CriticalCase
from abml.rules.wording import marked_rule, rule_figures
from abml.study.change import Change
from abml.study.score import Score


def change_lines(change: Change) -> list[str]:
    weighted = change.model.combiner.method == "pilar"
    lines = [f"Step {change.number}: {change.step}" if change.step else "Start: no arguments yet"]
    lines += [f'  "{change.step.note}"'] if change.step and change.step.note else []
    for rule in change.gained:
        lines += [f"  + {marked_rule(rule)}", f"      {rule_figures(rule, weighted)}"]
    lines += [f"  - {marked_rule(rule)}" for rule in change.lost]
    lines += [
        f"  ! {rule} adds nothing, since this rule covers for it: {rule.stand_in}" for rule in change.idled
    ]
    lines += [f"  ! no support in the table for {rule}: {rule.doubt}" for rule in change.gained if rule.doubt]
    lines.append(f"  rules {len(change.model.rules)}; {score_text(change.score)}")
    if change.score and change.score_before:
        now, before = change.score, change.score_before
        moved = f"accuracy {now.accuracy - before.accuracy:+.3f}, mean error {now.error - before.error:+.3f}"
        lines.append(f"  {change.verdict} ({moved})")
    return lines


def score_text(score: Score | None) -> str:
    if score is None:
        return "too few cases to cross-validate"
    return (
        f"cross-validated accuracy {score.accuracy:.3f}, mean error {score.error:.3f}, on {score.cases} cases"
    )


def critical_lines(critical: CriticalCase) -> list[str]:
    head = f"{critical.case} ({critical.label}): argue for {' and '.join(critical.explain)}; error {critical.error:.2f}"
    if critical.blamed is not None:
        head += f" (chosen for {critical.problem}, whose error is {critical.problem_error:.2f})"
    return [head, f"    {critical.why}"]
