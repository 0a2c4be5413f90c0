"""The one small interface behind which every learner is fitted and timed."""

import time
import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from threadpoolctl import threadpool_limits


class Outcome(NamedTuple):
    probabilities: np.ndarray  # test cases by classes
    seconds: float  # to fit
    rules: float = np.nan
    conditions: float = np.nan


# Training table, its labels (0 to classes - 1), test table, number of classes.
Peer = Callable[[pd.DataFrame, np.ndarray, pd.DataFrame, int], Outcome]


def timed(work: Callable[[], Any]) -> tuple[Any, float]:
    """On one core. Quick work is run three times, so that no learner is timed on a cold start."""
    times: list[float] = []
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        while len(times) < 3 and sum(times) < 0.2:
            start = time.perf_counter()
            result = work()
            times.append(time.perf_counter() - start)
    return result, min(times)


def spread(probabilities: np.ndarray, present: np.ndarray, classes: int) -> np.ndarray:
    full = np.zeros((len(probabilities), classes))
    full[:, present] = probabilities
    return full


def numeric_input() -> Any:
    numbers = make_pipeline(SimpleImputer(strategy="median"), StandardScaler())
    return make_column_transformer(
        (numbers, make_column_selector(dtype_include="number")),
        remainder=OneHotEncoder(handle_unknown="ignore", sparse_output=False),
    )
