"""Our learner and its peers, by name. They run at their defaults, but for the limits in `additive.py`.

A peer's fit time leaves out the conversion of the table that it needs; ours includes everything.
"""

import warnings
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from abml import ABCN2Classifier
from benchmarks.additive import ebm, fasterrisk, figs, rulefit
from benchmarks.fitting import Outcome, Peer, numeric_input, spread, timed
from benchmarks.planted import planted
from benchmarks.support import installed


def ours(
    train: pd.DataFrame, labels: np.ndarray, test: pd.DataFrame, classes: int, **settings: Any
) -> Outcome:
    _load_kernels()
    model, seconds = timed(lambda: ABCN2Classifier(**settings).fit(train, labels))
    probabilities = spread(model.predict_proba(test), model.classes_, classes)
    return Outcome(
        probabilities, seconds, len(model.rules_), sum(len(rule.conditions) for rule in model.rules_)
    )


@cache
def _load_kernels() -> None:
    """Like a peer's import, that is no part of a fit; `start` measures it."""
    ABCN2Classifier().fit(*planted(200))


def logistic_regression() -> Any:
    return make_pipeline(numeric_input(), LogisticRegression(max_iter=2000))


def _scikit(estimator: Callable[[], Any]) -> Peer:
    def peer(train: pd.DataFrame, labels: np.ndarray, test: pd.DataFrame, classes: int) -> Outcome:
        encoder = numeric_input()
        numbers = encoder.fit_transform(train)
        model, seconds = timed(lambda: estimator().fit(numbers, labels))
        return Outcome(spread(model.predict_proba(encoder.transform(test)), model.classes_, classes), seconds)

    return peer


def orange_cn2(train: pd.DataFrame, labels: np.ndarray, test: pd.DataFrame, classes: int) -> Outcome:
    from Orange.classification import CN2UnorderedLearner
    from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table

    both, variables, columns = pd.concat([train, test]), [], []
    for name, column in both.items():
        if pd.api.types.is_numeric_dtype(column):
            variables.append(ContinuousVariable(name))
            columns.append(column.to_numpy(float, na_value=np.nan))
        else:
            codes, values = pd.factorize(column, sort=True)
            variables.append(DiscreteVariable(name, [str(value) for value in values]))
            columns.append(np.where(codes < 0, np.nan, codes))
    domain = Domain(variables, DiscreteVariable("class", [str(label) for label in range(classes)]))
    cells = np.column_stack(columns)
    table = Table.from_numpy(domain, cells[: len(train)], labels.astype(float))
    model, seconds = timed(lambda: CN2UnorderedLearner()(table))
    rules = [rule for rule in model.rule_list if rule.selectors]
    new = Table.from_numpy(domain, cells[len(train) :], np.zeros(len(test)))
    return Outcome(model(new, model.Probs), seconds, len(rules), sum(len(rule.selectors) for rule in rules))


def ripper(train: pd.DataFrame, labels: np.ndarray, test: pd.DataFrame, classes: int) -> Outcome:
    """It knows two classes only, so more get a rule set each."""
    import wittgenstein

    fill = {name: c.median() if pd.api.types.is_numeric_dtype(c) else "?" for name, c in train.items()}
    train, test = train.fillna(fill).reset_index(drop=True), test.fillna(fill)
    targets = [int(np.bincount(labels).argmin())] if classes == 2 else np.unique(labels).tolist()
    models = [wittgenstein.RIPPER(random_state=0) for _ in targets]
    _, seconds = timed(
        lambda: [m.fit(train, labels == t, pos_class=True) for m, t in zip(models, targets, strict=True)]
    )
    shares = np.full((len(test), classes), 1e-9)
    with warnings.catch_warnings(action="ignore"):
        for model, target in zip(models, targets, strict=True):
            shares[:, target] += np.nan_to_num(model.predict_proba(test)[:, 1])
    if classes == 2:
        shares[:, 1 - targets[0]] = 1 - shares[:, targets[0]]
    rules = [rule for model in models for rule in model.ruleset_.rules]
    return Outcome(
        shares / shares.sum(axis=1, keepdims=True), seconds, len(rules), sum(len(r.conds) for r in rules)
    )


def seco(train: pd.DataFrame, labels: np.ndarray, test: pd.DataFrame, classes: int) -> Outcome:
    """One-hot input and no probabilities; more than two classes are given as one label each."""
    from mlrl.seco import SeCoClassifier

    encoder = numeric_input()
    numbers = np.asfortranarray(encoder.fit_transform(train), dtype=np.float32)
    wanted = np.eye(classes, dtype=np.uint8)[labels][:, int(classes == 2) :]
    model, seconds = timed(lambda: SeCoClassifier().fit(numbers, wanted))
    votes = np.asarray(model.predict(encoder.transform(test).astype(np.float32)), float).reshape(
        len(test), -1
    )
    votes = np.hstack([1 - votes, votes]) if classes == 2 else votes
    votes[votes.sum(axis=1) == 0, np.bincount(labels).argmax()] = 1
    return Outcome(votes / votes.sum(axis=1, keepdims=True), seconds, model.model_.get_num_used_rules())


OURS, THESIS, ORANGE, SECO = "abml", "abml, thesis", "Orange CN2", "mlrl-seco"
RIPPER, LOGISTIC, FOREST = "RIPPER", "Logistic regression", "Random forest"
EBM, FIGS, RULEFIT, FASTERRISK = "EBM", "FIGS", "RuleFit", "FasterRisk"
PEERS: dict[str, Peer] = {
    OURS: ours,
    THESIS: partial(ours, method="thesis"),
    ORANGE: orange_cn2,
    RIPPER: ripper,
    SECO: seco,
    LOGISTIC: _scikit(lambda: LogisticRegression(max_iter=2000)),
    FOREST: _scikit(lambda: RandomForestClassifier(300, random_state=0)),
    EBM: ebm,
    FIGS: figs,
}
TWO_CLASS_PEERS: dict[str, Peer] = {RULEFIT: rulefit, FASTERRISK: fasterrisk}
# The module and the package of each peer that abml itself does not bring.
_OPTIONAL = {
    ORANGE: ("Orange", "Orange3"),
    RIPPER: ("wittgenstein", "wittgenstein"),
    SECO: ("mlrl.seco", "mlrl-seco"),
    EBM: ("interpret.glassbox", "interpret-core"),
    FIGS: ("imodels", "imodels six"),
    RULEFIT: ("imodels", "imodels six"),
    FASTERRISK: ("fasterrisk.fasterrisk", "fasterrisk --no-deps"),
}


def usable(*names: str) -> dict[str, Peer]:
    """Those of the peers that are installed. The others are named, in one line each."""
    known = PEERS | TWO_CLASS_PEERS
    return {name: known[name] for name in names if name not in _OPTIONAL or installed(*_OPTIONAL[name])}
