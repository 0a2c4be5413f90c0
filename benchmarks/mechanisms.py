"""What each constant of the default learner is worth: the figures with it halved, and with it doubled."""

import warnings
from collections.abc import Iterator
from dataclasses import fields, replace
from pathlib import Path
from unittest.mock import patch

import numpy as np
from joblib import Parallel, delayed

from abml.errors import AbmlWarning
from abml.learn.constants import Constants
from benchmarks import knowledge, tremor, welfare
from benchmarks.peers import ours
from benchmarks.planted import planted
from benchmarks.scoring import Problem, class_problems, counted, mean_scores, score
from benchmarks.sources import TWELVE, WELFARE, WITH_SIGNS, PublicTable, available
from benchmarks.support import print_table


def figures(
    constants: Constants, argued: list[tremor.Argued], data: Path, tables: list[PublicTable]
) -> dict[str, float]:
    """By the title of their column. One that needs an absent table is left out."""
    warnings.simplefilter("ignore", AbmlWarning)  # a worker does not inherit that
    found = {}
    with patch("abml.learn.learner.Constants", lambda: constants):
        if with_signs := [table for table in tables if table in WITH_SIGNS]:
            for name, expert in zip(("No arguments", "Signs", "Arbitrary"), knowledge.EXPERTS, strict=False):
                title = counted(f"{name}: AUC", len(with_signs), len(WITH_SIGNS))
                found[title] = knowledge.results(data, expert)[:, 0].mean()
        if problems := class_problems(data, (table for table in tables if table in TWELVE)):
            scores = mean_scores(score(ours, problem) for problem in problems)
            found[counted("Twelve tables: Brier", len(problems), len(TWELVE))] = scores.brier
            found["Their conditions"] = scores.conditions
        found["Planted rules: conditions"] = score(ours, Problem(*planted(1000))).conditions
        found["Rules in noise"] = np.mean([knowledge.rules_in_noise(seed) for seed in range(100)])
        found["Tremor: Brier"] = np.mean([tremor.brier(cohort) for cohort in argued])
        if WELFARE in tables:
            after = [welfare.accuracies(data, seed, stated=False)[3:] for seed in range(3)]
            found["Welfare: accuracy"] = np.mean(after)
    return found


def rows(data: Path) -> Iterator[list[str]]:
    """The header comes first, since its columns depend on the tables at hand."""
    tables = available(data, *WITH_SIGNS, *TWELVE, WELFARE)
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
    results = Parallel(-1, return_as="generator")(
        delayed(figures)(constants, argued, data, tables) for constants in [usual, *variants]
    )
    base = next(results)
    places = {title: 1 if "conditions" in title or "noise" in title else 3 for title in base}
    yield ["Halved / doubled", *base]
    yield ["As they are", *(f"{base[title]:.{places[title]}f}" for title in base)]
    for name in names:
        halved, doubled = next(results), next(results)
        yield [f"`{name}`", *(_pair(halved[t] - base[t], doubled[t] - base[t], places[t]) for t in base)]


def _pair(halved: float, doubled: float, places: int) -> str:
    """Empty where neither change shows."""
    texts = [f"{change:+.{places}f}" if round(change, places) else "0" for change in (halved, doubled)]
    return "" if texts == ["0", "0"] else " / ".join(texts)


def run(data: Path) -> None:
    lines = rows(data)
    print_table(next(lines), lines)
