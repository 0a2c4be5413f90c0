import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from abml.rules.condition import all_hold
from abml.search import kernels
from abml.search.beam import Concept, Contingency, Search
from abml.search.compiled import pack
from abml.search.encoding import Encoding, shortest_between
from tests.made import cases_of, mixed_table
from tests.search import naive


@st.composite
def counts(draw):
    total = draw(st.integers(4, 900))
    positives, covered = draw(st.integers(1, total - 1)), draw(st.integers(1, total - 1))
    right = draw(st.integers(max(1, covered + positives - total), min(covered, positives)))
    return tuple(map(float, (right, covered, positives, total)))


@given(counts(), st.sampled_from([-np.inf, -0.5, 3.0, 12.0, 30.0]))
def test_statistics_agree_with_scipy(table, location):
    assert kernels.likelihood_ratio(*table) == pytest.approx(naive.likelihood_ratio(*table), abs=1e-8)
    expected = naive.corrected_quality(*table, 2.0, location)
    assert kernels.corrected_quality(*table, 2.0, location) == pytest.approx(expected, abs=1e-4)


@given(st.lists(st.tuples(st.booleans(), st.booleans(), st.booleans()), min_size=1))
def test_a_contingency_counts_only_the_cases_that_it_is_among(cases):
    kept = [(covered, positive) for covered, positive, among in cases if among]
    expected = kept.count((True, True)), sum(c for c, _ in kept), sum(p for _, p in kept), len(kept)
    assert Contingency.of(*map(np.array, zip(*cases, strict=True))) == expected


def encoded(seed, rows, cuts):
    table, labels = mixed_table(seed, rows)
    cases = cases_of(table)
    encoding = Encoding(cases, cases.attributes, cuts)
    usable = np.flatnonzero(encoding.usable(not_equal=True))
    codes = encoding.conditions[usable >> 1] + (usable & 1)
    return cases, (labels == "a").to_numpy(), encoding, usable, codes


@pytest.mark.parametrize("rows", [9, 64, 65, 300])
def test_every_form_of_a_condition_covers_the_same_cases(rows):
    cases, _, encoding, usable, codes = encoded(rows, rows, 6)
    expected = np.array([condition.holds(cases) for condition in encoding.decode(codes)])
    assert (expected == np.array([encoding.true_of(row)[usable] for row in range(rows)]).T).all()


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("location", [-np.inf, 4.0, None])
def test_a_wide_beam_finds_what_trying_every_rule_finds(seed, location):
    cases, positive, encoding, _, codes = encoded(seed, 100, 2)
    among = np.random.default_rng(seed).random(100) < 0.8
    m = kernels.BY_LIKELIHOOD if location is None else 2.0
    goal = kernels.Goal(pack(among), pack(positive), encoding.usable(True), m, np.full(3, location or 0.0))
    beams = Search(encoding, 2, 100)._beams(goal, goal.among, 2, 100)

    def tally(conditions):
        covered = all_hold(conditions, cases) & among
        return int((covered & positive).sum()), int(covered.sum())

    def score(right, covered):
        table = right, covered, (positive & among).sum(), among.sum()
        if not right or naive.likelihood_ratio(*table) == 0:
            return 0
        return (
            naive.likelihood_ratio(*table)
            if location is None
            else naive.corrected_quality(*table, 2, location)
        )

    conditions = encoding.decode(codes)
    parents = [encoding.decode(rule[:1]) for rule in beams.rules[1][beams.scores[1] > 0]]
    singles = {tally([condition]) for condition in conditions}
    pairs = {
        tally([*parent, condition])
        for parent, condition in itertools.product(parents, conditions)
        if tally([*parent, condition]) != tally(parent) and len(set(tally(parent))) > 1
    }
    for depth, tallies in enumerate((singles, pairs), 1):
        assert beams.scores[depth, 0] == pytest.approx(max(score(*t) for t in tallies), abs=1e-4)
        best = encoding.decode(beams.rules[depth, 0, :depth])
        assert beams.scores[depth, 0] == pytest.approx(score(*tally(best)), abs=1e-4)
        assert (beams.covers[depth, 0] == pack(all_hold(best, cases) & among)).all()


@pytest.mark.parametrize("seed", range(4))
def test_conditions_are_added_only_where_they_raise_the_quality(seed):
    cases, positive, encoding, _, _ = encoded(seed, 100, 4)
    search, everyone = Search(encoding, 3, 4), np.ones(100, dtype=bool)
    concept = Concept(positive, encoding.usable(True), np.full(4, -np.inf))
    found = search.best_conditions(concept, everyone, everyone, 2.0, 3)
    assert Contingency.of(all_hold(found, cases), positive, everyone).quality(2.0) > positive.mean()
    assert search.best_conditions(concept, everyone, positive, 2.0, 3) == ()
    assert search.best_conditions(concept.with_margin(1), ~positive, everyone, 2.0, 3) == ()


@pytest.mark.parametrize(
    ("low", "high", "expected"),
    [
        (30.2999999, 30.31, 30.3),
        (2990, 3010, 3000),
        (12, 19, 16),
        (59, 60, 59),
        (-3, 8, 0),
        (9e-6, 1.2e-5, 1e-5),
    ],
)
def test_thresholds_are_round(low, high, expected):
    assert shortest_between(low, high) == expected


@given(st.integers(-(10**6), 10**6), st.integers(1, 10**5), st.integers(-9, 3))
def test_no_shorter_decimal_makes_the_same_split(start, gap, power):
    low, high = float(f"{start}e{power}"), float(f"{start + gap}e{power}")
    step = next(10**p for p in range(8, -1, -1) if -(-start // 10**p) * 10**p < start + gap)
    found = shortest_between(low, high)
    assert low <= found < high
    assert round(found / 10.0**power) % step == 0


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("m", [2.0, kernels.BY_LIKELIHOOD])
def test_an_open_bound_gets_the_best_threshold(seed, m):
    random = np.random.default_rng(seed)
    ranks, fixed, train = random.integers(12, size=(1, 90)), random.random(90) < 0.7, random.random(90) < 0.8
    positive = random.random(90) < np.where(ranks[0] < 5, 0.9, 0.3)

    def score(cut):
        covered = fixed & train & (ranks[0] <= cut)
        table = (covered & positive).sum(), covered.sum(), (positive & train).sum(), train.sum()
        return naive.corrected_quality(*table, m, -np.inf) if m > 0 else naive.likelihood_ratio(*table)

    cuts = np.empty(1, np.int64)
    kernels.best_cuts(ranks, np.array([10]), fixed, train, positive, m, cuts)
    assert score(cuts[0]) == pytest.approx(max(map(score, range(10))))
