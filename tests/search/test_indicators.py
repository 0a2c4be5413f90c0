from decimal import Decimal

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from abml.learn.constants import Constants
from abml.learn.logistic import Observations
from abml.learn.reference.design import BasisExpansion
from abml.search.encoding import Encoding
from abml.search.indicators import Indicators, fill_column
from abml.search.round_numbers import mark_round_cuts, roundest
from tests.made import cases_of, mixed_table


@pytest.mark.parametrize("rows", [12, 200])
@pytest.mark.parametrize("rounded", [False, True])
def test_sums_over_indicators_equal_those_over_their_columns(rows, rounded):
    cases, random = cases_of(mixed_table(rows, rows)[0]), np.random.default_rng(0)
    encoding = Encoding(cases, cases.attributes, 6, rounded=rounded)
    indicators = Indicators.of(encoding)
    usable, columns = np.flatnonzero(indicators.among(encoding.usable(False))), []
    for indicator in usable:
        condition = indicators.condition(indicator, holds=True)
        known, holds = ~np.isnan(cases.columns[condition.attribute]), condition.holds(cases)
        columns.append(np.where(known, holds - holds[known].mean(), 0))
    columns, values, filled = np.array(columns), random.normal(size=rows), np.empty(rows)
    for indicator, column in zip(usable, columns, strict=True):
        fill_column(indicators.table, indicator, filled)
        assert filled == pytest.approx(column)
    assert indicators.products(values)[usable] == pytest.approx(columns @ values)
    assert indicators.products(values, power=2)[usable] == pytest.approx(columns**2 @ values)


def test_a_scale_becomes_a_ramp_that_is_level_where_it_is_unknown():
    cases = cases_of(mixed_table(0, 200)[0][["size"]])
    encoding, size = Encoding(cases, ["size"], 8), cases.columns["size"]
    indicators = Indicators.of(encoding)
    basis, allowed = BasisExpansion(indicators, Constants(), 2), indicators.among(encoding.usable(False))
    columns = basis.design(np.arange(200), Observations(np.zeros(200)), allowed).columns
    ramp = columns[0, np.argsort(size)[: (~np.isnan(size)).sum()]]
    assert (np.diff(ramp) >= 0).all() and len(set(ramp)) == 9
    assert not columns[:, np.isnan(size)].any() and columns.sum(axis=1) == pytest.approx(0)


@given(st.integers(-3000, 3000), st.integers(1, 300), st.integers(-6, 3))
def test_no_number_between_two_is_rounder_than_the_roundest(start, gap, power):
    def unit_of(whole):
        return max(unit for unit in (1, 5, 10, 50, 100, 500, 1000) if whole % unit == 0) if whole else np.inf

    def scaled(whole):
        return float(Decimal(whole).scaleb(power))

    number, unit = roundest(scaled(start), scaled(start + gap))
    most = max(map(unit_of, range(start, start + gap)))
    assert number in [scaled(whole) for whole in range(start, start + gap) if unit_of(whole) == most]
    assert unit == pytest.approx(most * 10.0**power)


def test_ages_are_cut_at_tens_and_a_common_value_on_both_sides():
    ages, is_cut = np.arange(11.0, 90), np.empty(79, dtype=bool)
    mark_round_cuts(ages, np.ones(79, dtype=int), 7, is_cut)
    assert ages[is_cut].tolist() == [20, 30, 40, 50, 60, 70, 80]
    mark_round_cuts(ages, np.where(ages == 43, 100, 1), 7, is_cut)
    assert {42, 43} < set(ages[is_cut])
