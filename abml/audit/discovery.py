"""Which rules are tried on a study's cases, at what level, and in what order they are shown."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from abml.audit.comparisons import comparisons
from abml.audit.regularities import Regularity, against_model, marking_variants, priority
from abml.data.attributes import find, match
from abml.data.cases import Cases
from abml.data.likeness import spread_over
from abml.errors import AbmlError, counted
from abml.learn.task import Task
from abml.progress import doing, tracked
from abml.rules.condition import Condition
from abml.search.encoding import Encoding
from abml.search.exhaustive import MOST_WORK, significant, work
from abml.study.history import History
from abml.study.snapshot import Snapshot

MAX_LENGTH = 6
_CASES_FOR_CUTS = 32_000


@dataclass(frozen=True)
class Discovery:
    regularities: list[Regularity]  # what the model does not say comes first
    conditions: list[Condition]  # from which rules were made
    tried: tuple[int, ...]  # rules of each length, before any filter
    levels: tuple[float, ...]  # the p-value allowed at each length
    alpha: float
    cases: int
    by_group: bool  # one case stood for each group

    @property
    def distinct(self) -> list[Regularity]:
        return [regularity for regularity in self.regularities if not regularity.variant]

    @property
    def summary(self) -> str:
        cases = f"{self.cases:,} cases, one of each group" if self.by_group else f"{self.cases:,} cases"
        length, distinct = counted(len(self.tried), "condition"), len(self.distinct)
        apart = f" ({distinct:,} apart from thresholds)" if distinct < len(self.regularities) else ""
        return (
            f"Of {sum(self.tried):,} rules of up to {length} on {cases}, {len(self.regularities):,} are listed as "
            f"significant by Fisher's exact test{apart}. "
            f"On pure noise, the chance of finding any is at most {self.alpha * 100:g}%."
        )

    def as_json(self) -> dict[str, Any]:
        plain = {name: getattr(self, name) for name in ("cases", "by_group", "alpha", "tried", "levels")}
        return plain | {"regularities": [regularity.as_json() for regularity in self.regularities]}


@doing("Seeking regularities")
def discover(
    source: History | Snapshot,
    length: int = 3,
    *,
    conclusion: str | None = None,
    attributes: Sequence[str] = (),
    involving: Sequence[str] = (),
    min_probability: float = 0.0,
    alpha: float = 0.05,
    cuts: int = 9,
    most_work: float = MOST_WORK,
) -> Discovery:
    """Rules may use only `attributes`, and must use all of `involving`.

    Filters hide rules and never loosen the correction, since they may be chosen after a first look.
    """
    _check(length, min_probability, alpha, cuts)
    snapshot = source.at() if isinstance(source, History) else source
    task, cohort = snapshot.task, snapshot.state.cohort
    rows = cohort.independent_rows
    names = [name for name in task.cases.attributes if (name, None) not in task.forbidden]
    needed = _names(involving, task)
    only = _names(attributes, task) | needed if attributes else set(names)
    conditions = _candidates(task.cases.take(rows), names, cuts, cohort.header.settings.not_equal)
    allowed = {
        name: [c for c in conditions if task.barred(name).isdisjoint(c.attributes)]
        for name in task.outcomes.conclusions
    }
    tried = tuple(sum(math.comb(len(own), k) for own in allowed.values()) for k in range(1, length + 1))
    # Each length gets an equal part of alpha, so that the many long rules do not drown the few short ones.
    levels = tuple(alpha / length / max(count, 1) for count in tried)
    wanted = [task.outcomes.find_conclusion(str(conclusion))] if conclusion is not None else list(allowed)
    searched = {name: [c for c in allowed[name] if only.issuperset(c.attributes)] for name in wanted}
    _check_work([len(own) for own in searched.values()], length, len(rows), most_work)
    found: list[Regularity] = []
    for name, own in tracked(searched.items(), "Conclusions"):
        covers = np.array([c.holds(task.cases)[rows] for c in own], dtype=bool).reshape(len(own), len(rows))
        positive = task.positive[task.outcomes.conclusions.index(name)][rows]
        hits = significant(covers, positive, levels, min_probability)
        found += marking_variants(against_model(snapshot, rows, name, own, covers, hits))
    found = sorted((r for r in found if needed.issubset(r.rule.attributes)), key=priority)
    return Discovery(found, conditions, tried, levels, alpha, len(rows), len(rows) < len(task.cases))


def _check(length: int, min_probability: float, alpha: float, cuts: int) -> None:
    if not 1 <= length <= MAX_LENGTH:
        raise AbmlError(f"a rule cannot have {length} conditions here", f"ask for 1 to {MAX_LENGTH}")
    if not 0 <= min_probability <= 1:
        raise AbmlError(f"the least probability cannot be {min_probability:g}", "give a share, such as 0.8")
    if not 1e-100 < alpha < 1:
        raise AbmlError(f"alpha cannot be {alpha:g}", "give a share between 0 and 1, such as 0.05")
    if not 1 <= cuts <= 1000:
        raise AbmlError(f"a number cannot be cut {cuts} times", "ask for 1 to 1000 cuts")


def _candidates(cases: Cases, names: Sequence[str], cuts: int, not_equal: bool) -> list[Condition]:
    """The conditions of the learner's own search, and comparisons. Labels play no part in choosing them."""
    if not names:
        return []
    cases = spread_over(cases, _CASES_FOR_CUTS)
    encoding = Encoding(cases, names, cuts)
    usable = np.flatnonzero(encoding.usable(not_equal))
    return [*map(encoding.condition, usable.tolist()), *comparisons(cases, names)]


def _check_work(conditions: Sequence[int], length: int, cases: int, most: float) -> None:
    fitting = [k for k in range(1, length + 1) if sum(work(count, k, cases) for count in conditions) <= most]
    if length not in fitting:
        cause = f"{max(conditions):,} conditions make too many rules of length {length} to try"
        fix = f"ask for a length of {max(fitting, default=1)}, or for fewer cuts or attributes"
        raise AbmlError(cause, fix)


def _names(typed: Sequence[str], task: Task) -> set[str]:
    """Each text is a name, or several with commas between."""
    known, texts = task.cases.attributes, [typed] if isinstance(typed, str) else typed
    parts = [part for text in texts for part in ([text] if match(text, known) else text.split(","))]
    names = {find(part.strip(" `"), known, "attribute") for part in parts if part.strip()}
    for name in sorted(names):
        if (name, None) in task.forbidden:
            fix = "retract the step that forbids or replaces it"
            raise AbmlError(f"the study keeps {name} out of learned rules", fix)
    return names
