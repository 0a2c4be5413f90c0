"""Faults that show in the rules themselves, or against the real cases."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from abml.audit.circuit import Circuit
from abml.errors import counted, listing
from abml.rules.condition import FALSE, TRUE, all_hold
from abml.rules.rule import Rule, rule_name
from abml.study.snapshot import Snapshot

FEW_CASES = 2
CHECKS = {
    "redundant": "Rules that another makes redundant",
    "conflict": "Opposite rules that can fire together",
    "uncovered": "Cases that no rule covers",
    "contradicted": "Statements of the expert that the data contradicts",
    "counter-examples": "Arguments with counter-examples",
    "thin": "Conditions that rest on one or two cases",
}


@dataclass(frozen=True)
class Flaw:
    check: str  # a key of CHECKS
    message: str
    rules: tuple[int, ...] = ()  # positions in the model's rules
    cases: tuple[str, ...] = ()  # those that the message counts last

    def sentence(self, naming_cases: bool = True) -> str:
        if naming_cases and self.cases:
            return f"{self.message} ({listing(self.cases, 5)})."
        return f"{self.message}."


class Checker:
    """Runs each of CHECKS."""

    def __init__(self, snapshot: Snapshot, circuit: Circuit) -> None:
        self.circuit, self.model, self.truth = circuit, snapshot.model, snapshot.truth
        self.cases, self.labels = snapshot.task.cases, snapshot.task.labels
        self.fired, self.answers = self.truth == TRUE, self.model.answers(self.truth)

    def flaws(self) -> list[Flaw]:
        conflicts = sorted(self._conflicts(), key=lambda flaw: -len(flaw.cases))
        return [*self._redundant(), *conflicts, *self._uncovered(), *self._contradicted(), *self._thin()]

    def _counting(self, check: str, opening: str, mask: np.ndarray, *rules: int) -> Flaw:
        """A flaw whose message ends with the count of these cases."""
        ids = tuple(map(str, self.cases.ids[mask].tolist()))
        return Flaw(check, f"{opening} {counted(len(ids), 'case')}", rules, ids)

    def _redundant(self) -> Iterator[Flaw]:
        """A narrower rule that changes some answer adds real weight. Of two twins only the weaker is named."""
        rules, kept = self.model.rules, list(range(len(self.model.rules)))
        for position in sorted(kept, key=lambda p: (abs(rules[p].weight), -len(rules[p].conditions), -p)):
            rule, covers = rules[position], self.fired[position]
            alike = [other for other in kept if other != position and rules[other].key[1:] == rule.key[1:]]
            wider = [other for other in alike if self.fired[other][covers].all()]
            always = [other for other in wider if self._implies(rule, rules[other])]
            # An exception is meant for patients that the table lacks, so the table cannot show it to be idle.
            if (always or (wider and not rule.exception)) and self._changes_no_answer(position):
                kept.remove(position)
                name, other = rule_name(position), (always or wider)[0]
                when = f"Whenever {name} fires" if always else f"In every real case in which {name} fires"
                message = f"{when}, so does {rule_name(other)}, and no case's answer depends on {name}"
                yield Flaw("redundant", message, (position, other))

    def _implies(self, narrow: Rule, wide: Rule) -> bool:
        escapes = (self.circuit.possible(narrow.conditions, [condition]) for condition in wide.conditions)
        return all(escape.certain and not escape for escape in escapes)

    def _changes_no_answer(self, position: int) -> bool:
        covers = self.fired[position]
        without = self.truth[:, covers]
        without[position] = FALSE
        return np.array_equal(self.model.answers(without), self.answers[covers])

    def _conflicts(self) -> Iterator[Flaw]:
        """Opposite means that no class has both conclusions. An exception is meant to oppose the learned rules."""
        model = self.model
        for (first, one), (second, other) in combinations(enumerate(model.rules), 2):
            if one.exception != other.exception or (model.supports(one) & model.supports(other)).any():
                continue
            pair = f"{rule_name(first)} ({one.stance}) and {rule_name(second)} ({other.stance})"
            if one.exception:
                pair += ", of which the later exception wins,"
            if (both := self.fired[first] & self.fired[second]).any():
                yield self._counting("conflict", f"{pair} fire together in", both, first, second)
            elif self.circuit.possible(one.conditions + other.conditions):
                yield Flaw("conflict", f"{pair} can fire together, but do in no real case", (first, second))

    def _uncovered(self) -> Iterator[Flaw]:
        bare, right = ~self.fired.any(axis=0), self.answers == self.labels
        for outcome, mask in (("wrong", bare & ~right), ("right", bare & right)):
            # There are several answers where unknown values leave rules open.
            for answer in np.unique(self.answers[mask]).tolist():
                name = self.model.classes[answer]
                opening = f"Where no rule fires the answer is {name}, which is {outcome} for"
                yield self._counting("uncovered", opening, mask & (self.answers == answer))

    def _contradicted(self) -> Iterator[Flaw]:
        model = self.model
        said = {one.whole.key: (one.whole, one.rules) for one in model.statements}
        for rule, carriers in (
            *said.values(),
            *((exception, (exception,)) for exception in model.exceptions),
        ):
            positive, covers = model.supports(rule)[self.labels], rule.covers(self.cases)
            reasons = all_hold([c for c in rule.conditions if c not in rule.added], self.cases)
            positions = list(map(model.rules.index, carriers))
            if [one.key for one in carriers] == [rule.key]:
                subject = (
                    f"The {'exception' if rule.exception else 'argument behind'} {rule_name(positions[0])}"
                )
            else:
                subject = f"The argument {rule}"
            # An argument is evidence, and bears counter-examples. A law or an exception allows none.
            check = "contradicted" if rule.is_law or rule.exception else "counter-examples"
            if reasons.any() and (share := positive[reasons].mean()) <= positive.mean() < 1:
                shares = f"{share:.0%} of the cases with these reasons are {rule.arguments[0].claim}"
                opening = f"{subject}: {shares}, and {positive.mean():.0%} of all; it is wrong for"
                check = "contradicted" if share <= 0.5 else check
                yield self._counting(check, opening, reasons & ~positive, *positions)
            elif (covers & ~positive).any():
                opening = f"{subject} is right for {(covers & positive).sum()} and wrong for"
                yield self._counting(check, opening, covers & ~positive, *positions)
        for combination in self.circuit.constraints.combinations:
            if (holds := combination.holds(self.cases)).any():
                opening = f"{combination} is called impossible, but holds for"
                yield self._counting("contradicted", opening, holds)

    def _thin(self) -> Iterator[Flaw]:
        """A condition is justified by the counter-examples that it alone keeps out."""
        for position, rule in enumerate(self.model.learned.rules):
            positive, covers = self.model.supports(rule)[self.labels], self.fired[position]
            name = rule_name(position)
            if (covers & positive).sum() <= FEW_CASES:
                yield self._counting("thin", f"All of {name} rests on", covers & positive, position)
                continue
            for condition in rule.conditions:
                rest = all_hold([other for other in rule.conditions if other != condition], self.cases)
                kept_out, opening = rest & ~covers & ~positive, f"In {name}, {condition} keeps out"
                if not kept_out.any():
                    yield Flaw("thin", f"{opening} no counter-example at all", (position,))
                elif kept_out.sum() <= FEW_CASES:
                    yield self._counting("thin", f"{opening} only", kept_out, position)
