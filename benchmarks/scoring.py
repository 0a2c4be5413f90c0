"""Scoring any learner on the same folds."""

import warnings
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import joblib
import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold

from benchmarks.fitting import Outcome, Peer
from benchmarks.sources import PublicTable


class Problem(NamedTuple):
    table: pd.DataFrame
    labels: np.ndarray

    @classmethod
    def of(cls, frame: pd.DataFrame, target: str) -> "Problem":
        return cls(frame.drop(columns=target), pd.factorize(frame[target].astype(str), sort=True)[0])

    def folds(self, seed: int = 0) -> list[tuple[np.ndarray, np.ndarray]]:
        with warnings.catch_warnings(action="ignore"):  # some classes are smaller than the number of folds
            return list(StratifiedKFold(5, shuffle=True, random_state=seed).split(self.table, self.labels))


class Scores(NamedTuple):
    accuracy: float
    auc: float
    brier: float
    rules: float
    conditions: float
    seconds: float


def class_problems(data: Path, tables: Iterable[PublicTable]) -> list[Problem]:
    """Of tables whose target is `class`, as it is in the twelve."""
    return [Problem.of(table.read(data), "class") for table in tables]


def counted(title: str, found: int, wanted: int) -> str:
    """A mean over fewer tables must not pass for the whole one."""
    return title if found == wanted else f"{title} (only {found} of the {wanted} tables)"


def score(peer: Peer, problem: Problem, folds: Sequence[tuple[np.ndarray, np.ndarray]] = ()) -> Scores:
    """Predictions are pooled over the folds; AUC is the mean of each class against the rest."""
    (table, labels), folds = problem, folds or problem.folds()
    classes = int(labels.max()) + 1
    outcomes = [peer(table.iloc[train], labels[train], table.iloc[test], classes) for train, test in folds]
    shares = np.vstack([outcome.probabilities for outcome in outcomes])
    truth = np.eye(classes)[np.concatenate([labels[test] for _, test in folds])]
    return Scores(
        float(np.mean(shares.argmax(axis=1) == truth.argmax(axis=1))),
        float(roc_auc_score(truth, shares)),
        float(((shares - truth) ** 2).sum(axis=1).mean()),
        *(
            float(np.mean([getattr(o, name) for o in outcomes]))
            for name in ("rules", "conditions", "seconds")
        ),
    )


_SCORED: dict[tuple[Peer, str], Scores] = {}


def score_once(peer: Peer, problem: Problem) -> Scores:
    """A table may be in several comparisons, and some peers are too slow to fit again."""
    key = peer, joblib.hash((problem.table.to_csv(), problem.labels))
    if key not in _SCORED:
        _SCORED[key] = score(peer, problem)
    return _SCORED[key]


def mean_scores(scores: Iterable[Scores]) -> Scores:
    """Means over tables; geometric for time."""
    rows = np.array(list(scores))
    return Scores(*rows.mean(axis=0))._replace(seconds=float(np.exp(np.log(rows[:, -1]).mean())))


HEADER = ["Accuracy", "AUC", "Brier", "Rules", "Conditions", "Fit (ms)", "Fit time / ours"]


def cells(scores: Scores, ours: Scores) -> list[object]:
    sizes = ["" if np.isnan(size) else f"{size:.1f}" for size in (scores.rules, scores.conditions)]
    return [*scores[:3], *sizes, f"{scores.seconds * 1000:.1f}", f"{scores.seconds / ours.seconds:.1f}"]


BESIDE_SECO = ["Fit (s)", "mlrl-seco (s)", "Ratio", "Accuracy", "mlrl-seco's", "Conditions"]


def beside_seco(own: Outcome, seco: Outcome | None, truth: np.ndarray, places: int) -> list[object]:
    """The cells under `BESIDE_SECO`, with the ratio to so many `places`. Those of an absent peer are empty."""

    def accuracy(outcome: Outcome) -> float:
        return float((outcome.probabilities.argmax(axis=1) == truth).mean())

    if seco is None:
        return [own.seconds, "", "", accuracy(own), "", own.conditions]
    ratio = f"{seco.seconds / own.seconds:.{places}f}"
    return [own.seconds, seco.seconds, ratio, accuracy(own), accuracy(seco), own.conditions]
