"""Rules that imitate any fitted classifier, so that it can be audited like a rule base."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from abml.audit import Audit, audit
from abml.audit.probes import Probe
from abml.data.attributes import cell_text, in_order
from abml.data.cases import Cases
from abml.data.columns import infer_cases
from abml.data.dates import note_dates
from abml.data.table import Table
from abml.errors import AbmlError
from abml.evaluate.folds import Folds
from abml.learn.settings import Settings
from abml.learn.task import Task
from abml.rules.combine import Outcomes
from abml.rules.model import Model
from abml.study.cohort import Cohort
from abml.study.file.header import Header
from abml.study.impossible import Combination
from abml.study.snapshot import Snapshot
from abml.study.state import State

_PARTS = 4  # one of them is held out


@dataclass(frozen=True, eq=False)
class Imitation:
    snapshot: Snapshot  # its cases are those learned from, with the classifier's answers for classes
    agreement: float  # the share of held-out cases on which the rules answer as the classifier does
    baseline: float  # the same for always giving the classifier's commonest answer
    held_out: pd.Index  # of X
    classifier: Any
    examples: pd.DataFrame  # the rows of X learned from, as given
    named: bool  # whether the classifier takes a DataFrame

    @property
    def model(self) -> Model:
        return self.snapshot.model

    def audit(self) -> Audit:
        """Its probes state every attribute, since a classifier may not accept gaps."""
        return audit(self.snapshot, other_findings=len(self.snapshot.task.cases.attributes))

    def answers(self, probes: Sequence[Probe]) -> list[str]:
        """What the classifier itself says to each probe."""
        if not probes:
            return []
        frame = self.frame(probes)
        return _answers(self.classifier, frame if self.named else frame.to_numpy())

    def frame(self, probes: Sequence[Probe]) -> pd.DataFrame:
        """The probes with the columns and types of X."""
        cases, columns = self.snapshot.task.cases, {}
        for name, given in Table.of(self.examples).frame.items():
            if name not in cases.attributes:  # no use to the rules, but the classifier expects it
                columns[name] = given.iloc[[0] * len(probes)].reset_index(drop=True)
                continue
            cells, rows = np.unique(cases.columns[name], return_index=True)
            as_given = dict(zip(map(cases.attributes[name].show, cells), given.iloc[rows], strict=True))
            texts = [probe.findings.get(name, "unknown") for probe in probes]
            made = float if cases.attributes[name].kind == "number" else str
            known = {"unknown": np.nan} | as_given
            values = [known[text] if text in known else made(text) for text in texts]
            columns[name] = pd.Series(values).astype(given.dtype)
        return pd.DataFrame(columns).set_axis(self.examples.columns, axis=1)

    def __repr__(self) -> str:
        figures = f"agreement={self.agreement:.3f}, baseline={self.baseline:.3f}"
        return f"Imitation(rules={len(self.model.rules)}, {figures}, held_out={len(self.held_out)})"


def imitate(
    classifier: Any, X: Any, impossible: Sequence[str | Sequence[str]] = (), **settings: Any
) -> Imitation:
    """Learn rules from a classifier's answers on three quarters of X, and compare the two on the rest.

    `classifier` has a `predict` method, or is a function from X to classes. `impossible` is as in a study,
    and `settings` are the estimator's.
    """
    chosen, named = Settings(**settings), isinstance(X, pd.DataFrame)
    given = X if named else pd.DataFrame(np.asarray(X)).add_prefix("x")
    if len(given) < 2 * _PARTS:
        raise AbmlError(f"X has {len(given)} rows, too few to hold some out", f"give at least {2 * _PARTS}")
    answers = _answers(classifier, X)
    classes = in_order(set(answers))
    if len(classes) < 2:
        fix = "give rows on which its answers differ"
        raise AbmlError(f"the classifier answers {classes[0]} to every row", fix)
    labels = pd.Index(classes).get_indexer(answers)
    test = Folds.deal(labels, None, _PARTS, 1, chosen.seed).tests[-1]
    table = Table.of(given if named else given.infer_objects())
    cases = infer_cases(table)
    note_dates(table.frame, cases)
    header = Header(data=Path(), target="answer", settings=chosen, impossible=_entries(impossible, cases))
    learning, sealed = np.flatnonzero(~test), np.flatnonzero(test)
    task = Task(cases.take(learning), labels[learning], Outcomes(classes))
    snapshot = Snapshot.of(State.start(Cohort(header, task, table.take(learning), table.take(sealed))))
    agreement = float(np.mean(snapshot.model.answers(snapshot.model.truth(cases))[test] == labels[test]))
    baseline = float(np.mean(labels[test] == np.bincount(task.labels).argmax()))
    return Imitation(snapshot, agreement, baseline, given.index[test], classifier, given[~test], named)


def _entries(impossible: Sequence[str | Sequence[str]], cases: Cases) -> tuple[tuple[str, ...], ...]:
    """As a study's header holds them. They are checked here, since a state passes over what it cannot read."""
    listed = [impossible] if isinstance(impossible, str) else impossible
    entries = tuple((entry,) if isinstance(entry, str) else tuple(entry) for entry in listed)
    for entry in entries:
        Combination.parse(entry, cases.attributes)
    return entries


def _answers(classifier: Any, X: Any) -> list[str]:
    answers = np.asarray(getattr(classifier, "predict", classifier)(X))
    if answers.size != len(X) or (answers.dtype.kind == "f" and (answers != answers.round()).any()):
        fix = "for probabilities, pass a function that turns them into classes"
        raise AbmlError("the classifier does not give one class for each row", fix)
    return [cell_text(answer) for answer in answers.ravel().tolist()]
