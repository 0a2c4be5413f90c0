"""A regularity, set against what the model already says."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from abml.rules.condition import TRUE, Condition
from abml.rules.rule import Rule, rule_name
from abml.search.exhaustive import Hits
from abml.study.snapshot import Snapshot

STANDINGS = {
    "missed": "The model underrates these",
    "unstated": "No rule states these, though the model's probabilities agree",
    "stated": "A rule of the model already says these",
}
_UNDERRATED = 2.0  # standard deviations
_SAME_CASES = 0.9  # of a regularity's cases, which a rule must cover to say the same


@dataclass(frozen=True)
class Regularity:
    rule: Rule  # with its counts; its quality is the plain share of covered cases that are right
    p_value: float  # of the weakest test against a sub-rule, before correction
    expected: float  # the model's mean probability of the conclusion, over the covered cases
    surprise: float  # how far the cases exceed that, in standard deviations
    stated_by: int | None  # the position of a rule in the model that says the same
    case: str  # one that it covers rightly, and that the model understands least
    variant: bool = False  # a stronger regularity differs from it in thresholds only

    @property
    def standing(self) -> str:
        """A key of STANDINGS."""
        if self.stated_by is not None:
            return "stated"
        return "missed" if self.surprise >= _UNDERRATED else "unstated"

    @property
    def p_text(self) -> str:
        return f"{self.p_value:.1g}" if self.p_value > 1e-99 else "<1e-99"

    @property
    def argument(self) -> dict[str, Any]:
        """The step that would argue it."""
        because = list(map(str, self.rule.conditions))
        return {"argue": self.case, "for": self.rule.conclusion, "because": because}

    def as_json(self) -> dict[str, Any]:
        rule = self.rule
        return {
            "conditions": list(map(str, rule.conditions)),
            "conclusion": rule.conclusion,
            "probability": rule.quality,
            "right": rule.right,
            "wrong": rule.wrong,
            "p_value": self.p_value,
            "standing": self.standing,
            "expected": self.expected,
            "stated_by": None if self.stated_by is None else rule_name(self.stated_by),
            "case": self.case,
            "variant": self.variant,
        }


def against_model(
    snapshot: Snapshot,
    rows: np.ndarray,
    conclusion: str,
    conditions: list[Condition],
    covers: np.ndarray,
    hits: Hits,
) -> Iterator[Regularity]:
    """`covers` says which of `rows` pass each of the `conditions`, from which the hits are made."""
    task, model, column = snapshot.task, snapshot.model, snapshot.task.outcomes.conclusions.index(conclusion)
    holders = task.outcomes.membership[:, column]
    belief = model.probabilities(snapshot.truth[:, rows])[:, holders].sum(axis=1)
    spoken = _spoken_for(snapshot, holders)
    reads = {position: set(model.rules[position].attributes) for position in spoken}
    # Cases in the order in which they are worth arguing, so that the first one covered is the one to offer.
    used = task.argued[rows] | np.isin(rows, list(snapshot.state.skipped))
    order = np.lexsort((belief, used, ~task.positive[column][rows]))
    summed = np.vstack([belief, belief * (1 - belief), *(cases[rows] for cases in spoken.values())])
    summed = summed.T[order].astype(np.float32)
    covers = np.vstack([covers[:, order], np.ones(len(rows), dtype=bool)])  # the last row is for the padding
    ids, step = task.cases.ids[rows[order]].tolist(), max(1, 2**22 // len(rows))
    for start in range(0, len(hits.rules), step):
        part = Hits(*(array[start : start + step] for array in hits))
        covered = covers[part.rules].all(axis=1)
        sums, firsts = covered.astype(np.float32) @ summed, covered.argmax(axis=1)
        by_hit = zip(*(array.tolist() for array in (*part, sums, firsts)), strict=True)
        for picked, right, count, log_p, (expected, variance, *shared), first in by_hit:
            own = tuple(conditions[position] for position in picked if position >= 0)
            rule = Rule(own, conclusion, right / count, right=right, wrong=count - right)
            surprise = round((right - expected) / math.sqrt(variance + 0.25), 2)
            alike = {p: reads[p] for p, n in zip(spoken, shared, strict=True) if n >= _SAME_CASES * count}
            stated_by = _stating(set(rule.attributes), alike, surprise)
            mean = round(expected / count, 4)
            yield Regularity(rule, math.exp(log_p), mean, surprise, stated_by, str(ids[first]))


def _spoken_for(snapshot: Snapshot, holders: np.ndarray) -> dict[int, np.ndarray]:
    """The cases in which each rule speaks for these classes: by firing or, if it is for all others, by not firing."""
    spoken = {}
    for position, rule in enumerate(snapshot.model.rules):
        supported = snapshot.model.supports(rule)
        if (supported == holders).all():
            spoken[position] = snapshot.truth[position] == TRUE
        elif (supported != holders).all() and not rule.exception:
            spoken[position] = snapshot.truth[position] != TRUE
    return spoken


def _stating(names: set[str], alike: dict[int, set[str]], surprise: float) -> int | None:
    """A rule on the same attributes says the same. So does one on some of them, unless the rest tell more."""
    same = [position for position, read in alike.items() if read == names]
    wider = [position for position, read in alike.items() if read < names and surprise < _UNDERRATED]
    return next(iter(same + wider), None)


def marking_variants(regularities: Iterable[Regularity]) -> Iterator[Regularity]:
    shapes = set()
    for regularity in sorted(regularities, key=lambda r: (r.p_value, -r.rule.right * r.rule.quality)):
        shape = frozenset(condition.shape for condition in regularity.rule.conditions)
        yield replace(regularity, variant=True) if shape in shapes else regularity
        shapes.add(shape)


def priority(regularity: Regularity) -> tuple[int, float, float]:
    """By standing; then what the model underrates most, or else the most significant."""
    underrated = regularity.surprise if regularity.standing == "missed" else 0
    return list(STANDINGS).index(regularity.standing), -underrated, regularity.p_value
