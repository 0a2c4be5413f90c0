"""Scoring any learner on the same folds."""

import warnings
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold

from benchmarks.peers import Peer
from benchmarks.support import SHARED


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


def read(name: str) -> pd.DataFrame:
    return pd.read_csv(SHARED / name, keep_default_na=False, na_values=["", "?"])


def twelve_tables() -> dict[str, Problem]:
    paths = sorted((SHARED / "tables").glob("*.csv"))
    return {path.stem: Problem.of(read(f"tables/{path.name}"), "class") for path in paths}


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


def mean_scores(scores: Iterable[Scores]) -> Scores:
    """Means over tables; geometric for time."""
    rows = np.array(list(scores))
    return Scores(*rows.mean(axis=0))._replace(seconds=float(np.exp(np.log(rows[:, -1]).mean())))


HEADER = ["Accuracy", "AUC", "Brier", "Rules", "Conditions", "Fit (ms)", "Fit time / ours"]


def cells(scores: Scores, ours: Scores) -> list[object]:
    sizes = ["" if np.isnan(size) else f"{size:.1f}" for size in (scores.rules, scores.conditions)]
    return [*scores[:3], *sizes, f"{scores.seconds * 1000:.1f}", f"{scores.seconds / ours.seconds:.1f}"]
