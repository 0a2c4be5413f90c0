"""Six further tables, and small cohorts drawn from larger tables."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd
from sklearn.datasets import load_digits
from sklearn.model_selection import StratifiedShuffleSplit

from benchmarks import sources
from benchmarks.peers import FOREST, LOGISTIC, OURS, PEERS, THESIS, usable
from benchmarks.scoring import HEADER, Problem, cells, class_problems, counted, mean_scores, score
from benchmarks.support import print_table
from benchmarks.tables import compare, pads

COHORT_SIZES = (50, 80, 110)
SAMPLED = ("adult_sample", "crx", "heart_disease", "horse-colic", "wdbc")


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
    problems = list(further_tables(data))
    compare(counted("Six other tables", len(problems), 6), problems, usable(*PEERS))
    small_cohorts(data)
