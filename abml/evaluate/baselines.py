"""Other learners, all but one from scikit-learn. All preprocessing is fitted on the training cases alone."""

import warnings
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.calibration import CalibratedClassifierCV
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import CategoricalNB
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from threadpoolctl import threadpool_limits

from abml.data.cases import Cases
from abml.evaluate.dempster_shafer import dempster_shafer_probabilities
from abml.learn.task import Task

NO_FINDINGS = "Class shares alone"
DEMPSTER_SHAFER = "Fuzzy Dempster-Shafer"
MOST_CASES = {"SVM": 5_000, "Neural network": 10_000, "Random forest": 50_000}  # beyond this, a sample
_MOST_CATEGORIES = 32


def baseline_probabilities(task: Task, new: Cases, seed: int) -> dict[str, np.ndarray | None]:
    """Each learner's class probabilities for new cases; None where the task is too small to fit it."""
    found, classes = {}, len(task.outcomes.classes)
    # Their warnings are about tiny classes and empty columns. Threads only slow matrices this small.
    with (
        warnings.catch_warnings(action="ignore"),
        threadpool_limits(1),
        config_context(skip_parameter_validation=True),
    ):
        numbers, bins = _as_numbers(task.cases, new), _as_bins(task.cases, new)
        for name, learner in _learners(task, bins, seed).items():
            train, test = bins if name == "Naive Bayes" else numbers
            rows = np.random.RandomState(seed).permutation(len(train))[: MOST_CASES.get(name)]
            found[name] = _fitted(learner, train[rows], task.labels[rows], test, classes)
    found[DEMPSTER_SHAFER] = dempster_shafer_probabilities(task.cases, task.labels, new, classes)
    found[NO_FINDINGS] = found.pop(NO_FINDINGS)  # the floor comes last
    return found


def _learners(task: Task, bins: tuple[np.ndarray, np.ndarray], seed: int) -> dict[str, Any]:
    leaf = max(3, len(task.cases) // 200)
    return {
        "Naive Bayes": CategoricalNB(min_categories=np.vstack(bins).max(axis=0) + 1),
        "Decision tree": DecisionTreeClassifier(min_samples_leaf=leaf, random_state=seed),
        "SVM": CalibratedClassifierCV(SVC(), ensemble=False),
        "Random forest": RandomForestClassifier(200, random_state=seed),
        "Logistic regression": LogisticRegression(max_iter=1000),
        "Discriminant analysis": LinearDiscriminantAnalysis(solver="lsqr", shrinkage="auto"),
        "Neural network": MLPClassifier(
            (16,), alpha=1.0, solver="lbfgs" if len(task.cases) < 2000 else "adam", random_state=seed
        ),
        NO_FINDINGS: DummyClassifier(),
    }


def _fitted(
    learner: Any, train: np.ndarray, labels: np.ndarray, test: np.ndarray, classes: int
) -> np.ndarray | None:
    if isinstance(learner, CalibratedClassifierCV):
        # Calibration has folds of its own, and needs a case of every class on each side.
        sizes = np.bincount(labels)[labels]
        train, labels = train[sizes > 1], labels[sizes > 1]
        learner.set_params(cv=int(sizes[sizes > 1].min(initial=5)))
    probabilities = np.zeros((len(test), classes))
    try:
        learner.fit(train, labels)
        probabilities[:, learner.classes_] = learner.predict_proba(test)
    except ValueError:
        return None
    return probabilities if np.allclose(probabilities.sum(axis=1), 1) else None


def _as_numbers(train: Cases, new: Cases) -> tuple[np.ndarray, np.ndarray]:
    """Numbers and ordinals standardised, a gap as the median; a column per category; a flag per gap."""
    ordered = [name for name, attribute in train.attributes.items() if attribute.kind != "category"]
    categories = [name for name in train.attributes if name not in ordered]
    parts = [[np.zeros((len(cases), 1)) for cases in (train, new)]]  # so that there is always a column
    if ordered:
        known, asked = (_matrix(cases, ordered) for cases in (train, new))
        scale = make_pipeline(SimpleImputer(strategy="median", keep_empty_features=True), StandardScaler())
        gaps = np.isnan(known).any(axis=0)
        parts += [[scale.fit_transform(known), scale.transform(asked)]]
        parts += [[np.isnan(known[:, gaps]), np.isnan(asked[:, gaps])]]
    if categories:
        known, asked = (_matrix(cases, categories) for cases in (train, new))
        encoder = OneHotEncoder(
            handle_unknown="infrequent_if_exist", max_categories=_MOST_CATEGORIES, sparse_output=False
        )
        parts += [[encoder.fit_transform(known), encoder.transform(asked)]]
    return np.hstack([part[0] for part in parts]), np.hstack([part[1] for part in parts])


def _as_bins(train: Cases, new: Cases) -> tuple[np.ndarray, np.ndarray]:
    """For naive Bayes: numbers by quartile, and a gap as the value 0."""
    known, asked = (np.zeros((len(cases), len(train.attributes) + 1), dtype=int) for cases in (train, new))
    for position, (name, attribute) in enumerate(train.attributes.items()):
        edges = np.arange(len(attribute.values), dtype=float)
        if attribute.kind == "number":
            edges = np.unique(np.nanquantile(train.columns[name], [0.25, 0.5, 0.75]))
        for bins, column in ((known, train.columns[name]), (asked, new.columns[name])):
            bins[:, position] = np.where(np.isnan(column), 0, np.searchsorted(edges, column) + 1)
    return known, asked


def _matrix(cases: Cases, names: list[str]) -> np.ndarray:
    return np.column_stack([cases.columns[name] for name in names]).astype(float)
