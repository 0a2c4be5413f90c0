"""The fitted model: rules, and all that is needed to apply them to a raw table."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from abml.data.attributes import Attribute, as_number
from abml.data.cases import Cases
from abml.data.formulas import Derivation, extended
from abml.data.new_cases import NewCases, read_new_cases
from abml.data.ranges import with_range
from abml.data.summary import CohortSummary
from abml.data.table import Table
from abml.display import Displayed
from abml.rules.argument import Argument
from abml.rules.combine import Combiner, Outcomes
from abml.rules.condition import TRUE, attributes_of, truth_of_each
from abml.rules.grounds import NOTHING_KNOWN, UNDECIDED, left_open, nothing_known
from abml.rules.privacy import Privacy
from abml.rules.rule import Rule
from abml.rules.statement import Statement

Costs = Mapping[str, Mapping[str, float]]  # true class -> answer -> cost; unstated mistakes cost 1


class Reading(NamedTuple):
    """New cases as a model sees them."""

    cases: Cases  # with derived attributes; a value that cannot be trusted is unknown
    truth: np.ndarray
    why: np.ndarray  # for each case, why there are no grounds for an answer; empty text where there are


@dataclass(frozen=True)
class Model(Displayed):
    rules: tuple[Rule, ...]  # any exceptions come last, oldest first
    combiner: Combiner
    attributes: Mapping[str, Attribute]  # those that the rules and their arguments need, derived ones too
    derivations: tuple[Derivation, ...] = ()
    target: str = "class"
    id_column: str | None = None
    costs: Costs = field(default_factory=dict)
    remarks: tuple[str, ...] = ()  # what a reader should know, such as why there are no rules
    privacy: Privacy = field(default=Privacy(), compare=False, repr=False)  # what a saved copy leaves out
    learned_from: CohortSummary | None = field(default=None, compare=False, repr=False)
    stated: tuple[Rule, ...] = field(default=(), repr=False)  # each argument's whole rule, with its record

    @property
    def outcomes(self) -> Outcomes:
        return self.combiner.outcomes

    @property
    def classes(self) -> tuple[str, ...]:
        return self.outcomes.classes

    @property
    def is_weighted(self) -> bool:
        return self.combiner.method == "pilar"

    @property
    def point_weight(self) -> float:
        """On a points card, every weight is this times a whole number. Any other model has 0."""
        return next((round(rule.weight / rule.points, 9) for rule in self.rules if rule.points), 0.0)

    @property
    def is_card(self) -> bool:
        return bool(self.point_weight)

    @cached_property
    def statements(self) -> tuple[Statement, ...]:
        """Each argument and stated rule, with what became of it."""
        carriers = defaultdict[Argument, list[Rule]](list)
        for rule in self.rules:
            for argument in dict.fromkeys(rule.arguments):
                carriers[argument].append(rule)
        return tuple(Statement.of(whole, carriers[whole.arguments[0]]) for whole in self.stated)

    @property
    def left_off(self) -> tuple[Rule, ...]:
        """The expert's rules that got no place on a points card."""
        return tuple(one.whole for one in self.statements if self.is_card and not one.rules)

    @cached_property
    def exceptions(self) -> tuple[Rule, ...]:
        return tuple(rule for rule in self.rules if rule.exception)

    @property
    def learned(self) -> "Model":
        """Without the exceptions. The other rules keep their positions."""
        return replace(self, rules=self.rules[: len(self.rules) - len(self.exceptions)])

    def class_words(self, name: str) -> str:
        """A class that is a number is named with the target, or it would run into the figures around it."""
        return name if as_number(name) is None else f"“{self.target} {name}”"

    def conclusion_words(self, name: str) -> str:
        members = self.outcomes.components.get(name)
        return f"{name} ({' or '.join(members)})" if members else self.class_words(name)

    def supports(self, rule: Rule) -> np.ndarray:
        """Whether the rule is right on each class."""
        if rule.exception:
            return np.array([name == rule.conclusion for name in self.classes])
        return self.outcomes.membership[:, self.outcomes.conclusions.index(rule.conclusion)] != rule.against

    def borne_out(self, rule: Rule, labels: np.ndarray) -> np.ndarray:
        """Whether it is right on each case. A label of -1, or past the classes, has none of the conclusions."""
        return np.append(self.supports(rule), rule.against)[np.minimum(labels, len(self.classes))]

    @property
    def inputs(self) -> tuple[Attribute, ...]:
        """The raw columns that prediction needs."""
        derived = {derivation.name for derivation in self.derivations}
        return tuple(a for name, a in self.attributes.items() if name in self.used and name not in derived)

    @property
    def default(self) -> tuple[str, np.ndarray]:
        """The answer and the class probabilities where all is known and no rule fires."""
        probabilities = self.probabilities(np.zeros((len(self.rules), 1), dtype=bool))
        return self.classes[self.decide(probabilities)[0]], probabilities[0]

    def predict(self, frame: pd.DataFrame) -> pd.Series:
        """Each case's class, or "undecided" where there are no grounds."""
        reading = self.read(frame)
        answers = np.where(reading.why == "", self.answers(reading.truth), -1)
        names = pd.Index([*self.classes, UNDECIDED])
        return pd.Series(names.take(answers), index=frame.index, name="prediction")

    def predict_proba(self, frame: pd.DataFrame) -> pd.DataFrame:
        probabilities = self.probabilities(self.read(frame).truth)
        return pd.DataFrame(probabilities, index=frame.index, columns=list(self.classes))

    def read(self, table: Table | pd.DataFrame) -> Reading:
        """A column on another scale is refused."""
        new = self.new_cases(table)
        new.check_scales()
        return self.reading_of(new)

    def reading_of(self, new: NewCases) -> Reading:
        trusted = new.trusted
        cases = self.extend(trusted)
        truth = self.truth(cases)
        why = np.full(len(cases), "", dtype=object)
        why[nothing_known(trusted, truth)] = NOTHING_KNOWN
        if new.doubts:
            rows = np.flatnonzero(np.any([doubt.rows for doubt in new.doubts.values()], axis=0))
            is_open = left_open(self.rules, cases.take(rows), self._doubted(new, rows))
            for row in rows[self.could_differ(truth[:, rows], is_open) | (why[rows] != "")].tolist():
                why[row] = "; ".join(new.causes(row).values())
        return Reading(cases, truth, why)

    def prepare(self, table: Table | pd.DataFrame) -> Cases:
        """Type the columns that the rules need, and derive the rest. No number is doubted."""
        return self.extend(self.new_cases(table).cases)

    def new_cases(self, table: Table | pd.DataFrame) -> NewCases:
        return read_new_cases(table if isinstance(table, Table) else Table.of(table), self.inputs, self.edges)

    @cached_property
    def edges(self) -> dict[str, list[float]]:
        """The thresholds that the rules compare each attribute with."""
        edges = defaultdict[str, list[float]](list)
        for condition in (condition for rule in self.rules for condition in rule.conditions):
            for name in condition.attributes:
                edges[name] += condition.thresholds_on(name)
        return dict(edges)

    def extend(self, cases: Cases) -> Cases:
        return extended(cases, (d for d in self.derivations if d.name in self.used))

    def fired(self, cases: Cases) -> np.ndarray:
        """Whether each rule (row) covers each case (column)."""
        return self.truth(cases) == TRUE

    def truth(self, cases: Cases) -> np.ndarray:
        """What each rule (row) is of each case (column): TRUE, FALSE or UNKNOWN."""
        return truth_of_each((rule.conditions for rule in self.rules), cases)

    def probabilities(self, truth: np.ndarray) -> np.ndarray:
        count = len(self.rules) - len(self.exceptions)
        weighed = self.combiner.probabilities(self.rules[:count], truth[:count])
        return overruled(weighed, self.classes, self.exceptions, truth[count:] == TRUE)

    def decide(self, probabilities: np.ndarray) -> np.ndarray:
        """Each case's answer as a position in `classes`: the likeliest, or the cheapest under costs."""
        if not self.costs:
            return probabilities.argmax(axis=1)
        cheapest = (probabilities @ self.cost_matrix()).argmin(axis=1)
        if not self.exceptions:
            return cheapest
        return np.where(probabilities.max(axis=1) == 1, probabilities.argmax(axis=1), cheapest)

    def answers(self, truth: np.ndarray) -> np.ndarray:
        return self.decide(self.probabilities(truth))

    def could_differ(self, truth: np.ndarray, is_open: np.ndarray) -> np.ndarray:
        """Whether each answer would be another if the open rules all turned out in one class's favour."""
        answers, differs = self.answers(truth), np.zeros(truth.shape[1], dtype=bool)
        favours = np.array([self.supports(rule) for rule in self.rules])
        for favoured in favours.T if is_open.any() else ():
            settled = np.where(is_open, favoured[:, None], truth)
            differs |= self.answers(settled) != answers
        return differs

    def cost_matrix(self) -> np.ndarray:
        """True classes by answers."""
        stated = [{true: 0.0, **self.costs.get(true, {})} for true in self.classes]
        return np.array([[row.get(answer, 1.0) for answer in self.classes] for row in stated])

    def with_summary(self, cases: Cases, labels: np.ndarray, groups: np.ndarray | None = None) -> "Model":
        """With what is needed to set another cohort beside these learning cases."""
        names = [attribute.name for attribute in self.inputs]
        return replace(self, learned_from=CohortSummary.of(cases, names, self.classes, labels, groups))

    def _doubted(self, new: NewCases, rows: np.ndarray) -> dict[str, np.ndarray]:
        """Among these rows, each attribute's cells that are doubted, or are derived from one that is."""
        doubted = {name: doubt.rows[rows] for name, doubt in new.doubts.items()}
        for derivation in self.derivations:
            if inputs := [doubted[name] for name in derivation.inputs if name in doubted]:
                doubted[derivation.name] = np.any(inputs, axis=0)
        return doubted

    @cached_property
    def used(self) -> set[str]:
        """The attributes that the rules read, and all that those are derived from."""
        return with_sources((name for rule in self.rules for name in rule.attributes), self.derivations)


