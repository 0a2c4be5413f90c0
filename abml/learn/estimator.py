"""The learner as a scikit-learn classifier."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import (
    check_array,
    check_consistent_length,
    check_is_fitted,
    column_or_1d,
    validate_data,
)

from abml.data.attributes import cell_text
from abml.data.cases import Cases
from abml.data.columns import infer_cases
from abml.data.dates import refuse_dates
from abml.data.people import is_person_name, named_person_column
from abml.data.screening import is_id_name, kept_out
from abml.data.table import Table
from abml.errors import AbmlError, notify
from abml.learn.constants import MANY_VALUES
from abml.learn.expert.by_row import Rows, texts
from abml.learn.learner import learn
from abml.learn.settings import Settings
from abml.learn.task import Task
from abml.learn.weighting import case_weights, class_weights, learn_weighted
from abml.rules.combine import Outcomes
from abml.rules.model import Model


@dataclass(kw_only=True, repr=False, eq=False)
class ABCN2Classifier(ClassifierMixin, BaseEstimator):
    """Learns weighted IF-THEN rules from a table that may hold text, booleans and gaps.

    Parameters
    ----------
    method : "default", or "thesis" for ABCN2 as Groznik's thesis defines it.
    detail : the one setting that trades size for accuracy; above 1 gives more rules, below 1 fewer.
    points : make a points card of at most so many conditions. Each rule then has whole `.points`, from -5 to 5.
    max_conditions : the longest rule that the learner may make.
    min_cases : the fewest learning cases that a learned rule may cover.
    beam_width : rules kept at each step of the search.
    m : the m of the m-estimate of a rule's quality.
    evc : extreme value correction. Off, a rule pays less, or nothing, for having been searched for.
    not_equal : whether learned conditions may use `!=`.
    combine : "pilar" for weights, or "best-rule".
    components : conditions that can occur together, each with the classes that have it.
    seed : seeds the shuffles.
    class_weight : "balanced", or a weight for each class. It moves the odds that the rules start from.

    Attributes
    ----------
    rules_ : every rule in use.
    model_ : the fitted model, which `abml.save_model` writes.
    """

    method: str = Settings.method
    detail: float = Settings.detail
    points: int | None = Settings.points
    max_conditions: int = Settings.max_conditions
    min_cases: int = Settings.min_cases
    beam_width: int = Settings.beam_width
    m: float = Settings.m
    evc: bool = Settings.evc
    not_equal: bool = Settings.not_equal
    combine: str = Settings.combine
    components: Mapping[str, Sequence[Any]] | None = None
    seed: int = Settings.seed
    class_weight: Mapping[Any, float] | str | None = None

    _is_clone = False

    def fit(
        self,
        X: Any,
        y: Any,
        arguments: Iterable[Any] | None = None,
        sample_weight: Any = None,
        groups: Any = None,
    ) -> "ABCN2Classifier":
        """`arguments` are `argue`, `rule`, `trend` and `veto` steps as in a study file. X's index names the cases.

        Or they are one entry a row, as `abml.arguments_by_row` gives, which suits folds of any kind of table.
        In `sample_weight`, whole numbers count as so many copies of a row; any others are relative.
        `groups` says whose row each is, where people have several. By default, a column or an index that is named
        as a person's id does.
        """
        settings = Settings(**{field.name: getattr(self, field.name) for field in fields(Settings)})
        table = self._table(X, fitting=True)
        refuse_dates(table.frame)
        self.classes_, labels = _encode_labels(y, table)
        names = [cell_text(label) for label in self.classes_.tolist()]
        if len(set(names)) < len(names):
            raise AbmlError("some classes differ only in spaces or in type", "give each class one spelling")
        if not isinstance(self.components, Mapping | None):
            raise AbmlError("`components` is not a mapping", 'write {"name": [classes]}')
        components = {str(name): texts(members) for name, members in (self.components or {}).items()}
        people, person = _people(table, _index(X), groups)
        task = Task(_usable_cases(table, person), labels, Outcomes.checked(names, components), groups=people)
        rows = Rows(len(labels), _index(X), _index(y), self._is_clone)
        task = rows.with_arguments(task, arguments)
        model = self._learn(task, settings, sample_weight).with_summary(task.cases, labels, people)
        self.model_ = replace(model, target=str(getattr(y, "name", None) or "class"))
        self.rules_ = list(self.model_.rules)
        return self

    def _learn(self, task: Task, settings: Settings, sample_weight: Any) -> Model:
        if sample_weight is None and self.class_weight is None:
            return learn(task, settings)
        cases = case_weights(1 if sample_weight is None else sample_weight, len(task.labels))
        totals = np.bincount(task.labels, cases, len(self.classes_))
        classes = class_weights({} if self.class_weight is None else self.class_weight, self.classes_, totals)
        return learn_weighted(task, settings, cases, classes)

    def predict_proba(self, X: Any) -> np.ndarray:
        """A DataFrame's columns are matched by name, and only those that the rules use are needed."""
        check_is_fitted(self)
        model = self.model_
        new = model.new_cases(self._table(X, fitting=False))
        _, truth, why = model.reading_of(new)
        if len(rows := np.flatnonzero(why != "")):
            notify(
                f"the rules have no grounds for {len(rows)} of {len(why)} answers, which `model_.predict` leaves "
                f"undecided; in the first, row {rows[0] + 1}, {why[rows[0]]}"
            )
        # A class must be given, and a number that lies far out is still the best guide to it.
        return model.probabilities(model.truth(model.extend(new.cases)) if new.doubts else truth)

    def predict(self, X: Any) -> np.ndarray:
        probabilities = self.predict_proba(X)
        return self.classes_[self.model_.decide(probabilities)]

    def _table(self, X: Any, fitting: bool) -> Table:
        if not isinstance(X, pd.DataFrame) and hasattr(X, "to_pandas"):
            X = X.to_pandas()
        if not isinstance(X, pd.DataFrame):
            X = check_array(
                np.array(X, dtype=object) if _has_text(X) else X, dtype=None, ensure_all_finite=False
            )
            validate_data(self, X, reset=fitting, skip_check_array=True)
            if fitting:
                self._names = [f"x{position}" for position in range(X.shape[1])]
            return Table(pd.DataFrame(X, columns=self._names).infer_objects())
        table = Table.of(X)
        if fitting:
            if 0 in X.shape:
                raise AbmlError(
                    f"X has {X.shape[0]} rows and {X.shape[1]} columns, so there is nothing to learn from"
                )
            self._names = table.frame.columns.tolist()
            self.n_features_in_ = len(self._names)
            if table.frame is X:
                self.feature_names_in_ = np.array(self._names, dtype=object)
            elif hasattr(self, "feature_names_in_"):
                del self.feature_names_in_
        elif not hasattr(self, "feature_names_in_") and set(self._names).isdisjoint(table.frame.columns):
            return self._table(X.to_numpy(), fitting)  # fitted without names, so columns go by position
        return table

    def __sklearn_clone__(self) -> "ABCN2Classifier":
        """scikit-learn fits each fold on a clone, and gives no other sign that X is only part of a table."""
        clone = super().__sklearn_clone__()
        clone._is_clone = True
        return clone

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags


