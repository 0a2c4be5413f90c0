"""Which cases are scored, what each fold may learn from, and whether the result can be trusted."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from abml.data.attributes import find, match
from abml.data.cases import Cases
from abml.errors import AbmlError, listing
from abml.evaluate.folds import repeated_folds
from abml.learn.task import Task
from abml.study.state import State, standing
from abml.study.steps import Argue, Derive, Forbid, Note, Relabel, Retract, Skip
from abml.study.study import Study

PROTOCOLS = ("sealed", "thesis", "folds")
_FOLDS_AND_REPEATS = {"thesis": (10, 1), "folds": (5, 2)}
_IMPROBABLE = 4  # a row whose values have a chance below cases ** -4
_STRAY_COPIES = 0.01  # a share too small to move a figure
_SEAL_SOME = "name a table of new cases under `holdout`"


@dataclass(frozen=True, eq=False)
class Plan:
    """Its rows are the learning cases and then, unless the protocol is `folds`, the sealed ones."""

    protocol: str
    classes: tuple[str, ...]  # the model's, then any that only sealed cases have
    labels: np.ndarray  # as the table has them, whatever was relabelled
    groups: np.ndarray | None
    tests: tuple[np.ndarray, ...]  # a mask for each fold of each repeat
    folds: int = 1
    repeats: int = 1

    @property
    def scored(self) -> np.ndarray:
        return np.any(self.tests, axis=0)

    @property
    def dealt(self) -> np.ndarray:
        """Repeats by scored cases: the position in `tests` of the fold that scores each."""
        return np.nonzero(np.transpose(self.tests))[1].reshape(-1, self.repeats).T

    def task(self, state: State) -> Task:
        """The state's task, on the plan's rows."""
        task = state.task
        if self.protocol == "folds":
            return task
        own, sealed = task.cases, state.extend(state.cohort.sealed.cases)
        columns = {name: np.concatenate([own.columns[name], sealed.columns[name]]) for name in own.attributes}
        cases = Cases(own.attributes, columns, own.ids.append(sealed.ids))
        return replace(task, cases=cases, labels=np.concatenate([task.labels, self.labels[len(own) :]]))


def make_plan(
    study: Study, protocol: str | None, folds: int | None = None, repeats: int | None = None
) -> Plan:
    """By default the sealed cases or, where there are none, repeated folds."""
    cohort, place = study.cohort, str(study.path)
    has_sealed = len(cohort.sealed_ids) > 0
    protocol = find(protocol or ("sealed" if has_sealed else "folds"), PROTOCOLS, "protocol")
    if protocol != "folds" and not has_sealed:
        raise AbmlError("the study has no sealed cases", f"use the protocol `folds`, or {_SEAL_SOME}", place)
    classes, labels, groups = cohort.task.outcomes.classes, cohort.task.labels, cohort.groups
    kept = _ever_argued(study)
    if protocol != "folds":
        sealed = cohort.sealed
        classes += tuple(sorted(set(sealed.labels) - set(classes)))
        labels = np.concatenate([labels, [classes.index(label) for label in sealed.labels]])
        groups = None if groups is None or sealed.groups is None else np.concatenate([groups, sealed.groups])
        kept = np.arange(len(labels)) < len(kept)
    if protocol == "sealed":
        if folds or repeats:
            raise AbmlError("the protocol `sealed` has no folds or repeats", "choose `thesis` or `folds`")
        return Plan(protocol, classes, labels, groups, (~kept,))
    folds, repeats = folds or _FOLDS_AND_REPEATS[protocol][0], repeats or _FOLDS_AND_REPEATS[protocol][1]
    folds, seed = min(folds, len(labels)), study.header.settings.seed
    if protocol == "folds":
        tests = tuple(repeated_folds(labels, groups, kept, folds, repeats, seed))
    else:
        tests = _thesis_tests(labels, groups, kept, folds, repeats, seed)
    if not tests:
        raise AbmlError("no case can be scored: all are argued, or in one group", _SEAL_SOME, place)
    return Plan(protocol, classes, labels, groups, tests, folds, repeats)


def _thesis_tests(
    labels: np.ndarray, groups: np.ndarray | None, kept: np.ndarray, folds: int, repeats: int, seed: int
) -> tuple[np.ndarray, ...]:
    """Dealt over the sealed cases alone, so that these folds are even."""
    own = None if groups is None else groups[~kept]
    dealt = list(repeated_folds(labels[~kept], own, kept[~kept], folds, repeats, seed))
    return tuple(np.concatenate([~kept[kept], test]) for test in dealt) or (~kept,) * repeats


def _ever_argued(study: Study) -> np.ndarray:
    """A retracted argument counts too: its case may have shaped the steps that stand."""
    argued = np.zeros(len(study.cohort.task.cases), dtype=bool)
    argued[[study.cohort.row_of(step.case) for step in study.steps if isinstance(step, Argue)]] = True
    return argued


def stages(study: Study) -> dict[str, State]:
    """`before` the history, with its `derived` attributes only, and `after` it. Twins are left out."""
    steps = [study.steps[number - 1] for number in standing(study.steps)]
    before = derived = study.at(0).state
    for step in steps:
        derived = derived.after(step) if isinstance(step, Derive) else derived
    advised = study.state.exceptions or any(isinstance(step, Argue | Forbid | Relabel) for step in steps)
    found = {"before": before} if advised or derived.derivations else {}
    if advised and derived.derivations:
        found["derived"] = derived
    return found | {"after": study.state}


def optimism(study: Study, plan: Plan, stage: str) -> str:
    """Why a stage's figures may be too good; empty where they are honest."""
    if plan.protocol != "folds":
        steps = _steps_that_saw_sealed(study) if stage != "before" else []
        return f"the expert saw sealed cases as counter-examples (step {listing(steps)})" if steps else ""
    if any(isinstance(step, Argue) for step in study.steps):
        # This flatters even the learners that never read an argument.
        return "the expert saw the scored cases, and the argued ones, which tend to be the hardest, are not scored"
    if stage != "before" and not all(isinstance(step, Note | Skip | Retract) for step in study.steps):
        return "the history was made with the scored cases in view"
    return ""


def _steps_that_saw_sealed(study: Study) -> list[int]:
    """The loop shows no sealed case, so these were sealed too late."""
    ids, sealed = study.cohort.task.cases.ids, study.cohort.sealed_ids
    return [
        number
        for number, step in enumerate(study.steps, 1)
        if isinstance(step, Argue)
        and any(case not in ids and match(case, sealed) for case in step.counter_examples)
    ]


def copies_across_folds(plan: Plan, task: Task) -> str:
    """Why every figure may be too good, if scored cases have exact copies on the training side."""
    frame = pd.DataFrame(dict(task.cases.columns))
    if frame.empty:
        return ""
    # Few attributes or common values make equal rows by chance, so only an improbable row counts.
    chances = [frame[name].map(frame[name].value_counts(normalize=True)).astype(float) for name in frame]
    improbable = sum(np.log(chance.fillna(1)) for chance in chances) < -_IMPROBABLE * np.log(len(frame))
    rows = pd.util.hash_pandas_object(frame, index=False)
    copies = (np.any([test & rows.isin(rows[~test]) for test in plan.tests], axis=0) & improbable).sum()
    if copies <= _STRAY_COPIES * plan.scored.sum():
        return ""
    return (
        f"{copies} scored cases equal a training case in every attribute; if they are the same patients, "
        "drop the copies or name the patients' column under `group`"
    )
