"""What each constant of the default learner is worth: the figures with it halved, and with it doubled."""

import warnings
from collections.abc import Iterator
from dataclasses import fields, replace
from unittest.mock import patch

import numpy as np
from joblib import Parallel, delayed

from abml.errors import AbmlWarning
from abml.learn.constants import Constants
from benchmarks import knowledge, tremor, welfare
from benchmarks.peers import ours
from benchmarks.planted import planted
from benchmarks.scoring import Problem, mean_scores, score, twelve_tables
from benchmarks.support import print_table

HEADER = [
    "No arguments: AUC",
    "Signs: AUC",
    "Arbitrary: AUC",
    "Twelve tables: Brier",
    "Their conditions",
    "Planted rules: conditions",
    "Rules in noise",
    "Tremor: Brier",
    "Welfare: accuracy",
]


def figures(constants: Constants, argued: list[tremor.Argued]) -> list[float]:
    warnings.simplefilter("ignore", AbmlWarning)  # a worker does not inherit that
    with patch("abml.learn.learner.Constants", lambda: constants):
        aucs = [knowledge.results(expert)[:, 0].mean() for expert in list(knowledge.EXPERTS)[:3]]
        tables = mean_scores(score(ours, problem) for problem in twelve_tables().values())
        found = score(ours, Problem(*planted(1000))).conditions
        noise = np.mean([knowledge.rules_in_noise(seed) for seed in range(100)])
        briers = [tremor.brier(cohort) for cohort in argued]
        heard = np.mean([welfare.accuracies(seed, stated=False)[3:] for seed in range(3)])
    return [*aucs, tables.brier, tables.conditions, found, float(noise), float(np.mean(briers)), float(heard)]


def rows() -> Iterator[list[object]]:
    usual, argued = Constants(), [tremor.argued(seed, tremor.COHORT_SIZES[1]) for seed in tremor.COHORTS[:10]]
    names = [field.name for field in fields(usual)]
    # A share cannot go beyond 1.
    most = {"most_covered": 1.0}
    variants = [
        replace(usual, **{name: type(value)(min(value * factor, most.get(name, np.inf)))})
        for name in names
        for value in [getattr(usual, name)]
        for factor in (0.5, 2)
    ]
    results = Parallel(-1, return_as="generator")(delayed(figures)(c, argued) for c in [usual, *variants])
    places = [1 if "conditions" in title or "noise" in title else 3 for title in HEADER]
    base = next(results)
    yield ["As they are", *(f"{figure:.{p}f}" for figure, p in zip(base, places, strict=True))]
    for name in names:
        changes = zip(*(np.subtract(next(results), base) for _ in range(2)), places, strict=True)
        yield [f"`{name}`", *(_pair(halved, doubled, p) for halved, doubled, p in changes)]


def _pair(halved: float, doubled: float, places: int) -> str:
    """Empty where neither change shows."""
    texts = [f"{change:+.{places}f}" if round(change, places) else "0" for change in (halved, doubled)]
    return "" if texts == ["0", "0"] else " / ".join(texts)


def run() -> None:
    print_table(["Halved / doubled", *HEADER], rows())