def overruled(
    probabilities: np.ndarray, classes: Sequence[str], exceptions: Sequence[Rule], fired: Iterable[np.ndarray]
) -> np.ndarray:
    """Where exceptions fire, the latest of them gives its class all the probability."""
    for exception, fires in zip(exceptions, fired, strict=True):
        certain = [float(name == exception.conclusion) for name in classes]
        probabilities = np.where(fires[:, None], certain, probabilities)
    return probabilities


def with_sources(names: Iterable[str], derivations: Sequence[Derivation]) -> set[str]:
    """The attributes, and all that they are derived from."""
    needed = set(names)
    for derivation in reversed(derivations):
        if derivation.name in needed:
            needed.update(derivation.inputs)
    return needed


def needed_parts(
    rules: Sequence[Rule], cases: Cases, derivations: Sequence[Derivation] = ()
) -> tuple[dict[str, Attribute], tuple[Derivation, ...]]:
    """The attributes and derivations that a model of these rules has to carry, and no others."""
    needed = with_sources(attributes_of(reason for rule in rules for reason in rule.reasons), derivations)
    raw = needed - {derivation.name for derivation in derivations}
    attributes = {name: attribute for name, attribute in cases.attributes.items() if name in needed}
    attributes |= {name: with_range(attributes[name], cases.columns[name]) for name in raw}
    return attributes, tuple(derivation for derivation in derivations if derivation.name in needed)
