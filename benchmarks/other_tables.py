"""Six further tables, all the tables of two classes together, and small cohorts drawn from larger tables."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pandas as pd
from sklearn.datasets import load_digits
from sklearn.model_selection import StratifiedShuffleSplit

from benchmarks import sources
from benchmarks.fitting import Peer
from benchmarks.peers import FOREST, LOGISTIC, OURS, PEERS, THESIS, TWO_CLASS_PEERS, ours, usable
from benchmarks.scoring import HEADER, Problem, cells, class_problems, counted, mean_scores, score, score_once
from benchmarks.support import print_table
from benchmarks.tables import compare, pads

COHORT_SIZES = (50, 80, 110)
SAMPLED = ("adult_sample", "crx", "heart_disease", "horse-colic", "wdbc")
TWO_CLASS_TABLES = 13  # nine of the twelve, and four of the six
AIMED_CONDITIONS = 15
DETAILS = (1, 0.2, 0.3, 0.5, 0.7, 1.5, 2, 3, 5)  # the default first, so that it wins a tie


def further_tables(data: Path) -> Iterator[Problem]:
    found = sources.available(data, *sources.FURTHER)
    if sources.KIDNEY in found:
        kidney = sources.KIDNEY.read(data).drop(columns="id")
        kidney["classification"] = kidney["classification"].str.strip()
        for name in ("pcv", "wc", "rc"):
            kidney[name] = pd.to_numeric(kidney[name], errors="coerce")
        yield Problem.of(kidney, "classification")
    if sources.CERVICAL_CANCER in found:
        yield Problem.of(sources.CERVICAL_CANCER.read(data), "Biopsy")
    if sources.HEPATITIS in found:
        hepatitis = sources.HEPATITIS.read(data).iloc[:, 1:].replace("NA", None)
        yield Problem.of(hepatitis.apply(_numbers_if_possible), "Category")
    if sources.THYROID in found:
        yield Problem.of(pd.read_csv(data / sources.THYROID.place, sep=";"), "Recurred")
    if sources.VOICES in found:
        yield Problem.of(sources.VOICES.read(data).drop(columns="name"), "status")
    yield Problem.of(load_digits(as_frame=True).frame.iloc[:600], "target")


def _numbers_if_possible(column: pd.Series) -> pd.Series:
    numbers = pd.to_numeric(column, errors="coerce")
    return numbers if numbers.notna().any() else column


def ours_at_aimed_size(problems: list[Problem]) -> dict[str, Peer]:
    """abml at the `detail` that comes nearest to the aim, by size alone. Nothing, if that is the default."""
    learners = {detail: partial(ours, detail=detail) for detail in DETAILS}

    def distance(detail: float) -> float:
        scores = mean_scores(score_once(learners[detail], problem) for problem in problems)
        return abs(scores.conditions - AIMED_CONDITIONS)

    nearest = min(DETAILS, key=distance)
    return {} if nearest == 1 else {f"{OURS}, detail {nearest:g}": learners[nearest]}


def two_classes(problems: list[Problem], peers: dict[str, Peer]) -> None:
    if problems := [problem for problem in problems if problem.labels.max() == 1]:
        title = counted("Two classes", len(problems), TWO_CLASS_TABLES)
        compare(title, problems, {OURS: ours} | ours_at_aimed_size(problems) | peers)


def small_cohorts(data: Path) -> None:
    tables = sources.available(data, *(table for table in sources.TWELVE if table.name in SAMPLED))
    problems = class_problems(data, tables)
    if sources.available(data, sources.PADS):
        problems.append(pads(data))
    if not problems:
        return
    title = counted("50 to 110 cases", len(problems), len(SAMPLED) + 1)
    results = {
        name: mean_scores(
            score(
                PEERS[name],
                problem,
                list(StratifiedShuffleSplit(5, train_size=size, random_state=1).split(*problem)),
            )
            for problem in problems
            for size in COHORT_SIZES
        )
        for name in (OURS, THESIS, LOGISTIC, FOREST)
    }
    print_table([title, *HEADER], ([name, *cells(s, results[OURS])] for name, s in results.items()))


def run(data: Path) -> None:
    problems, peers = list(further_tables(data)), usable(*PEERS)
    compare(counted("Six other tables", len(problems), 6), problems, peers)
    twelve = class_problems(data, sources.available(data, *sources.TWELVE))
    two_classes(twelve + problems, peers | usable(*TWO_CLASS_PEERS))
    small_cohorts(data)
