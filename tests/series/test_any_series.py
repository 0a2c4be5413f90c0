import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal, stats

from abml.errors import AbmlError, AbmlWarning
from abml.series.channels import series_features
from abml.series.fluctuations import extrema, extrema_attributes


def test_a_series_worked_by_hand():
    series = np.array([0, 4, 1, 1, 6, 2, 3.0])
    values = extrema_attributes(series)
    assert values["npeaks"] == 4 / 7
    assert (values["avgp"], values["stdevp"]) == pytest.approx((4, np.std([3, 5, 4])))
    assert values["trho"] == pytest.approx(stats.spearmanr(series, range(7)).statistic)


@given(st.lists(st.integers(-9, 9), min_size=2, max_size=40), st.sampled_from([0.5, 2.5, 6.5]))
def test_extrema_alternate_and_swing_beyond_the_tolerance(numbers, tolerance):
    series = np.array(numbers, dtype=float)
    steps = np.diff(series[extrema(series, tolerance)])
    assert (np.abs(steps) > tolerance).all()
    assert (steps[1:] * steps[:-1] < 0).all()
    assert extrema(series, 0.5).tolist() == extrema(series).tolist()


def test_incdev_follows_the_unevenness():
    series = np.random.RandomState(0).normal(size=2000) * np.linspace(1, 5, 2000)
    assert extrema_attributes(series)["incdev"] > 1 > -1 > extrema_attributes(series[::-1])["incdev"]


def test_each_phase_gives_back_its_own_coefficients():
    random = np.random.RandomState(0)
    truth = {"stance": [0.5, -0.3, 0.2], "swing": [-0.6, 0.1, 0.0]}
    parts = [
        pd.DataFrame(
            {
                "id": "a",
                "phase": phase,
                "knee": 50 + signal.lfilter([1], [1, *-np.array(truth[phase])], random.normal(size=2000)),
            }
        )
        for phase in [*truth] * 2
    ]
    table = pd.concat(parts).assign(time=range(8000)).sample(frac=1, random_state=0)
    row = series_features(table, phase="phase").frame.loc["a"]
    for phase, coefficients in truth.items():
        assert [row[f"knee_{phase}_ar{lag}"] for lag in (1, 2, 3)] == pytest.approx(coefficients, abs=0.06)


def test_a_short_series_is_named_and_the_others_go_on():
    table = pd.DataFrame({"id": ["a"] * 30 + ["b"], "stride time": [*np.sin(range(30)), 1.0]})
    with pytest.warns(AbmlWarning, match="too few points.*b"):
        frame = series_features(table).frame
    assert frame.notna().all(axis=1).tolist() == [True, False]


def test_an_unknown_id_column_is_asked_for():
    with pytest.raises(AbmlError, match="--id"):
        series_features(pd.DataFrame({"walker": [1, 1], "knee": [1, 2]}))