def _people(table: Table, index: pd.Index | None, groups: Any) -> tuple[np.ndarray | None, str | None]:
    """Whose row each is, if some have several; and the column that says so."""
    column = None
    if groups is None and (column := named_person_column(table, table.frame.columns)):
        notify(f"`{column}` names people with several rows, so each of them counts once and no rule uses it")
        groups = table.frame[column]
    elif groups is None and index is not None and is_person_name(str(index.name)) and index.has_duplicates:
        groups = index
    if groups is None:
        return None, None
    if np.shape(groups) != (len(table.frame),):
        raise AbmlError(
            f"`groups` has the shape {np.shape(groups)}, for {len(table.frame)} rows", "give one a row"
        )
    codes = pd.factorize(np.asarray(groups, dtype=object))[0]
    # A row whose person is unknown stands by itself.
    return np.where(codes < 0, len(codes) + np.arange(len(codes)), codes), column


def _usable_cases(table: Table, person: str | None) -> Cases:
    """Without ids, names and free text. The caller chose X, so numbers are taken for ids only under such a name."""
    cases = infer_cases(table, without=[person] if person else [])
    suspects = [
        name
        for name, attribute in cases.attributes.items()
        if is_id_name(name) or len(attribute.values) > min(MANY_VALUES, len(cases) - 1)
    ]
    reasons = kept_out(table, suspects, idle_too=False)
    for name, reason in reasons.items():
        notify(f"`{name}` is kept out of the rules ({reason})")
    return replace(
        cases,
        attributes={name: a for name, a in cases.attributes.items() if name not in reasons},
        columns={name: column for name, column in cases.columns.items() if name not in reasons},
    )


def _has_text(X: Any) -> bool:
    """numpy would turn the numbers and gaps of such a list into text too."""
    return isinstance(X, list) and np.asarray(X).dtype.kind == "U"


def _encode_labels(y: Any, table: Table) -> tuple[np.ndarray, np.ndarray]:
    if y is None:
        raise ValueError("ABCN2Classifier requires y to be passed, but the target y is None")
    is_column = isinstance(y, pd.Series) or (
        isinstance(y, np.ndarray) and y.ndim == 1 and y.dtype.kind != "c"
    )
    column = y if is_column else column_or_1d(y, warn=True)
    if len(column) != len(table.frame):
        check_consistent_length(table.frame, column)
    codes, uniques = pd.factorize(column)
    if (codes < 0).any():
        raise AbmlError("the class is NaN (unknown)", "leave out such rows", f"y, row {np.argmin(codes) + 1}")
    found = np.asarray(uniques)
    if found.dtype.kind not in "biu" and not all(isinstance(label, str) for label in found):
        found = pd.Series(found).infer_objects().to_numpy()
        check_classification_targets(found.repeat(2))  # twice, or it would take them for a regression target
    classes, positions = np.unique(found, return_inverse=True)
    return classes, positions[codes]


def _index(given: Any) -> pd.Index | None:
    return given.index if isinstance(given, pd.DataFrame | pd.Series) else None
