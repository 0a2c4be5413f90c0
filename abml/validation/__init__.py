"""A saved model, unchanged, on other patients."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from abml.data.cases import Cases
from abml.data.table import Table
from abml.display import Displayed
from abml.errors import AbmlError, quietly
from abml.evaluate.curves import Answered, answered_rows
from abml.evaluate.intervals import group_codes
from abml.evaluate.metrics import Scores, Tally, Truth
from abml.evaluate.scoring import cautions, costs_of, plain, scores_as_json, scores_of
from abml.evaluate.subgroups import Subgroup, split_cases
from abml.progress import doing
from abml.rules.condition import TRUE
from abml.rules.model import Model, Reading
from abml.rules.predictions import check_confidence
from abml.rules.rule import rule_name
from abml.rules.sharing import shareable
from abml.validation.mapping import ColumnMap, MapLike, mapped, read_map, with_columns
from abml.validation.patients import classes_and_labels, people
from abml.validation.recalibration import recalibrated
from abml.validation.shifts import Shift, shifts
from abml.validation.starting_map import mismatches, starting_map


class Mismatch(AbmlError):
    """The table's names are not the model's."""

    starting_map = ""


@dataclass(frozen=True, eq=False)
class Validation(Displayed):
    model: Model
    reading: Reading  # of the scored cases
    scores: Scores
    columns: ColumnMap
    unlabelled: int  # rows left out for want of a class
    doubted: dict[str, int]  # by attribute, the cells that were filled in and yet count as unknown
    group: str | None
    min_confidence: float
    patients: bool  # whether rare values may be shown
    subgroups: Sequence[Subgroup]

    @property
    def cases(self) -> Cases:
        return self.reading.cases

    @cached_property
    def shown(self) -> Model:
        """The model in the words that may be passed on."""
        with quietly():  # the whole model is scored, so no case is undecided for what is left out here
            return self.model if self.patients else shareable(self.model)

    @cached_property
    def grounded(self) -> np.ndarray:
        """The cases that `predict` would answer."""
        return self.reading.why == ""

    @property
    def people(self) -> int:
        return int(self.scores.truth.groups.max()) + 1

    @property
    def answered(self) -> list[Answered]:
        return answered_rows(self.scores, self.min_confidence, self.grounded)

    @property
    def notes(self) -> list[str]:
        return cautions(self.scores, self.model)

    @cached_property
    def records(self) -> list[Tally]:
        """Each rule's."""
        model, truth = self.model, self.scores.truth
        return [
            Tally.of(row == TRUE, model.borne_out(rule, truth.labels), truth.groups)
            for rule, row in zip(model.rules, self.reading.truth, strict=True)
        ]

    @cached_property
    def shifts(self) -> list[Shift] | None:
        """None where the model has no summary of its learning cases."""
        learning = self.model.learned_from
        return shifts(learning, self.cases, self.scores.truth.groups) if learning else None

    @doing("Recalibrating")
    def recalibrated(self) -> Model:
        """A copy fitted to the cases that it answers and whose class it knows."""
        labels = self.scores.truth.labels
        kept = self.grounded & (labels < len(self.model.classes))
        return recalibrated(self.model, self.reading.truth[:, kept], labels[kept])

    def as_json(self) -> dict[str, Any]:
        rules = [
            {"name": rule_name(at), "rule": str(rule), "learning": {"right": rule.right, "wrong": rule.wrong}}
            | plain(record)
            for at, (rule, record) in enumerate(zip(self.shown.rules, self.records, strict=True))
        ]
        learning = self.model.learned_from
        cohorts = learning and {
            "learning_classes": learning.classes,
            "attributes": [
                plain(shift) | {"learning": asdict(shift.learning), "here": asdict(shift.here)}
                for shift in self.shifts or ()
            ],
        }
        return {
            "cases": len(self.cases),
            "people": self.people,
            "group": self.group,
            "unlabelled": self.unlabelled,
            "undecided": int((~self.grounded).sum()),
            "doubted": self.doubted,
            "classes": list(self.scores.truth.classes),
            "notes": [*self.shown.remarks, *self.notes],
            "headline": scores_as_json(self.scores),
            "min_confidence": self.min_confidence,
            "answered": plain(self.answered),
            "subgroups": [subgroup.as_json() for subgroup in self.subgroups],
            "rules": rules,
            "cohorts": cohorts,
        }


@doing("Validating")
def validate(
    model: Model,
    table: Table | pd.DataFrame,
    mapping: MapLike | None = None,
    *,
    id_column: str | None = None,
    group: str | None = None,
    min_confidence: float = 0.0,
    by: Sequence[str] = (),
    patients: bool = False,
) -> Validation:
    """Score the model on a table that has its target. `mapping` is a map's file, or a dictionary of that shape."""
    check_confidence(min_confidence, model.classes)
    given = table if isinstance(table, Table) else Table.of(table)
    columns = with_columns(read_map(mapping, model), given)
    table = mapped(given, columns)
    if causes := mismatches(model, table, columns):
        error = Mismatch("; ".join(causes), "map the table's names to the model's", table.source)
        error.starting_map = starting_map(model, given, columns, whole=False)
        raise error
    group, groups = people(model, table, id_column, group)
    classes, labels = classes_and_labels(model, table, groups, patients)
    rows = np.flatnonzero(labels >= 0)
    table = table.take(rows)
    new = model.new_cases(table)
    try:
        new.check_scales()
    except AbmlError as error:
        error.fix += "; a map's `times` and `plus` do that"
        raise
    reading = model.reading_of(new)
    truth = Truth(classes, labels[rows], group_codes(groups[rows], len(rows)), costs_of(model, len(classes)))
    scores = scores_of(truth, model, model.probabilities(reading.truth)[None])
    doubted = {name: int(doubt.rows.sum()) for name, doubt in new.doubts.items()}
    parts = [part.scored(scores) for part in split_cases(reading.cases, table, by, truth.groups)]
    return Validation(
        model,
        reading,
        scores,
        columns,
        len(labels) - len(rows),
        doubted,
        group,
        min_confidence,
        patients,
        parts,
    )


@doing("Matching the names")
def suggest_map(model: Model, table: Table | pd.DataFrame, mapping: MapLike | None = None) -> str:
    """A starting map as YAML, which keeps what `mapping` says."""
    table = table if isinstance(table, Table) else Table.of(table)
    return starting_map(model, table, with_columns(read_map(mapping, model), table))
