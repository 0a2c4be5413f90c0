import numpy as np
import pytest

from abml.search.encoding import Encoding
from abml.search.shapes import Shaper
from abml.search.signs import Signs, fill_column
from tests.made import cases_of, mixed_table


@pytest.mark.parametrize("rows", [12, 200])
def test_sums_over_signs_equal_those_over_their_columns(rows):
    cases, random = cases_of(mixed_table(rows, rows)[0]), np.random.default_rng(0)
    encoding = Encoding(cases, cases.attributes, 6)
    sources = {name: random.integers(rows, size=30) for name in encoding.names}
    signs = Signs.of(encoding, sources.get, 30)
    usable, columns = np.flatnonzero(signs.among(encoding.usable(False))), []
    for sign in usable:
        condition = signs.condition(sign, holds=True)
        known, holds = ~np.isnan(cases.columns[condition.attribute]), condition.holds(cases)
        column = np.where(known, holds - holds[known].mean(), 0)
        columns.append(np.r_[column, column[sources[condition.attribute]]])
    columns, values, filled = np.array(columns), random.normal(size=rows + 30), np.empty(rows + 30)
    for sign, column in zip(usable, columns, strict=True):
        fill_column(signs.table, sign, filled)
        assert filled == pytest.approx(column)
    assert signs.products(values)[usable] == pytest.approx(columns @ values)
    assert signs.products(values, power=2)[usable] == pytest.approx(columns**2 @ values)


def test_a_scale_becomes_a_ramp_that_is_level_where_it_is_unknown():
    cases = cases_of(mixed_table(0, 200)[0][["size"]])
    encoding, size = Encoding(cases, ["size"], 8), cases.columns["size"]
    signs = Signs.of(encoding, lambda name: [], 0)
    allowed = signs.among(encoding.usable(False))
    shapes = Shaper(signs, waves=1, conclusions=2).shapes(np.arange(200), np.zeros(200), allowed).values
    ramp = shapes[np.argsort(size)[: (~np.isnan(size)).sum()], 0]
    assert (np.diff(ramp) >= 0).all() and len(set(ramp)) == 9
    assert not shapes[np.isnan(size)].any() and shapes.sum(axis=0) == pytest.approx([0, 0])
