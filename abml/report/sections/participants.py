"""What became of each row of the table, and what so many cases can tell."""

from math import ceil

import numpy as np
import pandas as pd

from abml.errors import counted
from abml.evaluate.scoring import ENOUGH_CASES
from abml.report.findings import Findings
from abml.views.blocks import BREAK, Flow, Paragraph, Text, strong
from abml.views.numbers import interval

_FOR_TEN_POINTS = 93  # cases from which Wilson's interval of any share is within ten points of its middle


def flow(findings: Findings) -> Flow:
    cohort, task, evaluation = findings.study.cohort, findings.study.state.task, findings.evaluation
    learning, sealed, target = len(task.cases), len(cohort.sealed_ids), cohort.header.target
    tables = "the two tables" if len(set(cohort.sources)) > 1 else "the table"
    left_out = f"{cohort.unlabelled:,} left out, with no {target}"
    relabelled = int((task.labels != cohort.task.labels).sum())
    split = [
        _box(
            f"{learning:,} to learn from{_people(cohort.groups)}",
            f"{task.argued.sum():,} argued, {relabelled:,} relabelled",
        )
    ]
    if sealed:
        split.append(
            _box(f"{sealed:,} sealed{_people(cohort.sealed.groups)}", "kept out of the expert's view")
        )
    scored = {
        "sealed": "the sealed cases, by rules learned from the others",
        "thesis": "the sealed cases, in cross-validation",
        "folds": "learning cases, in cross-validation",
    }
    return Flow(
        [
            [_box(f"{counted(learning + sealed + cohort.unlabelled, 'row')} in {tables}", left_out)],
            [_box(counted(learning + sealed, "case"), "none left out for unknown findings")],
            split,
            [_box(f"{len(evaluation.cases):,} scored", scored[evaluation.protocol])],
        ]
    )


def _box(head: str, detail: str) -> Text:
    return [strong(head), BREAK, detail]


def _people(groups: np.ndarray | None) -> str:
    return "" if groups is None else f", in {counted(len(pd.unique(groups)), 'group')}"


def sample_size(findings: Findings) -> Paragraph:
    model, task, scores = findings.model, findings.study.state.task, findings.evaluation.headline.scores
    sizes, attributes = (
        np.bincount(task.labels, minlength=len(model.classes)),
        len(findings.study.cohort.task.cases.attributes),
    )
    rarest = min((row for row in scores.by_class if row.cases), key=lambda row: row.cases)
    name, scored = model.class_words(rarest.name), len(scores.right)
    said = [
        "Every case with a class was used; abml makes no calculation of size beforehand.",
        f"The smallest class in learning, {model.class_words(model.classes[sizes.argmin()])}, has "
        f"{counted(int(sizes.min()), 'case')}, for {counted(attributes, 'candidate attribute')} and "
        f"{counted(len(model.rules), 'rule')}.",
        f"With {counted(scored, 'scored case')}, the 95% interval of accuracy is {interval(scores.accuracy, True)}.",
    ]
    if rarest.sensitivity:
        said.append(
            f"The rarest scored class, {name}, has {counted(rarest.cases, 'case')}, and the interval of its "
            f"sensitivity is {interval(rarest.sensitivity, True)}."
        )
    if rarest.cases < _FOR_TEN_POINTS:
        said.append(
            f"To be sure of an interval of ±10 points there would take {_FOR_TEN_POINTS} of them: at this mix of "
            f"classes, about {ceil(_FOR_TEN_POINTS * scored / rarest.cases / 10) * 10:,} scored patients."
        )
    if rarest.cases < ENOUGH_CASES:
        said.append(
            f"The usual advice for testing a model is at least {ENOUGH_CASES} cases with and {ENOUGH_CASES} without "
            "each class, so these figures are preliminary, and calibration most of all."
        )
    if findings.study.cohort.groups is not None:
        said.append(
            "Cases of one group tell less than as many separate patients; the intervals allow for that."
        )
    return Paragraph(" ".join(said))
