"""Faults that show in the rules themselves, or against the real cases."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from abml.audit.circuit import Circuit
from abml.audit.rule_base import RuleBase
from abml.errors import listing
from abml.rules.condition import FALSE, all_hold
from abml.rules.rule import rule_name

FEW_CASES = 2
CHECKS = {
    "redundant": "Rules that another makes redundant",
    "conflict": "Opposite rules that can fire together",
    "uncovered": "Cases that no rule covers",
    "contradicted": "Statements of the expert that the data contradicts",
    "thin": "Conditions that rest on one or two cases",
}


@dataclass(frozen=True)
class Flaw:
    check: str  # a key of CHECKS
    message: str
    rules: tuple[int, ...] = ()  # positions in the model's rules
    cases: tuple[str, ...] = ()  # those that the message counts last

    def sentence(self, naming_cases: bool = True) -> str:
        return self.message + f" ({listing(self.cases, 5)})" * bool(naming_cases and self.cases) + "."


def flaws(circuit: Circuit) -> list[Flaw]:
    base = circuit.base
    conflicts = sorted(_conflicts(circuit), key=lambda flaw: -len(flaw.cases))
    contradicted = [*_contradicted(base), *_possible_after_all(base)]
    return [*_redundant(circuit), *conflicts, *_uncovered(base), *contradicted, *_thin(base)]


def _ids(base: RuleBase, mask: np.ndarray) -> tuple[str, ...]:
    return tuple(map(str, base.cases.ids[mask].tolist()))


def _counted(ids: tuple[str, ...]) -> str:
    return f"{len(ids)} case{'s' * (len(ids) != 1)}"


def _positive(base: RuleBase, position: int) -> np.ndarray:
    return base.model.supports(base.model.rules[position])[base.task.labels]


def _redundant(circuit: Circuit) -> Iterator[Flaw]:
    """A narrower rule that changes some answer adds real weight. Of two twins only the weaker is named."""
    base, rules = circuit.base, circuit.model.rules
    named: set[int] = set()
    for position in sorted(
        range(len(rules)), key=lambda p: (abs(rules[p].weight), -len(rules[p].conditions), -p)
    ):
        rule, covers = rules[position], base.fired[position]
        wider = [
            other
            for other, candidate in enumerate(rules)
            if other != position
            and other not in named
            and candidate.key[1:] == rule.key[1:]
            and base.fired[other][covers].all()
        ]
        always = [other for other in wider if _implies(circuit, position, other)]
        without = base.truth[:, covers]
        without[position] = FALSE
        # An exception is meant for patients that the table lacks, so the table cannot show it to be idle.
        if (always or (wider and not rule.exception)) and (
            base.answers_to(without) == base.answers[covers]
        ).all():
            named.add(position)
            name, other = rule_name(position), (always or wider)[0]
            when = f"Whenever {name} fires" if always else f"In every real case in which {name} fires"
            message = f"{when}, so does {rule_name(other)}, and no case's answer depends on {name}"
            yield Flaw("redundant", message, (position, other))


def _implies(circuit: Circuit, narrow: int, wide: int) -> bool:
    given, needed = (circuit.model.rules[position].conditions for position in (narrow, wide))
    escapes = (circuit.possible(given, [condition]) for condition in needed)
    return all(escape.certain and not escape.choices.shape[1] for escape in escapes)


def _conflicts(circuit: Circuit) -> Iterator[Flaw]:
    """Opposite means that no class has both conclusions. An exception is meant to oppose the learned rules."""
    base, model = circuit.base, circuit.model
    for (first, one), (second, other) in combinations(enumerate(model.rules), 2):
        if one.exception != other.exception or (model.supports(one) & model.supports(other)).any():
            continue
        both = _ids(base, base.fired[first] & base.fired[second])
        if both or circuit.possible(one.conditions + other.conditions).choices.shape[1]:
            pair = f"{rule_name(first)} ({one.stance}) and {rule_name(second)} ({other.stance})"
            where = (
                f"fire together in {_counted(both)}" if both else "can fire together, but do in no real case"
            )
            pair += ", of which the later exception wins," * one.exception
            yield Flaw("conflict", f"{pair} {where}", (first, second), both)


def _uncovered(base: RuleBase) -> Iterator[Flaw]:
    bare, right = ~base.fired.any(axis=0), base.answers == base.task.labels
    for outcome, mask in (("wrong", bare & ~right), ("right", bare & right)):
        # There are several answers where unknown values leave rules open.
        for answer in np.unique(base.answers[mask]).tolist():
            ids = _ids(base, mask & (base.answers == answer))
            message = (
                f"Where no rule fires the answer is {base.model.classes[answer]}, which is {outcome} for"
            )
            yield Flaw("uncovered", f"{message} {_counted(ids)}", (), ids)


def _contradicted(base: RuleBase) -> Iterator[Flaw]:
    for position, rule in enumerate(base.model.rules):
        if not rule.arguments:
            continue
        positive, covers = _positive(base, position), base.fired[position]
        reasons = all_hold([c for c in rule.conditions if c not in rule.added], base.cases)
        subject = f"The {'exception' if rule.exception else 'argument behind'} {rule_name(position)}"
        if reasons.any() and positive[reasons].mean() <= positive.mean() < 1:
            against = _ids(base, reasons & ~positive)
            shares = f"{positive[reasons].mean():.0%} of the cases with these reasons are {rule.conclusion}"
            message = (
                f"{subject}: {shares}, and {positive.mean():.0%} of all; it is wrong for {_counted(against)}"
            )
            yield Flaw("contradicted", message, (position,), against)
        elif against := _ids(base, covers & ~positive):
            message = f"{subject} is right for {(covers & positive).sum()} and wrong for {_counted(against)}"
            yield Flaw("contradicted", message, (position,), against)


def _possible_after_all(base: RuleBase) -> Iterator[Flaw]:
    for combination in base.impossible:
        if ids := _ids(base, combination.holds(base.cases)):
            yield Flaw(
                "contradicted", f"{combination} is called impossible, but holds for {_counted(ids)}", (), ids
            )


def _thin(base: RuleBase) -> Iterator[Flaw]:
    """A condition is justified by the counter-examples that it alone keeps out."""
    for position, rule in enumerate(base.model.learned.rules):
        positive, covers, name = _positive(base, position), base.fired[position], rule_name(position)
        if (covers & positive).sum() <= FEW_CASES:
            ids = _ids(base, covers & positive)
            yield Flaw("thin", f"All of {name} rests on {_counted(ids)}", (position,), ids)
            continue
        for condition in rule.conditions:
            rest = all_hold([other for other in rule.conditions if other != condition], base.cases)
            kept_out = rest & ~covers & ~positive
            if kept_out.sum() <= FEW_CASES:
                ids = _ids(base, kept_out)
                effect = f"only {_counted(ids)}" if ids else "no counter-example at all"
                yield Flaw("thin", f"In {name}, {condition} keeps out {effect}", (position,), ids)
