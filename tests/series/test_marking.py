import numpy as np
import pytest

from abml.errors import AbmlError
from abml.series.evidence import MARKABLE, mark_spiral
from abml.series.marking import mark
from abml.series.recordings import resample
from abml.series.spiral import fit_spiral
from benchmarks.spirals import TABLE_5_16, best_ratios

APPENDIX_B = [0, 2, 2, 1.5, 0.5, 0, -1, -1.5, -0.5, 1.5, 2, 0]


def rmse(series):
    return np.sqrt(np.mean(series**2))


@pytest.mark.parametrize("attribute", ["rmse", rmse])
def test_appendix_b(attribute):
    marking = mark(APPENDIX_B, 0, attribute, omega=0.5, share=0.5, greedy=True)
    assert marking.order == (1, 2, 10, 3, 9, 7, 6)
    assert round(marking.ratio, 6) == 0.179938
    assert marking.stretches == mark(APPENDIX_B, share=0.5).stretches == [(1, 4), (6, 8), (9, 11)]


@pytest.mark.parametrize(("omega", "share"), [row[:2] for row in TABLE_5_16])
def test_the_default_is_near_the_optimum(omega, share):
    series = np.random.RandomState(1).uniform(-1.5, 1.5, (40, 20))
    found = [mark(row, omega=omega, share=share).ratio for row in series]
    reached = found / best_ratios(series, omega, int(20 * share) + 1)
    assert reached.mean() >= 0.99
    assert reached.max() <= 1 + 1e-9


def test_a_neutral_series_and_a_mean():
    trend = np.arange(100.0)
    assert mark(trend, trend).stretches == []
    assert mark(trend + 3 * ((trend >= 40) & (trend < 50)), trend, "mean").stretches == [(40, 50)]


@pytest.mark.parametrize(
    "wrong",
    [{"series": []}, {"series": [1, np.nan]}, {"neutral": [0, 0]}, {"omega": 2}, {"attribute": "median"}],
)
def test_mistakes_are_named(wrong):
    with pytest.raises(AbmlError):
        mark(**{"series": [1, 2, 3]} | wrong)


@pytest.mark.parametrize("measure", sorted(MARKABLE - {"xsymm", "ysymm"}))
def test_marks_lie_on_a_burst_of_tremor(draw, measure):
    points = draw(lambda t, angle: 8 * np.sin(2 * np.pi * 6 * t) * np.exp(-(((t - 9) / 0.8) ** 2)))
    points[:, 0] += 4 * np.sin(2 * np.pi * 6 * points[:, 2]) * np.exp(-(((points[:, 2] - 9) / 0.8) ** 2))
    points[:, 1] += 4 * np.cos(2 * np.pi * 6 * points[:, 2]) * np.exp(-(((points[:, 2] - 9) / 0.8) ** 2))
    spiral = fit_spiral(resample(points))
    marked = mark_spiral(spiral, measure, 0.5, np.zeros(len(spiral.kept), dtype=bool))
    assert 0 < marked.mean() <= 0.25
    assert np.mean(np.abs(spiral.time[marked] - 9) < 2) > (0.6 if measure == "rmse175" else 0.95)


def test_an_asymmetry_is_marked_on_the_longer_side(draw):
    spiral = fit_spiral(resample(draw()))
    marked = mark_spiral(spiral, "ysymm", 0.5, np.zeros(len(spiral.kept), dtype=bool))
    assert spiral.position[marked].imag.max() < -150
