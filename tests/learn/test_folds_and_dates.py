"""Arguments in scikit-learn's folds, and dates among the columns."""

import datetime

import numpy as np
import pandas as pd
import polars as pl
import pytest
import sklearn
from sklearn.model_selection import GridSearchCV, KFold, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from abml import ABCN2Classifier, AbmlError, AbmlWarning, arguments_by_row, imitate

X = pd.DataFrame({"x0": np.arange(30.0), "x1": np.arange(30) % 3}, index=[f"p{n}" for n in range(30)])
Y = pd.Series(np.arange(30) % 2, index=X.index)
FOLDS = KFold(3, shuffle=True, random_state=0)
TABLES = {"pandas": X, "array": X.to_numpy(), "polars": pl.from_pandas(X)}


def argument(case):
    """True of row 7 alone, so that it fails on any other."""
    return {"argue": case, "because": ["x0 = 7"], "exactly": True}


def argued(fitted):
    return [statement.case for statement in fitted.model_.statements]


def in_folds(estimator, table, labels, **params):
    found = cross_validate(
        estimator, table, labels, cv=FOLDS, params=params, return_estimator=True, error_score="raise"
    )
    return found["estimator"]


def expected(case):
    return [[case] * (7 in train) for train, _ in FOLDS.split(X)]


@pytest.mark.parametrize("kind", TABLES)
def test_arguments_by_row_stay_with_their_cases(kind):
    by_row = arguments_by_row([argument(7)], range(30))
    fitted = in_folds(ABCN2Classifier(), TABLES[kind], Y.to_numpy(), arguments=by_row)
    assert list(map(argued, fitted)) == expected("7")


def test_they_stay_in_a_routed_search_inside_folds():
    with sklearn.config_context(enable_metadata_routing=True):
        search = GridSearchCV(
            ABCN2Classifier().set_fit_request(arguments=True), {}, cv=2, error_score="raise"
        )
        fitted = in_folds(
            search, X.to_numpy(), Y.to_numpy(), arguments=arguments_by_row(argument("p7"), X.index)
        )
    assert [argued(one.best_estimator_) for one in fitted] == expected("p7")


def test_an_index_finds_the_case_even_past_a_transformer():
    pipeline = make_pipeline(FunctionTransformer(np.asarray), ABCN2Classifier())
    with pytest.warns(AbmlWarning, match="`p7` is not in X"):
        plain = in_folds(ABCN2Classifier(), X, Y.to_numpy(), arguments=[argument("p7")])
        piped = in_folds(pipeline, X, Y, abcn2classifier__arguments=[argument("p7")])
    assert list(map(argued, plain)) == [argued(one[-1]) for one in piped] == expected("p7")


@pytest.mark.parametrize("kind", ["array", "polars"])
def test_a_row_number_serves_a_plain_fit_and_is_refused_in_a_fold(kind):
    assert argued(ABCN2Classifier().fit(TABLES[kind], Y.to_numpy(), arguments=[argument(7)])) == ["7"]
    with pytest.raises(AbmlError, match="arguments_by_row"):
        in_folds(ABCN2Classifier(), TABLES[kind], Y.to_numpy(), arguments=[argument(7)])


def test_what_could_lose_or_move_an_argument_is_refused():
    everyone = [{"argue": case, "because": "x0 >= 0"} for case in X.index[::-1]]
    for arguments, words in ((everyone, "as many arguments as rows"), (iter(everyone), "iterator")):
        with pytest.raises(AbmlError, match=words):
            in_folds(ABCN2Classifier(), X, Y, arguments=arguments)
    for table, labels, arguments, words in (
        (X, Y, [argument("p77")], "0 cases called `p77`"),
        (X[::-1], Y[::-1], arguments_by_row(argument("p7"), X.index), "that row is p22"),
        (X.to_numpy(), Y.set_axis(range(1, 31)), [argument(7)], "a row's number or an id"),
    ):
        with pytest.raises(AbmlError, match=words):
            ABCN2Classifier().fit(table, labels, arguments=arguments)


DAYS = pd.Series(pd.date_range("2020-01-01", periods=30), index=X.index)


@pytest.mark.parametrize(
    "seen",
    [
        DAYS,
        DAYS.dt.tz_localize("UTC"),
        DAYS.dt.date.mask(Y == 1),
        DAYS.dt.time,
        DAYS.dt.to_period("M"),
        DAYS.astype("category"),
        DAYS.astype("date32[pyarrow]"),
        DAYS - DAYS.min(),
    ],
)
def test_a_date_column_is_refused_by_name(seen):
    with pytest.raises(AbmlError, match="dates.*`seen`"):
        ABCN2Classifier().fit(X.assign(seen=seen), Y)


@pytest.mark.parametrize("cell", [datetime.date(2020, 1, 1), datetime.timedelta(1), datetime.time(8)])
def test_so_it_is_in_polars_and_in_lists(cell):
    for table in (pl.DataFrame({"x0": range(30), "x1": [cell] * 30}), [[n, cell] for n in range(30)]):
        with pytest.raises(AbmlError, match="dates.*`x1`"):
            ABCN2Classifier().fit(table, Y)


def test_dates_that_cannot_be_refused_get_a_note():
    with pytest.warns(AbmlWarning, match="`seen` is kept out"):
        ABCN2Classifier().fit(X.assign(seen=DAYS.dt.strftime("%d/%m/%Y")), Y)
    with pytest.warns(AbmlWarning, match="dates in `seen`"):
        imitate(lambda table: table["x0"] > 14, X.assign(seen=DAYS - DAYS.min()))
