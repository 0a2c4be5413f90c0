"""Six further tables, and small cohorts drawn from larger tables."""

import pandas as pd
from sklearn.datasets import load_digits
from sklearn.model_selection import StratifiedShuffleSplit

from benchmarks.peers import FOREST, LOGISTIC, OURS, PEERS, THESIS
from benchmarks.scoring import HEADER, Problem, cells, mean_scores, read, score, twelve_tables
from benchmarks.support import SHARED, print_table
from benchmarks.tables import compare, pads

COHORT_SIZES = (50, 80, 110)


def further_tables() -> list[Problem]:
    kidney = read("as-found/kidney_disease.csv").drop(columns="id")
    kidney["classification"] = kidney["classification"].str.strip()
    for name in ("pcv", "wc", "rc"):
        kidney[name] = pd.to_numeric(kidney[name], errors="coerce")
    cervical = read("as-found/risk_factors_cervical_cancer.csv")
    return [
        Problem.of(kidney, "classification"),
        Problem.of(cervical, "Biopsy"),
        Problem.of(
            read("as-found/hcvdat0.csv").iloc[:, 1:].replace("NA", None).apply(_numbers_if_possible),
            "Category",
        ),
        Problem.of(pd.read_csv(SHARED / "as-found/Thyroid_Diff_semicolon.csv", sep=";"), "Recurred"),
        Problem.of(read("as-found/parkinsons.data").drop(columns="name"), "status"),
        Problem.of(load_digits(as_frame=True).frame.iloc[:600], "target"),
    ]


def _numbers_if_possible(column: pd.Series) -> pd.Series:
    numbers = pd.to_numeric(column, errors="coerce")
    return numbers if numbers.notna().any() else column


def small_cohorts() -> None:
    tables = twelve_tables()
    problems = [tables[name] for name in ("adult_sample", "crx", "heart_disease", "horse-colic", "wdbc")] + [
        pads()
    ]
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
    print_table(
        ["50 to 110 cases", *HEADER], ([name, *cells(s, results[OURS])] for name, s in results.items())
    )


def run() -> None:
    compare("Six other tables", further_tables())
    small_cohorts()
